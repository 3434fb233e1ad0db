//! One page with everything in it. It needs no script: closed folds keep it quick and short.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::finding::{address, in_full};
use super::summary::{DEEPEST_FIRST, accepted, meaning};
use super::{Palette, text, verdict};
use crate::model::{Coverage, Finding, Kind, Report};

const STYLE: &str = include_str!("page.css");
const MOST_OCCURRENCES: usize = 500;

pub(super) fn escape(words: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.iter().fold(words.to_owned(), |words, (from, to)| words.replace(*from, to))
}

fn line(words: &str) -> String {
    escape(&text::line_within(words, 2000))
}

pub fn render(report: &Report) -> String {
    let (name, verdict) = (line(&report.provider.name), verdict::render(report, Palette::Plain));
    let mood = verdict.split([':', ' ']).next().unwrap_or_default().to_lowercase();
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>provider-check: {name}</title>\n<style>\n{STYLE}</style>\n<h1>Provider {name}</h1>\n\
         <p class=\"verdict {mood}\">{}</p>\n<p>{} and {} in {:.1}s. <a href=\"#coverage\">Coverage</a> \
         is below the findings. The browser's search also looks inside closed folds.</p>\n",
        line(verdict.trim_end()),
        text::count(report.stats.scenarios as usize, "scenario"),
        text::count(report.stats.rpcs as usize, "call"),
        report.stats.seconds,
    );
    report.notes.iter().for_each(|note| _ = writeln!(page, "<p class=\"note\">{}</p>", line(note)));
    findings(&mut page, report);
    if !report.fixed.is_empty() {
        page += "<h2>Fixed</h2>\n<ul>\n";
        for entry in &report.fixed {
            let place = address(entry.kind, &entry.type_name, entry.path.as_deref());
            _ = writeln!(page, "<li>{} in <code>{}</code></li>", line(&entry.rule), line(&place));
        }
        page += "</ul>\n";
    }
    coverage(&mut page, report);
    page + "</html>\n"
}

fn findings(page: &mut String, report: &Report) {
    let mut groups = BTreeMap::<_, Vec<(usize, &Finding)>>::new();
    for (number, it) in report.findings.iter().enumerate() {
        let key = (it.is_known(), std::cmp::Reverse(it.level), it.rule.as_str());
        groups.entry(key).or_default().push((number, it));
    }
    *page += if groups.is_empty() { "<h2>No findings</h2>\n" } else { "<h2>Findings</h2>\n" };
    for ((is_known, level, rule), members) in groups {
        let label = if is_known { "known" } else { level.0.name() };
        let open = if members.len() <= 10 && !is_known { " open" } else { "" };
        _ = writeln!(
            page,
            "<details class=\"group\"{open}><summary><span class=\"tag {label}\">{label}</span> <b>{}</b> ({})</summary>",
            line(rule),
            text::number(members.len())
        );
        members.into_iter().for_each(|(number, finding)| one_finding(page, number, finding));
        *page += "</details>\n";
    }
}

fn one_finding(page: &mut String, number: usize, finding: &Finding) {
    _ = write!(
        page,
        "<details><summary><code>{}</code> {}</summary>\n<pre id=\"finding-{number}\">{}</pre>\n",
        line(&address(finding.kind, &finding.type_name, finding.path.as_deref())),
        line(&finding.message),
        escape(&in_full(finding, Palette::Plain)),
    );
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
    *page += "</details>\n";
}

fn coverage(page: &mut String, report: &Report) {
    let mut links = BTreeMap::<(Kind, &str), BTreeMap<usize, &Finding>>::new();
    for (number, finding) in report.findings.iter().enumerate() {
        for place in &finding.occurrences {
            links.entry((place.kind, &place.type_name)).or_default().insert(number, finding);
        }
    }
    *page += "<h2 id=\"coverage\">Coverage</h2>\n";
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
        "<details><summary><code>{}</code> {}, {} of {} attributes set, {}</summary>",
        line(&address(row.kind, &row.type_name, None)),
        text::count(row.scenarios as usize, "scenario"),
        accepted(row),
        row.settable.max(row.attributes.len()),
        text::count(findings.len(), "finding"),
    );
    for (label, words) in [("Stopped by", &row.blocked_by), ("To get further", &row.advice)] {
        words.iter().for_each(|words| _ = writeln!(page, "<p><b>{label}:</b> {}</p>", line(words)));
    }
    for (number, it) in findings {
        _ = writeln!(
            page,
            "<p><a href=\"#finding-{number}\">{}: {}</a></p>",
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
