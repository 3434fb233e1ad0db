//! The ranked list of what to fix, which is what a user reads first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::finding::{first_address, label};
use super::group::Fault;
use super::palette::{BAD, BOLD, DOUBTFUL};
use super::{Palette, text};
use crate::judge::{Group, ranked_groups};
use crate::model::{Finding, Level};

/// With two lines each, the worst is still on a tall screen when the run ends.
pub const MOST_LISTED: usize = 20;
const LONGEST_MESSAGE: usize = 90;
const LONGEST_PART: usize = 100;

/// The groups that the baseline doesn't wholly know, from the worst.
pub fn to_fix(findings: &[Finding]) -> Vec<Group<'_>> {
    ranked_groups(findings).into_iter().filter(|group| !group.is_known()).collect()
}

pub fn render(groups: &[Group<'_>], palette: Palette) -> String {
    let entry = |group: &Group<'_>| {
        let id = text::line(&group.lead.id);
        format!("{}\n{} (id {id})", what(group.lead, palette), whereabouts(group))
    };
    match groups {
        [] => return String::new(),
        [only] => return text::hanging("To fix: ", &entry(only)),
        _ => {}
    }
    let (listed, rest) = groups.split_at(MOST_LISTED.min(groups.len()));
    let width = listed.len().to_string().len();
    let mut list = palette.paint(BOLD, "To fix, from the worst") + "\n";
    for (rank, group) in (1..).zip(listed) {
        list += &text::hanging(&format!("  {rank:>width$}. "), &entry(group));
    }
    if !rest.is_empty() {
        let more = format!("{} more: {}", text::number(rest.len()), tally(rest));
        list += &text::hanging("  ... ", &text::prose(&more));
        list += "  --report html=FILE has the whole list.\n";
    }
    list
}

pub fn what(lead: &Finding, palette: Palette) -> String {
    let style = if lead.level == Level::Error { BAD } else { DOUBTFUL };
    let label = palette.paint(style, &text::line(&label(lead)));
    format!("{label}: {}", text::line_within(&lead.message, LONGEST_MESSAGE))
}

/// As in `example_bucket.size and 4 more places, at bucket.go:136`.
pub fn whereabouts(group: &Group<'_>) -> String {
    let part = |words: &str| text::line_within(words, LONGEST_PART);
    let and_more = |all: usize, noun: &str| match all {
        0 | 1 => String::new(),
        _ => format!(" and {}", text::count(all - 1, &format!("more {noun}"))),
    };
    let lead = group.lead;
    let places = part(&first_address(lead)) + &and_more(group.places, "place");
    match (&lead.location, &lead.cause) {
        (Some(location), _) => {
            let counted = group.findings().filter(|it| it.is_known() == group.is_known());
            let lines: BTreeSet<_> =
                counted.flat_map(Fault::all_of).filter_map(|fault| fault.location).collect();
            format!("{places}, at {}{}", part(location), and_more(lines.len(), "line"))
        }
        (None, Some(cause)) if group.places > 1 => format!("{places}, from {}", part(cause)),
        _ => places,
    }
}

/// As in `40 perpetual-diff, 3 import-diff`, so that a noisy rule hides no other.
fn tally(groups: &[Group<'_>]) -> String {
    let mut by_rule = BTreeMap::<&str, usize>::new();
    for group in groups {
        *by_rule.entry(&group.lead.rule).or_default() += 1;
    }
    let mut by_rule: Vec<_> = by_rule.into_iter().collect();
    by_rule.sort_by_key(|(_, amount)| Reverse(*amount));
    let parts = by_rule.iter().map(|(rule, amount)| format!("{} {rule}", text::number(*amount)));
    parts.collect::<Vec<_>>().join(", ")
}
