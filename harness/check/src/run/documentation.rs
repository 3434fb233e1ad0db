//! Makes findings of the examples in the documentation that don't validate.

use std::collections::{BTreeMap, BTreeSet};

use super::findings;
use super::options::Options;
use crate::contract::{Rule, Violation};
use crate::explore::{Rejection, portable_name};
use crate::judge::Observation;
use crate::model::{Cases, Depth, Digest, Finding, Subject};
use crate::scenario::Settings;

/// To validate all examples of a type in these folders is one case.
pub fn case_of(options: &Options, subject: &Subject) -> Digest {
    let folders = BTreeSet::from_iter(options.examples.iter().map(|it| portable_name(it)));
    Digest::of(&["documentation", &subject.to_string(), &Vec::from_iter(folders).join(" ")])
}

/// One for each attribute of a type, with each line that has the mistake.
pub fn findings(
    mut rejections: Vec<Rejection>,
    options: &Options,
    settings: &Settings,
    cases: &mut Cases,
) -> Vec<Finding> {
    rejections.sort_by_cached_key(|it| {
        (it.span.0.as_ref().map(|it| it.0.path.clone()), it.span.position())
    });
    let mut by_id = BTreeMap::<String, Finding>::new();
    for Rejection { subject, path, span, message } in rejections {
        let violation = Violation::new(Rule::ExampleRejected, message).at(path);
        let seen = Observation::new(subject.clone(), violation.clone(), None);
        let mut finding = findings::without_scenario(&subject, violation, None);
        finding.location = span.place().and_then(|it| Some(it.rsplit_once(':')?.0.to_owned()));
        finding.level = findings::configured_level(settings, Rule::ExampleRejected)
            .flatten()
            .unwrap_or(finding.level);
        finding.occurrences[0].location.clone_from(&finding.location);
        let place = finding.occurrences[0].clone();
        cases.note_sighting(
            Digest::of_sighting(&finding.id, &place),
            case_of(options, &subject),
            Depth::Whole,
        );
        if !findings::is_ignored(settings, &seen) {
            by_id
                .entry(finding.id.clone())
                .and_modify(|first| first.occurrences.push(place))
                .or_insert(finding);
        }
    }
    by_id.into_values().collect()
}
