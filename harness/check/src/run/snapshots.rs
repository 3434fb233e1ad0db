//! Compares a run's transcripts with the stored snapshots.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::batch::Batch;
use super::error::RunError;
use super::findings;
use super::inputs::Inputs;
use super::options::Options;
use super::outcome::Outcome;
use super::paths::globs;
use crate::contract::{Rule, Violation};
use crate::explore::portable_name;
use crate::gate::{Selection, Snapshots};
use crate::model::{Finding, Kind, Report, Subject, Transcript};

/// The snapshot of a scenario file is named as that of a provider with this prefix would be.
const FILE_PREFIX: &str = "scenarios-";

pub fn open(options: &Options, inputs: &Inputs) -> Result<Option<Snapshots>, RunError> {
    let redactions = &inputs.settings.redactions;
    let open = |folder| {
        Snapshots::open(folder, options.update_snapshots, builtin_scenarios::VERSION, redactions)
    };
    Ok(options.snapshots.as_deref().map(open).transpose()?)
}

/// Whose snapshot holds what was played there.
pub fn subject_of(batch: &Batch) -> Option<Subject> {
    match batch {
        Batch::Schema | Batch::Upgrade(_) => None,
        Batch::Type(subject) => Some(subject.clone()),
        Batch::File(stem) => Some(Subject::new(Kind::Provider, format!("{FILE_PREFIX}{stem}"))),
    }
}

fn is_of_a_file(subject: &Subject) -> bool {
    subject.kind == Kind::Provider && subject.name.starts_with(FILE_PREFIX)
}

/// The flags that choose what is played for the subject.
fn selection(options: &Options, subject: &Subject) -> Selection {
    let paths = |flag: &str, paths: &[PathBuf]| -> Vec<String> {
        paths.iter().map(|path| format!("{flag} {}", portable_name(path))).collect()
    };
    let switch = |flag: &str, is_on: bool| is_on.then(|| flag.to_owned());
    let mut flags = paths("--scenario", &options.scenarios);
    if is_of_a_file(subject) {
        flags.extend(options.types.iter().map(|pattern| format!("--type {pattern}")));
        flags.extend(switch("--against", options.against.is_some()));
    }
    if !is_of_a_file(subject) || Some(subject) == subject_of(&Batch::examples()).as_ref() {
        flags.extend(paths("--examples", &options.examples));
    }
    let is_of_some_examples =
        options.changed && Some(subject) == subject_of(&Batch::examples()).as_ref();
    flags.extend(switch("--changed", is_of_some_examples));
    flags.extend(paths("--config", options.other_settings().as_slice()));
    // Not by name, since that of a binary often holds its version.
    flags.extend(switch("--with", !options.with.is_empty()));
    flags.extend(switch("--allow-port", !options.allowed_ports.is_empty()));
    flags.extend(switch("--live", options.live));
    flags.extend(switch("--record", options.record));
    flags.extend(switch("--no-apply", options.no_apply));
    flags.sort();
    let flags = if flags.is_empty() { "no flags".to_owned() } else { flags.join(" ") };
    let is_narrowed = is_of_some_examples || (is_of_a_file(subject) && !options.types.is_empty());
    let is_partial = !options.plays_built_ins() || is_narrowed;
    Selection { flags, no_apply: options.no_apply, is_partial, is_repeatable: !is_of_some_examples }
}

fn finding(subject: &Subject, file: &Path, message: String, details: Vec<String>) -> Finding {
    let violation = Violation { details, ..Violation::new(Rule::ExpectationFailed, message) };
    let source = Some(format!("{}:1", file.display()));
    Finding { user_sees: None, source, ..findings::without_scenario(subject, violation, None) }
}

pub fn compare(
    snapshots: &Snapshots,
    options: &Options,
    outcome: &Outcome,
    report: &mut Report,
) -> Result<(), RunError> {
    // Without a sandbox nothing is applied either.
    let options = &Options { no_apply: report.scope.no_apply, ..options.clone() };
    let mut files: BTreeMap<Subject, Vec<Transcript>> = BTreeMap::new();
    for (batch, tally) in &outcome.tallies {
        if let Some(subject) = subject_of(batch) {
            files.entry(subject).or_default().extend(tally.transcripts.iter().cloned());
        }
    }
    for (subject, transcripts) in &files {
        let selection = selection(options, subject);
        let Some(mismatch) = snapshots.check(subject, transcripts, &selection)? else { continue };
        let what = if mismatch.missing { "is missing" } else { "differs" };
        let why = match mismatch.is_of_older_suite {
            true => ", and this provider-check is newer than the one that wrote the snapshots",
            false => "",
        };
        let file = mismatch.file.display();
        let message =
            format!("the snapshot {file} {what}{why}; `--update-snapshots` accepts this run");
        report.findings.push(finding(subject, &mismatch.file, message, mismatch.diff));
    }
    // One shard speaks for all, as it does for the schema.
    if options.plays_built_ins() && options.shard.is_none_or(|shard| shard.index == 1) {
        let accounted_for: Vec<&Subject> = files.keys().chain(&outcome.offered).collect();
        report_orphans(snapshots, options, &accounted_for, report)?;
    }
    Ok(())
}

fn report_orphans(
    snapshots: &Snapshots,
    options: &Options,
    accounted_for: &[&Subject],
    report: &mut Report,
) -> Result<(), RunError> {
    let types = globs(&options.types)?;
    let plays_all =
        types.is_empty() && options.shard.is_none() && !options.no_apply && !options.changed;
    // The schema tells which types there are, but only playing tells which scenarios.
    let answers_for = |subject: &Subject| match is_of_a_file(subject) {
        true => plays_all,
        false => types.is_empty() || types.is_match(subject.name.as_str()),
    };
    for orphan in snapshots.orphans(accounted_for, answers_for)? {
        let (subject, file) = (&orphan.subject, orphan.file.display());
        // With other flags, such as `--examples`, its scenarios may still be played.
        if is_of_a_file(subject) && !orphan.is_owned_by(&selection(options, subject)) {
            report.notes.push(format!("Nothing of the snapshot {file} was played."));
        } else if options.update_snapshots {
            orphan.delete()?;
            report.notes.push(format!("The snapshot {file} was deleted."));
        } else if is_of_a_file(subject) {
            let note = format!("The snapshot {file} is unused; `--update-snapshots` deletes it.");
            report.notes.push(note);
        } else {
            let message =
                format!("the type of the snapshot {file} is gone; `--update-snapshots` deletes it");
            report.findings.push(finding(subject, &orphan.file, message, Vec::new()));
        }
    }
    Ok(())
}
