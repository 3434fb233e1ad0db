//! What a snapshot file comes to after a run that may have played only a part of it.

use super::digest::EFFECTS;
use super::snapshot_file::{Section, SnapshotFile};

/// In place of the flags, once no one run has played all of a file.
const SEVERAL: &str = "several sets of flags";

/// How a run chose the scenarios of one file.
#[derive(Clone, Debug)]
pub struct Selection {
    /// Two runs with the same flags play the same.
    pub flags: String,
    pub no_apply: bool,
    /// Whether a flag such as `--scenario` leaves out scenarios that a plain run plays.
    pub is_partial: bool,
    /// False if the same flags choose other scenarios from one run to the next.
    pub is_repeatable: bool,
}

pub struct Played {
    pub section: Section,
    pub is_cut_short: bool,
}

/// Whether the file shows this scenario further than the run could play it.
fn is_outdone(played: &Played, stored: &SnapshotFile) -> bool {
    let mut namesakes = stored.sections.iter().filter(|old| old.heading == played.section.heading);
    played.is_cut_short && namesakes.any(|old| old.went_further_than(&played.section))
}

/// Whether one run with applies recorded all of the file.
fn is_of_applies(stored: &SnapshotFile, played: &[Played]) -> bool {
    match stored.flags.as_deref() {
        None => {
            stored.sections.iter().any(|it| it.heading == EFFECTS)
                || played.iter().any(|it| is_outdone(it, stored))
        }
        Some(flags) => flags != SEVERAL && !flags.split(' ').any(|flag| flag == "--no-apply"),
    }
}

/// The run's scenarios in place of the stored ones. Those that it did not play stay, unless the
/// file was recorded with the same flags: then they no longer exist.
pub fn merge(
    stored: &SnapshotFile,
    played: Vec<Played>,
    selection: &Selection,
    suite_version: u32,
) -> SnapshotFile {
    let lacks_applies = selection.no_apply && is_of_applies(stored, &played);
    // Without applies a scenario ends early, and a template may get other cases.
    let reaches_others = lacks_applies || played.iter().any(|it| is_outdone(it, stored));
    let is_owner = match &stored.flags {
        Some(flags) => *flags == selection.flags && selection.is_repeatable,
        // A file of format 1 is all of one run, which any whole one is taken to repeat.
        None => !selection.is_partial && !lacks_applies,
    };
    let mut unplayed = stored.sections.clone();
    let mut take = |is_same: &dyn Fn(&Section) -> bool| {
        unplayed.iter().position(is_same).map(|index| unplayed.remove(index))
    };
    // Equal ones pair off first, since two scenarios can have one name.
    let (same, other): (Vec<_>, Vec<_>) =
        played.into_iter().partition(|it| take(&|old| *old == it.section).is_some());
    let mut sections: Vec<Section> = same.into_iter().map(|it| it.section).collect();
    let (mut has_added, mut has_changed, mut has_skipped) = (false, false, false);
    for it in other {
        let old = take(&|old| old.heading == it.section.heading);
        let says_less = match &old {
            None => reaches_others && !it.section.is_built_in,
            // A read that was left out can change a plan, and leave no trace of why.
            Some(old) if lacks_applies => it.is_cut_short && !old.stopped_before(&it.section),
            Some(old) => it.is_cut_short && old.went_further_than(&it.section),
        };
        if says_less && !is_owner {
            has_skipped = true;
            sections.extend(old);
        } else {
            has_added |= old.is_none();
            has_changed = true;
            sections.push(it.section);
        }
    }
    let has_no_owner = stored.flags.as_ref().is_none_or(|flags| flags == SEVERAL);
    let takes_over = unplayed.is_empty() && !has_skipped && (has_changed || has_no_owner);
    let (flags, suite_version) = match &stored.flags {
        _ if is_owner || takes_over => (Some(selection.flags.clone()), suite_version),
        flags if !has_added => (flags.clone(), stored.suite_version),
        _ => (Some(SEVERAL.to_owned()), stored.suite_version),
    };
    if !is_owner {
        sections.append(&mut unplayed);
    }
    sections.sort();
    SnapshotFile { suite_version, flags, sections }
}
