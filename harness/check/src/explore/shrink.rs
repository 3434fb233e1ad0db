//! Cuts an input down to what it takes to show a finding: first its structure, then its values.

use cty::{Path, Value};
use proptest::num::i64::BinarySearch;
use proptest::strategy::ValueTree;

use super::cut::{self, Cut};
use super::input::{Input, InputStep};
use crate::scenario::Step;

/// Each try that still crashes the provider costs a new process.
const MAX_CUTS: usize = 60;
const MAX_VALUE_TRIES: usize = 30;

/// `failed_at` is the step that showed the finding, `blamed` its path, and `shows` plays a candidate.
pub fn shrink(
    input: &Input,
    failed_at: usize,
    blamed: Option<&Path>,
    mut shows: impl FnMut(&Input) -> bool,
) -> Input {
    let mut best = input.clone();
    if failed_at >= best.steps.len() {
        // It showed in the clean-up, which a reader should see as a step.
        best.steps.push(InputStep { step: Step::clean_up(), content: None });
    }
    best.steps.truncate(failed_at + 1);
    let mut try_cut = |best: &mut Input, cut: &Cut, tries_left: &mut usize| {
        let mut candidate = best.clone();
        if *tries_left == 0 || !cut.apply(&mut candidate) {
            return false;
        }
        *tries_left -= 1;
        shows(&candidate).then(|| *best = candidate).is_some()
    };
    let (mut cuts_left, mut tries_left) = (MAX_CUTS, MAX_VALUE_TRIES);
    // The innermost place around the blamed one that is needed. So are all the blocks around that.
    let mut needed: Option<Path> = None;
    for cut in cut::of_structure(&best, blamed) {
        if needed.as_ref().is_some_and(|it| cut.removes(it)) {
            continue;
        }
        let before = cuts_left;
        let has_failed = !try_cut(&mut best, &cut, &mut cuts_left) && cuts_left < before;
        let holds_blamed = blamed.is_some_and(|it| cut.removes(it));
        if let (Cut::Remove(path), true) = (cut, has_failed && holds_blamed) {
            needed = Some(path);
        }
    }
    for cut in cut::of_values(&best) {
        try_cut(&mut best, &cut, &mut tries_left);
    }
    for (path, odd) in cut::sized_values(&best) {
        narrow(&odd, |old, new| {
            try_cut(
                &mut best,
                &Cut::Replace(path.clone(), old.clone(), new.clone()),
                &mut tries_left,
            )
        });
    }
    best
}

/// Looks for the smallest number or the shortest text that `accepts` takes in place of the last.
fn narrow(odd: &Value, mut accepts: impl FnMut(&Value, &Value) -> bool) {
    let Some(mut extents) = cut::extent(odd).map(BinarySearch::new) else { return };
    let mut smallest = odd.clone();
    let mut has_next = extents.simplify();
    while has_next {
        let next = cut::with_extent(odd, extents.current());
        if next == smallest || accepts(&smallest, &next) {
            smallest = next;
            has_next = extents.simplify();
        } else {
            has_next = extents.complicate();
        }
    }
}
