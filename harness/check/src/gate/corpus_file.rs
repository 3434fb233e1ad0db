//! One input of a corpus, as a file.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stored::{self, Artifact};
use super::{GateError, file_name, write_atomically};
use crate::explore::History;
use crate::model::{Kind, Subject};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CorpusFile {
    format_version: u32,
    kind: Kind,
    #[serde(rename = "type")]
    type_name: String,
    pub input: History,
}

impl CorpusFile {
    const FORMAT_VERSION: u32 = 1;

    pub fn new(subject: &Subject, input: History) -> Self {
        let (kind, type_name) = (subject.kind, subject.name.to_string());
        Self { format_version: Self::FORMAT_VERSION, kind, type_name, input }
    }

    pub fn read(path: &Path) -> Result<Self, GateError> {
        stored::read(path, Artifact::Input, Self::FORMAT_VERSION)
    }

    pub fn subject(&self) -> Subject {
        Subject::new(self.kind, self.type_name.as_str())
    }

    /// Its name follows from what it holds, so runs at the same time and merges of branches can't
    /// collide. Gives whether it was added: not if it is there already, or can't be written as JSON.
    pub fn add_to(&self, folder: &Path) -> Result<bool, GateError> {
        let Ok(text) = serde_json::to_string_pretty(self) else { return Ok(false) };
        let name =
            format!("{}.{}.json", file_name::stem(&self.subject()), file_name::digest(&text));
        let path = folder.join(name);
        if path.symlink_metadata().is_ok() {
            return Ok(false);
        }
        match write_atomically(&path, (text + "\n").as_bytes()) {
            Ok(()) => Ok(true),
            Err(cause) => Err(GateError::Io { action: "write", path, cause }),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const FORMAT_1: &str = r#"{
      "format_version": 1, "kind": "resource", "type": "a/b",
      "input": {
        "state": { "old": { "version": 0, "without": ["size"] } },
        "steps": [{ "apply": { "name": { "unknown()": "a" } } }, "import", { "plan": {} }, "destroy"],
        "replies": "full",
        "outage": "request 2: 401"
      }
    }"#;

    #[test]
    fn format_1_opens_whole_and_is_written_once() {
        let folder = tempfile::tempdir().unwrap();
        let given = folder.path().join("given.json");
        fs::write(&given, FORMAT_1).unwrap();
        let file = CorpusFile::read(&given).unwrap();
        fs::remove_file(&given).unwrap();
        assert!(file.add_to(folder.path()).unwrap());
        let written = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
        let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(json(&fs::read_to_string(&written).unwrap()), json(FORMAT_1));

        fs::write(&written, "damaged").unwrap();
        assert!(!file.add_to(folder.path()).unwrap());
        assert_eq!(fs::read_to_string(&written).unwrap(), "damaged");
    }
}
