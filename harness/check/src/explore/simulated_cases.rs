//! The cases that only a type which lives on the simulator gets.

use std::collections::VecDeque;

use super::base::Base;
use super::blanket::Blanket;
use super::input::Input;
use super::learning::Outcome;
use super::runner::Runner;
use super::simulation::{Course, Simulation, input_of};
use super::variation::Variation;
use super::{marking, outages};
use crate::model::Kind;
use crate::model::dialect::{Detail, Dialect};
use crate::play::{PlayError, Pool};
use crate::synth::{Draft, Form, Place};

pub(super) struct SimulatedCases {
    simulation: Simulation,
    /// The indexes of the places whose values are still to be followed.
    marked: VecDeque<usize>,
    /// Absent until the first is due, since to find them takes plays.
    faults: Option<VecDeque<Input>>,
    /// The indexes of the nested objects whose fields are still to be null in a reply, and the cases of the last.
    objects: VecDeque<usize>,
    nested_nulls: VecDeque<Input>,
    turns: usize,
}

impl SimulatedCases {
    pub fn new(simulation: Simulation, kind: Kind, places: &[Place<'_>]) -> Self {
        let marked =
            (0..places.len()).filter(|at| kind == Kind::Resource && marking::fits(&places[*at]));
        let is_object = |at: &usize| {
            matches!(places[*at].form, Form::Object(_)) && places[*at].name.as_str() != "timeouts"
        };
        let objects =
            (0..places.len()).filter(is_object).filter(|_| kind == Kind::Resource).collect();
        Self {
            simulation,
            marked: marked.collect(),
            faults: None,
            objects,
            nested_nulls: VecDeque::new(),
            turns: 0,
        }
    }

    pub fn has_followed_all(&self) -> bool {
        self.marked.is_empty()
    }

    /// Gives whether there was one. The three sorts take turns.
    pub fn play_next<'p>(
        &mut self,
        runner: &mut Runner<'p>,
        base: &mut Base<'p>,
        pool: &Pool<'_>,
        places: &[Place<'_>],
    ) -> Result<bool, PlayError> {
        self.turns += 1;
        let mut next = runner.drifts.next_due(self.has_followed_all());
        if next.is_none() && self.turns.is_multiple_of(3) {
            next = self.next_nested_null(runner, base, pool, places)?;
        }
        if next.is_none() && self.turns % 3 != 1 {
            next = self.next_fault(runner, base, pool, places)?;
        }
        while let Some(place) =
            next.is_none().then(|| self.marked.pop_front()).flatten().map(|at| &places[at])
        {
            next = base
                .settle(runner, pool, place)?
                .and_then(|start| marking::case(runner, &base.synth, place, &start));
        }
        if next.is_none() {
            next = self.next_fault(runner, base, pool, places)?;
        }
        if next.is_none() {
            next = self.next_nested_null(runner, base, pool, places)?;
        }
        next.map(|input| runner.play(pool, &input, "", runner.timing))
            .transpose()
            .map(|played| played.is_some())
    }

    /// A reply has a block's fields only once they were sent. A block with none to null gives its lifecycle.
    fn next_nested_null(
        &mut self,
        runner: &mut Runner<'_>,
        base: &mut Base<'_>,
        pool: &Pool<'_>,
        places: &[Place<'_>],
    ) -> Result<Option<Input>, PlayError> {
        while self.nested_nulls.is_empty()
            && let Some(at) = self.objects.pop_front()
        {
            let Some(draft) = base.start_for(runner, pool, &places[at], Variation::FullBlock)?
            else {
                continue;
            };
            let mut input = runner.within_reach(input_of(runner, &draft, &Course::PlanAndDestroy));
            input.frame.name += &format!(" with {}", places[at].path);
            let played = runner.try_out(pool, &input);
            if Outcome::of(&played).headway.is_whole {
                self.nested_nulls =
                    outages::nulls(&input, &played.trace.exchanges, &places[at].children()).into();
            }
            return Ok(self.nested_nulls.pop_front().or(Some(input)));
        }
        Ok(self.nested_nulls.pop_front())
    }

    fn next_fault<'p>(
        &mut self,
        runner: &mut Runner<'p>,
        base: &mut Base<'p>,
        pool: &Pool<'_>,
        places: &[Place<'_>],
    ) -> Result<Option<Input>, PlayError> {
        if self.faults.is_none() {
            let rich = self.simulation.richest(runner, base, pool)?;
            self.faults = Some(faults(runner, base, pool, &rich, places));
        }
        Ok(self.faults.as_mut().and_then(VecDeque::pop_front))
    }
}

fn faults(
    runner: &mut Runner<'_>,
    base: &Base<'_>,
    pool: &Pool<'_>,
    rich: &Draft,
    places: &[Place<'_>],
) -> VecDeque<Input> {
    let Some(learnt) = runner.dialect().map(|it| Dialect::clone(it)) else {
        return VecDeque::new();
    };
    // With lists and nested objects in its replies, more of a read's code runs.
    let full = Dialect { detail: Detail::Full, ..learnt.clone() };
    let mut working = |draft: &Draft, dialects: &[&Dialect], course: Course| {
        dialects.iter().find_map(|dialect| {
            let input = input_of(runner, draft, &course).simulating((*dialect).clone());
            let played = runner.try_out(pool, &input);
            Outcome::of(&played).headway.is_whole.then_some((input, played.trace.exchanges))
        })
    };
    let mut flags_off = rich.clone();
    let has_flags = Blanket::False.apply(&base.synth, &mut flags_off);
    let mut sorts = Vec::new();
    for draft in [rich].into_iter().chain(has_flags.then_some(&flags_off)) {
        let lifecycle = working(draft, &[&full, &learnt], Course::PlanAndDestroy);
        sorts
            .extend(lifecycle.map(|(input, exchanges)| outages::nulls(&input, &exchanges, places)));
    }
    let lifecycle = working(&base.draft, &[&learnt], Course::PlanAndDestroy);
    sorts.splice(..0, lifecycle.map(|(input, exchanges)| outages::failures(&input, &exchanges)));
    if let Some((input, exchanges)) =
        base.update.clone().and_then(|it| working(&base.draft, &[&learnt], Course::Update(it)))
    {
        let is_in_update = |it: &Input| it.steps.len() > 1;
        sorts.push(
            outages::failures(&input, &exchanges[..exchanges.partition_point(|it| it.step < 2)])
                .into_iter()
                .filter(is_in_update)
                .collect(),
        );
    }
    let mut ranked =
        Vec::from_iter(sorts.into_iter().flat_map(|sort| sort.into_iter().enumerate()));
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, input)| input).collect()
}
