//! The findings that a repository has accepted, and how far each of its types got.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::stored::{self, Artifact};
use super::{GateError, write_atomically};
use crate::contract::Rule;
use crate::model::{
    Accepted, Coverage, Finding, Kind, Level, Occurrence, Reached, Report, Standing,
};

const FORMAT_VERSION: u32 = 1;

pub struct Baseline {
    path: PathBuf,
    suite_version: u32,
    contents: Contents,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "format_version")]
    _format_version: u32,
    suite_version: u32,
    findings: Vec<Accepted>,
    coverage: Vec<Depth>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Depth {
    kind: Kind,
    #[serde(rename = "type")]
    type_name: String,
    reached: Reached,
}

/// A type that gets less far than it did.
pub struct Drop {
    pub now: Coverage,
    pub was: Reached,
    pub level: Level,
}

/// Which element showed a fault is chance.
fn without_indexes(path: &str) -> String {
    let parts = path.split('[').map(|part| part.rsplit(']').next().unwrap_or(part));
    parts.collect()
}

fn entry_of(finding: &Finding, place: &Occurrence) -> Accepted {
    Accepted {
        type_name: place.type_name.clone(),
        kind: place.kind,
        path: place.path.as_deref().map(without_indexes),
        rule: finding.rule.clone(),
        id: finding.id.clone(),
        reason: None,
    }
}

/// Snapshots and coverage have their own ways to accept a change.
fn can_be_accepted(finding: &Finding) -> bool {
    let is_snapshot = finding.rule == Rule::ExpectationFailed.id() && finding.reproducer.is_none();
    !is_snapshot && finding.rule != Rule::CoverageDropped.id()
}

fn entries_of(report: &Report) -> BTreeSet<Accepted> {
    let findings = report.findings.iter().filter(|finding| can_be_accepted(finding));
    findings.flat_map(|it| it.occurrences.iter().map(|place| entry_of(it, place))).collect()
}

fn bare(entry: &Accepted) -> Accepted {
    Accepted { reason: None, ..entry.clone() }
}

/// Tells whether a run would have met a type's findings again.
struct Played<'r> {
    report: &'r Report,
    depths: BTreeMap<(Kind, &'r str), &'r Coverage>,
}

impl<'r> Played<'r> {
    fn by(report: &'r Report) -> Self {
        let rows = report.coverage.iter().map(|row| ((row.kind, row.type_name.as_str()), row));
        Self { report, depths: rows.collect() }
    }

    fn covers(&self, kind: Kind, type_name: &str) -> bool {
        let scope = &self.report.scope;
        let is_whole = scope.whole_suite && self.report.shard.is_none();
        is_whole && (scope.all_types || self.depths.contains_key(&(kind, type_name)))
    }

    fn covers_entry(&self, entry: &Accepted) -> bool {
        let needs_old_release = Rule::from_id(&entry.rule).is_some_and(Rule::is_about_releases);
        self.covers(entry.kind, &entry.type_name)
            && (self.report.scope.against_old_release || !needs_old_release)
    }
}

impl Baseline {
    /// Only a file that is about to be written may be missing.
    pub fn open(path: &Path, update: bool, suite_version: u32) -> Result<Self, GateError> {
        let contents = match update && !path.exists() {
            true => Contents { suite_version, ..Contents::default() },
            false => stored::read(path, Artifact::Baseline, FORMAT_VERSION)?,
        };
        Ok(Self { path: path.into(), suite_version, contents })
    }

    /// Marks the report's findings as known or new, and lists what is fixed.
    pub fn judge(&self, report: &mut Report) -> Vec<Drop> {
        let accepted: BTreeSet<Accepted> = self.contents.findings.iter().map(bare).collect();
        // A sighting that names no attribute may be at any of those that are known.
        let placeless: BTreeSet<Accepted> =
            accepted.iter().map(|entry| Accepted { path: None, ..entry.clone() }).collect();
        let is_older = self.contents.suite_version < self.suite_version;
        for finding in &mut report.findings {
            let is_accepted = |place: &Occurrence| {
                let entry = entry_of(finding, place);
                accepted.contains(&entry) || placeless.contains(&entry)
            };
            let unknown: Vec<_> =
                finding.occurrences.iter().filter(|it| !is_accepted(it)).cloned().collect();
            let is_known = unknown.is_empty() && can_be_accepted(finding);
            finding.standing = match () {
                () if is_known => Some(Standing::Known),
                () if finding.flaky || (is_older && finding.generated) => Some(Standing::Excused),
                () => Some(Standing::New),
            };
            let has_spread = unknown.len() < finding.occurrences.len();
            finding.new_occurrences = if has_spread { unknown } else { Vec::new() };
        }
        if is_older {
            report.notes.push(format!(
                "{} is of an older suite, so what the built-in scenarios newly find does not fail \
                 the run. Review it, and run with `--update-baseline`.",
                self.path.display()
            ));
        }
        let (played, seen) = (Played::by(report), entries_of(report));
        let drops = self.drops(&played, if is_older { Level::Warning } else { Level::Error });
        let has_dropped = |entry: &Accepted| {
            drops
                .iter()
                .any(|it| (it.now.kind, &it.now.type_name) == (entry.kind, &entry.type_name))
        };
        let is_fixed = |entry: &&Accepted| {
            played.covers_entry(entry) && !seen.contains(&bare(entry)) && !has_dropped(entry)
        };
        report.fixed = self.contents.findings.iter().filter(is_fixed).cloned().collect();
        drops
    }

    fn drops(&self, played: &Played<'_>, level: Level) -> Vec<Drop> {
        let compared =
            self.contents.coverage.iter().filter(|it| played.covers(it.kind, &it.type_name));
        let drops = compared.filter_map(|was| {
            let now = *played.depths.get(&(was.kind, was.type_name.as_str()))?;
            (now.reached < was.reached).then(|| Drop { now: now.clone(), was: was.reached, level })
        });
        drops.collect()
    }

    /// Accepts the report. Reasons are kept, and so is all that the run did not play.
    pub fn update(&mut self, report: &Report) -> Result<(), GateError> {
        let (played, mut entries) = (Played::by(report), entries_of(report));
        for old in std::mem::take(&mut self.contents.findings) {
            if entries.remove(&bare(&old)) || !played.covers_entry(&old) {
                entries.insert(old);
            }
        }
        let mut depths = std::mem::take(&mut self.contents.coverage);
        depths.retain(|depth| !played.covers(depth.kind, &depth.type_name));
        let rows = report.coverage.iter().filter(|row| played.covers(row.kind, &row.type_name));
        depths.extend(rows.map(|row| Depth {
            kind: row.kind,
            type_name: row.type_name.clone(),
            reached: row.reached,
        }));
        depths.sort_by(|a, b| (&a.type_name, a.kind).cmp(&(&b.type_name, b.kind)));
        (self.contents.findings, self.contents.coverage) = (entries.into_iter().collect(), depths);
        if report.scope.whole_suite && report.scope.all_types {
            self.contents.suite_version = self.suite_version;
        }
        write_atomically(&self.path, self.text().as_bytes()).map_err(|cause| GateError::Io {
            action: "write",
            path: self.path.clone(),
            cause,
        })
    }

    /// One entry to a line, so that diffs and merges work on entries.
    fn text(&self) -> String {
        fn lines(items: &[impl Serialize]) -> String {
            let line = |item| format!("\n    {}", serde_json::to_string(item).unwrap_or_default());
            items.iter().map(line).collect::<Vec<_>>().join(",")
        }
        let Contents { suite_version, findings, coverage, .. } = &self.contents;
        format!(
            "{{\n  \"format_version\": {FORMAT_VERSION},\n  \"suite_version\": {suite_version},\n  \
             \"findings\": [{}\n  ],\n  \"coverage\": [{}\n  ]\n}}\n",
            lines(findings),
            lines(coverage)
        )
    }
}
