//! Ids that a provider may accept: those whose shape its error gives, and the usual ones.

use super::hints::pattern;
use crate::model::vendors::VENDORS;

pub const UUID: &str = "11111111-1111-4111-8111-111111111111";

/// A number passes for a name too.
const PART: &str = "1";

const SEPARATORS: [&str; 4] = [":", "/", ",", "|"];

/// An error may quote a whole reply.
const MAX_WORDS: usize = 200;
const MAX_ID_BYTES: usize = 400;

/// For a provider whose error gives no shape, the likeliest first.
pub fn usual_ids() -> Vec<String> {
    let joined = |count, part| SEPARATORS.map(|separator| vec![part; count].join(separator));
    let simple = [PART, UUID].map(str::to_owned).into_iter();
    let composite = [joined(2, PART), joined(3, PART), joined(2, UUID)].concat();
    simple.chain(composite).chain(VENDORS.ids.iter().cloned()).collect()
}

/// One that has many parts, whichever separator it is split at.
pub fn id_of_many_parts() -> String {
    SEPARATORS
        .iter()
        .chain(&["-", "_", "."])
        .fold(PART.to_owned(), |id, it| format!("{id}{}", format!("{it}{PART}").repeat(4)))
}

/// The ids that fit what the error says, the likeliest first. `sent` is the one that it is about.
pub fn ids_described_in(error: &str, sent: &str) -> Vec<String> {
    let placeholder = pattern!(r"\(\?P<\w+>[^)]*\)|\{\{[^{}]*\}\}|\{[^{}]*\}|<[^<>]*>|%[sdv]");
    let word = pattern!(r"[^:/,|]+");
    // A placeholder may hold spaces.
    let marked = placeholder.replace_all(error, "\u{1}");
    let is_trimming = |it: char| "\"'`()[].,;:^$".contains(it);
    let shapes = marked.split_whitespace().take(MAX_WORDS).map(|it| it.trim_matches(is_trimming));
    let mut ids = Vec::new();
    for shape in shapes.filter(|it| it.len() <= MAX_ID_BYTES && *it != sent && !it.contains("://"))
    {
        let has_parts = word.find_iter(shape).count() > 1;
        let shape = match shape.matches('\u{1}').count() {
            0 if has_parts => {
                // A long path is an example, and its words must stay.
                ids.extend(shape.starts_with('/').then(|| shape.to_owned()));
                word.replace_all(shape, "\u{1}").into_owned()
            }
            1.. if shape.len() > 1 => shape.to_owned(),
            _ => continue,
        };
        ids.extend([PART, UUID].map(|part| shape.replace('\u{1}', part)));
    }
    if pattern!(r"(?i)\b[ug]uid\b").is_match(error) {
        ids.push(UUID.to_owned());
    }
    let named = VENDORS.ids.iter().filter(|id| {
        let scheme = id.split([':', '/']).next().unwrap_or_default();
        error.split(|it: char| !it.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(scheme))
    });
    ids.extend(named.cloned());
    ids
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_id_has_the_shape_that_the_error_gives() {
        for (error, id) in [
            (r#"unexpected ID format ("example"); expected repository:branch"#, "1:1"),
            ("format of ID (example), expected KEY-ID,NAME,ZONE.", "1,1,1"),
            ("use <project id>/hooks/{hook_id} as the id", "1/hooks/1"),
            ("want <user>_<group>", "1_1"),
            (
                r"accepted formats: [^zones/(?P<zone>[^/]+)/disks/(?P<name>[^/]+)$]",
                "zones/1/disks/1",
            ),
            ("Expected an ID that matched:\n> /groups/g1/disks/d1", "/groups/g1/disks/d1"),
            ("invalid UUID length: 7", UUID),
        ] {
            assert_eq!(ids_described_in(error, "example").first().map(String::as_str), Some(id));
        }
    }

    #[test]
    fn neither_an_address_nor_the_id_that_was_sent_is_a_shape() {
        assert_eq!(
            ids_described_in("bad id \"1/1\", see https://example.test/ids", "1/1"),
            [""; 0]
        );
    }
}
