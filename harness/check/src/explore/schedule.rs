//! Lets a type's kinds of case take turns. One that yields goes on for longer.

use std::collections::VecDeque;

/// The cases of one kind.
pub(super) struct Lane<Case> {
    cases: VecDeque<Case>,
    /// What it may spend in the default run.
    limit: f32,
    /// How often its turn comes.
    pace: f32,
    luck: f32,
    spent: f32,
}

impl<Case> Lane<Case> {
    /// `luck` is below 1, and decides on a part of a turn and among equals.
    pub fn new(cases: impl Into<VecDeque<Case>>, turns: f32, luck: f32) -> Self {
        Self {
            cases: cases.into(),
            limit: (turns + luck).floor(),
            pace: turns.max(0.5),
            luck,
            spent: 0.0,
        }
    }
}

pub(super) struct Schedule<Case> {
    lanes: Vec<Lane<Case>>,
    /// The lane of the last case.
    current: usize,
}

impl<Case> Schedule<Case> {
    pub fn new(mut lanes: Vec<Lane<Case>>) -> Self {
        lanes.sort_by(|one, other| {
            other.pace.total_cmp(&one.pace).then(other.luck.total_cmp(&one.luck))
        });
        Self { lanes, current: 0 }
    }

    pub fn next(&mut self, keeps_to_limits: bool) -> Option<Case> {
        let is_open =
            |it: &Lane<Case>| !it.cases.is_empty() && (!keeps_to_limits || it.spent < it.limit);
        let open = self.lanes.iter().enumerate().filter(|(_, lane)| is_open(lane));
        let progress = open.map(|(index, lane)| (index, lane.spent / lane.pace));
        self.current = progress.min_by(|one, other| one.1.total_cmp(&other.1))?.0;
        self.lanes[self.current].cases.pop_front()
    }

    /// For the last case.
    pub fn spend(&mut self, cost: f32) {
        self.lanes.get_mut(self.current).into_iter().for_each(|lane| lane.spent += cost);
    }

    /// Those that are left of the last case's kind.
    pub fn rest(&mut self) -> Option<&mut VecDeque<Case>> {
        self.lanes.get_mut(self.current).map(|lane| &mut lane.cases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn played(schedule: &mut Schedule<char>, keeps_to_limits: bool) -> String {
        let next = || {
            let case = schedule.next(keeps_to_limits)?;
            schedule.spend(if case.is_uppercase() { 0.0 } else { 1.0 });
            Some(case)
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn each_kind_gets_a_turn_before_any_gets_a_second_and_one_that_yields_goes_on() {
        let lane = |cases: &str, turns, luck| Lane::new(Vec::from_iter(cases.chars()), turns, luck);
        let lanes = vec![
            lane("aaa", 1.0, 0.0),
            lane("bbbb", 3.0, 0.0),
            lane("CCcc", 1.0, 0.0),
            lane("dd", 0.5, 0.4),
            lane("ee", 0.5, 0.6),
        ];
        let mut schedule = Schedule::new(lanes);
        assert_eq!(played(&mut schedule, true), "baCCcebb");
        assert_eq!(played(&mut schedule, false), "dbacaed");
    }
}
