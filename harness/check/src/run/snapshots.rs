//! Compares a run's transcripts with the stored snapshots.

use std::collections::BTreeMap;

use super::work::{Origin, Outcome};
use super::{Inputs, Options, RunError, findings};
use crate::contract::{Rule, Violation};
use crate::gate::Snapshots;
use crate::model::{Kind, Level, Report, Subject, Transcript};

pub fn open(options: &Options, inputs: &Inputs) -> Result<Option<Snapshots>, RunError> {
    let redactions = &inputs.settings.redactions;
    let open = |folder| {
        Snapshots::open(folder, options.update_snapshots, builtin_scenarios::VERSION, redactions)
    };
    Ok(options.snapshots.as_deref().map(open).transpose()?)
}

pub fn compare(
    snapshots: &Snapshots,
    options: &Options,
    outcome: &Outcome,
    report: &mut Report,
) -> Result<(), RunError> {
    let mut files: BTreeMap<Subject, Vec<Transcript>> = BTreeMap::new();
    for (origin, harvest) in &outcome.harvests {
        let subject = match origin {
            Origin::Schema | Origin::Upgrade(_) => continue,
            Origin::Type(subject) => subject.clone(),
            Origin::File(stem) => Subject::new(Kind::Provider, format!("scenarios-{stem}")),
        };
        files.entry(subject).or_default().extend(harvest.transcripts.iter().cloned());
    }
    for (subject, transcripts) in &mut files {
        // The order of play follows the budget; a reader wants like beside like.
        transcripts.sort_by(|a, b| a.scenario.cmp(&b.scenario));
        let Some(mismatch) = snapshots.check(subject, transcripts)? else { continue };
        let what = if mismatch.missing { "is missing" } else { "differs" };
        let message = format!(
            "the snapshot {} {what}; `--update-snapshots` accepts this run",
            mismatch.file.display()
        );
        let violation = Violation {
            details: mismatch.diff,
            ..Violation::new(Rule::ExpectationFailed, message)
        };
        let mut finding = findings::without_scenario(subject, violation, None);
        if mismatch.only_newer_suite {
            finding.level = Level::Warning;
        }
        finding.user_sees = None;
        report.findings.push(finding);
    }
    if options.types.is_empty() && options.scenarios.is_empty() && options.shard.is_none() {
        let verdict = if options.update_snapshots {
            "was deleted"
        } else {
            "is unused; `--update-snapshots` deletes it"
        };
        for orphan in snapshots.orphans(&files.into_keys().collect::<Vec<_>>())? {
            report.notes.push(format!("The snapshot {} {verdict}.", orphan.display()));
        }
    }
    Ok(())
}
