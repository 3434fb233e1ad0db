//! Recognises the diagnostics in which an SDK blames the provider's code.
//!
//! Blame alone proves nothing: the framework uses the same words for a number that doesn't fit
//! and for a string that a custom type rejects, and providers copy them around ordinary failures.
//! So a diagnostic counts only if it also names a known misuse.

use cty::{Path, Step};

use super::show::shorten;
use super::{Rule, Violation};
use crate::model::Diagnostic;

const MAX_LINE_WIDTH: usize = 200;
const MAX_DETAIL_LINES: usize = 8;

const BLAME: &[&str] = &[
    "always an error in the provider",
    "always an issue with the provider",
    "always an issue in the provider",
    "always a problem with the provider",
    "always a problem in the provider",
    "always a bug in the provider",
    "always an issue with the terraform provider",
    "always an issue in the terraform provider",
    "to the provider developer",
];

/// What the framework says, beside its blame, when Go types and the schema disagree.
const MISUSES: &[&str] = &[
    "Received null value, however the target type cannot handle null values",
    "Received unknown value, however the target type cannot handle unknown values",
    "unhandled null value",
    "unhandled unknown value",
    "ismatch between struct and object",
    "Expected framework type from provider logic",
    "Cannot use attr.Value ",
    "target must be a pointer",
    "don't know how to reflect ",
    "cannot reflect ",
    "cannot use type ",
    "can't unmarshal tftypes.",
    "expected a struct type, got",
    "expected a map type, got",
    "expected a slice type, got",
    "map keys must be strings, got",
    "error retrieving field names from struct tags",
    "contains a struct embedded by a pointer",
    "could not find type information for attribute",
    "trying to retrieve type information at a given path",
    "returned state data that was not compatible with the current schema",
    "still indicated an unknown value for",
    "does not have Identity schema",
];

/// Summaries that the SDKs use for nothing but a fault in the provider's code.
const SUMMARIES: &[&str] = &[
    "Provider returned invalid result object after apply",
    "Missing Resource State After ",
    "Missing Resource Identity After ",
    "Missing Resource Import State",
    "Missing Upgraded Resource ",
    "Unexpected Identity Change",
    "Unexpected Planned Resource State on Destroy",
    "Invalid Path Expression for Schema",
    "Invalid Schema Path",
    "Invalid Schema Implementation",
    "Invalid Attribute Implementation",
    "Invalid Function Definition",
    "Invalid Validator Usage",
    "Invalid Validator for Element ",
    "Invalid List Element Type",
    "Invalid Set Element Type",
    "Invalid Map Element Type",
    "Invalid Tuple Element",
    "Invalid Object Attribute Type",
    "Missing Object Attribute Value",
    "Extra Object Attribute Value",
    " Validator Value Type",
    " Plan Modifier Value Type",
    "Schema Using Attribute Default For Non-Computed Attribute",
    "Resource Import Passthrough Missing ",
];

/// SDKv2's errors for a misused `ResourceData` or `ResourceDiff`. They come without blame, often
/// wrapped in the provider's own words.
const SDK_ERRORS: &[&str] = &[
    "Invalid address to set: []string{",
    "Internal validation of the provider failed",
    " only operates on computed keys - ",
    "SetNew: invalid key: ",
    "SetNewComputed: invalid key: ",
    "ForceNew: No changes for ",
    "Cannot set new diff value for key ",
    ": '': source data must be an array or slice",
    ": '' expected type '",
];

/// How the framework words a number that is too large for its Go type, or not whole.
const MISFIT_NUMBERS: &[&str] =
    &["cannot be represented as a", "is not an integer", "cannot store "];

pub fn internal_error(diagnostic: &Diagnostic) -> Option<Violation> {
    // A function's error, and one that a provider wraps, has both parts in one text.
    let text = format!("{}\n{}", diagnostic.summary, diagnostic.detail);
    if !diagnostic.is_error() || mentions(&text, MISFIT_NUMBERS) {
        return None;
    }
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let heading = lines().next()?;
    let blames = mentions(&text.to_lowercase(), BLAME);
    let telling = lines()
        .find(|line| mentions(line, SDK_ERRORS))
        .or_else(|| lines().find(|line| blames && mentions(line, MISUSES)))
        .or_else(|| {
            let known = blames && mentions(heading, SUMMARIES);
            known.then(|| diagnostic.detail.lines().next().unwrap_or(heading))
        })?;
    let message = match (first_sentence(heading), telling_sentence(telling)) {
        (_, sentence) if telling == heading || sentence.is_empty() => sentence.to_owned(),
        (heading, sentence) => format!("{heading}: {sentence}"),
    };
    let path = Some(diagnostic.path.clone()).filter(|path| !path.is_root());
    let path = path.or_else(|| lines().find_map(path_in)).unwrap_or_default();
    // A path spells out the set elements that it passes through, secrets and all.
    let details = lines().skip(1).filter(|line| !line.contains("[Value("));
    Some(Violation {
        details: details.take(MAX_DETAIL_LINES).map(|line| shorten(line, MAX_LINE_WIDTH)).collect(),
        core_says: Some(shorten(heading, MAX_LINE_WIDTH)),
        misuse: [(telling, SDK_ERRORS), (telling, MISUSES), (heading, SUMMARIES)]
            .into_iter()
            .find_map(|(line, phrases)| phrases.iter().copied().find(|it| line.contains(it))),
        ..Violation::new(Rule::InternalError, shorten(&message, MAX_LINE_WIDTH)).at(path)
    })
}

/// Whether an SDK answers an import with this, because the type has no importer.
pub fn lacks_importer(diagnostic: &Diagnostic) -> bool {
    mentions(&diagnostic.summary, &["Resource Import Not Implemented", "doesn't support import"])
}

fn mentions(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

fn first_sentence(line: &str) -> &str {
    line.split(". ").next().unwrap_or(line).trim().trim_end_matches('.')
}

fn telling_sentence(line: &str) -> &str {
    let tells = |sentence: &&str| mentions(sentence, MISUSES) || mentions(sentence, SDK_ERRORS);
    let sentence = first_sentence(line.split(". ").find(tells).unwrap_or(line));
    let sentence = sentence.strip_prefix("Error: ").unwrap_or(sentence);
    sentence.split("[Value(").next().unwrap_or(sentence)
}

fn path_in(line: &str) -> Option<Path> {
    if let Some((_, address)) = line.split_once("Invalid address to set: []string{") {
        let names = address.split('}').next()?.split(", ").map(|name| name.trim_matches('"'));
        let step = |name: &str| name.parse().map_or(Step::Attribute(name.into()), Step::Index);
        return Some(Path(names.map(step).collect()));
    }
    Some(parse_path(line.strip_prefix("Path:")?.trim()))
}

/// Reads as much as it can of a path in the framework's notation: `a[0].b["k"][Value(...)]`.
fn parse_path(mut text: &str) -> Path {
    let mut steps = Vec::new();
    while let Some((step, rest)) = parse_step(text) {
        steps.push(step);
        text = rest;
    }
    Path(steps)
}

fn parse_step(text: &str) -> Option<(Step, &str)> {
    let Some(inside) = text.strip_prefix('[') else {
        let text = text.strip_prefix('.').unwrap_or(text);
        let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
        let (name, rest) = text.split_at(text.find(|c| !is_name(c)).unwrap_or(text.len()));
        return (!name.is_empty()).then(|| (Step::Attribute(name.into()), rest));
    };
    let (key, rest) = inside.split_at(closing_bracket(inside)?);
    let step = match (key.parse(), serde_json::from_str::<String>(key)) {
        (Ok(index), _) => Step::Index(index),
        (_, Ok(key)) => Step::Key(key.into()),
        _ => Step::SetElement,
    };
    Some((step, rest.strip_prefix(']')?))
}

fn closing_bracket(text: &str) -> Option<usize> {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    for (offset, character) in text.char_indices() {
        match character {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            '[' if !quoted => depth += 1,
            ']' if !quoted && depth == 0 => return Some(offset),
            ']' if !quoted => depth -= 1,
            _ => {}
        }
    }
    None
}
