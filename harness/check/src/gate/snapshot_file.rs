//! The layout of a snapshot file: a header line, then each scenario's lines.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::GateError;
use super::stored::{Artifact, text_of};

pub const BUILT_IN: &str = "[built-in]";
pub const USER: &str = "[scenario]";

const FORMAT: u32 = 1;
const HEADER_START: &str = "# provider-check snapshot, format ";
const LARGEST_FILE: u64 = 256 << 20;

pub struct SnapshotFile {
    pub suite_version: u32,
    /// All lines below the header, each with its line feed.
    pub body: String,
}

impl SnapshotFile {
    pub fn text(&self) -> String {
        format!("{HEADER_START}{FORMAT}, suite {}\n{}", self.suite_version, self.body)
    }

    /// Gives `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, GateError> {
        let unreadable = |cause| GateError::Io { action: "read", path: path.into(), cause };
        let metadata = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.map_err(unreadable)?,
        };
        if !metadata.is_file() {
            return Err(damaged(path, "it is not a plain file"));
        }
        Self::parse(path, &text_of(path, Artifact::Snapshot, LARGEST_FILE)?).map(Some)
    }

    fn parse(path: &Path, text: &str) -> Result<Self, GateError> {
        let mut lines = (1..).zip(text.lines().map(str::trim_end));
        let (_, header) = lines.next().ok_or_else(|| damaged(path, "it is empty"))?;
        let suite_version = parse_header(path, header)?;
        let mut body = String::with_capacity(text.len());
        for (number, line) in lines.filter(|(_, line)| !line.is_empty()) {
            if line.starts_with("<<<<<<<") {
                return Err(damaged(path, format!("line {number} starts a merge conflict")));
            }
            let continues_a_scenario = line.starts_with("  ") && !body.is_empty();
            if !is_heading(line) && !continues_a_scenario {
                return Err(damaged(path, format!("line {number} belongs to no scenario")));
            }
            body.push_str(line);
            body.push('\n');
        }
        Ok(Self { suite_version, body })
    }

    /// The lines that no change to the built-in suite accounts for.
    pub fn user_lines(&self) -> impl Iterator<Item = &str> {
        let mut in_user_scenario = false;
        self.body.lines().filter(move |line| {
            if is_heading(line) {
                in_user_scenario = line.starts_with(USER);
            }
            in_user_scenario
        })
    }
}

pub fn is_heading(line: &str) -> bool {
    line.starts_with(BUILT_IN) || line.starts_with(USER)
}

/// Gives the suite's version.
fn parse_header(path: &Path, header: &str) -> Result<u32, GateError> {
    if header.starts_with("<<<<<<<") {
        return Err(damaged(path, "line 1 starts a merge conflict"));
    }
    let malformed = || damaged(path, format!("line 1 is not `{HEADER_START}{FORMAT}, suite N`"));
    let fields = header.strip_prefix(HEADER_START).ok_or_else(malformed)?;
    // Nothing can be assumed of what follows the number of a newer format.
    let (format, rest) = fields.split_once(',').unwrap_or((fields, ""));
    match format.parse().map_err(|_| malformed())? {
        FORMAT => rest.strip_prefix(" suite ").and_then(|n| n.parse().ok()).ok_or_else(malformed),
        format if format > FORMAT => {
            Err(GateError::NewerFormat { what: Artifact::Snapshot, path: path.into(), format })
        }
        _ => Err(malformed()),
    }
}

fn damaged(path: &Path, cause: impl Into<String>) -> GateError {
    GateError::Damaged { what: Artifact::Snapshot, path: path.into(), cause: cause.into() }
}
