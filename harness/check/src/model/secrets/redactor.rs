//! Finds known secrets in text, however they were escaped or encoded.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use cty::{Text, Value};
use regex::Regex;

use super::escapes::Readings;
use super::signs;

pub const MASK: &str = "(sensitive)";
const PATTERN_MASK: &str = "(redacted)";

/// A shorter string turns up in unrelated text by chance.
pub const MIN_DISTINCT_LENGTH: usize = 8;

/// We show long text line by line, so a line this long is a secret of its own.
const MIN_LINE_LENGTH: usize = 16;

/// The encodings of a longer secret would take too much memory.
const MAX_ENCODED_BYTES: usize = 1 << 20;

/// So much of a secret's start gives too much away, whatever follows it.
const TELLING_LENGTH: usize = 128;

/// In one text. Each takes a search through all secrets.
const MAX_CUT_STARTS: usize = 16;

type Start = [u8; MIN_DISTINCT_LENGTH];

#[derive(Clone, Debug, Default)]
struct Known {
    secrets: BTreeSet<String>,
    /// The forms in which they may show, by their first bytes.
    long: HashMap<Start, BTreeSet<Vec<u8>>>,
    /// These count only where they stand alone, or they would shred other words.
    short: BTreeSet<Vec<u8>>,
}

#[derive(Clone, Debug, Default)]
pub struct Redactor {
    known: Arc<Known>,
    /// The `redact` setting.
    patterns: Arc<[Regex]>,
}

impl Redactor {
    pub fn new(patterns: &[Regex]) -> Self {
        Self { known: Arc::default(), patterns: patterns.into() }
    }

    pub fn add(&mut self, secret: &str) {
        if self.hides(secret) {
            return;
        }
        // A provider may show a part of it alone, such as the password of a URL.
        for secret in signs::values_in(secret).chain([secret]) {
            if !secret.trim().is_empty() && secret != MASK && !self.hides(secret) {
                Arc::make_mut(&mut self.known).add(secret);
            }
        }
    }

    /// Adds every string and number inside the value, and each key that is no mere name.
    pub fn add_value(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add(text),
            Value::Number(number) => self.add(&number.to_string()),
            _ => value.children().for_each(|child| self.add_value(child)),
        }
        self.add_keys(value);
    }

    /// Only the value's own, not those of its children.
    pub fn add_keys(&mut self, value: &Value) {
        let keys = value.entries().into_iter().flat_map(|all| all.iter().map(|(key, _)| key));
        keys.filter(|key| signs::is_secret_key(key)).for_each(|key| self.add(key));
    }

    /// What a function makes of a secret is one too, unless it only picks an argument out.
    pub fn learn_from_call(&mut self, name: &str, arguments: &[Value], result: &Value) {
        if name == "sensitive" {
            return self.add_value(result);
        }
        let mut given = BTreeSet::new();
        for argument in arguments {
            distinct_strings(argument, &mut |text| _ = given.insert(text.clone()));
        }
        if given.iter().any(|text| !self.secrets_in(text).is_empty()) {
            distinct_strings(result, &mut |text| {
                if !given.contains(text) && self.secrets_in(text).is_empty() {
                    self.add(text);
                }
            });
        }
    }

    /// For a text that may hold values under a secret's name, or one such as `Bearer VALUE`.
    pub fn learn_from_document(&mut self, text: &str) {
        self.inspect(text);
        signs::values_in(text).for_each(|secret| self.add(secret));
    }

    /// For a value of a provider's block or environment.
    pub fn learn_from_setting(&mut self, text: &str) {
        self.learn_from_document(text);
        signs::tokens_in_url(text).for_each(|token| self.add(token));
    }

    /// Takes note of what is a secret wherever it stands in a text of the user's.
    pub fn inspect(&mut self, text: &str) {
        signs::credentials_in(text).for_each(|part| self.add(&text[part]));
        // The match itself is left to its pattern, which snapshots have their own mask for.
        let matches = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        for form in matches.flat_map(|found| encodings(found.as_str())).collect::<Vec<_>>() {
            Arc::make_mut(&mut self.known).look_for(&form);
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        other.known.secrets.iter().for_each(|secret| self.add(secret));
    }

    pub fn without(&self, is_none: impl Fn(&str) -> bool) -> Self {
        let mut rest = Self::new(&self.patterns);
        self.known.secrets.iter().filter(|it| !is_none(it)).for_each(|secret| rest.add(secret));
        rest
    }

    pub fn hides(&self, text: &str) -> bool {
        self.known.secrets.contains(text)
    }

    /// Without the known secrets.
    pub fn redact(&self, text: &str) -> String {
        splice(text, self.secrets_in(text), |_| MASK.to_owned())
    }

    /// Without what the patterns match, and without credentials that nobody told us of.
    pub fn conceal(&self, text: &str) -> String {
        let text = self.redact(text);
        let text = splice(&text, signs::credentials_in(&text).collect(), |_| MASK.to_owned());
        splice(&text, self.matches_in(&text), |_| PATTERN_MASK.to_owned())
    }

    pub fn conceals(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }

    /// The places of all that [`Self::conceal`] hides.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let others = signs::credentials_in(text).chain(self.matches_in(text));
        self.secrets_in(text).into_iter().chain(others).collect()
    }

    pub fn matches_in(&self, text: &str) -> Vec<Range<usize>> {
        let matches = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        matches.map(|found| found.range()).filter(|place| !place.is_empty()).collect()
    }

    /// Also the matches of a pattern that an escape keeps from it.
    pub fn secrets_in(&self, text: &str) -> Vec<Range<usize>> {
        if self.known.secrets.is_empty() && self.patterns.is_empty() {
            return Vec::new();
        }
        let readings = Readings::of(text);
        let mut found = Vec::new();
        for (number, reading) in readings.all().enumerate() {
            let source = |part| readings.source(number, part);
            found.extend(self.known.places_in(reading).map(source));
            found.extend(self.known.ends_in(reading).map(source));
            if let Some(unescaped) = str::from_utf8(reading).ok().filter(|_| number > 0) {
                let matches = self.matches_in(unescaped).into_iter();
                let both = matches.map(|part| (part.len(), source(part)));
                found.extend(both.filter(|(length, at)| at.len() > *length).map(|(_, at)| at));
            }
        }
        found
    }
}

impl Known {
    fn add(&mut self, secret: &str) {
        self.secrets.insert(secret.to_owned());
        let lines = secret.lines().map(str::trim).filter(|line| line.len() >= MIN_LINE_LENGTH);
        lines.chain([secret, secret.trim()]).for_each(|form| self.look_for(form));
        encodings(secret).iter().for_each(|form| self.look_for(form));
    }

    fn look_for(&mut self, form: &str) {
        // A text is unescaped to the end, so what only looks like an escape must be as well.
        // Quoted, a backslash no longer guards what follows it, and the text reads otherwise.
        let quoted = form.contains('\\').then(|| form.replace('\\', r"\\"));
        let readings =
            Vec::from_iter([form].into_iter().chain(quoted.as_deref()).map(Readings::of));
        for reading in readings.iter().flat_map(Readings::all) {
            match reading.first_chunk() {
                Some(start) => self.long.entry(*start).or_default().insert(reading.to_vec()),
                None => self.short.insert(reading.to_vec()),
            };
        }
    }

    fn places_in(&self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let mut covered = 0;
        (0..text.len()).filter_map(move |start| {
            // Inside a match only its end is searched, or a run of one letter would take for ever.
            if start + MIN_LINE_LENGTH < covered {
                return None;
            }
            let length =
                self.long_one_at(&text[start..]).or_else(|| self.short_one_at(text, start));
            covered = covered.max(start + length?);
            Some(start..start + length?)
        })
    }

    /// What is left of a secret whose start was cut off.
    fn ends_in(&self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let starts = (3..text.len()).filter(|at| text[..*at].ends_with(b"..."));
        starts.take(MAX_CUT_STARTS).filter_map(|start| {
            let rest = &text[start..];
            let first: &Start = rest.first_chunk()?;
            let lengths = self.secrets.iter().filter_map(|secret| {
                let secret = secret.as_bytes();
                let at = secret.windows(first.len()).position(|window| window == first)?;
                Some(shared_length(&secret[at..], rest))
            });
            Some(start..start + lengths.max()?)
        })
    }

    fn long_one_at(&self, text: &[u8]) -> Option<usize> {
        let lengths = self.long.get(text.first_chunk()?)?.iter().filter_map(|form| {
            let shared = shared_length(form, text);
            let is_cut =
                ["...", "…", "\"..."].iter().any(|it| text[shared..].starts_with(it.as_bytes()));
            (shared >= form.len().min(TELLING_LENGTH) || is_cut).then_some(shared)
        });
        lengths.max()
    }

    fn short_one_at(&self, text: &[u8], start: usize) -> Option<usize> {
        let is_word = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
        if self.short.is_empty() || start.checked_sub(1).is_some_and(is_word) {
            return None;
        }
        (1..MIN_DISTINCT_LENGTH).rfind(|length| {
            let word = text.get(start..start + length);
            !is_word(start + length) && word.is_some_and(|word| self.short.contains(word))
        })
    }
}

/// Calls `found` with each string that is too long to turn up by chance.
pub fn distinct_strings(value: &Value, found: &mut impl FnMut(&Text)) {
    match value {
        Value::String(text) if text.len() >= MIN_DISTINCT_LENGTH => found(text),
        _ => value.children().for_each(|child| distinct_strings(child, found)),
    }
}

fn shared_length(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// The other forms of a secret that are distinct enough to look for.
fn encodings(secret: &str) -> Vec<String> {
    if secret.len() > MAX_ENCODED_BYTES {
        return Vec::new();
    }
    let mut in_base64 = vec![BASE64_STANDARD.encode(secret), BASE64_STANDARD_NO_PAD.encode(secret)];
    // Inside a longer text, such as `user:secret`, the digits at its edges depend on that text.
    in_base64.extend((0..3).filter_map(|shift| {
        let digits = BASE64_STANDARD_NO_PAD.encode(" ".repeat(shift) + secret);
        Some(digits.get((shift * 4).div_ceil(3)..(shift + secret.len()) * 4 / 3)?.to_owned())
    }));
    let mut forms = vec![hex::encode(secret), hex::encode_upper(secret), secret.replace(' ', "+")];
    forms.extend(in_base64.iter().map(|form| form.replace('+', "-").replace('/', "_")));
    forms.extend(in_base64);
    // A plain word in another case is just a word.
    if !secret.chars().all(char::is_alphabetic) {
        forms.extend([secret.to_lowercase(), secret.to_uppercase()]);
    }
    forms.retain(|form| form.len() >= MIN_DISTINCT_LENGTH && form != secret);
    forms
}

/// Replaces these parts of a text. Those that overlap are one part.
pub fn splice(
    text: &str,
    mut parts: Vec<Range<usize>>,
    mut replacement: impl FnMut(&str) -> String,
) -> String {
    parts.sort_by_key(|part| part.start);
    parts.dedup_by(|next, part| {
        let overlaps = next.start < part.end;
        part.end = if overlaps { part.end.max(next.end) } else { part.end };
        overlaps
    });
    let (mut spliced, mut copied) = (String::new(), 0);
    for part in parts {
        spliced += &text[copied..part.start];
        copied = part.end;
        spliced += &replacement(&text[part]);
    }
    spliced + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(secret: &str, text: &str) -> String {
        let mut redactor = Redactor::default();
        redactor.add(secret);
        redactor.redact(text)
    }

    #[test]
    fn a_long_secret_is_masked_even_inside_a_word() {
        assert_eq!(redacted("hunter2hunter2", "xhunter2hunter2y"), "x(sensitive)y");
    }

    #[test]
    fn a_short_secret_is_masked_only_where_it_stands_alone() {
        assert_eq!(redacted("id", "invalid id: id"), "invalid (sensitive): (sensitive)");
    }

    #[test]
    fn a_secret_is_masked_under_any_escapes() {
        for form in [
            r#"p&\"w %41é😀\n1"#,
            r#"p\u0026\"w %41\u00e9\ud83d\ude00\n1"#,
            r#"p\\u0026\\\"w %41\\xc3\\xa9\\U0001f600\\n1"#,
            "p%26%22w+%2541%C3%A9%F0%9F%98%80%0A1",
            "p&amp;&#34;w %41&#xe9;😀&#10;1",
            "P&\"W %41É😀\n1",
            "7026227720253431c3a9f09f98800a31",
        ] {
            assert_eq!(redacted("p&\"w %41é😀\n1", &format!("é <{form}>")), "é <(sensitive)>");
        }
    }

    #[test]
    fn a_secret_that_looks_escaped_is_masked_under_any_two_escapes() {
        let parts = ["\\", "%41", "%6e", "n", "&", "amp;", "\"", "%"];
        let escapes: [fn(&str) -> String; 4] = [
            str::to_owned,
            |text| serde_json::json!(text).to_string().replace('&', r"\u0026"),
            |text| text.replace('&', "&amp;").replace('"', "&quot;"),
            |text| text.bytes().map(|byte| format!("%{byte:02X}")).collect(),
        ];
        for (a, b, c) in (0..512).map(|n| (parts[n / 64], parts[n / 8 % 8], parts[n % 8])) {
            let secret = format!("hunter2hunter{a}{b}{c}z");
            for (inner, outer) in (0..12).map(|n| (escapes[n / 3], escapes[n % 3])) {
                let text = outer(&inner(&secret));
                assert!(redacted(&secret, &text).contains(MASK), "{secret} shows in {text}");
            }
        }
    }

    #[test]
    fn a_secret_is_masked_inside_base64_at_any_offset() {
        for user in ["a", "ab", "abc"] {
            let login = BASE64_STANDARD.encode(format!("{user}:open sesame?>!"));
            let masked = redacted("open sesame?>", &login);
            assert!(masked.contains(MASK) && masked.len() <= MASK.len() + 9, "{masked}");
        }
    }

    #[test]
    fn a_secret_that_was_cut_short_is_masked() {
        assert_eq!(
            redacted("hunter2hunter2", "hunter2hu... hunter2hu"),
            "(sensitive)... hunter2hu"
        );
        assert_eq!(redacted("hunter2hunter2", "...ter2hunte..."), "...(sensitive)...");
    }

    #[test]
    fn a_part_of_a_secret_is_masked_alone() {
        assert_eq!(redacted("Bearer abc.def.ghi", "bad abc.def.ghi"), "bad (sensitive)");
        assert_eq!(redacted("db://me:pw1@host", "bad pw1"), "bad (sensitive)");
    }

    #[test]
    fn a_pattern_holds_under_escapes_and_encodings() {
        let mut redactor = Redactor::new(&[Regex::new("(own&[a-z]+)?").unwrap()]);
        redactor.inspect("x own&value");
        let text = r"own&other own\u0026third b3duJnZhbHVl db://me:pw@host";
        let expected = "(redacted) (sensitive) (sensitive) db://me:(sensitive)@host";
        assert_eq!(redactor.conceal(text), expected);
        assert_eq!(redactor.redact("own&value"), "own&value");
    }
}
