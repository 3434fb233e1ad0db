//! How far each type got.

use std::collections::{BTreeMap, BTreeSet};

use super::batch::Batch;
use super::outcome::Outcome;
use crate::explore::{Attributes, Blockage};
use crate::judge::Progress;
use crate::model::{AttributeCoverage, Coverage, Kind, Reached, Subject};
use crate::play::Stage;

/// What all batches showed of one type.
#[derive(Default)]
struct Row<'a> {
    progress: Progress,
    attributes: Attributes,
    /// Of the batch that got furthest.
    blockage: Option<&'a Blockage>,
    scenarios: u64,
}

pub fn of(outcome: &Outcome, stage: &Stage) -> Vec<Coverage> {
    let mut rows: BTreeMap<&Subject, Row<'_>> = BTreeMap::new();
    for (batch, tally) in &outcome.tallies {
        let subjects: BTreeSet<&Subject> = match batch {
            Batch::Type(subject) => [subject].into(),
            Batch::Upgrade(_) => continue,
            _ => tally.progress.keys().chain(tally.blocked.keys()).collect(),
        };
        for subject in subjects.into_iter().filter(|subject| subject.kind != Kind::Provider) {
            let row = rows.entry(subject).or_default();
            let progress = tally.progress.get(subject).cloned().unwrap_or_default();
            let blockage = tally.blocked.get(subject);
            if progress.reached > row.progress.reached {
                row.blockage = blockage;
            } else if progress.reached == row.progress.reached {
                row.blockage = row.blockage.or(blockage);
            }
            row.progress.absorb(&progress);
            row.attributes.absorb(&tally.attributes);
            row.scenarios += tally.scenarios;
        }
    }
    rows.into_iter().map(|(subject, row)| describe(subject, row, stage)).collect()
}

fn describe(subject: &Subject, row: Row<'_>, stage: &Stage) -> Coverage {
    let Row { progress, attributes: Attributes { total, tried }, blockage, scenarios } = row;
    let schema = stage.providers.iter().find_map(|provider| provider.schema.types.get(subject));
    let is_short = progress.reached < Reached::Applied;
    let reason = blockage.map_or("no scenario asked for more, with known values", |it| &it.reason);
    let attribute = |(path, (reached, blocked_by)): (cty::Path, _)| AttributeCoverage {
        path: path.to_string(),
        reached,
        blocked_by,
    };
    Coverage {
        kind: subject.kind,
        type_name: subject.name.to_string(),
        reached: progress.reached,
        operations: progress.operations(subject.kind, schema.map(|it| &*it.block)),
        blocked_by: is_short.then(|| reason.to_owned()),
        advice: blockage.filter(|_| is_short).and_then(|it| it.advice).map(str::to_owned),
        scenarios,
        settable: total,
        attributes: tried.into_iter().map(attribute).collect(),
    }
}
