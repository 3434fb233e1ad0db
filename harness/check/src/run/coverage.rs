//! How far each type got.

use std::collections::BTreeMap;

use super::work::{Origin, Outcome};
use crate::explore::Attributes;
use crate::gate::scrub;
use crate::model::{AttributeCoverage, Coverage, Kind, Reached, Subject};

pub fn of(outcome: &Outcome) -> Vec<Coverage> {
    let mut all: BTreeMap<&Subject, Coverage> = BTreeMap::new();
    let mut attributes: BTreeMap<&Subject, Attributes> = BTreeMap::new();
    for (origin, harvest) in &outcome.harvests {
        let subjects: Vec<&Subject> = match origin {
            Origin::Type(subject) => vec![subject],
            Origin::Upgrade(_) => continue,
            _ => harvest
                .reached
                .keys()
                .chain(
                    harvest.blocked.keys().filter(|subject| !harvest.reached.contains_key(subject)),
                )
                .collect(),
        };
        for subject in subjects.into_iter().filter(|subject| subject.kind != Kind::Provider) {
            let coverage = all.entry(subject).or_insert_with(|| Coverage {
                kind: subject.kind,
                type_name: subject.name.to_string(),
                reached: Reached::None,
                blocked_by: None,
                advice: None,
                scenarios: 0,
                settable: 0,
                attributes: Vec::new(),
            });
            coverage.scenarios += harvest.scenarios;
            attributes.entry(subject).or_default().absorb(&harvest.attributes);
            let reached = harvest.reached.get(subject).copied().unwrap_or_default();
            if reached >= coverage.reached {
                let blocked =
                    harvest.blocked.get(subject).filter(|_| reached < Reached::Applied).cloned();
                let unasked =
                    (reached < Reached::Applied).then(|| "no scenario went further".to_owned());
                coverage.reached = reached;
                coverage.advice = blocked.as_ref().and_then(|(_, advice)| advice.clone());
                coverage.blocked_by = blocked.map(|(reason, _)| scrub(&reason)).or(unasked);
            }
        }
    }
    let rows = all.into_values().zip(attributes.into_values());
    rows.map(|(row, Attributes { total, tried })| {
        let attributes = tried.into_iter().map(|(path, (reached, reason))| AttributeCoverage {
            path: path.to_string(),
            reached,
            blocked_by: reason.as_deref().map(scrub),
        });
        Coverage { settable: total, attributes: attributes.collect(), ..row }
    })
    .collect()
}
