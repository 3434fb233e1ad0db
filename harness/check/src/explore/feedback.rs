//! What the provider's lines tell of one type's cases. It steers only under `--time`.

use std::collections::{BTreeMap, BTreeSet};

use super::history::History;
use crate::model::LineCount;
use crate::play::Pool;
use crate::plugin::LineMeter;

/// A history, with the lines that it was the first to reach.
pub(super) struct Discovery {
    pub history: History,
    pub lines: BTreeSet<u32>,
}

#[derive(Default)]
pub(super) struct Feedback {
    /// Those that the search hasn't taken up.
    pub discoveries: Vec<Discovery>,
    /// By file, how many of its lines this type was the first to reach.
    files: BTreeMap<usize, usize>,
}

impl Feedback {
    /// Gives the lines that the pool has reached since it was last asked, and counts them as this type's.
    pub fn collect(&mut self, pool: &Pool<'_>) -> BTreeSet<u32> {
        let Some((trail, meter)) = pool.trail.as_ref().zip(pool.stage.meter.as_ref()) else {
            return BTreeSet::new();
        };
        let lines = trail.take();
        lines.iter().for_each(|line| *self.files.entry(meter.file_of(*line)).or_default() += 1);
        lines
    }

    pub fn reached(&self) -> usize {
        self.files.values().sum()
    }

    /// A file's unreached lines are shared among the types as its reached ones are.
    pub fn unreached(&self, meter: &LineMeter) -> usize {
        let share = |(file, own): (&usize, &usize)| {
            let LineCount { reached, total } = meter.count_in(*file);
            (total - reached) * own / reached.max(1)
        };
        self.files.iter().map(share).sum()
    }
}
