//! `merge`: joins the shards' reports into what one run would have given.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use super::error::RunError;
use crate::contract::Rule;
use crate::gate::read_report;
use crate::judge::rank_findings;
use crate::model::{Cases, Coverage, Finding, OtherLine, Reached, Report, Stats};

/// Also gives what the shards played.
pub fn merge(files: &[PathBuf]) -> Result<(Report, Cases), RunError> {
    let mut reports = Vec::new();
    for file in files {
        reports.push((file, read_report(file)?));
    }
    reports.sort_by_key(|(_, report)| report.shard.as_ref().map(|shard| shard.index));
    check_belong_together(&reports)?;
    let mut reports: Vec<Report> = reports.into_iter().map(|(_, report)| report).collect();
    let (findings, coverage) = (join_findings(&mut reports), join_coverage(&mut reports));
    let (mut cases, mut lines) = (Cases::default(), Vec::new());
    for shard in reports.iter_mut().filter_map(|report| report.shard.take()) {
        cases.absorb(shard.cases);
        lines.push(shard.lines);
    }
    let mut rest = reports.into_iter();
    let first = rest.next().ok_or_else(|| RunError::new("there is no report", "name the files"))?;
    let mut whole = Report { findings, coverage, ..first };
    for report in rest {
        add_stats(&mut whole.stats, report.stats);
        let notes: Vec<_> =
            report.notes.into_iter().filter(|it| !whole.notes.contains(it)).collect();
        whole.notes.extend(notes);
    }
    whole.set_lines(lines.into_iter().reduce(|all, more| Some(all?.joined(more?))).flatten());
    rank_findings(&mut whole.findings);
    Ok((whole, cases))
}

/// What two reports of one run would agree on, and these don't.
fn differences(one: &Report, other: &Report) -> Vec<String> {
    let conditions = |report: &Report| {
        report.shard.as_ref().map(|shard| shard.conditions.clone()).unwrap_or_default()
    };
    let (ours, theirs) = (conditions(one), conditions(other));
    let mut names: Vec<String> = match ours.keys().eq(theirs.keys()) {
        true => (ours.into_iter().zip(theirs.into_values()))
            .filter_map(|((name, ours), theirs)| (ours != theirs).then_some(name))
            .collect(),
        false if one.shard.is_some() != other.shard.is_some() => Vec::new(),
        false => vec!["the version of provider-check".to_owned()],
    };
    let count = |report: &Report| report.shard.as_ref().map(|shard| shard.count);
    let work = |report: &Report| {
        let division = report.shard.as_ref().map(|shard| shard.fingerprint.clone());
        (report.scope.clone(), division)
    };
    let plain = [
        ("the provider", one.provider != other.provider),
        ("`--seed`", one.seed != other.seed),
        ("`--fail-on`", one.fail_on != other.fail_on),
        ("the number of shards", count(one) != count(other)),
    ];
    names.extend(plain.iter().filter(|(_, differs)| *differs).map(|(name, _)| (*name).to_owned()));
    if names.is_empty() && work(one) != work(other) {
        names.push("the types and scenarios that were to be played".to_owned());
    }
    names
}

fn check_belong_together(reports: &[(&PathBuf, Report)]) -> Result<(), RunError> {
    let Some((first_file, first)) = reports.first() else { return Ok(()) };
    let mut seen = BTreeMap::new();
    for (file, report) in reports {
        let name = file.display();
        if let Some(reason) = &report.incomplete {
            return Err(RunError::new(
                format!("{name} is incomplete: {reason}"),
                "run that shard again",
            ));
        }
        let differences = differences(report, first).join(", ");
        if !differences.is_empty() {
            return Err(RunError::new(
                format!(
                    "{name} and {} are of different runs; they differ in {differences}",
                    first_file.display()
                ),
                "give every shard the same provider, files and flags",
            ));
        }
        let index = report.shard.as_ref().map_or(1, |shard| shard.index);
        if let Some(other) = seen.insert(index, file) {
            let message = format!("{name} and {} are both shard {index}", other.display());
            return Err(RunError::new(message, "name one report for each shard"));
        }
    }
    let count = first.shard.as_ref().map_or(1, |shard| shard.count);
    match (1..=count).find(|index| !seen.contains_key(index)) {
        Some(index) => Err(RunError::new(
            format!("shard {index}/{count} is missing; {} of {count} were given", seen.len()),
            "name the JSON reports of all shards",
        )),
        None => Ok(()),
    }
}

fn join_findings(reports: &mut [Report]) -> Vec<Finding> {
    let mut ranked = Vec::new();
    for Report { findings, shard, .. } in reports {
        for finding in std::mem::take(findings) {
            let rank = shard.as_ref().and_then(|shard| shard.ranks.get(&finding.id));
            ranked.push((rank.map(|(level, position)| (Reverse(*level), *position)), finding));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut by_id: BTreeMap<String, Finding> = BTreeMap::new();
    for (_, finding) in ranked {
        match by_id.entry(finding.id.clone()) {
            Entry::Vacant(entry) => _ = entry.insert(finding),
            Entry::Occupied(entry) => {
                let first = entry.into_mut();
                join_other_lines(first, &finding);
                first.occurrences.extend(finding.occurrences);
                first.occurrences.sort();
                first.occurrences.dedup();
                first.standing = first.standing.max(finding.standing);
                first.new_occurrences.extend(finding.new_occurrences);
            }
        }
    }
    by_id.into_values().collect()
}

/// The same panic at another line is another fault, and keeps the reproducer of its shard.
fn join_other_lines(first: &mut Finding, later: &Finding) {
    let has_own_line = later.rule == Rule::ProviderCrashed.id() && !later.flaky;
    let own = later.location.clone().filter(|_| has_own_line).map(|location| OtherLine {
        location,
        reproducer: later.reproducer.clone(),
        replay: later.replay.clone(),
    });
    for line in own.into_iter().chain(later.other_lines.iter().cloned()) {
        let mut listed = first.other_lines.iter().map(|it| &it.location).chain(&first.location);
        if listed.all(|it| *it != line.location) {
            first.other_lines.push(line);
        }
    }
}

/// An operation that ran exists. Short of that, one shard's proof that it doesn't exist holds.
fn further(one: Option<Reached>, other: Option<Reached>) -> Option<Reached> {
    one.max(other).filter(|best| *best > Reached::None || one == other)
}

fn join_coverage(reports: &mut [Report]) -> Vec<Coverage> {
    let mut rows: Vec<Coverage> =
        reports.iter_mut().flat_map(|it| std::mem::take(&mut it.coverage)).collect();
    // A type's own row comes before those of scenario files that use it.
    rows.sort_by_cached_key(|row| (row.kind, row.type_name.clone(), Reverse(row.settable)));
    rows.dedup_by(|later, kept| {
        let is_same = (later.kind, &later.type_name) == (kept.kind, &kept.type_name);
        if is_same {
            kept.scenarios += later.scenarios;
            for (operation, reached) in &later.operations {
                let best = kept.operations.entry(*operation).or_insert(*reached);
                *best = further(*best, *reached);
            }
        }
        if is_same && later.reached > kept.reached {
            kept.reached = later.reached;
            (kept.blocked_by, kept.advice) = (later.blocked_by.take(), later.advice.take());
        }
        is_same
    });
    rows
}

/// The shards ran side by side, so the longest one gives the time.
fn add_stats(whole: &mut Stats, part: Stats) {
    whole.scenarios = whole.scenarios.saturating_add(part.scenarios);
    whole.rpcs = whole.rpcs.saturating_add(part.rpcs);
    whole.seconds = whole.seconds.max(part.seconds);
    whole.own_cpu_seconds += part.own_cpu_seconds;
    whole.provider_cpu_seconds += part.provider_cpu_seconds;
    whole.own_peak_megabytes = whole.own_peak_megabytes.max(part.own_peak_megabytes);
    for (name, calls) in part.calls {
        *whole.calls.entry(name).or_default() += calls;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn crash_at(line: &str, other_lines: &[&str]) -> Report {
        let others = other_lines.iter().map(|it| json!({ "location": it, "replay": it }));
        let finding = json!({
            "id": "a", "rule": "provider-crashed", "level": "error", "reach": "config",
            "kind": "resource", "type": "t", "message": "", "occurrences": [], "flaky": false,
            "scenario": "", "details": [], "requests": [], "generated": true, "new_occurrences": [],
            "location": line, "replay": line, "other_lines": Vec::from_iter(others),
        });
        Report { findings: vec![serde_json::from_value(finding).unwrap()], ..Report::default() }
    }

    #[test]
    fn each_line_of_a_panic_keeps_one_reproducer() {
        let mut shards = [crash_at("f:1", &["f:2"]), crash_at("f:3", &["f:1", "f:2", "f:4"])];
        let joined = join_findings(&mut shards);
        let replays = joined[0].other_lines.iter().filter_map(|it| it.replay.as_deref());
        assert_eq!(Vec::from_iter(replays), ["f:2", "f:3", "f:4"]);
    }

    #[test]
    fn an_operation_is_as_far_as_any_shard_got_it() {
        let [none, api, applied] = [Reached::None, Reached::Api, Reached::Applied].map(Some);
        for (one, other, joined) in
            [(api, applied, applied), (None, api, api), (none, None, None), (none, none, none)]
        {
            assert_eq!([further(one, other), further(other, one)], [joined; 2]);
        }
    }
}
