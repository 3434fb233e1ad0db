//! Collects the answers of a provider that stops at any one of several bad attributes.
//!
//! The framework does so when it can't convert a value. Each attribute is a finding of its own,
//! so a baseline that lacked one would fail an unchanged binary.

use std::collections::BTreeMap;

use cty::Path;

use super::played::Played;
use crate::contract::internal_error;

/// Go starts a small map at one of eight slots, so this misses an answer one time in 600.
const REPLAYS: usize = 48;

/// Where the provider failed to handle a value, if that is how the play ended.
pub fn mishandled(played: &Played) -> Option<&Path> {
    let mut errors = played.trace.refusal()?.errors().iter();
    let error = errors.find(|error| !error.path.is_root() && internal_error(error).is_some())?;
    Some(&error.path)
}

/// One play for each answer, in a fixed order. With one attribute to suspect, that is `first`.
pub fn all_answers(
    first: Played,
    only_suspect: Option<&Path>,
    replay: impl FnMut() -> Played,
) -> Vec<Played> {
    let is_expected = |path: &&Path| {
        only_suspect.is_some_and(|it| it.0.starts_with(&path.0) || path.0.starts_with(&it.0))
    };
    let path = mishandled(&first).filter(|path| !is_expected(path) && !first.trace.has_leftovers);
    let Some(path) = path.cloned() else {
        return vec![first];
    };
    let mut answers = BTreeMap::from([(path, first)]);
    for again in std::iter::repeat_with(replay).take(REPLAYS) {
        let Some(path) = mishandled(&again).cloned() else { break };
        answers.entry(path).or_insert(again);
    }
    answers.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Diagnostic, Rpc};
    use crate::play::Why;

    fn at(name: &str) -> Path {
        Path(vec![cty::Step::Attribute(name.into())])
    }

    fn failing_at(name: &str) -> Played {
        let detail = "This is always an error in the provider.\n\nReceived null value, however \
                      the target type cannot handle null values.";
        let error =
            Diagnostic { path: at(name), ..Diagnostic::error("Value Conversion Error", detail) };
        Played::refused(Rpc::ApplyResourceChange, Why::Errors(vec![error]))
    }

    #[test]
    fn each_answer_comes_once_and_in_order_unless_one_attribute_is_to_blame() {
        let answers = |only_suspect: Option<Path>| {
            let mut names = ["b", "b", "c", "a"].into_iter().cycle();
            let replay = || failing_at(names.next().unwrap());
            let answers = all_answers(failing_at("b"), only_suspect.as_ref(), replay);
            answers.iter().map(|it| mishandled(it).unwrap().to_string()).collect::<String>()
        };
        assert_eq!([None, Some(at("a")), Some(at("b"))].map(answers), ["abc", "abc", "b"]);
    }
}
