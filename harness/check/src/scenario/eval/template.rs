//! Joining the parts of a template.

use cty::{Refinements, Text, Type, Value};
use unicode_segmentation::UnicodeSegmentation;

use super::{Evaluated, Evaluator, require};
use crate::scenario::{Expr, SourceError, Span};

/// The longest prefix that core records for an unknown template.
const MAX_PREFIX_BYTES: usize = 128;

/// The characters that core trusts not to combine with whatever follows them.
const DELIMITERS: &str = "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'";

pub(super) fn template(evaluator: &mut Evaluator<'_>, parts: &[Expr]) -> Evaluated {
    let mut joined = Joined::default();
    for part in parts {
        let value = evaluator.value(part)?;
        let added = joined.push(&value, &part.span)?;
        evaluator.spend(added, &part.span)?;
    }
    Ok(joined.finish())
}

#[derive(Default)]
pub(super) struct Joined {
    /// Up to the first unknown part.
    text: String,
    unknown: bool,
}

impl Joined {
    /// Gives the number of bytes added.
    pub fn push(&mut self, part: &Value, span: &Span) -> Result<usize, SourceError> {
        self.unknown |= !part.is_known();
        if !part.is_known() {
            return Ok(0);
        }
        let part = require(part, &Type::String, "a part of a template", span)?;
        let text = part.as_str().filter(|_| !self.unknown).unwrap_or("");
        self.text.push_str(text);
        Ok(text.len())
    }

    pub fn finish(self) -> Value {
        if !self.unknown {
            return Value::string(self.text);
        }
        let prefix = (0..=MAX_PREFIX_BYTES).rev().find_map(|length| self.text.get(..length));
        unknown_string(prefix.unwrap_or(""))
    }
}

/// A string of which only the start is known. Its last character may yet get an accent, and so
/// doesn't count.
pub fn unknown_string(start: &str) -> Value {
    let start = Text::from(start);
    let prefix = match start.grapheme_indices(true).next_back() {
        Some((at, last)) if last.len() > 1 || !DELIMITERS.contains(last) => start[..at].into(),
        _ => start.clone(),
    };
    Value::refined(Type::String, Refinements { not_null: true, prefix, ..Refinements::default() })
}
