//! How far each type got, the notes and the verdict.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anstyle::Style;

use super::finding::address;
use super::palette::{BAD, BOLD, DOUBTFUL, GOOD};
use super::{Palette, text, verdict};
use crate::gate::scrub;
use crate::model::{Coverage, Kind, Reached, Report};

/// More types than this are counted instead of listed.
const MOST_ROWS: usize = 30;
const BLOCKERS_SHOWN: usize = 5;
const EXAMPLES_SHOWN: usize = 2;
const MOST_NOTES: usize = 20;
const LONGEST_NAME: usize = 70;
pub const DEEPEST_FIRST: [Reached; 5] =
    [Reached::Applied, Reached::Api, Reached::Planned, Reached::Validated, Reached::None];

/// Ends with the verdict.
pub fn render_summary(report: &Report, palette: Palette) -> String {
    let coverage = &report.coverage;
    let reach = match coverage.len() {
        0 => String::new(),
        1..=MOST_ROWS => table(coverage, palette),
        _ => counts(coverage, palette),
    };
    let sections = [
        heading(report, palette),
        reach,
        beyond_types(report),
        blockers(coverage, palette),
        fixed(report, palette),
        unset_attributes(coverage) + &notes(&report.notes),
        verdict::render(report, palette),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

fn heading(report: &Report, palette: Palette) -> String {
    let name = text::line(&format!("Provider {}", report.provider.name));
    let protocol = report.provider.protocol.map(|version| format!(" (protocol {version})"));
    format!(
        "{}{}: {} and {} in {:.1}s\n",
        palette.paint(BOLD, &name),
        protocol.unwrap_or_default(),
        text::count(report.stats.scenarios as usize, "scenario"),
        text::count(report.stats.rpcs as usize, "call"),
        report.stats.seconds,
    )
}

fn table(coverage: &[Coverage], palette: Palette) -> String {
    let mut rows: Vec<_> = coverage.iter().collect();
    rows.sort_by_key(|row| (row.kind, &row.type_name));
    let width = rows.iter().map(|row| name(row).chars().count()).fold("type".len(), usize::max);
    let titles = format!("  {:width$}  scenarios  attributes set  reached", "type");
    let mut table = palette.paint(BOLD, &titles) + "\n";
    for row in rows {
        let reached = palette.paint(style(row.reached), row.reached.name());
        let scenarios = text::number(row.scenarios as usize);
        let set = match row.attributes.len() {
            0 => "-".to_owned(),
            _ => format!("{} of {}", accepted(row), row.settable.max(row.attributes.len())),
        };
        table += &format!("  {:width$}  {scenarios:>9}  {set:>14}  {reached}", name(row));
        if row.reached != Reached::Applied {
            table += &format!(" ({})", meaning(row.reached));
        }
        table.push('\n');
    }
    table
}

/// How many of the type's attributes were in a configuration that passed validation.
pub fn accepted(row: &Coverage) -> usize {
    row.attributes.iter().filter(|it| it.reached > Reached::None).count()
}

/// The attributes that no valid value was found for, in types that otherwise work.
fn unset_attributes(coverage: &[Coverage]) -> String {
    let working = coverage.iter().filter(|row| row.reached > Reached::None);
    let blocked = working.flat_map(|row| {
        let blocked = row.attributes.iter().filter(|it| it.blocked_by.is_some());
        blocked.map(|it| address(row.kind, &row.type_name, Some(&it.path)))
    });
    let blocked: Vec<String> = blocked.collect();
    let Some(example) = blocked.first() else { return String::new() };
    let sentence = format!(
        "No valid value was found for {}, such as {example}. Give one with --examples; --report \
         json=FILE says what refused each.",
        text::count(blocked.len(), "attribute")
    );
    text::hanging("note: ", &text::prose(&sentence))
}

fn counts(coverage: &[Coverage], palette: Palette) -> String {
    let mut lines = palette.paint(BOLD, "    types  reached") + "\n";
    for reached in DEEPEST_FIRST {
        let amount = coverage.iter().filter(|row| row.reached == reached).count();
        if amount > 0 || reached == Reached::Applied {
            let level = palette.paint(style(reached), reached.name());
            lines += &format!("  {:>7}  {level} ({})\n", text::number(amount), meaning(reached));
        }
    }
    lines
}

/// The table has no row for these, and could look like a clean result.
fn beyond_types(report: &Report) -> String {
    match report.findings.iter().filter(|finding| finding.kind == Kind::Provider).count() {
        0 => String::new(),
        found => format!(
            "  The provider itself, apart from its types: {}\n",
            text::count(found, "finding")
        ),
    }
}

fn blockers(coverage: &[Coverage], palette: Palette) -> String {
    let mut by_cause = BTreeMap::<String, Vec<&Coverage>>::new();
    for row in coverage {
        if let Some(blocker) = &row.blocked_by {
            by_cause.entry(cause(row, blocker)).or_default().push(row);
        }
    }
    if by_cause.is_empty() {
        return String::new();
    }
    let mut groups: Vec<_> = by_cause.into_values().collect();
    groups.sort_by_key(|rows| Reverse(rows.len()));
    let most = if coverage.len() <= MOST_ROWS { MOST_ROWS } else { BLOCKERS_SHOWN };
    let rare: usize = groups.iter().skip(most).map(Vec::len).sum();

    let mut lines = palette.paint(BOLD, "What stopped them") + "\n";
    let mut last_advice = None;
    for rows in groups.iter().take(most) {
        let names: Vec<_> = rows.iter().take(EXAMPLES_SHOWN).map(|row| name(row)).collect();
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

/// What is left of a blocker without the parts that differ from type to type.
fn cause(row: &Coverage, blocker: &str) -> String {
    scrub(blocker).replace(&row.type_name, "")
}

fn fixed(report: &Report, palette: Palette) -> String {
    if report.fixed.is_empty() {
        return String::new();
    }
    let entries = report.fixed.iter().map(|entry| {
        let place = address(entry.kind, &entry.type_name, entry.path.as_deref());
        format!("  {}", text::line(&format!("{} {} {place}", entry.id, entry.rule)))
    });
    let title = palette.paint(GOOD, "Fixed, as far as this run can tell");
    format!("{title}\n{}\n", text::first_lines(entries.collect(), MOST_ROWS).join("\n"))
}

fn notes(notes: &[String]) -> String {
    let shown = notes.iter().take(MOST_NOTES);
    let mut lines: String = shown.map(|note| text::hanging("note: ", &text::prose(note))).collect();
    if notes.len() > MOST_NOTES {
        let more = text::count(notes.len() - MOST_NOTES, "more note");
        lines += &format!("... {more}; --report json=FILE has them all\n");
    }
    lines
}

fn name(row: &Coverage) -> String {
    text::line_within(&address(row.kind, &row.type_name, None), LONGEST_NAME)
}

pub fn meaning(reached: Reached) -> &'static str {
    match reached {
        Reached::Applied => "ran to a result",
        Reached::Api => "called its API and was refused",
        Reached::Planned => "never applied",
        Reached::Validated => "got no further than validation",
        Reached::None => "no configuration passed validation",
    }
}

fn style(reached: Reached) -> Style {
    match reached {
        Reached::Applied => GOOD,
        Reached::Api | Reached::Planned | Reached::Validated => DOUBTFUL,
        Reached::None => BAD,
    }
}
