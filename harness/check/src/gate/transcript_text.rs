//! One scenario's part of a snapshot.

use regex::{Captures, Regex};

use super::file_name::digest;
use super::snapshot_file::{BUILT_IN, USER};
use super::{printable, scrub};
use crate::model::{Diagnostic, Entry, Rpc, Severity, Transcript};

/// Of one name, summary, detail or outcome. What is longer is cut, and ends in a digest.
const MOST_CHARACTERS: usize = 4000;
/// A scenario whose steps take more than this gets a line for each.
const LONGEST_ONE_LINER: usize = 240;

/// Whole lines, the first of them not indented and all others indented.
pub fn render(transcript: &Transcript, redactions: &[Regex]) -> String {
    let writer = Writer { redactions };
    let owner = if transcript.built_in { BUILT_IN } else { USER };
    // Names are written by hand or made from the schema: there is nothing volatile in them.
    let name = printable(&cut(writer.redact(&transcript.scenario)));
    let heading = format!("{owner} {name}");
    let heading = heading.trim_end();
    match writer.one_liner(&transcript.entries) {
        Some(steps) if steps.is_empty() => format!("{heading}\n"),
        Some(steps) => format!("{heading} => {steps}\n"),
        None => format!("{heading}\n{}", writer.in_full(&transcript.entries)),
    }
}

struct Writer<'a> {
    redactions: &'a [Regex],
}

impl Writer<'_> {
    fn one_liner(&self, entries: &[Entry]) -> Option<String> {
        let mut steps = Vec::new();
        for step in entries.chunk_by(|_, next| !matches!(next, Entry::Step(_))) {
            let mut keyword = "";
            let mut outcomes = Vec::new();
            for entry in step {
                match entry {
                    Entry::Step(name) => keyword = name,
                    Entry::Outcome(outcome) => outcomes.push(self.line(outcome)),
                    Entry::Diagnostic(..) => return None,
                }
            }
            steps.push(if outcomes.is_empty() {
                keyword.to_owned()
            } else {
                format!("{keyword} ({})", outcomes.join(", ")).trim_start().to_owned()
            });
        }
        Some(steps.join("; ")).filter(|line| line.len() <= LONGEST_ONE_LINER)
    }

    fn in_full(&self, entries: &[Entry]) -> String {
        let same_call = |first: &Entry, second: &Entry| match (first, second) {
            (Entry::Diagnostic(first, _), Entry::Diagnostic(second, _)) => first == second,
            _ => false,
        };
        let mut text = String::new();
        for call in entries.chunk_by(same_call) {
            let mut items: Vec<String> = call.iter().map(|entry| self.entry(entry)).collect();
            // Providers walk Go maps, so the order within a call is chance.
            items.sort();
            for equal in items.chunk_by(|first, second| first == second) {
                for (index, line) in equal[0].lines().enumerate() {
                    text.push_str(line.trim_end());
                    if index == 0 && equal.len() > 1 {
                        text.push_str(&format!(" ({} times)", equal.len()));
                    }
                    text.push('\n');
                }
            }
        }
        text
    }

    fn entry(&self, entry: &Entry) -> String {
        match entry {
            Entry::Step(keyword) => format!("  {keyword}"),
            Entry::Outcome(outcome) => format!("    -> {}", self.line(outcome)),
            Entry::Diagnostic(rpc, diagnostic) => self.diagnostic(*rpc, diagnostic),
        }
    }

    fn diagnostic(&self, rpc: Rpc, diagnostic: &Diagnostic) -> String {
        let severity = match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Invalid => "invalid severity",
        };
        let mut text = format!("    {severity} in {rpc}");
        if !diagnostic.path.is_root() {
            text.push_str(&format!(" at {}", self.line(&diagnostic.path.to_string())));
        }
        text.push_str(&format!(": {}", self.line(&diagnostic.summary)));
        for line in self.stable(&diagnostic.detail).lines().filter(|line| !line.trim().is_empty()) {
            text.push_str(&format!("\n      | {}", printable(line)));
        }
        text
    }

    fn line(&self, text: &str) -> String {
        printable(self.stable(text).trim())
    }

    fn stable(&self, text: &str) -> String {
        cut(scrub(&self.redact(text)))
    }

    fn redact(&self, text: &str) -> String {
        let placeholder = |found: &Captures| if found[0].is_empty() { "" } else { "<redacted>" };
        let redact = |text: String, regex: &Regex| regex.replace_all(&text, placeholder).into();
        self.redactions.iter().fold(text.to_owned(), redact)
    }
}

fn cut(text: String) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}... <digest {}>", &text[..end], digest(&text)),
        None => text,
    }
}
