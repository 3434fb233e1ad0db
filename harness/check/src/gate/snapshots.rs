//! A folder of diagnostic snapshots, one file for each type.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use regex::Regex;
use similar::TextDiff;

use super::lock::lock_for_update;
use super::snapshot_file::{Section, SnapshotFile, is_heading};
use super::snapshot_merge::{Played, Selection, merge};
use super::snapshot_replays::Expected;
use super::{GateError, digest, file_name, printable, transcript_text, write_atomically};
use crate::model::{Subject, Transcript};

pub struct Snapshots {
    dir: PathBuf,
    update: bool,
    suite_version: u32,
    redactions: Vec<Regex>,
    all_files_are_older: OnceLock<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub file: PathBuf,
    /// A unified diff from the file to this run, or what to do about a missing file.
    pub diff: Vec<String>,
    pub missing: bool,
    pub is_of_older_suite: bool,
}

/// A snapshot for which nothing was played.
pub struct Orphan {
    pub file: PathBuf,
    pub subject: Subject,
    flags: Option<String>,
}

impl Orphan {
    pub fn is_owned_by(&self, selection: &Selection) -> bool {
        self.flags.as_ref() == Some(&selection.flags)
    }

    pub fn delete(&self) -> Result<(), GateError> {
        let failed = |cause| GateError::Io { action: "delete", path: self.file.clone(), cause };
        fs::remove_file(&self.file).map_err(failed)
    }
}

impl Snapshots {
    /// Writes nothing, and takes a missing folder for an empty one.
    pub fn open(
        dir: &Path,
        update: bool,
        suite_version: u32,
        redactions: &[Regex],
    ) -> Result<Self, GateError> {
        let snapshots = Self {
            dir: dir.into(),
            update,
            suite_version,
            redactions: redactions.to_vec(),
            all_files_are_older: OnceLock::new(),
        };
        // A folder that can't be used should stop the run before it starts.
        snapshots.file_names()?;
        Ok(snapshots)
    }

    /// What the subject's file holds. One that can't be read is reported by `check`.
    pub fn expected(&self, subject: &Subject) -> Expected<'_> {
        let stored = SnapshotFile::read(&self.dir.join(file_name::of(subject))).ok().flatten();
        let sections = stored.map(|stored| stored.sections).unwrap_or_default();
        Expected {
            errors: digest::StoredErrors::of(&sections),
            sections,
            redactions: &self.redactions,
            update: self.update,
            changes: 0,
        }
    }

    /// Compares what was played for a type with its file, or in an update writes it there.
    pub fn check(
        &self,
        subject: &Subject,
        transcripts: &[Transcript],
        selection: &Selection,
    ) -> Result<Option<Mismatch>, GateError> {
        let file = self.dir.join(file_name::of(subject));
        let _lock = self.update.then(|| lock_for_update(&file)).transpose()?;
        let stored = SnapshotFile::read(&file)?;
        let actual = self.record(stored.as_ref(), transcripts, selection);
        if self.update {
            if stored.as_ref() != Some(&actual) {
                let failed = |cause| GateError::Io { action: "write", path: file.clone(), cause };
                write_atomically(&file, actual.text().as_bytes()).map_err(failed)?;
            }
            return Ok(None);
        }
        Ok(match stored {
            Some(stored) if stored.sections == actual.sections => None,
            Some(stored) => Some(Mismatch {
                diff: diff(&file, &stored, &actual),
                missing: false,
                is_of_older_suite: stored.suite_version < self.suite_version,
                file,
            }),
            None => Some(Mismatch {
                diff: vec![format!(
                    "{} does not exist; run with --update-snapshots to create it",
                    file.display()
                )],
                missing: true,
                is_of_older_suite: self.all_files_are_older(),
                file,
            }),
        })
    }

    /// The snapshots of those subjects that the run answers for, other than the known ones. Each is
    /// read, so that it is sure to be one.
    pub fn orphans(
        &self,
        known: &[&Subject],
        answers_for: impl Fn(&Subject) -> bool,
    ) -> Result<Vec<Orphan>, GateError> {
        let known = known.iter().map(|subject| file_name::of(subject)).collect();
        let mut orphans = Vec::new();
        for name in self.file_names()?.difference(&known) {
            let Some(subject) = file_name::subject_of(name).filter(&answers_for) else { continue };
            let file = self.dir.join(name);
            orphans.extend(SnapshotFile::read(&file)?.map(|it| Orphan {
                file,
                subject,
                flags: it.flags,
            }));
        }
        Ok(orphans)
    }

    fn record(
        &self,
        stored: Option<&SnapshotFile>,
        transcripts: &[Transcript],
        selection: &Selection,
    ) -> SnapshotFile {
        let render = |it: &Transcript| Section::new(transcript_text::render(it, &self.redactions));
        let (built_in, own): (Vec<_>, Vec<_>) = transcripts.iter().partition(|it| it.built_in);
        let cases = Vec::from_iter(built_in.into_iter().map(render));
        let digest = (!cases.is_empty()).then(|| digest::condense(&cases, !selection.no_apply));
        let digest =
            digest.into_iter().flatten().map(|section| Played { section, is_cut_short: false });
        let own =
            own.into_iter().map(|it| Played { section: render(it), is_cut_short: it.is_cut_short });
        let played = own.chain(digest);
        let flags = printable(&selection.flags).trim().to_owned();
        let none = SnapshotFile {
            suite_version: self.suite_version,
            flags: Some(flags.clone()),
            sections: Vec::new(),
        };
        let selection = Selection { flags, ..selection.clone() };
        merge(stored.unwrap_or(&none), played.collect(), &selection, self.suite_version)
    }

    fn file_names(&self) -> Result<BTreeSet<String>, GateError> {
        let unreadable = |cause| GateError::Io { action: "read", path: self.dir.clone(), cause };
        let entries = match fs::read_dir(&self.dir) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeSet::new()),
            Err(error) if error.kind() == ErrorKind::NotADirectory => {
                return Err(GateError::NotAFolder(self.dir.clone()));
            }
            other => other.map_err(unreadable)?,
        };
        let mut names = BTreeSet::new();
        for entry in entries {
            let name = entry.map_err(unreadable)?.file_name().into_string().ok();
            names.extend(name.filter(|name| file_name::subject_of(name).is_some()));
        }
        Ok(names)
    }

    fn all_files_are_older(&self) -> bool {
        *self.all_files_are_older.get_or_init(|| {
            let is_older = |name: &String| match SnapshotFile::read(&self.dir.join(name)) {
                Ok(Some(file)) => file.suite_version < self.suite_version,
                _ => false,
            };
            self.file_names().is_ok_and(|names| !names.is_empty() && names.iter().all(is_older))
        })
    }
}

fn diff(file: &Path, stored: &SnapshotFile, actual: &SnapshotFile) -> Vec<String> {
    let (old, new) = (stored.body(), actual.body());
    // The same first line for both keeps the numbers of the others right.
    let header = stored.text().lines().next().unwrap_or_default().to_owned();
    let (old, new) = (format!("{header}\n{old}"), format!("{header}\n{new}"));
    let old_lines: Vec<&str> = old.lines().collect();
    let changes = TextDiff::from_lines(&old, &new);
    let mut lines = vec![format!("--- {}", file.display()), "+++ this run".to_owned()];
    for hunk in changes.unified_diff().context_radius(2).iter_hunks() {
        // A hunk that starts inside a scenario names it, as git names a function.
        let start = hunk.ops().first().map_or(0, |op| op.old_range().start);
        let heading = old_lines.iter().take(start + 1).rposition(|line| is_heading(line));
        lines.push(match heading {
            Some(index) if index < start => format!("{} {}", hunk.header(), old_lines[index]),
            _ => hunk.header().to_string(),
        });
        let changes = hunk.iter_changes();
        lines.extend(changes.map(|line| format!("{}{}", line.tag(), line.value().trim_end())));
    }
    lines
}

#[cfg(test)]
mod tests;
