//! All findings of a run. The more one matters, the later it comes and the more room it gets.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Palette, finding, text};
use crate::model::{Finding, Level};

/// How many findings of a level are drawn, and how many more get a line. The rest are counted.
struct Room {
    drawn: usize,
    listed: usize,
    draw: fn(&Finding, Palette) -> String,
}

pub fn render_findings(findings: &[Finding], palette: Palette) -> String {
    let warnings = Room { drawn: 10, listed: 20, draw: finding::in_brief };
    let errors = Room { drawn: 15, listed: 60, draw: finding::in_full };
    section(findings, Level::Warning, &warnings, palette)
        + &section(findings, Level::Error, &errors, palette)
}

fn section(findings: &[Finding], level: Level, room: &Room, palette: Palette) -> String {
    let mut drawn =
        most_varied_first(findings.iter().filter(|it| it.level == level && !it.is_known()));
    let mut listed = drawn.split_off(room.drawn.min(drawn.len()));
    let counted = listed.split_off(room.listed.min(listed.len()));
    for group in [&mut drawn, &mut listed] {
        group.sort_by_key(|it| (Reverse(it.reach), &it.rule, &it.type_name, &it.path, &it.id));
    }

    let mut output = String::new();
    if !listed.is_empty() {
        output.extend(listed.iter().map(|it| finding::in_one_line(it, palette)));
        if !counted.is_empty() {
            let amount = text::count(counted.len(), &format!("more {}", level.name()));
            output +=
                &text::hanging("... ", &text::prose(&format!("{amount}: {}", tally(&counted))));
        }
        output += "To see these in full, pick a type with --type, or write --report json=FILE.\n\n";
    }
    output.extend(drawn.iter().map(|it| (room.draw)(it, palette) + "\n"));
    output
}

/// Each rule's first finding, then each rule's second: one noisy rule can't hide the others.
fn most_varied_first<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<&'a Finding> {
    let mut findings: Vec<_> = findings.collect();
    findings.sort_by_key(|it| (it.reach, it.flaky, Reverse(it.occurrences.len()), &it.id));
    let mut seen = BTreeMap::<&str, usize>::new();
    let mut ranked: Vec<_> = findings
        .into_iter()
        .map(|it| (*seen.entry(&it.rule).and_modify(|rank| *rank += 1).or_default(), it))
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, it)| it).collect()
}

/// As in `40 perpetual-diff, 3 import-diff`.
fn tally(findings: &[&Finding]) -> String {
    let mut by_rule = BTreeMap::<&str, usize>::new();
    for finding in findings {
        *by_rule.entry(&finding.rule).or_default() += 1;
    }
    let mut by_rule: Vec<_> = by_rule.into_iter().collect();
    by_rule.sort_by_key(|(_, amount)| Reverse(*amount));
    let parts = by_rule.iter().map(|(rule, amount)| format!("{} {rule}", text::number(*amount)));
    parts.collect::<Vec<_>>().join(", ")
}
