//! Markdown, for a job summary or a comment.

use super::finding::{address, in_full};
use super::summary::{DEEPEST_FIRST, meaning};
use super::{Palette, text, verdict};
use crate::model::{Accepted, Finding, Report};

/// These keep it below the megabyte that GitHub allows a summary.
const MOST_IN_FULL: usize = 30;
const MOST_ROWS: usize = 300;

pub fn render(report: &Report) -> String {
    let mut page = format!(
        "## provider-check: {}\n\n**{}**\n",
        plain(&report.provider.name),
        plain(verdict::render(report, Palette::Plain).trim_end())
    );
    let mut findings: Vec<_> = report.findings.iter().filter(|it| !it.is_known()).collect();
    findings.sort_by_key(|finding| !report.fails(finding));
    page += &table(
        "Findings",
        &["Level", "Rule", "Where", "What"],
        findings.iter().map(|it| row(it)).collect(),
    );
    page.extend(findings.iter().take(MOST_IN_FULL).map(|finding| folded(finding)));
    let fixed = |entry: &Accepted| {
        vec![entry.rule.clone(), address(entry.kind, &entry.type_name, entry.path.as_deref())]
    };
    page += &table("Fixed", &["Rule", "Where"], report.fixed.iter().map(fixed).collect());
    let depths = DEEPEST_FIRST.iter().filter_map(|&depth| {
        let types = report.coverage.iter().filter(|row| row.reached == depth).count();
        (types > 0).then(|| vec![text::number(types), depth.name().into(), meaning(depth).into()])
    });
    page += &table("Coverage", &["Types", "Reached", "Meaning"], depths.collect());
    page.extend(
        report.notes.iter().take(MOST_IN_FULL).map(|note| format!("\n> {}\n", plain(note))),
    );
    page
}

/// A backslash makes any punctuation plain text.
fn plain(words: &str) -> String {
    let line = text::line_within(words, 300);
    let is_harmless = |c: char| !c.is_ascii_punctuation() || ",;'\"%?".contains(c);
    line.trim()
        .chars()
        .flat_map(|c| (!is_harmless(c)).then_some('\\').into_iter().chain([c]))
        .collect()
}

fn row(finding: &Finding) -> Vec<String> {
    let place = address(finding.kind, &finding.type_name, finding.path.as_deref());
    vec![finding.level.name().into(), finding.rule.clone(), place, finding.message.clone()]
}

fn table(title: &str, columns: &[&str], rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut table = format!(
        "\n### {title}\n\n| {} |\n|{}\n",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
    for row in rows.iter().take(MOST_ROWS) {
        table += &format!(
            "| {} |\n",
            row.iter().map(|cell| plain(cell)).collect::<Vec<_>>().join(" | ")
        );
    }
    if rows.len() > MOST_ROWS {
        table += &format!(
            "\nThe JSON and HTML reports have {} more.\n",
            text::number(rows.len() - MOST_ROWS)
        );
    }
    table
}

fn folded(finding: &Finding) -> String {
    let body = in_full(finding, Palette::Plain);
    let longest_run = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let title = super::html::escape(&text::line(&row(finding)[1..3].join(" in ")));
    format!("\n<details><summary>{title}</summary>\n\n{fence}text\n{body}{fence}\n\n</details>\n")
}
