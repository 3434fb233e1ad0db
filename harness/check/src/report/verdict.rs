//! The last line of a run.

use super::palette::{BAD, DOUBTFUL, GOOD};
use super::{Palette, text};
use crate::model::{Kind, Level, Reached, Report};

pub fn render(report: &Report, palette: Palette) -> String {
    let found =
        |level| report.findings.iter().filter(|it| it.level == level && !it.is_known()).count();
    let mut findings = format!(
        "{}, {}",
        text::count(found(Level::Error), "error"),
        text::count(found(Level::Warning), "warning")
    );
    match report.findings.iter().filter(|it| it.is_known()).count() {
        0 => {}
        known => findings += &format!(" beside {} in the baseline", text::number(known)),
    }
    let types = report.coverage.iter().filter(|row| row.kind != Kind::Provider);
    let applied = types.clone().filter(|row| row.reached == Reached::Applied).count();
    let total = types.count();
    let depth = match (applied, total) {
        (_, 0) => "no type was checked".to_owned(),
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
