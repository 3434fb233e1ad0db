//! The findings that a repository has accepted, and how far each of its types got.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::GateError;
use super::baseline_coverage::{Covered, Drop};
use super::baseline_file::{BaselineFile, Entry};
use super::lock::lock_for_update;
use crate::contract::Rule;
use crate::model::{Accepted, Cases, Finding, Kind, Occurrence, Report, Standing};

pub struct Baseline {
    path: PathBuf,
    suite_version: u32,
    file: BaselineFile,
}

/// Snapshots and coverage have their own ways to accept a change.
fn can_be_accepted(finding: &Finding) -> bool {
    let is_of_no_scenario = finding.scenario.is_empty() && finding.excerpt.is_none();
    let is_snapshot = finding.rule == Rule::ExpectationFailed.id() && is_of_no_scenario;
    !is_snapshot && finding.rule != Rule::CoverageDropped.id()
}

fn key_of(finding: &Finding, place: &Occurrence) -> Accepted {
    Entry::new(&finding.rule, &finding.id, place).key()
}

fn former_keys_of(finding: &Finding, place: &Occurrence) -> Vec<Accepted> {
    finding.former_ids.iter().map(|id| Entry::new(&finding.rule, id, place).key()).collect()
}

/// Each finding of the report, in each of its places.
fn sightings(report: &Report) -> impl Iterator<Item = (&Finding, &Occurrence)> {
    let findings = report.findings.iter().filter(|finding| can_be_accepted(finding));
    findings.flat_map(|finding| finding.occurrences.iter().map(move |place| (finding, place)))
}

/// Every entry that is written now names a case, so only the others can bear a former id.
fn may_bear_former_id(entry: &Entry) -> bool {
    entry.cases.is_empty()
}

/// A sighting that names no attribute may be at any of those that are known.
fn places<'e>(entries: impl Iterator<Item = &'e Entry>) -> BTreeSet<Accepted> {
    entries.flat_map(|entry| [entry.key(), Accepted { path: None, ..entry.key() }]).collect()
}

/// Whether every case that showed it was played again, as far as then, and did not.
fn is_refuted(entry: &Entry, cases: &Cases) -> bool {
    let sighting = entry.sighting();
    let all_are = entry.cases.iter().all(|(case, depth)| cases.refute(sighting, *case, *depth));
    all_are && !entry.flaky && !entry.cases.is_empty()
}

/// Whether the run played all that a run without flags plays for the entry's type.
fn was_played_in_full(entry: &Entry, report: &Report, drops: &[Drop]) -> bool {
    let Entry { kind, type_name, rule, .. } = entry;
    let scope = &report.scope;
    let is_default =
        scope.whole_suite && !scope.no_apply && scope.cases.is_none() && report.seed == 0;
    let needs_old_release = Rule::from_id(rule).is_some_and(|it| it.policy().needs_old_release);
    let was_played = (*kind == Kind::Provider && scope.all_types)
        || report.coverage.iter().any(|row| (&row.kind, &row.type_name) == (kind, type_name));
    let has_dropped =
        drops.iter().any(|it| it.subject.kind == *kind && it.subject.name.as_str() == type_name);
    is_default
        && was_played
        && !scope.leaves_out(*kind, type_name)
        && !has_dropped
        && report.shard.is_none()
        && (scope.against_old_release || !needs_old_release)
}

/// An entry of the baseline that no longer shows.
pub struct Fixed {
    pub entry: Accepted,
    /// It names no case, and so is only fixed if a run like this one had found it.
    pub is_presumed: bool,
}

/// Takes out the cases that no longer show the entry, and adds one if none that is left did.
fn renew_cases(entry: &mut Entry, cases: &Cases) {
    let sighting = entry.sighting();
    if !entry.flaky {
        entry.cases.retain(|case, depth| !cases.refute(sighting, *case, *depth));
    }
    if !entry.cases.keys().any(|case| cases.showed(sighting, *case)) {
        entry.cases.extend(cases.first_to_show(sighting));
    }
    entry.flaky |= entry.cases.keys().any(|case| cases.is_by_chance(*case));
}

impl Baseline {
    /// Only a file that is about to be written may be missing.
    pub fn open(path: &Path, update: bool, suite_version: u32) -> Result<Self, GateError> {
        let file = match update && !path.exists() {
            true => BaselineFile::empty(suite_version),
            false => BaselineFile::read(path)?,
        };
        Ok(Self { path: path.into(), suite_version, file })
    }

    /// Marks the report's findings as known or new.
    pub fn judge(&self, report: &mut Report) {
        let entries = || self.file.findings.iter();
        let listed = places(entries());
        let formerly_listed = places(entries().filter(|entry| may_bear_former_id(entry)));
        for finding in &mut report.findings {
            let is_accepted = |place: &Occurrence| {
                listed.contains(&key_of(finding, place))
                    || former_keys_of(finding, place).iter().any(|it| formerly_listed.contains(it))
            };
            let unknown: Vec<_> =
                finding.occurrences.iter().filter(|it| !is_accepted(it)).cloned().collect();
            finding.standing = match () {
                () if unknown.is_empty() && can_be_accepted(finding) => Some(Standing::Known),
                () if finding.flaky => Some(Standing::Excused),
                () => Some(Standing::New),
            };
            let has_spread = unknown.len() < finding.occurrences.len();
            finding.new_occurrences = if has_spread { unknown } else { Vec::new() };
        }
    }

    pub fn drops(&self, report: &Report) -> Vec<Drop> {
        Covered::by(report).drops(&self.file.coverage)
    }

    /// The entries for which the report has no finding.
    fn unseen(&self, report: &Report) -> Vec<&Entry> {
        let keys =
            |(finding, place)| [vec![key_of(finding, place)], former_keys_of(finding, place)];
        let seen: BTreeSet<Accepted> = sightings(report).flat_map(keys).flatten().collect();
        self.file.findings.iter().filter(|entry| !seen.contains(&entry.key())).collect()
    }

    /// The entries that were played and are gone.
    pub fn fixed(&self, report: &Report, cases: &Cases) -> Vec<Fixed> {
        let drops = self.drops(report);
        let is_fixed = |entry: &&Entry| {
            let is_gone = match entry.cases.is_empty() {
                true => !entry.flaky && was_played_in_full(entry, report, &drops),
                false => is_refuted(entry, cases),
            };
            is_gone && cases.first_to_show(entry.sighting()).is_none()
        };
        let fixed = self.unseen(report).into_iter().filter(is_fixed).map(|entry| Fixed {
            entry: Accepted { reason: entry.reason.clone(), ..entry.key() },
            is_presumed: entry.cases.is_empty(),
        });
        fixed.collect()
    }

    /// The ids of the entries that stand for all errors of a place in which the report has some.
    pub fn former_ids(&self, report: &Report) -> BTreeSet<String> {
        let superseded = superseded(report);
        let entries = self.file.findings.iter().filter(|entry| may_bear_former_id(entry));
        entries.filter(|it| superseded.contains(&it.key())).map(|it| it.id.clone()).collect()
    }

    /// The ids of the entries that have no finding, and yet are not proven to be fixed.
    pub fn unproven(&self, report: &Report, cases: &Cases) -> BTreeSet<String> {
        let is_unplayed = |entry: &&Entry| {
            !is_refuted(entry, cases) && cases.first_to_show(entry.sighting()).is_none()
        };
        self.unseen(report).into_iter().filter(is_unplayed).map(|it| it.id.clone()).collect()
    }

    pub fn is_of_older_suite(&self) -> bool {
        self.file.suite_version < self.suite_version
    }

    /// Accepts the report. Reasons are kept, and so is all that the run did not play.
    pub fn update(&mut self, report: &Report, cases: &Cases) -> Result<(), GateError> {
        let _lock = lock_for_update(&self.path)?;
        // Another run or the user may have changed the file since this run began.
        *self = Self::open(&self.path, true, self.suite_version)?;
        let (fixed, drops) = (self.fixed(report, cases), self.drops(report));
        let mut entries: BTreeMap<Accepted, Entry> = BTreeMap::new();
        for entry in std::mem::take(&mut self.file.findings) {
            join(&mut entries, entry);
        }
        // A run with other flags may have found what this one only presumes to be fixed.
        for Fixed { entry, .. } in fixed.into_iter().filter(|it| !it.is_presumed) {
            entries.remove(&Accepted { reason: None, ..entry });
        }
        accept(&mut entries, report);
        // An entry under a former id also covers the errors that a smaller run doesn't get to.
        let superseded = superseded(report);
        entries.retain(|key, entry| {
            let is_migrated = may_bear_former_id(entry) && superseded.contains(key);
            !(is_migrated && was_played_in_full(entry, report, &drops))
        });
        entries.values_mut().for_each(|entry| renew_cases(entry, cases));
        self.file.findings = entries.into_values().collect();
        Covered::by(report).update(&mut self.file.coverage);
        if report.scope.whole_suite && report.scope.all_types {
            self.file.suite_version = self.suite_version;
        }
        self.file.write(&self.path)
    }
}

/// A merge of two branches can leave an entry twice.
fn join(entries: &mut BTreeMap<Accepted, Entry>, entry: Entry) {
    let kept = entries.entry(entry.key()).or_insert_with(|| entry.clone());
    kept.reason = match (kept.reason.take(), entry.reason) {
        (Some(one), Some(other)) if !one.contains(&other) => Some(format!("{one} {other}")),
        (one, other) => one.or(other),
    };
    kept.flaky |= entry.flaky;
    kept.cases.extend(entry.cases);
}

/// Gives each finding an entry. One under a former id hands its reason on.
fn accept(entries: &mut BTreeMap<Accepted, Entry>, report: &Report) {
    for (finding, place) in sightings(report) {
        let entry = Entry::new(&finding.rule, &finding.id, place);
        let has_reason = entries.get(&entry.key()).is_some_and(|own| own.reason.is_some());
        let former = former_keys_of(finding, place).into_iter().filter_map(|key| entries.get(&key));
        let mut former = former.filter(|former| may_bear_former_id(former) && !has_reason);
        let reason = former.find_map(|former| former.reason.clone());
        join(entries, Entry { reason, flaky: finding.flaky, ..entry });
    }
}

/// The keys that the report's findings had formerly, and that none has now.
fn superseded(report: &Report) -> BTreeSet<Accepted> {
    let current: BTreeSet<_> = sightings(report).map(|(it, place)| key_of(it, place)).collect();
    let former = sightings(report).flat_map(|(it, place)| former_keys_of(it, place));
    former.filter(|key| !current.contains(key)).collect()
}

#[cfg(test)]
mod tests;
