//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::finding::{file_and_line, in_plain_words, place, source_line};
use super::group::Fault;
use super::{ranking, text};
use crate::contract::Rule;
use crate::judge::{Group, ranked_groups};
use crate::model::{Report, Standing};

/// Code scanning rejects a result with over a thousand locations.
const MOST_RELATED: usize = 500;

pub fn render(report: &Report) -> String {
    let rules: BTreeSet<_> =
        report.findings.iter().filter_map(|it| Rule::from_id(&it.rule)).collect();
    let failure =
        report.incomplete.iter().map(|why| json!({ "level": "error", "message": message(why) }));
    super::json::safe(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "provider-check",
                "version": env!("CARGO_PKG_VERSION"),
                "language": "en-US",
                "rules": rules.into_iter().map(describe).collect::<Vec<_>>(),
            } },
            "language": "en-US",
            "newlineSequences": ["\r\n", "\n"],
            "invocations": [{
                "executionSuccessful": report.incomplete.is_none(),
                "toolExecutionNotifications": failure.collect::<Vec<_>>(),
            }],
            "results": ranked_groups(&report.findings).iter().map(result).collect::<Vec<_>>(),
        }],
    }))
}

fn describe(rule: Rule) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": { "text": rule.title() },
        "fullDescription": { "text": rule.why() },
        "help": { "text": rule.fix() },
        "defaultConfiguration": { "level": rule.level().name() },
    })
}

/// Braces make placeholders in a message, and brackets links.
fn message(words: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    let line = text::line_within(words, 2000);
    json!({ "text": escapes.iter().fold(line, |line, (from, to)| line.replace(from, to)) })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let encoded: String = path.trim_start_matches("./").bytes().map(encode).collect();
    if path.starts_with('/') { format!("file://{encoded}") } else { encoded }
}

/// Code scanning drops a result that has no file.
fn physical_location(source: Option<(&str, usize)>) -> Value {
    let (file, line) = source.unwrap_or(("provider-check.hcl", 1));
    json!({ "artifactLocation": { "uri": uri(file) }, "region": { "startLine": line } })
}

fn related_location((number, fault): (usize, Fault<'_>)) -> Value {
    let source = fault.location.and_then(file_and_line).or(source_line(fault.finding));
    let replay = fault.way_to_replay().map(|way| format!("; {way}")).unwrap_or_default();
    json!({
        "id": number,
        "physicalLocation": physical_location(source),
        "message": message(&format!("{}: {}{replay}", fault.heading(), fault.finding.message)),
    })
}

fn result(group: &Group<'_>) -> Value {
    let finding = group.lead;
    let spread =
        (group.places > 1).then(|| format!(" It shows in {}.", ranking::whereabouts(group)));
    let replay = finding.replay.as_ref().map(|command| format!(" Replay: {command}"));
    let words = format!(
        "{}: {}. It takes {}.{}{}",
        place(finding),
        finding.message,
        in_plain_words(finding.reach),
        spread.unwrap_or_default(),
        replay.unwrap_or_default()
    );
    let mut result = json!({
        "ruleId": finding.rule,
        "level": finding.level.name(),
        "message": message(&words),
        "locations": [{ "physicalLocation": physical_location(source_line(finding)) }],
        "partialFingerprints": {
            "primaryLocationLineHash": format!("{}:1", group.id),
            "providerCheckId/v1": finding.id,
            "providerCheckGroup/v1": group.id,
        },
        "properties": { "findingIds": group.findings().map(|it| &it.id).collect::<Vec<_>>() },
    });
    let further = group.findings().flat_map(Fault::all_of).enumerate().skip(1);
    let related: Vec<_> = further.take(MOST_RELATED).map(related_location).collect();
    if !related.is_empty() {
        result["relatedLocations"] = json!(related);
    }
    if let Some(standing) = finding.standing {
        result["baselineState"] =
            json!(if standing == Standing::Known { "unchanged" } else { "new" });
    }
    result
}
