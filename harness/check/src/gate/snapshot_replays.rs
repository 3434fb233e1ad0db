//! Tells a change from chance: what differs from its snapshot is played again.

use regex::Regex;

use super::digest::StoredErrors;
use super::scrub::may_hold_token;
use super::snapshot_file::Section;
use super::transcript_text;
use crate::model::Transcript;

const REPLAYS: usize = 2;

/// For an error in place of another. A Go provider that stops at the first bad attribute of a map
/// names one of them as seldom as one time in eight, or less in a large map.
const REPLAYS_OF_AN_ERROR: usize = 100;

/// As many, once the replays have shown that the answer is a matter of chance.
const REPLAYS_OF_CHANCE: usize = 1_000;

/// After this many real changes the file differs for certain, and replays only cost time.
const MOST_CHANGES: usize = 3;

/// What is stored for one file.
pub struct Expected<'a> {
    pub(super) sections: Vec<Section>,
    pub(super) errors: StoredErrors,
    pub(super) redactions: &'a [Regex],
    pub(super) update: bool,
    pub(super) changes: usize,
}

impl Expected<'_> {
    /// Gives a replay that agrees with the snapshot, or else the play to record.
    pub fn settle(
        &mut self,
        first: &Transcript,
        replay: impl FnMut() -> Option<Transcript>,
    ) -> Transcript {
        let chosen = self.choose(first, replay);
        if chosen.built_in {
            self.errors.settle(&Section::new(transcript_text::render(&chosen, self.redactions)));
        }
        chosen
    }

    fn choose(
        &mut self,
        first: &Transcript,
        mut replay: impl FnMut() -> Option<Transcript>,
    ) -> Transcript {
        let render = |it: &Transcript| Section::new(transcript_text::render(it, self.redactions));
        let section = render(first);
        let stored: Vec<&Section> =
            self.sections.iter().filter(|old| old.heading == section.heading).collect();
        if stored.contains(&&section) || first.is_cut_short {
            return first.clone();
        }
        // A token that passed for a word once must not be recorded. Scrubbed, it is shorter.
        let tries = if self.update && may_hold_token(&section.text) { REPLAYS } else { 0 };
        let others = std::iter::from_fn(&mut replay).take(tries);
        let plays = std::iter::once(first.clone()).chain(others);
        let best = plays.min_by_key(|it| render(it).text.len()).unwrap_or_else(|| first.clone());
        let is_other_error = match first.built_in {
            true => self.errors.expect_another(&section),
            false => section.has_error() && stored.iter().any(|old| old.has_error()),
        };
        let agrees = |it: &Section| match first.built_in {
            true => !self.errors.expect_another(it),
            false => stored.contains(&it),
        };
        if (stored.is_empty() && !is_other_error) || self.changes >= MOST_CHANGES {
            return best;
        }
        let mut most = if is_other_error { REPLAYS_OF_AN_ERROR } else { REPLAYS };
        let mut count = 0;
        while let Some(again) = (count < most).then(&mut replay).flatten() {
            let replayed = render(&again);
            if agrees(&replayed) {
                return again;
            }
            if is_other_error && replayed != section {
                most = REPLAYS_OF_CHANCE;
            }
            count += 1;
        }
        self.changes += 1;
        best
    }
}
