//! What can go wrong with a value, and where.

use std::fmt;

use crate::{Path, Step};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub path: Path,
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Core refuses it with an error.
    Invalid,
    /// It makes go-cty panic.
    CrashesCore,
    /// It passes one of this crate's own limits. Core may well accept it.
    Limit,
    /// JSON has no way to write an infinite number.
    Infinity,
}

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { path: Path::default(), kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn crash(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::CrashesCore, message)
    }

    /// Paths grow as an error travels outwards, so success never pays for one.
    #[cold]
    pub(crate) fn inside(mut self, step: Step) -> Self {
        self.path.0.insert(0, step);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_root() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Outside text for a message: quoted, and cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN_CHARACTERS: usize = 80;
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
