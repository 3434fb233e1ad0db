//! One page with everything in it. Closed folds keep it quick and short.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::depth::{
    ABSENT_MEANING, DEEPEST_FIRST, OPERATION_DEPTHS, accepted, meaning, operation_counts,
    operation_depth, operations_in_words,
};
use super::finding::{address, first_address, in_full};
use super::text::{escape, html_line as line};
use super::{Palette, html_filter, lines, ranking, text, verdict};
use crate::judge::{Group, ranked_groups};
use crate::model::{Coverage, Finding, Kind, Lines, Report};

const STYLE: &str = include_str!("page.css");
const MOST_OCCURRENCES: usize = 500;
const MOST_FUNCTIONS: usize = 100;

pub fn render(report: &Report) -> String {
    let (name, verdict) = (line(&report.provider.name), verdict::render(report, Palette::Plain));
    let mood = verdict.split([':', ' ']).next().unwrap_or_default().to_lowercase();
    let policy = html_filter::policy();
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
         <title>provider-check: {name}</title>\n<style>\n{STYLE}</style>\n<h1>Provider {name}</h1>\n\
         <p class=\"verdict {mood}\">{}</p>\n<p>{} and {} in {:.1}s. <a href=\"#coverage\">Coverage</a> \
         is below the list. The browser's search also looks inside closed folds.</p>\n",
        line(verdict.trim_end()),
        text::count(report.stats.scenarios as usize, "scenario"),
        text::count(report.stats.rpcs as usize, "call"),
        report.stats.seconds,
    );
    let (known, open): (Vec<_>, Vec<_>) =
        ranked_groups(&report.findings).into_iter().partition(Group::is_known);
    page += &html_filter::form(report);
    if report.findings.is_empty() {
        page += "<h2>No findings</h2>\n";
    }
    ranked_list(&mut page, "To fix, from the worst", &open);
    ranked_list(&mut page, "In the baseline", &known);
    report.notes.iter().for_each(|note| _ = writeln!(page, "<p class=\"note\">{}</p>", line(note)));
    if let Some(settings) = &report.made_up_settings {
        let lines = Vec::from_iter(settings.lines().map(line));
        _ = writeln!(page, "<h2>Made-up settings</h2>\n<pre>{}</pre>", lines.join("\n"));
    }
    if !report.fixed.is_empty() {
        page += "<h2>Fixed</h2>\n<ul>\n";
        for entry in &report.fixed {
            let place = address(entry.kind, &entry.type_name, entry.path.as_deref());
            _ = writeln!(page, "<li>{} in <code>{}</code></li>", line(&entry.rule), line(&place));
        }
        page += "</ul>\n";
    }
    coverage(&mut page, report);
    page + &format!("<script>{}</script>\n</html>\n", html_filter::SCRIPT)
}

/// Each entry is a fold that holds its whole group.
fn ranked_list(page: &mut String, title: &str, groups: &[Group<'_>]) {
    if groups.is_empty() {
        return;
    }
    _ = writeln!(page, "<h2>{title}</h2>\n<ol>");
    for group in groups {
        _ = writeln!(
            page,
            "<li {}><details class=\"group\"{}><summary>{} {}<br><span class=\"where\">{}</span></summary>",
            html_filter::attributes(group.lead),
            if groups.len() == 1 && !group.is_known() { " open" } else { "" },
            tag_and_rule(group.lead),
            line(&group.lead.message),
            line(&ranking::whereabouts(group)),
        );
        one_finding(page, group.lead);
        other_findings(page, group);
        *page += "</details></li>\n";
    }
    *page += "</ol>\n";
}

fn tag_and_rule(finding: &Finding) -> String {
    let label = if finding.is_known() { "known" } else { finding.level.name() };
    format!("<span class=\"tag {label}\">{label}</span> <b>{}</b>", line(&finding.rule))
}

fn other_findings(page: &mut String, group: &Group<'_>) {
    if group.others.is_empty() {
        return;
    }
    let cause = group.lead.cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
    let others = text::count(group.others.len(), "more finding");
    _ = writeln!(page, "<h3>{}</h3>", line(&format!("{others} in group {}{cause}", group.id)));
    for finding in &group.others {
        _ = writeln!(
            page,
            "<details {}><summary>{} <code>{}</code> {}</summary>",
            html_filter::attributes(finding),
            tag_and_rule(finding),
            line(&first_address(finding)),
            line(&finding.message),
        );
        one_finding(page, finding);
        *page += "</details>\n";
    }
}

fn one_finding(page: &mut String, finding: &Finding) {
    let drawn = escape(&in_full(finding, Vec::new(), Palette::Plain));
    _ = writeln!(page, "<pre id=\"finding-{}\">{drawn}</pre>", line(&finding.id));
    if let Some(scenario) = &finding.scenario_text {
        let lines: Vec<_> = scenario.lines().map(line).collect();
        _ = writeln!(page, "<h3>scenario.hcl</h3>\n<pre>{}</pre>", lines.join("\n"));
    }
    if finding.occurrences.len() > 1 {
        let places = finding.occurrences.iter().take(MOST_OCCURRENCES);
        let places: Vec<_> =
            places.map(|it| line(&address(it.kind, &it.type_name, it.path.as_deref()))).collect();
        let count = text::count(finding.occurrences.len(), "occurrence");
        _ = writeln!(page, "<h3>{count}</h3>\n<pre class=\"list\">{}</pre>", places.join("\n"));
    }
}

fn operations(page: &mut String, coverage: &[Coverage]) {
    let counts = operation_counts(coverage);
    if counts.is_empty() {
        return;
    }
    let titles = OPERATION_DEPTHS.map(|depth| {
        let meaning = depth.map_or(ABSENT_MEANING, meaning);
        format!("<th title=\"{meaning}\">{}", operation_depth(depth))
    });
    _ = writeln!(page, "<table>\n<tr><th>Types, by operation{}", titles.concat());
    for (name, cells) in counts {
        _ = writeln!(page, "<tr><td>{name}<td>{}", cells.join("<td>"));
    }
    *page += "</table>\n";
}

fn own_lines(page: &mut String, lines: &Lines) {
    _ = writeln!(page, "<p>{}.</p>", lines::share(lines.count()));
    let never_entered = lines.never_entered();
    if never_entered.is_empty() {
        return;
    }
    *page += "<details class=\"group\"><summary>The largest functions that were never entered</summary>\n\
              <table>\n<tr><th>Function<th>Place<th>Lines\n";
    for it in never_entered.iter().take(MOST_FUNCTIONS) {
        let (name, file) = (line(&it.name), line(&it.file));
        _ = writeln!(page, "<tr><td><code>{name}</code><td>{file}:{}<td>{}", it.line, it.size);
    }
    *page += "</table></details>\n";
}

fn coverage(page: &mut String, report: &Report) {
    let mut links = BTreeMap::<(Kind, &str), BTreeMap<usize, &Finding>>::new();
    for (number, finding) in report.findings.iter().enumerate() {
        for place in &finding.occurrences {
            links.entry((place.kind, &place.type_name)).or_default().insert(number, finding);
        }
    }
    *page += "<h2 id=\"coverage\">Coverage</h2>\n";
    operations(page, &report.coverage);
    report.lines.iter().for_each(|lines| own_lines(page, lines));
    for depth in DEEPEST_FIRST.into_iter().rev() {
        let rows: Vec<_> = report.coverage.iter().filter(|row| row.reached == depth).collect();
        if rows.is_empty() {
            continue;
        }
        _ = writeln!(
            page,
            "<details class=\"group\"{}><summary><span class=\"tag {1}\">{1}</span> <b>{2}</b>: {3}</summary>",
            if rows.len() <= 30 { " open" } else { "" },
            depth.name(),
            text::count(rows.len(), "type"),
            meaning(depth),
        );
        for row in rows {
            one_type(page, row, links.remove(&(row.kind, &row.type_name)).unwrap_or_default());
        }
        *page += "</details>\n";
    }
}

fn one_type(page: &mut String, row: &Coverage, findings: BTreeMap<usize, &Finding>) {
    _ = writeln!(
        page,
        "<details data-type=\"{}\"><summary><code>{}</code> {}, {} of {} attributes set, {}</summary>",
        line(&row.type_name),
        line(&address(row.kind, &row.type_name, None)),
        text::count(row.scenarios as usize, "scenario"),
        accepted(row),
        row.settable.max(row.attributes.len()),
        text::count(findings.len(), "finding"),
    );
    if !row.operations.is_empty() {
        _ = writeln!(page, "<p><b>Operations:</b> {}</p>", operations_in_words(row));
    }
    for (label, words) in [("Stopped by", &row.blocked_by), ("To get further", &row.advice)] {
        words.iter().for_each(|words| _ = writeln!(page, "<p><b>{label}:</b> {}</p>", line(words)));
    }
    for it in findings.into_values() {
        _ = writeln!(
            page,
            "<p><a href=\"#finding-{}\">{}: {}</a></p>",
            line(&it.id),
            it.level.name(),
            line(&it.rule)
        );
    }
    let attributes = row.attributes.iter().map(|it| {
        let reason = it.blocked_by.as_deref().unwrap_or_default();
        line(&format!("{:9}  {}  {reason}", it.reached.name(), it.path))
    });
    if !row.attributes.is_empty() {
        _ = writeln!(
            page,
            "<pre class=\"list\">{}</pre>",
            attributes.collect::<Vec<_>>().join("\n")
        );
    }
    *page += "</details>\n";
}
