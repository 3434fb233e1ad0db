//! Files, places in them, and errors at those places.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

/// A place in a file. The default is no place: what was generated has none.
#[derive(Clone, Default)]
pub struct Span(pub Option<(Arc<Source>, Range<usize>)>);

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map(|(_, range)| range).fmt(f)
    }
}

/// A mistake in what the user wrote.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct SourceError {
    pub message: String,
    pub span: Span,
    pub help: Option<String>,
}

impl SourceError {
    pub fn new(message: impl Into<String>, span: &Span) -> Self {
        Self { message: message.into(), span: span.clone(), help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Adds "did you mean" if one of `names` is close to `given`.
    pub fn suggesting<'a>(self, given: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let scored = names.into_iter().map(|name| (strsim::damerau_levenshtein(given, name), name));
        match scored.min() {
            Some((distance, name)) if distance <= (given.len() / 3).max(2) => {
                self.with_help(format!("did you mean `{name}`?"))
            }
            _ => self,
        }
    }
}
