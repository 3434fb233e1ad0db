//! The layout of a snapshot file: a header line, then each scenario's lines.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::stored::{Artifact, text_of};
use super::{GateError, digest};

pub const BUILT_IN: &str = "[built-in]";
pub const USER: &str = "[scenario]";

const FORMAT: u32 = 3;
const HEADER_START: &str = "# provider-check snapshot, format ";
const BEFORE_FLAGS: &str = ", recorded with ";
const LARGEST_FILE: u64 = 256 << 20;

#[derive(Clone, PartialEq, Eq)]
pub struct SnapshotFile {
    pub suite_version: u32,
    /// The flags of the run that played all of it. What began as format 1 doesn't tell.
    pub flags: Option<String>,
    /// Sorted.
    pub sections: Vec<Section>,
}

/// One scenario of the user's, or a part of the digest of the built-in ones. The order of the fields is that of the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Section {
    pub is_built_in: bool,
    pub heading: String,
    /// All its lines, each with its line feed.
    pub text: String,
}

impl Section {
    pub fn new(text: String) -> Self {
        let first_line = text.lines().next().unwrap_or_default();
        let heading = first_line.split(" => ").next().unwrap_or_default().trim_end().to_owned();
        Self { is_built_in: heading.starts_with(BUILT_IN), heading, text }
    }

    pub fn has_error(&self) -> bool {
        self.text.contains("\n    error in ")
    }
}

impl SnapshotFile {
    pub fn text(&self) -> String {
        let (suite, body) = (self.suite_version, self.body());
        match &self.flags {
            Some(flags) => {
                format!("{HEADER_START}{FORMAT}, suite {suite}{BEFORE_FLAGS}{flags}\n{body}")
            }
            None => format!("{HEADER_START}{FORMAT}, suite {suite}\n{body}"),
        }
    }

    /// All lines below the header.
    pub fn body(&self) -> String {
        self.sections.iter().map(|section| section.text.as_str()).collect()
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
        let lines = (1..).zip(text.lines().map(str::trim_end));
        let mut lines = lines.filter(|(_, line)| !line.is_empty());
        let (number, header) = lines.next().ok_or_else(|| damaged(path, "it is empty"))?;
        let (format, suite_version, flags) = parse_header(path, number, header)?;
        let mut texts: Vec<String> = Vec::new();
        for (number, line) in lines {
            refuse_conflict(path, number, line)?;
            match texts.last_mut() {
                Some(text) if line.starts_with("  ") => text.extend([line, "\n"]),
                _ if is_heading(line) => texts.push(format!("{line}\n")),
                _ => return Err(damaged(path, format!("line {number} belongs to no scenario"))),
            }
        }
        let mut sections: Vec<Section> = texts.into_iter().map(Section::new).collect();
        // Older formats have a section for each built-in case.
        if format < FORMAT && sections.iter().any(|it| it.is_built_in) {
            let cases = Vec::from_iter(sections.extract_if(.., |it| it.is_built_in));
            sections.extend(digest::condense(&cases, false));
        }
        sections.sort();
        Ok(Self { suite_version, flags, sections })
    }
}

pub fn is_heading(line: &str) -> bool {
    line.starts_with(BUILT_IN) || line.starts_with(USER)
}

fn refuse_conflict(path: &Path, number: usize, line: &str) -> Result<(), GateError> {
    match line.starts_with("<<<<<<<") {
        true => Err(damaged(path, format!("line {number} starts a merge conflict"))),
        false => Ok(()),
    }
}

/// Gives the format, the suite's version and the flags.
fn parse_header(
    path: &Path,
    number: usize,
    line: &str,
) -> Result<(u32, u32, Option<String>), GateError> {
    refuse_conflict(path, number, line)?;
    let malformed = || {
        let header = format!("{HEADER_START}{FORMAT}, suite N{BEFORE_FLAGS}FLAGS");
        damaged(path, format!("line {number} is not `{header}`"))
    };
    let fields = line.strip_prefix(HEADER_START).ok_or_else(malformed)?;
    // Nothing can be assumed of what follows the number of a newer format.
    let (format, rest) = fields.split_once(',').unwrap_or((fields, ""));
    let format = format.parse().map_err(|_| malformed())?;
    let (suite, flags) = match (format, rest.split_once(BEFORE_FLAGS)) {
        (1..=FORMAT, None) => (rest, None),
        (2..=FORMAT, Some((suite, flags))) if !flags.contains('\r') => {
            (suite, Some(flags.to_owned()))
        }
        (format, _) if format > FORMAT => {
            return Err(GateError::NewerFormat {
                what: Artifact::Snapshot,
                path: path.into(),
                format,
            });
        }
        _ => return Err(malformed()),
    };
    let suite = suite.strip_prefix(" suite ").and_then(|number| number.parse().ok());
    Ok((format, suite.ok_or_else(malformed)?, flags))
}

fn damaged(path: &Path, cause: impl Into<String>) -> GateError {
    GateError::Damaged { what: Artifact::Snapshot, path: path.into(), cause: cause.into() }
}
