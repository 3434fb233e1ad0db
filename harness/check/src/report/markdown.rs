//! Markdown, for a job summary or a comment.

use super::depth::{
    DEEPEST_FIRST, MOST_TYPES_LISTED, OPERATION_DEPTHS, meaning, operation_counts, operation_depth,
    operations_in_words, type_name,
};
use super::finding::{address, first_address};
use super::{Palette, group, ranking, text, verdict};
use crate::judge::Group;
use crate::model::{Accepted, Coverage, Report};

/// These keep it below the megabyte that GitHub allows a summary.
const MOST_IN_FULL: usize = 30;
const MOST_ROWS: usize = 300;

pub fn render(report: &Report) -> String {
    let mut page = format!(
        "## provider-check: {}\n\n**{}**\n",
        plain(&report.provider.name),
        plain(verdict::render(report, Palette::Plain).trim_end())
    );
    let groups = ranking::to_fix(&report.findings);
    let columns = ["Rank", "Level", "Rule", "What", "Where", "Id"];
    page += &table("To fix", &columns, (1..).zip(&groups).map(row).collect());
    page.extend((1..).zip(&groups).take(MOST_IN_FULL).map(folded));
    let fixed = |entry: &Accepted| {
        vec![entry.rule.clone(), address(entry.kind, &entry.type_name, entry.path.as_deref())]
    };
    page += &table("Fixed", &["Rule", "Where"], report.fixed.iter().map(fixed).collect());
    let depths = DEEPEST_FIRST.iter().filter_map(|&depth| {
        let types = report.coverage.iter().filter(|row| row.reached == depth).count();
        (types > 0).then(|| vec![text::number(types), depth.name().into(), meaning(depth).into()])
    });
    page += &table("Coverage", &["Types", "Reached", "Meaning"], depths.collect());
    page += &operations(&report.coverage);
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

fn row((rank, group): (usize, &Group<'_>)) -> Vec<String> {
    let lead = group.lead;
    vec![
        text::number(rank),
        lead.level.name().into(),
        lead.rule.clone(),
        lead.message.clone(),
        ranking::whereabouts(group),
        lead.id.clone(),
    ]
}

fn operations(coverage: &[Coverage]) -> String {
    if coverage.len() <= MOST_TYPES_LISTED {
        let row = |it: &Coverage| {
            let stopped_by = it.blocked_by.clone().unwrap_or_default();
            vec![type_name(it), it.reached.name().into(), operations_in_words(it), stopped_by]
        };
        let columns = ["Type", "Reached", "Operations", "Stopped by"];
        return table("Operations", &columns, coverage.iter().map(row).collect());
    }
    let columns = [&["Operation"][..], &OPERATION_DEPTHS.map(operation_depth)].concat();
    let rows = operation_counts(coverage).into_iter();
    let rows = rows.map(|(name, counts)| [name].into_iter().chain(counts).collect());
    table("Operations", &columns, rows.collect())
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

fn folded((rank, group): (usize, &Group<'_>)) -> String {
    let body = group::in_full(group, Palette::Plain);
    let longest_run = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let title = format!("{rank}. {} in {}", group.lead.rule, first_address(group.lead));
    let title = super::text::escape(&text::line(&title));
    format!("\n<details><summary>{title}</summary>\n\n{fence}text\n{body}{fence}\n\n</details>\n")
}
