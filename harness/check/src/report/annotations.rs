//! Workflow commands that GitHub Actions shows beside the provider's source.

use super::finding::{place, source_line};
use super::text;
use crate::model::{Finding, Report};

/// GitHub shows no more than this many for a job.
const MOST: usize = 50;

pub fn render_annotations(report: &Report) -> String {
    let mut findings: Vec<_> = report.findings.iter().filter(|it| !it.is_known()).collect();
    findings.sort_by_key(|finding| !report.fails(finding));
    findings.into_iter().take(MOST).map(|it| command(it, report.fails(it))).collect()
}

fn data(words: &str) -> String {
    text::line_within(words, 1000).replace('%', "%25")
}

fn property(words: &str) -> String {
    data(words).replace(':', "%3A").replace(',', "%2C")
}

fn command(finding: &Finding, fails: bool) -> String {
    let at =
        source_line(finding).map(|(file, line)| format!("file={},line={line},", property(file)));
    let lines = [Some(&place(finding)), Some(&finding.message), finding.replay.as_ref()]
        .map(|it| it.map(|it| data(it)));
    format!(
        "::{} {}title={}::{}\n",
        if fails { "error" } else { "warning" },
        at.unwrap_or_default(),
        property(&finding.rule),
        lines.into_iter().flatten().collect::<Vec<_>>().join("%0A"),
    )
}
