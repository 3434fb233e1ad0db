//! What stopped the types that did not run to a result, with one real example of each reason.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::depth::{MOST_TYPES_LISTED, type_name};
use super::palette::BOLD;
use super::{Palette, text};
use crate::gate::scrub;
use crate::model::{Coverage, Reached};

const BLOCKERS_SHOWN: usize = 5;
const EXAMPLES_SHOWN: usize = 2;

pub fn render(coverage: &[Coverage], palette: Palette) -> String {
    let mut by_cause = BTreeMap::<String, Vec<&Coverage>>::new();
    for row in coverage.iter().filter(|row| row.reached != Reached::Simulated) {
        if let Some(blocker) = &row.blocked_by {
            by_cause.entry(cause(row, blocker)).or_default().push(row);
        }
    }
    if by_cause.is_empty() {
        return String::new();
    }
    let mut groups: Vec<_> = by_cause.into_values().collect();
    groups.sort_by_key(|rows| Reverse(rows.len()));
    let most = if coverage.len() <= MOST_TYPES_LISTED { MOST_TYPES_LISTED } else { BLOCKERS_SHOWN };
    let rare: usize = groups.iter().skip(most).map(Vec::len).sum();

    let mut lines = palette.paint(BOLD, "What stopped them") + "\n";
    let mut last_advice = None;
    for rows in groups.iter().take(most) {
        let names: Vec<_> = rows.iter().take(EXAMPLES_SHOWN).map(|row| type_name(row)).collect();
        lines += &format!("  {}", names.join(", "));
        if rows.len() > EXAMPLES_SHOWN {
            lines += &format!(" and {} more", text::number(rows.len() - EXAMPLES_SHOWN));
        }
        let blocker = rows.iter().find_map(|row| row.blocked_by.as_deref()).unwrap_or_default();
        lines.push('\n');
        lines += &text::hanging("    ", &text::prose(&text::line_within(blocker, 240)));
        let advice = rows.iter().find_map(|row| row.advice.as_deref());
        match advice {
            Some(_) if advice == last_advice => lines += "    help: as above\n",
            Some(advice) => lines += &text::hanging("    help: ", &text::prose(advice)),
            None => {}
        }
        last_advice = advice;
    }
    if rare > 0 {
        let types = text::count(rare, "more type");
        lines += &format!("  {types} stopped for rarer reasons; --report json=FILE has each one\n");
    }
    lines
}

/// A blocker without the parts that differ from type to type. It is a key, and is never shown.
fn cause(row: &Coverage, blocker: &str) -> String {
    scrub(blocker).replace(&row.type_name, "")
}
