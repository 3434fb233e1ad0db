//! The groups of a run in detail. The more one matters, the later it comes and the more room it gets.

use super::ranking::{self, MOST_LISTED};
use super::{Palette, group, text};
use crate::model::Finding;

/// How many groups get a line, after those that the ranked list names and that are drawn here.
const MOST_IN_ONE_LINE: usize = 80;

pub fn render_findings(findings: &[Finding], palette: Palette) -> String {
    let groups = ranking::to_fix(findings);
    let (drawn, rest) = groups.split_at(MOST_LISTED.min(groups.len()));
    let mut output = String::new();
    for group in rest.iter().take(MOST_IN_ONE_LINE).rev() {
        let (what, id) = (ranking::what(group.lead, palette), text::line(&group.lead.id));
        output += &format!("{what}; {} (id {id})\n", ranking::whereabouts(group));
    }
    if !rest.is_empty() {
        output += &format!(
            "These are {} of the {} lesser groups. To see them in full, pick a type with --type, \
             or write --report html=FILE.\n\n",
            text::number(rest.len().min(MOST_IN_ONE_LINE)),
            text::number(rest.len()),
        );
    }
    output.extend(drawn.iter().rev().map(|group| group::by_level(group, palette) + "\n"));
    output
}
