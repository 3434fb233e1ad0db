//! Reads stack traces. Pure: text in, a [`Crash`] out.

mod cause;
mod go;
mod go_source;
mod python;
mod rust;
mod stuck;
#[cfg(test)]
mod tests;
mod wrappers;

pub use go::{Stuck, parse_race, parse_stuck};

use super::printable::printable;

const MAX_MESSAGE_CHARS: usize = 400;
const MAX_NAME_CHARS: usize = 400;
/// Go prints at most 100 frames of a goroutine.
const MAX_FRAMES: usize = 256;
const EXCERPT_FRAMES: usize = 5;
/// How many of those lie within the frame that is blamed.
const EXCERPT_INNER_FRAMES: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Crash {
    /// One line, such as `panic: runtime error: makeslice: len out of range`.
    pub message: String,
    /// The function to blame: the provider's own if there is one, or else its SDK's.
    pub function: Option<String>,
    /// `file:line` within the provider's repository. None when no code of its own was running.
    pub location: Option<String>,
    /// For a stuck call, a mistake that many types share though each has its own `function`. It is
    /// a phrase for readers, and the key of their group.
    pub habit: Option<&'static str>,
    /// Innermost first.
    pub frames: Vec<Frame>,
    /// The top of the trace, without addresses.
    pub excerpt: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: String,
    /// Empty when the trace gives none.
    pub location: String,
    /// Whether this is the provider's code, rather than a runtime's or a dependency's.
    pub own: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Go,
    Rust,
    Python,
}

impl Language {
    /// The language whose traces start with this line.
    pub fn of_first_line(line: &str) -> Option<Self> {
        if go::starts_trace(line) {
            Some(Self::Go)
        } else if rust::starts_trace(line) {
            Some(Self::Rust)
        } else {
            python::starts_trace(line).then_some(Self::Python)
        }
    }
}

/// What a runtime ran out of, when that is what ended it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortage {
    Memory,
    Threads,
}

/// The first trace in `text`.
pub fn parse(text: &str) -> Option<Crash> {
    let lines: Vec<&str> = text.lines().collect();
    let (start, language) = lines
        .iter()
        .enumerate()
        .find_map(|(number, line)| Some((number, Language::of_first_line(line)?)))?;
    let trace = lines.get(start..)?;
    match language {
        Language::Go => go::parse(trace),
        Language::Rust => rust::parse(trace),
        Language::Python => python::parse(trace),
    }
}

impl Crash {
    pub fn is_nil_dereference(&self) -> bool {
        self.message.contains("nil pointer dereference")
    }

    /// Of an index or a slice.
    pub fn is_out_of_range(&self) -> bool {
        ["index out of", "bounds out of range"].iter().any(|words| self.message.contains(words))
    }

    /// A death that left no trace.
    pub fn untraced(message: &str) -> Self {
        Self::new(message, Vec::new(), None)
    }

    fn new(message: &str, frames: Vec<Frame>, culprit: Option<usize>) -> Self {
        let blamed = culprit.and_then(|position| frames.get(position));
        let named = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        Self {
            message: cause::without_addresses(&printable(message, MAX_MESSAGE_CHARS)),
            function: blamed.and_then(|frame| named(&frame.function)),
            location: blamed.filter(|frame| frame.own).and_then(|frame| named(&frame.location)),
            habit: None,
            excerpt: excerpt(&frames, culprit.unwrap_or(0)),
            frames,
        }
    }

    /// What tells this crash from others, whatever the input was and wherever its lines move.
    pub fn cause(&self) -> String {
        let file = self.location.as_deref().map(|location| split_location(location).0);
        let has_own_frame = self.frames.iter().any(|frame| frame.own);
        match self.function.as_deref().or(file) {
            // An SDK's messages spell out the type at hand, which would make one bug look like many.
            Some(function) if !has_own_frame => function.to_owned(),
            Some(place) => format!("{place}: {}", cause::gist(&self.message)),
            None => cause::gist(&self.message),
        }
    }

    pub fn shortage(&self) -> Option<Shortage> {
        let message = self.message.as_str();
        let fatal = message.starts_with("fatal error: ") || message.starts_with("runtime");
        let says = |signs: &[&str]| signs.iter().any(|sign| message.contains(sign));
        if (fatal && says(&["out of memory", "cannot allocate memory", "failed to reserve"]))
            || message.starts_with("memory allocation of ")
            || message.starts_with("MemoryError")
        {
            Some(Shortage::Memory)
        } else if (fatal && says(&["pthread_create failed", "newosproc"]))
            || says(&["failed to spawn thread", "can't spawn worker thread", "start new thread"])
        {
            Some(Shortage::Threads)
        } else {
            None
        }
    }
}

impl Frame {
    fn new(function: &str, location: &str, own: bool) -> Self {
        Self {
            function: printable(function, MAX_NAME_CHARS),
            location: printable(location, MAX_NAME_CHARS),
            own,
        }
    }

    fn line_of_excerpt(&self) -> String {
        match (self.function.as_str(), self.location.as_str()) {
            (only, "") | ("", only) => only.to_owned(),
            (function, location) => format!("{function} at {location}"),
        }
    }
}

/// A few frames around the one that is blamed.
fn excerpt(frames: &[Frame], culprit: usize) -> Vec<String> {
    let shown = frames.iter().skip(culprit.saturating_sub(EXCERPT_INNER_FRAMES));
    shown.take(EXCERPT_FRAMES).map(Frame::line_of_excerpt).collect()
}

/// The file and the line of `file:line`.
fn split_location(location: &str) -> (&str, &str) {
    location.rsplit_once(':').unwrap_or((location, ""))
}

/// What follows the last folder that is named like a provider's repository.
fn within_repository(file: &str) -> Option<&str> {
    let mut starts = file.rmatch_indices("terraform-provider-");
    let inside = starts.find_map(|(start, _)| Some(file.get(start..)?.split_once('/')?.1))?;
    // conda unpacks the source into `work`, below a folder that is named after the package.
    let by_conda = file.contains("/build_artifacts/") || file.contains("/conda-bld/");
    Some(inside.strip_prefix("work/").filter(|_| by_conda).unwrap_or(inside))
}

fn file_name(file: &str) -> &str {
    file.rsplit('/').next().unwrap_or(file)
}
