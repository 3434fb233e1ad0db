//! Finds the attributes and blocks that a diagnostic speaks of.

use cty::{Path, Step};

use super::place::Place;
use crate::model::pattern;
use crate::model::vendors::VENDORS;

const MAX_MENTIONS: usize = 32;

/// Words of validators' own sentences that are also common as attribute names.
const PROSE: &[&str] = &[
    "attribute",
    "attributes",
    "value",
    "values",
    "configuration",
    "required",
    "block",
    "list",
    "set",
    "one",
    "when",
    "of",
    "and",
    "or",
    "is",
    "to",
    "be",
    "at",
    "in",
    "for",
    "provider",
    "argument",
    "error",
    "resource",
    "path",
];

/// Reads `a.0.b`, `a[0].b`, `a[Value({..})].b` and the framework's `a.<.b`, where `<` goes up.
fn steps_of(token: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    for part in token.split(['.', '[', ']']).filter(|part| !part.is_empty()) {
        match (part, part.parse()) {
            ("<", _) => _ = steps.pop(),
            ("*", _) => steps.push(Step::Index(0)),
            (_, Ok(index)) => steps.push(Step::Index(index)),
            _ => steps.push(Step::Attribute(part.into())),
        }
    }
    steps
}

/// An API's client names the fields of its request, as in `CreateKeyInput.KeyAttributes`.
fn with_fields_in_snake_case(text: &str) -> String {
    let fields = pattern!(&format!(
        r"(?:{})((?:[A-Z][A-Za-z0-9]*(?:\[\d+\])?\.?)+)",
        VENDORS.before_field_name
    ));
    let word_starts = pattern!(r"([a-z0-9])([A-Z])");
    let converted = fields.replace_all(text, |found: &regex::Captures<'_>| {
        format!("`{}`", word_starts.replace_all(&found[1], "${1}_${2}").to_lowercase())
    });
    // So may a provider's own check, as in `one of ClientId or GroupId`.
    let alone = pattern!(r"\b[A-Z][a-z]+(?:[A-Z][a-z]+|ID)+\b");
    let in_snake_case = |found: &regex::Captures<'_>| {
        word_starts.replace_all(&found[0], "${1}_${2}").to_lowercase()
    };
    alone.replace_all(&converted, in_snake_case).into_owned()
}

/// The places that the text names, in order. Names are looked up from the root, and from each
/// object on the way to `near`, the innermost first.
pub(super) fn mentions<'s>(root: &Place<'s>, near: &Path, text: &str) -> Vec<Place<'s>> {
    let text = pattern!(r#"(?s)\[Value\(.*?\)\]|\["[^"]*"\]"#).replace_all(text, "[0]");
    let text = with_fields_in_snake_case(&text);
    let tokens = pattern!(r"[a-z][a-z0-9_]*(?:\.[a-z0-9_<*]+|\[[0-9*]+\])*");
    let mut found: Vec<Place<'s>> = Vec::new();
    for token in tokens.find_iter(&text).take(50 * MAX_MENTIONS) {
        let before = text[..token.start()].chars().next_back();
        let is_marked = before.is_some_and(|c| "\"'`[,".contains(c));
        if before.is_some_and(char::is_alphanumeric)
            || (!is_marked && PROSE.contains(&token.as_str()))
        {
            continue;
        }
        let steps = steps_of(token.as_str());
        let place = (0..=near.0.len()).rev().find_map(|depth| {
            let (start, _) = root.follow(&near.0[..depth]);
            let (place, is_complete) = start.follow(&steps);
            Some(place).filter(|place| is_complete && !place.path.is_root())
        });
        found.extend(place.filter(|place| found.iter().all(|other| other.path != place.path)));
    }
    found.truncate(MAX_MENTIONS);
    found
}
