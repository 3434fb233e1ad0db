//! Values as messages show them: short, and without secrets.

use cty::{Step, Value};

use super::secrets::{Holds, Place};
use super::values::{count, elements, is_present};

/// The most characters that a message spends on one value.
const WIDTH: usize = 60;
/// How much of two long values' common start is kept before the first difference.
const LEAD: usize = 15;
const HIDDEN: &str = "(sensitive value)";

pub fn show(place: Place, value: &Value) -> String {
    shorten(&render(place, value), WIDTH)
}

/// Shows two values so that their difference is in view.
pub fn show_both(place: Place, a: &Value, b: &Value) -> (String, String) {
    let (left, right) = (render(place, a), render(place, b));
    if left == right && !place.secret && a.ty() != b.ty() {
        let typed = |text: &str, value: &Value| {
            format!("{} of type {}", shorten(text, WIDTH), show_type(value))
        };
        return (typed(&left, a), typed(&right, b));
    }
    let common = left.chars().zip(right.chars()).take_while(|(a, b)| a == b).count();
    let fits = |text: &str| text.chars().count() <= WIDTH;
    if common + LEAD <= WIDTH || left == right || (fits(&left) && fits(&right)) {
        return (shorten(&left, WIDTH), shorten(&right, WIDTH));
    }
    let tail = |text: &str| {
        let rest: String = text.chars().skip(common - LEAD).collect();
        format!("...{}", shorten(&rest, WIDTH))
    };
    (tail(&left), tail(&right))
}

pub fn show_type(value: &Value) -> String {
    shorten(&value.ty().to_string(), WIDTH)
}

pub fn shorten(text: &str, width: usize) -> String {
    match text.char_indices().nth(width) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// `1 block`, `2 blocks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn render(place: Place, value: &Value) -> String {
    match (value, place.holds) {
        (Value::Null(_), _) => "null".to_owned(),
        (Value::Unknown(..), _) => "(unknown)".to_owned(),
        _ if place.secret => HIDDEN.to_owned(),
        (_, Holds::Data) => value.to_string(),
        _ => render_structure(place, value),
    }
}

/// Objects of a schema are mostly unset attributes, which are left out.
fn render_structure(place: Place, value: &Value) -> String {
    let is_unset = |step: &Step, item: &Value| {
        let no_blocks = matches!(place.enter(step).holds, Holds::Objects(_))
            && is_present(item)
            && count(item) == 0;
        matches!(place.holds, Holds::Object(_)) && (item.is_null() || no_blocks)
    };
    let parts: Vec<String> = elements(value)
        .filter(|(step, item)| !is_unset(step, item))
        .take(WIDTH)
        .map(|(step, item)| {
            let text = render(place.enter(&step), item);
            match step {
                Step::Attribute(name) => format!("{} = {text}", name.escape_debug()),
                Step::Key(key) => format!("{key:?} = {text}"),
                Step::Index(_) | Step::SetElement => text,
            }
        })
        .collect();
    match value {
        _ if value.items().is_some() => format!("[{}]", parts.join(", ")),
        Value::Object(_) | Value::Map(..) if parts.is_empty() => "{}".to_owned(),
        Value::Object(_) | Value::Map(..) => format!("{{ {} }}", parts.join(", ")),
        _ => format!("a {}", value.ty()),
    }
}
