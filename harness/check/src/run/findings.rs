//! Makes one finding of all sightings of a cause.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::confirm::Confirmed;
use super::inputs::globs;
use super::work::Origin;
use crate::contract::{Rule, Violation};
use crate::explore::{Harvest, Sighted};
use crate::gate::scrub;
use crate::model::{Finding, Level, Occurrence, Rpc, Subject};
use crate::play::Observation;
use crate::plugin::Crash;
use crate::scenario::Settings;

/// `None` if the settings turn the rule off; else the level that they give it, if any.
fn configured_level(settings: &Settings, rule: Rule) -> Option<Option<Level>> {
    match settings.rules.iter().find(|(id, ..)| id == rule.id()) {
        Some((_, level, _)) => level.map(Some),
        None => Some(None),
    }
}

fn is_ignored(settings: &Settings, seen: &Observation) -> bool {
    let rule = seen.violation.rule;
    configured_level(settings, rule).is_none()
        || settings.ignores.iter().any(|ignore| {
            let is_type = globs(&ignore.types)
                .is_ok_and(|types| types.is_empty() || types.is_match(seen.subject.name.as_str()));
            is_type && (ignore.rules.is_empty() || ignore.rules.iter().any(|id| id == rule.id()))
        })
}

/// The sighting that stands for a finding is the first in a fixed order, whichever worker was
/// quicker.
pub fn merge(mut harvests: Vec<(Origin, Harvest)>, settings: &Settings) -> Vec<(Origin, Sighted)> {
    harvests.sort_by(|a, b| a.0.cmp(&b.0));
    let mut by_id: BTreeMap<String, (Origin, Sighted)> = BTreeMap::new();
    let all = harvests.into_iter().flat_map(|(origin, mut harvest)| {
        // Some of a template's cases are meant to be rejected. One that gets through is enough.
        let checked = harvest.checked_expectations;
        harvest.sighted.retain(|_, it| !checked.contains(&it.observation.expectation));
        harvest.sighted.into_values().map(move |sighted| (origin.clone(), sighted))
    });
    for (origin, mut sighted) in all.filter(|(_, it)| !is_ignored(settings, &it.observation)) {
        match by_id.entry(sighted.observation.id()) {
            Entry::Vacant(entry) => _ = entry.insert((origin, sighted)),
            Entry::Occupied(entry) => {
                let (first_origin, first) = entry.into_mut();
                if sighted.observation.level > first.observation.level {
                    *first_origin = origin;
                    std::mem::swap(first, &mut sighted);
                }
                first.occurrences.append(&mut sighted.occurrences);
            }
        }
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
    let location = crash.as_ref().and_then(|crash| crash.location.clone());
    let trace = crash.iter().flat_map(trace);
    let path = Some(&violation.path).filter(|path| !path.is_root()).map(ToString::to_string);
    let (type_name, kind) = (subject.name.to_string(), subject.kind);
    Finding {
        id: seen.id(),
        former_id: seen.former_id(),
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
    bare(&Observation { rpc, ..Observation::of_schema(subject.clone(), violation) })
}

pub fn describe(Confirmed { sighted, flaky }: &Confirmed, settings: &Settings) -> Finding {
    let seen = &sighted.observation;
    let mut finding = bare(seen);
    let chosen = configured_level(settings, seen.violation.rule).flatten();
    finding.level = if *flaky { Level::Warning } else { chosen.unwrap_or(seen.level) };
    finding.flaky = *flaky;
    finding.generated = sighted.scenario.generated;
    finding.scenario = sighted.scenario.name.clone();
    finding.path = sighted.path.as_ref().map(|path| sighted.redactor.redact(&path.to_string()));
    finding.occurrences = sighted.occurrences.iter().cloned().collect();
    if seen.crash.is_none() && seen.violation.rule != Rule::ExpectationFailed {
        finding.message = scrub(&finding.message);
    }
    finding
}
