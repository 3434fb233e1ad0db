//! Files, places in them, and errors at those places.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::secrets::splice;
use crate::model::{Excerpt, MASK, Redactor, TextError, read_text};

/// The size of the largest file that is read.
pub(super) const MAX_FILE_BYTES: usize = 16 << 20;

/// Comparing names takes quadratic time.
const MAX_SUGGESTED_BYTES: usize = 200;

/// How many lines an excerpt shows on each side of the one it points at.
const CONTEXT_LINES: usize = 2;

#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    /// Of the file, where the text is only a part of that.
    lines_before: usize,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Self::part(path, text, 0)
    }

    pub fn part(
        path: impl Into<PathBuf>,
        text: impl Into<String>,
        lines_before: usize,
    ) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), lines_before })
    }

    pub fn read(path: &Path) -> Result<Arc<Self>, SourceError> {
        let refuse = |cause: TextError| {
            SourceError::new(format!("can't read {}: {cause}", path.display()), &Span::default())
        };
        match read_text(path, MAX_FILE_BYTES as u64) {
            Ok(text) => Ok(Self::new(path, text)),
            Err(TextError::Undecodable(readable)) => {
                let end = readable.len();
                let span = Self::new(path, readable).span(end..end);
                Err(SourceError::new("this is not valid Unicode text", &span)
                    .with_help("save the file as UTF-8"))
            }
            Err(error @ TextError::TooLarge { .. }) => {
                Err(refuse(error).with_help("split it, or load large values with `file(..)`"))
            }
            Err(error) => Err(refuse(error)),
        }
    }

    /// The place of these bytes, widened to whole characters and cut to the text.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let mut start = range.start.min(self.text.len());
        let mut end = range.end.clamp(start, self.text.len());
        while !self.text.is_char_boundary(start) {
            start -= 1;
        }
        while !self.text.is_char_boundary(end) {
            end += 1;
        }
        Span(Some((self.clone(), start..end)))
    }

    pub fn is_json(&self) -> bool {
        self.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
    }

    /// Resolves a path that is written in this file.
    pub fn resolve(&self, path: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
    }
}

/// A place in a file. The default is no place: what was generated has none.
#[derive(Clone, Default)]
pub struct Span(pub Option<(Arc<Source>, Range<usize>)>);

impl Span {
    /// The line and column where this starts, both from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        let (source, range) = self.0.as_ref()?;
        let before = source.text.get(..range.start)?;
        let line = before.rsplit('\n').next()?;
        Some((source.lines_before + before.matches('\n').count() + 1, line.chars().count() + 1))
    }

    /// `file:line:column`.
    pub fn place(&self) -> Option<String> {
        let (line, column) = self.position()?;
        Some(format!("{}:{line}:{column}", self.0.as_ref()?.0.path.display()))
    }

    /// The line where this starts, with a few around it.
    pub fn excerpt(&self) -> Option<Excerpt> {
        let (source, _) = self.0.as_ref()?;
        let (line, _) = self.position()?;
        let first_line = line.saturating_sub(CONTEXT_LINES).max(source.lines_before + 1);
        let lines = source.text.lines().take(line - source.lines_before + CONTEXT_LINES);
        let lines = lines.skip(first_line - source.lines_before - 1);
        let text = lines.collect::<Vec<_>>().join("\n");
        Some(Excerpt { file: source.path.display().to_string(), first_line, text, line })
    }

    /// This place, in a copy of its file that has these parts masked. Lines keep their numbers.
    pub fn without(&self, parts: &[Range<usize>]) -> Self {
        let Some((source, range)) = &self.0 else { return Self::default() };
        let masked = |end: usize| {
            let before = parts.iter().filter(|part| part.start < end);
            let before = before.map(|part| part.start..part.end.min(end)).collect();
            splice(&source.text[..end], before, |part| {
                MASK.to_owned() + &"\n".repeat(part.matches('\n').count())
            })
        };
        let copy = Source::part(&source.path, masked(source.text.len()), source.lines_before);
        copy.span(masked(range.start).len()..masked(range.end).len())
    }

    /// The folder of the file.
    pub fn folder(&self) -> Option<&Path> {
        let folder = self.0.as_ref()?.0.path.parent()?;
        Some(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })
    }

    /// What is written here.
    pub fn text(&self) -> Option<&str> {
        let (source, range) = self.0.as_ref()?;
        source.text.get(range.clone())
    }

    /// This place, or `other` if this is none.
    pub fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.0.is_some() { self } else { other }
    }
}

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

    /// Also in the text that it points at.
    pub fn conceal(&mut self, redactor: &Redactor) {
        let texts = self.help.iter_mut().chain([&mut self.message]);
        texts.for_each(|text| *text = redactor.conceal(text));
        let secrets = self.span.0.as_ref().map(|(source, _)| redactor.find(&source.text));
        if let Some(secrets) = secrets.filter(|secrets| !secrets.is_empty()) {
            self.span = self.span.without(&secrets);
        }
    }

    /// Adds "did you mean" if one of `names` is close to `given`.
    pub fn suggesting<'a>(self, given: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let scored = names
            .into_iter()
            .filter(|name| name.len().abs_diff(given.len()) <= given.len() / 3 + 2)
            .filter(|name| name.len() <= MAX_SUGGESTED_BYTES)
            .map(|name| (strsim::damerau_levenshtein(given, name), name));
        match scored.min() {
            Some((distance, name)) if distance <= (given.len() / 3).max(2) => {
                self.with_help(format!("did you mean `{name}`?"))
            }
            _ => self,
        }
    }
}
