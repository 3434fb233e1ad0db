//! Makes one finding of all observations of a fault.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::batch::Batch;
use super::confirm::Confirmed;
use super::paths::globs;
use crate::contract::{Rule, Violation};
use crate::explore::{Candidate, Tally};
use crate::judge::Observation;
use crate::model::{Finding, Level, Occurrence, Rpc, Subject, pattern};
use crate::plugin::{Crash, Sources};
use crate::scenario::Settings;

/// `None` if the settings turn the rule off; else the level that they give it, if any.
pub fn configured_level(settings: &Settings, rule: Rule) -> Option<Option<Level>> {
    match settings.rules.iter().find(|(id, ..)| id == rule.id()) {
        Some((_, level, _)) => level.map(Some),
        None => Some(None),
    }
}

pub fn is_ignored(settings: &Settings, seen: &Observation) -> bool {
    let rule = seen.violation.rule;
    configured_level(settings, rule).is_none()
        || settings.ignores.iter().any(|ignore| {
            let is_type = globs(&ignore.types)
                .is_ok_and(|types| types.is_empty() || types.is_match(seen.subject.name.as_str()));
            is_type && (ignore.rules.is_empty() || ignore.rules.iter().any(|id| id == rule.id()))
        })
}

/// The witness of a finding is the first in a fixed order, whichever worker was quicker.
pub fn merge(mut tallies: Vec<(Batch, Tally)>, settings: &Settings) -> Vec<(Batch, Candidate)> {
    tallies.sort_by(|a, b| a.0.cmp(&b.0));
    let mut by_id: BTreeMap<String, (Batch, Candidate)> = BTreeMap::new();
    for (batch, tally) in tallies {
        for later in tally
            .into_candidates()
            .into_iter()
            .filter(|it| !is_ignored(settings, &it.witness.observation))
        {
            match by_id.entry(later.witness.observation.id()) {
                Entry::Vacant(entry) => _ = entry.insert((batch.clone(), later)),
                Entry::Occupied(entry) => {
                    let (its_batch, first) = entry.into_mut();
                    if first.absorb(later) {
                        its_batch.clone_from(&batch);
                    }
                }
            }
        }
    }
    // Each id has one reproducer.
    let mut ids = BTreeSet::from_iter(by_id.keys().cloned());
    for (_, candidate) in by_id.values_mut() {
        candidate.reserves.retain(|_, it| {
            let seen = &it.witness.observation;
            !is_ignored(settings, seen) && ids.insert(seen.id())
        });
    }
    by_id.into_values().collect()
}

/// The top of a trace from the provider's own code on, without the runtime's way of panicking.
pub fn trace(crash: &Crash) -> Vec<String> {
    let is_own = |line: &String| {
        let mut own = crash.frames.iter().filter(|frame| frame.own);
        own.any(|frame| match frame.function.as_str() {
            "" => *line == frame.location,
            function => line.split(" at ").next() == Some(function),
        })
    };
    // With no line of the provider's to blame, the SDK's frames are all there is to go by.
    let first = crash.location.as_ref().and_then(|_| crash.excerpt.iter().position(is_own));
    crash.excerpt.iter().skip(first.unwrap_or(0)).cloned().collect()
}

fn bare(seen: &Observation) -> Finding {
    let Observation { violation, subject, crash, .. } = seen;
    let location = seen.location().cloned();
    let trace = crash.iter().flat_map(trace);
    let path = Some(&violation.path).filter(|path| !path.is_root()).map(ToString::to_string);
    let (type_name, kind) = (subject.name.to_string(), subject.kind);
    Finding {
        id: seen.id(),
        former_ids: seen.former_ids(),
        group: seen.cause.group(&seen.id()),
        cause: seen.cause.describe(),
        trigger: seen.trigger,
        other_lines: Vec::new(),
        rule: violation.rule.id().to_owned(),
        level: seen.level,
        reach: seen.reach,
        rpc: seen.rpc.map(|rpc| rpc.name().to_owned()),
        message: violation.message.clone(),
        occurrences: vec![Occurrence {
            type_name: type_name.clone(),
            kind,
            path: path.clone(),
            location: location.clone(),
        }],
        source: None,
        flaky: false,
        reproducer: None,
        scenario: String::new(),
        details: violation.details.iter().cloned().chain(trace).collect(),
        requests: seen.requests.clone(),
        user_sees: Some(
            violation.core_says.clone().unwrap_or_else(|| violation.rule.user_sees().to_owned()),
        ),
        only_in: violation.only_in(),
        confirmed: None,
        excerpt: None,
        replay: None,
        scenario_text: None,
        generated: false,
        standing: None,
        new_occurrences: Vec::new(),
        type_name,
        kind,
        path,
        location,
    }
}

/// A finding that needs no scenario to show.
pub fn without_scenario(subject: &Subject, violation: Violation, rpc: Option<Rpc>) -> Finding {
    bare(&Observation { rpc, ..Observation::new(subject.clone(), violation, None) })
}

pub fn describe(
    Confirmed { witness, flaky, .. }: &Confirmed,
    occurrences: BTreeSet<Occurrence>,
) -> Finding {
    Finding {
        flaky: *flaky,
        generated: witness.scenario.generated,
        scenario: witness.scenario.name.clone(),
        path: witness.path.as_ref().map(|path| witness.redactor.redact(&path.to_string())),
        occurrences: occurrences.into_iter().collect(),
        ..bare(&witness.observation)
    }
}

/// A finding in a scenario of the user's is best shown there.
pub fn add_source(finding: &mut Finding, sources: &Sources) {
    if finding.source.is_some()
        || finding.location.is_some()
        || (!finding.generated && finding.excerpt.is_some())
    {
        return;
    }
    // A message mostly names the operation that it is about, and a case the one that it tries.
    let operation = pattern!("create|update|delete|destroy");
    let named =
        [&finding.message, &finding.scenario].into_iter().find_map(|text| operation.find(text));
    let applied = named.map_or("create", |it| it.as_str()).replace("destroy", "delete");
    let operations: &[&str] = match finding.rpc.as_deref().unwrap_or_default() {
        "ApplyResourceChange" => &[&applied, "write", "create"],
        "ImportResourceState" => &["import", "read"],
        rpc if rpc.starts_with("Read") => &["read"],
        rpc if pattern!("^(Open|Call|Invoke)").is_match(rpc) => &["open", "run", "invoke"],
        _ => &["schema"],
    };
    finding.source =
        sources.of_type(&Subject::new(finding.kind, finding.type_name.as_str()), operations);
}
