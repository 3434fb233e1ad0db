//! Checks the provider's schemas, and compares them with the old release's.

use std::collections::BTreeSet;

use super::inputs::Inputs;
use super::options::Options;
use crate::contract::{self, Violation};
use crate::explore::{Candidate, Maker, Played, Tally, Target, Witness};
use crate::judge::{Observation, Verdict};
use crate::model::{Cases, Depth, Digest, Kind, Level, Rpc, Subject};
use crate::play::Stage;
use crate::scenario::Scenario;

pub fn offered_by(stage: &Stage) -> Vec<Subject> {
    let provider = &stage.providers[0];
    Target::all(&provider.name, &provider.schema).into_iter().map(|it| it.subject).collect()
}

/// To check a type's schema is one case, and to compare it with the old release's another.
pub fn note_cases(
    cases: &mut Cases,
    options: &Options,
    inputs: &Inputs,
    stage: &Stage,
    tally: &Tally,
) {
    let case = |subject: &Subject, compares: bool| {
        let old_release = if compares { options.old_release_name.as_str() } else { "" };
        Digest::of(&["schema", &subject.to_string(), old_release])
    };
    let compared = stage.old.iter().flat_map(|old| offered_by(old)).map(|subject| (subject, true));
    for (subject, compares) in offered_by(stage).into_iter().map(|it| (it, false)).chain(compared) {
        if subject.kind == Kind::Provider || inputs.wants(&subject.name) {
            cases.note_played(case(&subject, compares), Depth::Whole);
        }
    }
    for Candidate { witness: Witness { observation, .. }, occurrences, .. } in
        tally.candidates.values().flat_map(|by_reach| by_reach.values())
    {
        for place in occurrences {
            let subject = Subject::new(place.kind, place.type_name.as_str());
            let case = case(&subject, observation.violation.rule.policy().needs_old_release);
            cases.note_sighting(Digest::of_sighting(&observation.id(), place), case, Depth::Whole);
        }
    }
}

/// Also gives the types whose schemas core would refuse.
pub fn check(inputs: &Inputs, stage: &Stage) -> (Tally, BTreeSet<Subject>) {
    let provider = &stage.providers[0];
    let observe = |(mut subject, violation): (Subject, Violation)| {
        if subject.kind == Kind::Provider {
            subject.name = provider.name.clone();
        }
        Observation {
            rpc: Some(Rpc::GetProviderSchema),
            ..Observation::new(subject, violation, None)
        }
    };
    let mut violations = contract::check_schema(&provider.schema);
    if let Some(old) = &stage.old {
        violations.extend(contract::compare_schemas(&old.providers[0].schema, &provider.schema));
    }
    let mut observations: Vec<_> = violations.into_iter().map(observe).collect();
    observations
        .retain(|seen| seen.subject.kind == Kind::Provider || inputs.wants(&seen.subject.name));
    let refused = observations
        .iter()
        .filter(|seen| seen.level == Level::Error && seen.subject.kind != Kind::Provider)
        .filter(|seen| seen.violation.stops_core());
    let unusable = refused.map(|seen| seen.subject.clone()).collect();
    let scenario =
        Scenario { name: "the schema is valid".to_owned(), generated: true, ..Scenario::default() };
    let mut tally = Tally::default();
    let verdict = Verdict { observations, ..Verdict::default() };
    tally.add(&scenario, &Played { verdict, ..Played::default() }, Maker::User);
    (Tally { scenarios: 0, ..tally }, unusable)
}
