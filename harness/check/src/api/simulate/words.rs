//! Names, as they are compared across the styles of APIs.

use serde_json::{Map, Value as Json};

pub use crate::api::shapes::plain;
use crate::model::pattern;
use crate::model::vendors::VENDORS;

pub(super) type Fields = Map<String, Json>;

pub fn singular(word: &str) -> String {
    let endings = [
        ("ies", "y"),
        ("sses", "ss"),
        ("ches", "ch"),
        ("xes", "x"),
        ("ss", "ss"),
        ("us", "us"),
        ("s", ""),
    ];
    let shortened =
        |(plural, one): (&str, &str)| Some(format!("{}{one}", word.strip_suffix(plural)?));
    endings.into_iter().find_map(shortened).unwrap_or_else(|| word.to_owned())
}

pub(super) fn lower_first(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// Whether a part of a path is an id or a name that was made up, and no word of the API's.
pub fn is_value(part: &str) -> bool {
    pattern!(r"(?i)^\d+$|\d{3}|ample|marker|[^\w.:$-]").is_match(part)
}

/// These take a `plain` name.
pub(super) fn is_naming(name: &str) -> bool {
    pattern!(&VENDORS.replies.naming).is_match(name)
}

pub(super) fn is_status(name: &str) -> bool {
    pattern!(&VENDORS.replies.status).is_match(name)
}

pub(super) fn is_time(name: &str) -> bool {
    pattern!(&VENDORS.replies.time).is_match(name)
}

pub(super) fn is_url(name: &str) -> bool {
    pattern!(&VENDORS.replies.url).is_match(name)
}

pub(super) fn is_unwanted(name: &str) -> bool {
    pattern!(&VENDORS.replies.unwanted).is_match(name)
}

pub(super) fn is_about_reply(name: &str) -> bool {
    pattern!(&VENDORS.replies.about_reply).is_match(name)
}

/// A string or a number.
pub(super) fn text_of(json: &Json) -> Option<String> {
    crate::api::id_text(json)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals_and_values_are_told() {
        assert_eq!(
            ["policies", "addresses", "status", "items"].map(singular),
            ["policy", "address", "status", "item"]
        );
        assert!(["7", "example-1", "a b", "vpc-0123"].into_iter().all(is_value));
        assert!(!["v1", "oauth2", "Microsoft.Web", "sub_nets"].into_iter().any(is_value));
    }
}
