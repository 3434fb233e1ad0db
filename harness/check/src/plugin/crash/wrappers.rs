//! Chooses the own frame to blame, passing over those that top many unrelated traces.

use super::Frame;

/// A function that shows this often in an overflowed stack is part of the recursion.
const RECURSION_COUNT: usize = 3;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// Does the provider's work.
    Worker,
    /// Surrounds every call. It is at fault only when nothing runs inside it.
    Interceptor,
    /// Turns its caller's error into a panic.
    Raiser,
}

/// `deliberate` says that the code asked for the panic, rather than the runtime.
pub fn own_culprit(frames: &[Frame], deliberate: bool) -> Option<usize> {
    let own = frames.iter().enumerate().filter(|(_, frame)| frame.own);
    let ranked = own.map(|(position, frame)| {
        let generic_raiser = deliberate && position == 0 && frame.function.ends_with("[...]");
        (if generic_raiser { Role::Raiser } else { role(&frame.function) }, position)
    });
    ranked.min().map(|(_, position)| position)
}

/// Where in a cycle the stack runs out is chance, so this goes by name and not by position.
pub fn recursion_culprit(frames: &[Frame]) -> Option<usize> {
    let recurs =
        |frame: &Frame| frames.iter().filter(|other| *other == frame).count() >= RECURSION_COUNT;
    let cycle = frames.iter().enumerate().filter(|(_, frame)| recurs(frame));
    let first = cycle.min_by_key(|(_, frame)| (!frame.own, &frame.function, &frame.location));
    first.map(|(position, _)| position)
}

pub fn is_interceptor(function: &str) -> bool {
    role(function) == Role::Interceptor
}

/// Such as `Do` or `sendRequest`.
pub fn is_named_as_sender(name: &str) -> bool {
    let verbs = ["do", "send", "execute", "perform", "retry"];
    words(name).first().is_some_and(|word| verbs.contains(&word.as_str()))
}

fn role(function: &str) -> Role {
    let names: Vec<Vec<String>> = function.split(['.', ':']).map(words).collect();
    let any_word = |signs: &[&str]| names.iter().flatten().any(|word| signs.contains(&&**word));
    let first_word = |signs: &[&str]| {
        names.iter().filter_map(|name| name.first()).any(|word| signs.contains(&&**word))
    };
    if any_word(&["must", "panic", "panicf", "repanic"])
        || first_word(&["assert", "recover", "rethrow", "reraise", "unwrap"])
    {
        Role::Raiser
    } else if any_word(&["interceptor", "interceptors", "intercepted", "middleware", "wrapper"])
        || first_word(&["wrap", "wrapped", "intercept", "decorate", "decorator"])
    {
        Role::Interceptor
    } else {
        Role::Worker
    }
}

/// The words of a camelCase or snake_case name, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut characters = name.chars().peekable();
    let mut after_lower = false;
    while let Some(character) = characters.next() {
        let before_lower = characters.peek().is_some_and(char::is_ascii_lowercase);
        if character.is_ascii_uppercase() && (after_lower || before_lower) {
            spaced.push(' ');
        }
        after_lower = character.is_ascii_lowercase();
        spaced.push(if character.is_alphabetic() { character.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
