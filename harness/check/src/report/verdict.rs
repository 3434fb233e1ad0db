//! The last line of a run.

use super::palette::{BAD, DOUBTFUL, GOOD};
use super::{Palette, text};
use crate::judge::ranked_groups;
use crate::model::{Kind, Level, Reached, Report};

pub fn render(report: &Report, palette: Palette) -> String {
    let findings = counts(report);
    let types = report.coverage.iter().filter(|row| row.kind != Kind::Provider);
    let count = |reached| types.clone().filter(|row| row.reached == reached).count();
    let (applied, simulated, total) =
        (count(Reached::Applied), count(Reached::Simulated), types.clone().count());
    let depth = match (applied, total) {
        (_, 0) => "no type was checked".to_owned(),
        (0, _) if simulated > 0 => {
            format!(
                "{} of {} ran only against a simulated API",
                text::number(simulated),
                text::count(total, "type")
            )
        }
        _ if simulated > 0 => format!(
            "{} of {} ran to a result, and {} against a simulated API",
            text::number(applied),
            text::count(total, "type"),
            text::number(simulated)
        ),
        _ => format!(
            "{}{} of {} ran to a result",
            if 0 < applied && applied < total { "only " } else { "" },
            text::number(applied),
            text::count(total, "type")
        ),
    };

    let (style, word, rest) = if let Some(reason) = &report.incomplete {
        let reason = text::line_within(reason.trim_end_matches('.'), 400);
        (BAD, "INCOMPLETE", format!("{reason}; {findings} so far"))
    } else if report.failures().next().is_some() {
        (BAD, "FAILED", format!("{findings}; {depth}"))
    } else if total == 0 || applied < total {
        (DOUBTFUL, "PARTLY CHECKED", format!("{findings}, but {depth}"))
    } else {
        (GOOD, "PASSED", format!("{findings}; {depth}"))
    };
    format!("{}: {rest}\n", palette.paint(style, word))
}

/// Each group counts once, at the level of its lead.
fn counts(report: &Report) -> String {
    let (known, open): (Vec<_>, Vec<_>) =
        ranked_groups(&report.findings).into_iter().partition(|group| group.is_known());
    let at = |level: Level| {
        text::count(open.iter().filter(|group| group.lead.level == level).count(), level.name())
    };
    let mut counts = format!("{}, {}", at(Level::Error), at(Level::Warning));
    let findings = report.findings.iter().filter(|it| !it.is_known()).count();
    if findings > open.len() {
        counts += &format!(" (grouped from {})", text::count(findings, "finding"));
    }
    if !known.is_empty() {
        counts += &format!(" beside {} in the baseline", text::number(known.len()));
    }
    counts
}
