//! Cuts a history down to what it takes to reach its lines.

use std::collections::BTreeSet;

use super::base::Base;
use super::feedback::Discovery;
use super::history::History;
use super::revival::whole_input;
use super::runner::Runner;
use super::shrink::shrink;
use crate::play::Pool;
use crate::synth::Place;

pub(super) struct Minimizer<'a, 'p> {
    pub runner: &'a mut Runner<'p>,
    pub base: &'a Base<'p>,
    pub places: &'a [Place<'p>],
    pub pool: &'a Pool<'a>,
    pub has_time: &'a dyn Fn() -> bool,
}

impl Minimizer<'_, '_> {
    /// Gives nothing if it reaches none of them again, as where a cache or a timer had a part, or
    /// if the time runs out.
    pub fn smallest(&mut self, Discovery { history, lines }: Discovery) -> Option<History> {
        let lines = self.reached_by(&history, &lines);
        let smallest = (!lines.is_empty()).then(|| self.cut(history, &lines));
        self.pool.await_lines(&BTreeSet::new());
        smallest.filter(|_| (self.has_time)())
    }

    fn cut(&mut self, mut best: History, lines: &BTreeSet<u32>) -> History {
        let cuts: [fn(&mut History) -> bool; 3] = [
            |it| it.outage.take().is_some(),
            |it| it.replies.take().is_some(),
            |it| it.steps.len() > 1 && it.steps.pop().is_some(),
        ];
        for cut in cuts {
            let mut candidate = best.clone();
            while cut(&mut candidate) && self.reaches_all(&candidate, lines) {
                best = candidate.clone();
            }
        }
        let (input, whole) = (best.bare_input(self.runner.target, ""), best.clone());
        shrink(&input, input.steps.len().saturating_sub(1), None, |smaller| {
            let candidate =
                History::of(smaller, None).map(|it| History { steps: it.steps, ..whole.clone() });
            candidate.filter(|it| self.reaches_all(it, lines)).map(|it| best = it).is_some()
        });
        best
    }

    fn reaches_all(&mut self, history: &History, lines: &BTreeSet<u32>) -> bool {
        (self.has_time)() && self.reached_by(history, lines) == *lines
    }

    /// A history that is too slow reaches none, since every later run would have to wait for it.
    fn reached_by(&mut self, history: &History, lines: &BTreeSet<u32>) -> BTreeSet<u32> {
        let Self { runner, base, places, pool, .. } = self;
        let Some(input) = whole_input(runner, base, pool, history, "", places) else {
            return BTreeSet::new();
        };
        pool.await_lines(lines);
        let is_slow = runner.try_out(pool, &input).trace.was_too_slow();
        let hits = pool.trail.iter().flat_map(|trail| trail.take()).filter(|_| !is_slow);
        let (again, new): (BTreeSet<_>, BTreeSet<_>) = hits.partition(|it| lines.contains(it));
        if let Some(feedback) = runner.feedback.as_mut().filter(|_| !new.is_empty()) {
            feedback.discoveries.push(Discovery { history: history.clone(), lines: new });
        }
        again
    }
}
