//! The layout of a baseline.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stored::{self, Artifact};
use super::{GateError, write_atomically};
use crate::model::{Accepted, Depth, Digest, Kind, Occurrence, Reached};

/// Format 1 is the same without `flaky`, `cases` and `needs`.
const FORMAT_VERSION: u32 = 2;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BaselineFile {
    #[serde(rename = "format_version")]
    _format_version: u32,
    pub suite_version: u32,
    pub findings: Vec<Entry>,
    pub coverage: Vec<Row>,
}

/// One finding in one place. The order of the fields is that of the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    #[serde(rename = "type")]
    pub type_name: String,
    pub kind: Kind,
    pub path: Option<String>,
    pub rule: String,
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// That it doesn't show then proves nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    /// The cases that showed it, and how far each was played.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cases: BTreeMap<Digest, Depth>,
}

/// How far a type got.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub kind: Kind,
    #[serde(rename = "type")]
    pub type_name: String,
    pub reached: Reached,
    /// The flags that may have helped it there.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub needs: BTreeSet<String>,
}

impl Entry {
    pub fn new(rule: &str, id: &str, place: &Occurrence) -> Self {
        Self {
            type_name: place.type_name.clone(),
            kind: place.kind,
            path: place.path_without_indexes(),
            rule: rule.to_owned(),
            id: id.to_owned(),
            reason: None,
            flaky: false,
            cases: BTreeMap::new(),
        }
    }

    /// What tells it from other entries.
    pub fn key(&self) -> Accepted {
        let Self { type_name, kind, path, rule, id, .. } = self.clone();
        Accepted { type_name, kind, path, rule, id, reason: None }
    }

    pub fn sighting(&self) -> Digest {
        let Self { type_name, kind, path, id, .. } = self.clone();
        Digest::of_sighting(&id, &Occurrence { type_name, kind, path, location: None })
    }
}

impl BaselineFile {
    pub fn empty(suite_version: u32) -> Self {
        Self { suite_version, ..Self::default() }
    }

    pub fn read(path: &Path) -> Result<Self, GateError> {
        stored::read(path, Artifact::Baseline, FORMAT_VERSION)
    }

    /// Sorted, with one entry to a line, so that diffs and merges work on entries.
    pub fn write(&mut self, path: &Path) -> Result<(), GateError> {
        fn lines(items: &[impl Serialize]) -> String {
            let line = |item| format!("\n    {}", serde_json::to_string(item).unwrap_or_default());
            items.iter().map(line).collect::<Vec<_>>().join(",")
        }
        let Self { suite_version, findings, coverage, .. } = self;
        findings.sort();
        findings.dedup();
        coverage.sort_by(|a, b| (&a.type_name, a.kind).cmp(&(&b.type_name, b.kind)));
        let text = format!(
            "{{\n  \"format_version\": {FORMAT_VERSION},\n  \"suite_version\": {suite_version},\n  \
             \"findings\": [{}\n  ],\n  \"coverage\": [{}\n  ]\n}}\n",
            lines(findings),
            lines(coverage)
        );
        write_atomically(path, text.as_bytes()).map_err(|cause| GateError::Io {
            action: "write",
            path: path.into(),
            cause,
        })
    }
}
