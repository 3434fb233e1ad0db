//! Ids that a provider may accept: those whose shape its error gives, and the usual ones.

use super::stock;
use crate::model::pattern;
use crate::model::vendors::VENDORS;

pub const UUID: &str = "11111111-1111-4111-8111-111111111111";

/// A number passes for a name too.
const PART: &str = "1";

const MARK: &str = "\u{1}";

const SEPARATORS: [&str; 4] = [":", "/", ",", "|"];

/// An error may quote a whole reply.
const MAX_WORDS: usize = 200;
const MAX_SHOWN: usize = 4;
const MAX_PARTS: usize = 16;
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
        .chain(&["-", "_", ".", "#", "@", "~", "+", ";", "::", "__"])
        .fold(PART.to_owned(), |id, it| format!("{id}{}", format!("{it}{PART}").repeat(4)))
}

fn placeholder() -> &'static regex::Regex {
    pattern!(r"\(\?P<\w+>[^)]*\)|\{\{[^{}]*\}\}|\$?\{[^{}]*\}|<[^<>]*>|%[sdv]")
}

/// The example itself, or if it has placeholders what may stand for them.
pub fn ids_like(example: &str) -> [String; 2] {
    [PART, UUID].map(|part| placeholder().replace_all(example, part).into_owned())
}

/// The words of an error, each with a mark in place of its placeholders.
fn shapes(error: &str, sent: &str) -> Vec<String> {
    // A placeholder may hold spaces.
    let marked = placeholder().replace_all(error, MARK);
    let is_trimming = |it: char| "\"'`()[].,;:^$".contains(it);
    let words = marked.split_whitespace().take(MAX_WORDS).map(|it| it.trim_matches(is_trimming));
    let may_be_shape = |it: &&str| it.len() <= MAX_ID_BYTES && *it != sent && !it.contains("://");
    words.filter(may_be_shape).map(str::to_owned).collect()
}

/// What one word spells out: a shape with placeholders, or a long path, which is an example.
fn spelled_out(shape: &str) -> Vec<String> {
    match shape.contains(MARK) {
        true if shape.len() > 1 => [PART, UUID].map(|part| shape.replace(MARK, part)).into(),
        false if shape.starts_with('/') && shape.matches('/').count() > 1 => vec![shape.to_owned()],
        _ => Vec::new(),
    }
}

/// Only those that the error spells out, for an argument that may be no id at all.
pub(super) fn ids_shown_in(error: &str, sent: &str) -> Vec<String> {
    let mut ids = Vec::from_iter(shapes(error, sent).iter().flat_map(|it| spelled_out(it)));
    // The error may take each of them apart, and so show more.
    ids.retain(|id| !sent.contains(id.as_str()));
    ids.truncate(MAX_SHOWN);
    longer_path(error, sent).into_iter().chain(ids).collect()
}

/// For an id that is a path of keys and values, and lacks the key that the error names.
fn longer_path(error: &str, sent: &str) -> Option<String> {
    let missing =
        pattern!(r#"(?i)missing the ["'`](\w+)["'`] (?:element|segment)"#).captures(error)?;
    sent.starts_with('/').then(|| format!("{sent}/{}/example", &missing[1]))
}

/// The ids that fit what the error says, the likeliest first. `sent` is the one that it is about.
pub fn ids_described_in(error: &str, sent: &str) -> Vec<String> {
    let word = pattern!(r"[^:/,|]+");
    let mut ids = Vec::from_iter(longer_path(error, sent));
    for shape in shapes(error, sent) {
        ids.extend(spelled_out(&shape));
        if !shape.contains(MARK) && word.find_iter(&shape).count() > 1 {
            ids.extend(spelled_out(&word.replace_all(&shape, MARK)));
        }
    }
    let fixed = pattern!(r#"(?i)\bid (?:to|must) be ["'`]([\w-]+)"#).captures(error);
    ids.extend(fixed.map(|found| found[1].to_owned()));
    let wants_uuid = pattern!(r"(?i)\b[ug]uid\b").is_match(error);
    let wants_number = pattern!(r"(?i)strconv|number|numeric|integer").is_match(error);
    // The error seldom tells which part it is about.
    for (_, new) in [(wants_uuid, UUID), (wants_number, PART)].into_iter().filter(|it| it.0) {
        let parts =
            word.find_iter(sent).take(MAX_PARTS).filter(|it| [PART, UUID].contains(&it.as_str()));
        ids.extend(
            parts.map(|part| format!("{}{new}{}", &sent[..part.start()], &sent[part.end()..])),
        );
    }
    ids.extend(wants_uuid.then(|| UUID.to_owned()));
    let named = VENDORS.ids.iter().filter(|id| {
        let scheme = id.split([':', '/']).next().unwrap_or_default();
        error.split(|it: char| !it.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(scheme))
    });
    ids.extend(named.cloned());
    ids.extend(stock::for_text(error).filter(|it| it.starts_with('/')).map(str::to_owned));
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
            ("there is only one, so it requires the id to be `main`", "main"),
            ("invalid UUID length: 7", UUID),
        ] {
            assert_eq!(ids_described_in(error, "example").first().map(String::as_str), Some(id));
        }
    }

    #[test]
    fn one_part_of_an_id_may_be_a_uuid_and_another_a_number() {
        assert!(ids_described_in("not a UUID", "1:1").contains(&format!("{UUID}:1")));
    }

    #[test]
    fn neither_an_address_nor_the_id_that_was_sent_is_a_shape() {
        assert_eq!(
            ids_described_in("bad id \"1/1\", see https://example.test/ids", "1/1"),
            [""; 0]
        );
    }
}
