//! What a snapshot file comes to after a run that may have played only a part of it.

use super::snapshot_file::{Section, SnapshotFile};

/// In place of the flags, once no one run has played all of a file.
const SEVERAL: &str = "several sets of flags";

/// How a run chose the scenarios of one file.
#[derive(Clone, Debug)]
pub struct Selection {
    /// Two runs with the same flags play the same.
    pub flags: String,
    pub no_apply: bool,
    /// Whether a flag such as `--scenario` leaves out what a plain run plays.
    pub is_partial: bool,
}

pub struct Played {
    pub section: Section,
    pub is_cut_short: bool,
}

/// The run's scenarios in place of the stored ones. Those that it did not play stay, unless the
/// file was recorded with the same flags: then they no longer exist.
pub fn merge(
    stored: &SnapshotFile,
    played: Vec<Played>,
    selection: &Selection,
    suite_version: u32,
) -> SnapshotFile {
    let is_owner = stored.flags.as_ref() == Some(&selection.flags);
    let mut unplayed = stored.sections.clone();
    let mut take = |is_same: &dyn Fn(&Section) -> bool| {
        unplayed.iter().position(is_same).map(|index| unplayed.remove(index))
    };
    // Equal ones pair off first, since two scenarios can have one name.
    let (same, other): (Vec<_>, Vec<_>) =
        played.into_iter().partition(|it| take(&|old| *old == it.section).is_some());
    let mut sections: Vec<Section> = same.into_iter().map(|it| it.section).collect();
    let (mut has_added, mut has_changed, mut has_skipped) = (false, false, false);
    for Played { section, is_cut_short } in other {
        let old = take(&|old| old.heading == section.heading);
        // Without applies a scenario ends early, and the budget reaches further ones.
        if !is_owner && selection.no_apply && (is_cut_short || old.is_none()) {
            has_skipped = true;
            sections.extend(old);
        } else {
            has_added |= old.is_none();
            has_changed = true;
            sections.push(section);
        }
    }
    let has_no_owner = stored.flags.as_ref().is_none_or(|flags| flags == SEVERAL);
    let takes_over = unplayed.is_empty() && !has_skipped && (has_changed || has_no_owner);
    let (flags, suite_version) = match &stored.flags {
        _ if is_owner || takes_over => (selection.flags.clone(), suite_version),
        Some(flags) if !has_added => (flags.clone(), stored.suite_version),
        _ => (SEVERAL.to_owned(), stored.suite_version),
    };
    if !is_owner {
        sections.append(&mut unplayed);
    }
    sections.sort();
    SnapshotFile { suite_version, flags: Some(flags), sections }
}
