//! Reads a file that an earlier run wrote.

use std::fmt;
use std::io::ErrorKind;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{GateError, cassette};
use crate::model::script::Recording;
use crate::model::{Report, TextError, read_text};

/// Twenty times the report on the largest provider.
pub(super) const LARGEST_FILE: u64 = 512 << 20;

#[derive(Clone, Copy, Debug)]
pub enum Artifact {
    Snapshot,
    Baseline,
    Report,
    Recording,
    Cassette,
    Input,
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Deserialize)]
struct Versioned {
    format_version: u32,
}

pub fn read_report(path: &Path) -> Result<Report, GateError> {
    read(path, Artifact::Report, Report::FORMAT_VERSION)
}

pub fn read_recording(path: &Path) -> Result<Recording, GateError> {
    if !cassette::is_cassette(path) {
        return read(path, Artifact::Recording, Recording::FORMAT_VERSION);
    }
    let what = Artifact::Cassette;
    let parsed = cassette::parse(&text_of(path, what, LARGEST_FILE)?);
    parsed.map_err(|cause| GateError::Damaged { what, path: path.into(), cause })
}

pub(super) fn text_of(path: &Path, what: Artifact, limit: u64) -> Result<String, GateError> {
    read_text(path, limit).map_err(|error| match error {
        TextError::Io(cause) if cause.kind() == ErrorKind::NotFound => {
            GateError::Missing { what, path: path.into() }
        }
        TextError::Io(cause) => GateError::Io { action: "read", path: path.into(), cause },
        other => GateError::Damaged { what, path: path.into(), cause: other.to_string() },
    })
}

pub(super) fn read<T: DeserializeOwned>(
    path: &Path,
    what: Artifact,
    newest: u32,
) -> Result<T, GateError> {
    let damaged = |cause: String| GateError::Damaged { what, path: path.into(), cause };
    let text = &text_of(path, what, LARGEST_FILE)?;
    if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        return Err(damaged(format!("line {} starts a merge conflict", line + 1)));
    }
    // Nothing else can be assumed of a newer format.
    match serde_json::from_str(text).map_err(|error| damaged(error.to_string()))? {
        Versioned { format_version: format } if format > newest => {
            Err(GateError::NewerFormat { what, path: path.into(), format })
        }
        _ => serde_json::from_str(text).map_err(|error| damaged(error.to_string())),
    }
}
