//! Holds how far each type got against the baseline's rows.

use std::collections::{BTreeMap, BTreeSet};

use globset::Glob;

use super::baseline_file::Row;
use crate::model::{Coverage, Kind, Reached, Report, Subject};

/// These can bring scenarios for types that are not the provider's, and have no row otherwise.
const BRING_TYPES: [&str; 3] = ["--config", "--examples", "--with"];

/// A type that gets less far than it did.
pub struct Drop {
    pub subject: Subject,
    pub was: Reached,
    /// Absent if the type is gone, or nothing could be played for it.
    pub now: Option<Coverage>,
    /// Why this run can't accept the drop.
    pub handicap: Option<String>,
}

/// A report's coverage, and which types it speaks for.
pub struct Covered<'r> {
    report: &'r Report,
    rows: BTreeMap<(Kind, &'r str), &'r Coverage>,
    patterns: Vec<globset::GlobMatcher>,
}

impl<'r> Covered<'r> {
    pub fn by(report: &'r Report) -> Self {
        let rows = report.coverage.iter().map(|row| ((row.kind, row.type_name.as_str()), row));
        let patterns = report.scope.types.iter().flat_map(|pattern| Glob::new(pattern));
        let patterns = patterns.map(|pattern| pattern.compile_matcher()).collect();
        Self { report, rows: rows.collect(), patterns }
    }

    /// Whether the run was to play the whole suite for this type.
    fn speaks_for(&self, kind: Kind, name: &str) -> bool {
        let scope = &self.report.scope;
        let is_chosen = match self.patterns.as_slice() {
            [] => {
                scope.all_types
                    || !scope.unchanged.is_empty()
                    || self.rows.contains_key(&(kind, name))
            }
            patterns => patterns.iter().any(|pattern| pattern.is_match(name)),
        };
        scope.whole_suite
            && self.report.shard.is_none()
            && is_chosen
            && !scope.leaves_out(kind, name)
    }

    fn now(&self, row: &Row) -> Option<&'r Coverage> {
        self.rows.get(&(row.kind, row.type_name.as_str())).copied()
    }

    fn drop_of(&self, row: &Row) -> Option<Drop> {
        let (scope, now) = (&self.report.scope, self.now(row));
        let has_dropped = now.is_none_or(|now| now.reached < row.reached);
        let mut lacking = row.needs.difference(&scope.aids);
        let lacks = |flag: &String| format!("lacks `{flag}`");
        let handicap = match now {
            None => lacking.find(|flag| BRING_TYPES.contains(&flag.as_str())).map(lacks),
            Some(_) if scope.no_apply => Some("applies nothing".to_owned()),
            Some(_) => lacking.next().map(lacks),
        };
        (has_dropped && self.speaks_for(row.kind, &row.type_name)).then(|| Drop {
            subject: Subject::new(row.kind, row.type_name.as_str()),
            was: row.reached,
            now: now.cloned(),
            handicap,
        })
    }

    pub fn drops(&self, rows: &[Row]) -> Vec<Drop> {
        rows.iter().filter_map(|row| self.drop_of(row)).collect()
    }

    /// A row is lowered only by a run that had the means to get as far.
    pub fn update(&self, rows: &mut Vec<Row>) {
        let aids = &self.report.scope.aids;
        let listed: BTreeSet<_> = rows.iter().map(|it| (it.kind, it.type_name.clone())).collect();
        rows.retain_mut(|row| {
            let is_handicapped = self.drop_of(row).is_some_and(|drop| drop.handicap.is_some());
            if is_handicapped || !self.speaks_for(row.kind, &row.type_name) {
                return true;
            }
            let Some(now) = self.now(row) else { return false };
            if now.reached == row.reached {
                row.needs.retain(|flag| aids.contains(flag));
            } else {
                (row.reached, row.needs) = (now.reached, aids.clone());
            }
            true
        });
        let added = self.rows.values().filter(|it| {
            self.speaks_for(it.kind, &it.type_name)
                && !listed.contains(&(it.kind, it.type_name.clone()))
        });
        rows.extend(added.map(|now| Row {
            kind: now.kind,
            type_name: now.type_name.clone(),
            reached: now.reached,
            needs: aids.clone(),
        }));
    }
}
