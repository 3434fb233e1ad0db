//! Reads a JSON file that an earlier run wrote.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::GateError;
use crate::model::Report;
use crate::model::script::Recording;

/// Twenty times the report on the largest provider.
const LARGEST_FILE: u64 = 512 << 20;

#[derive(Clone, Copy, Debug)]
pub enum Artifact {
    Snapshot,
    Baseline,
    Report,
    Recording,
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
    read(path, Artifact::Recording, Recording::FORMAT_VERSION)
}

pub(super) fn read<T: DeserializeOwned>(
    path: &Path,
    what: Artifact,
    newest: u32,
) -> Result<T, GateError> {
    let damaged = |cause: String| GateError::Damaged { what, path: path.into(), cause };
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            return Err(GateError::Missing { what, path: path.into() });
        }
        Err(cause) => return Err(GateError::Io { action: "read", path: path.into(), cause }),
        Ok(size) if size as u64 > LARGEST_FILE => {
            return Err(damaged(format!("it is over {} MiB", LARGEST_FILE >> 20)));
        }
        Ok(_) => {}
    }
    let text = str::from_utf8(&bytes).map_err(|_| damaged("it is not UTF-8 text".to_owned()))?;
    let text = text.trim_start_matches('\u{feff}');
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
