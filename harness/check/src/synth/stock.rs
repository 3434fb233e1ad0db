//! Typical values of common formats, and the words that call for each.

use std::sync::LazyLock;

use regex::Regex;

use super::pem::PEMS;
use crate::model::vendors::{self, VENDORS};

/// These exist in every scenario's working directory.
pub const SAMPLE_FILE: &str = "sample.txt";
pub const SAMPLE_FOLDER: &str = "samples";

/// For a string that nothing is known about, in the order in which they are tried.
pub(super) const PLAIN: &[&str] = &[
    "example",
    "sample",
    "EXAMPLE",
    "example-name-1",
    "Example_1",
    "1",
    "abc",
    "/example",
    "a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6",
];

struct Format {
    /// Matches the attribute's name.
    named: Regex,
    /// Matches a description or a diagnostic.
    described: Regex,
    values: Vec<&'static str>,
}

static FORMATS: LazyLock<Vec<Format>> = LazyLock::new(|| {
    let compile = |format: &'static vendors::Format| {
        Some(Format {
            named: Regex::new(&format.named).ok()?,
            described: Regex::new(&format!(r"(?i)\b(?:{})\b", format.described)).ok()?,
            values: format.values.iter().map(|value| filled_in(value)).collect(),
        })
    };
    VENDORS.formats.iter().filter_map(compile).collect()
});

fn filled_in(value: &'static str) -> &'static str {
    match value {
        "<request>" => &PEMS.request,
        "<private key>" => &PEMS.private_key,
        "<public key>" => &PEMS.public_key,
        "<certificate>" => &PEMS.certificate,
        "<sample file>" => SAMPLE_FILE,
        "<sample folder>" => SAMPLE_FOLDER,
        literal => literal,
    }
}

/// The values that suit an attribute of this name.
pub(super) fn for_name(name: &str) -> &'static [&'static str] {
    FORMATS.iter().find(|format| format.named.is_match(name)).map_or(&[], |format| &format.values)
}

/// The values of every format that the text speaks of.
pub(super) fn for_text(text: &str) -> impl Iterator<Item = &'static str> {
    let spoken_of = FORMATS.iter().filter(move |format| format.described.is_match(text));
    spoken_of.flat_map(|format| format.values.iter().copied())
}

/// A last resort: one value of each format.
pub(super) fn one_of_each() -> impl Iterator<Item = &'static str> {
    let firsts = FORMATS.iter().filter_map(|format| format.values.first().copied());
    firsts.filter(|value| value.len() < 64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_compiles_and_is_filled_in() {
        assert_eq!(FORMATS.len(), VENDORS.formats.len());
        let mut values = FORMATS.iter().flat_map(|format| &format.values);
        assert_eq!(values.find(|value| value.starts_with('<')), None);
    }

    #[test]
    fn names_and_messages_choose_formats() {
        assert_eq!(for_name("destination_cidr_block")[0], "10.0.0.0/16");
        assert!(for_name("ca_private_key_pem")[0].contains("PRIVATE KEY"));
        assert!(for_name("warnings").is_empty());
        assert_eq!(for_text("\"body\" contains an invalid JSON").next(), Some("{}"));
    }
}
