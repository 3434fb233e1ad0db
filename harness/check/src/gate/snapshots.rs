//! A folder of diagnostic snapshots, one file for each type.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use regex::Regex;
use similar::TextDiff;

use super::snapshot_file::{SnapshotFile, is_heading};
use super::{GateError, file_name, transcript_text, write_atomically};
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
    /// An update of the built-in suite can account for it, so it should only warn.
    pub only_newer_suite: bool,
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

    /// Compares all that was played for a type with its file, or in an update writes the file.
    pub fn check(
        &self,
        subject: &Subject,
        transcripts: &[Transcript],
    ) -> Result<Option<Mismatch>, GateError> {
        let file = self.dir.join(file_name::of(subject));
        let stored = SnapshotFile::read(&file)?;
        let actual = self.record(transcripts);
        if self.update {
            let text = actual.text();
            if stored.is_none_or(|stored| stored.text() != text) {
                write_atomically(&file, text.as_bytes()).map_err(|cause| GateError::Io {
                    action: "write",
                    path: file,
                    cause,
                })?;
            }
            return Ok(None);
        }
        Ok(match stored {
            Some(stored) if stored.body == actual.body => None,
            Some(stored) => Some(Mismatch {
                diff: diff(&file, &stored, &actual),
                missing: false,
                only_newer_suite: stored.suite_version < self.suite_version
                    && stored.user_lines().eq(actual.user_lines()),
                file,
            }),
            None => Some(Mismatch {
                diff: vec![format!(
                    "{} does not exist; run with --update-snapshots to create it",
                    file.display()
                )],
                missing: true,
                only_newer_suite: actual.user_lines().next().is_none()
                    && self.all_files_are_older(),
                file,
            }),
        })
    }

    /// The snapshots of types other than these. An update deletes them.
    pub fn orphans(&self, played: &[Subject]) -> Result<Vec<PathBuf>, GateError> {
        let played = played.iter().map(file_name::of).collect();
        let orphans: Vec<PathBuf> =
            self.file_names()?.difference(&played).map(|name| self.dir.join(name)).collect();
        if self.update {
            // Only what is sure to be a snapshot may be deleted.
            orphans.iter().try_for_each(|path| SnapshotFile::read(path).map(drop))?;
            for path in &orphans {
                fs::remove_file(path).map_err(|cause| GateError::Io {
                    action: "delete",
                    path: path.clone(),
                    cause,
                })?;
            }
        }
        Ok(orphans)
    }

    /// The user's scenarios come first, each group by name, whatever order they were played in.
    fn record(&self, transcripts: &[Transcript]) -> SnapshotFile {
        let mut parts: Vec<_> = transcripts
            .iter()
            .map(|it| (it.built_in, &it.scenario, transcript_text::render(it, &self.redactions)))
            .collect();
        parts.sort();
        let body = parts.into_iter().map(|(_, _, text)| text).collect();
        SnapshotFile { suite_version: self.suite_version, body }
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
            names.extend(name.filter(|name| file_name::is_ours(name)));
        }
        Ok(names)
    }

    /// False for an empty folder: a mistyped path must not pass.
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
    let (old, new) = (stored.text(), actual.text());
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
