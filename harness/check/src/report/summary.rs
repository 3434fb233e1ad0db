//! The end of a run: how far it got, the notes, what to fix and the verdict.

use super::finding::address;
use super::palette::{BOLD, GOOD};
use super::{Palette, blockers, coverage, lines, ranking, text, verdict};
use crate::model::{Coverage, Kind, Reached, Report};

const MOST_FIXED: usize = 30;
const MOST_NOTES: usize = 20;
/// Has room for a key.
const LONGEST_SETTING: usize = 4_000;

/// Ends with the ranked list of groups, and the verdict under it.
pub fn render_summary(report: &Report, palette: Palette) -> String {
    let sections = [
        heading(report, palette),
        coverage::render(&report.coverage, palette),
        beyond_types(report),
        report.stats.lines.map(|count| format!("  {}.\n", lines::share(count))).unwrap_or_default(),
        blockers::render(&report.coverage, palette),
        fixed(report, palette),
        made_up_settings(report),
        unset_attributes(&report.coverage) + &notes(&report.notes),
        ranking::render(&ranking::to_fix(&report.findings), palette),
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

fn fixed(report: &Report, palette: Palette) -> String {
    if report.fixed.is_empty() {
        return String::new();
    }
    let entries = report.fixed.iter().map(|entry| {
        let place = address(entry.kind, &entry.type_name, entry.path.as_deref());
        format!("  {}", text::line(&format!("{} {} {place}", entry.id, entry.rule)))
    });
    let title = palette.paint(GOOD, "Fixed, as far as this run can tell");
    format!("{title}\n{}\n", text::first_lines(entries.collect(), MOST_FIXED).join("\n"))
}

fn made_up_settings(report: &Report) -> String {
    let Some(settings) = &report.made_up_settings else { return String::new() };
    let lines = settings
        .lines()
        .map(|line| text::line_within(&format!("  {line}"), LONGEST_SETTING) + "\n");
    format!(
        "These settings were made up. To keep or change them, merge them into provider-check.hcl:\n{}",
        String::from_iter(lines)
    )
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
