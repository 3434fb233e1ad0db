//! Stand-ins for secrets, with which a scenario can still be played.

use std::collections::{BTreeMap, BTreeSet};

use cty::Value;
use serde_json::Value as Json;

use super::{Redactor, signs, splice};

/// A number follows it.
pub const STAND_IN: &str = "masked-secret-";

/// A smaller number is the same as a secret one only by chance.
const MIN_DISTINCT_DIGITS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// Tells nothing of the secret.
    Plain,
    /// Has its length, its separators and its classes of characters, for a provider that checks.
    Shaped,
}

/// Equal secrets get equal stand-ins, and different ones different.
pub struct Disguise<'a> {
    redactor: &'a Redactor,
    likeness: Likeness,
    /// Stands in for any private key.
    key: &'a str,
    given: BTreeMap<String, String>,
    stand_ins: BTreeSet<String>,
}

impl<'a> Disguise<'a> {
    pub fn new(redactor: &'a Redactor, likeness: Likeness, key: &'a str) -> Self {
        Self { redactor, likeness, key, given: BTreeMap::new(), stand_ins: BTreeSet::new() }
    }

    /// The stand-in for a text that is secret as a whole.
    pub fn secret(&mut self, secret: &str) -> String {
        if ["", self.key.trim()].contains(&secret.trim()) || self.stand_ins.contains(secret) {
            return secret.to_owned();
        }
        if let Some(given) = self.given.get(secret) {
            return given.clone();
        }
        let stand_in = self.make_up(secret);
        self.given.insert(secret.to_owned(), stand_in.clone());
        self.stand_ins.insert(stand_in.clone());
        stand_in
    }

    fn make_up(&mut self, secret: &str) -> String {
        let number = self.given.len() + 1;
        if secret.trim_start().starts_with("-----BEGIN") && secret.contains("PRIVATE KEY") {
            return self.key.to_owned();
        }
        let is_number = secret.parse::<cty::Number>().is_ok();
        if self.likeness == Likeness::Plain && !is_number {
            return format!("{STAND_IN}{number}");
        }
        if let Ok(mut json @ (Json::Object(_) | Json::Array(_))) = serde_json::from_str(secret) {
            self.rewrite(&mut json, true);
            return json.to_string();
        }
        let shapes = (0..8).map(|attempt| shaped(secret, (number * 8 + attempt) as u64));
        shapes.into_iter().find(|it| it != secret).unwrap_or(format!("{STAND_IN}{number}"))
    }

    /// The text, with a stand-in for each secret in it.
    pub fn text(&mut self, text: &str) -> String {
        splice(text, self.redactor.find(text), |secret| self.secret(secret))
    }

    /// For a value that is secret as a whole. An unknown one is taken for a string.
    pub fn secret_value(&mut self, value: &Value) -> Value {
        value.transform(&mut |_, value| match &value {
            Value::String(text) => Value::string(self.secret(text)),
            Value::Number(number) => self.number(&number.to_string()),
            Value::Unknown(..) => Value::string(self.secret(&format!("\0{}", self.given.len()))),
            _ => self.keys(value, true),
        })
    }

    pub fn value(&mut self, value: &Value) -> Value {
        value.transform(&mut |_, value| match &value {
            Value::String(text) => Value::string(self.text(text)),
            Value::Number(number) => {
                let digits = number.to_string();
                let is_secret = digits.len() >= MIN_DISTINCT_DIGITS && self.redactor.hides(&digits);
                if is_secret { self.number(&digits) } else { value }
            }
            _ => self.keys(value, false),
        })
    }

    fn keys(&mut self, value: Value, is_secret: bool) -> Value {
        let Some(entries) = value.entries() else { return value };
        let mut rename = |key: &str| match is_secret && signs::is_secret_key(key) {
            true => self.secret(key),
            false => self.key(key),
        };
        let renamed: Vec<_> = entries.iter().map(|(key, it)| (rename(key), it.clone())).collect();
        match &value {
            Value::Map(element, _) => Value::map((**element).clone(), renamed),
            _ => Value::object(renamed),
        }
    }

    pub fn key(&mut self, key: &str) -> String {
        let stays = signs::is_plain_name(key) && self.redactor.matches_in(key).is_empty();
        if stays { key.into() } else { self.text(key) }
    }

    /// For a file, in which a name is all that marks a secret.
    pub fn document(&mut self, text: &str) -> String {
        let mut parts = signs::named_values_in(text);
        // A template's placeholder is none.
        parts.retain(|part| !text[part.clone()].contains("${"));
        parts.extend(self.redactor.find(text));
        splice(text, parts, |secret| self.secret(secret))
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Vec<u8> {
        let parts = bytes
            .utf8_chunks()
            .map(|it| [self.document(it.valid()).as_bytes(), it.invalid()].concat());
        parts.flatten().collect()
    }

    fn number(&mut self, digits: &str) -> Value {
        self.secret(digits).parse().map_or(Value::int(0), Value::Number)
    }

    pub fn json(&mut self, json: &mut Json) {
        self.rewrite(json, false);
    }

    /// For what an API sends, in which a field's name also marks a secret.
    pub fn api_json(&mut self, json: &mut Json) {
        self.rewrite_by_names(json, "", false);
    }

    /// `name` is that of the nearest field.
    fn rewrite_by_names(&mut self, json: &mut Json, name: &str, is_secret: bool) {
        match json {
            Json::Array(items) => {
                items.iter_mut().for_each(|item| self.rewrite_by_names(item, name, is_secret));
            }
            Json::Object(fields) => {
                let secret = signs::secret_fields(fields, is_secret);
                for ((key, mut item), is_secret) in std::mem::take(fields).into_iter().zip(secret) {
                    self.rewrite_by_names(&mut item, &key, is_secret);
                    fields.insert(self.key(&key), item);
                }
            }
            Json::String(text) if !is_secret => *text = self.document(text),
            Json::Number(_) => self.rewrite(json, is_secret && !signs::is_measure(name)),
            _ => self.rewrite(json, is_secret),
        }
    }

    fn rewrite(&mut self, json: &mut Json, is_secret: bool) {
        match json {
            Json::String(text) if is_secret => *text = self.secret(text),
            Json::String(text) => *text = self.text(text),
            Json::Number(number) if is_secret || self.redactor.hides(&number.to_string()) => {
                *number = self.secret(&number.to_string()).parse().unwrap_or(0.into());
            }
            Json::Array(items) => items.iter_mut().for_each(|item| self.rewrite(item, is_secret)),
            Json::Object(fields) => {
                for (key, mut item) in std::mem::take(fields) {
                    self.rewrite(&mut item, is_secret);
                    fields.insert(self.key(&key), item);
                }
            }
            _ => {}
        }
    }
}

/// Only the kind of each character comes from the secret. Letters are hexadecimal digits too.
fn shaped(secret: &str, seed: u64) -> String {
    let scheme = ["https://", "http://"].into_iter().find(|it| secret.starts_with(it));
    let scheme = scheme.unwrap_or_default();
    let mut random = fastrand::Rng::with_seed(seed);
    let rest = secret[scheme.len()..].chars().map(|character| match character {
        '-' | '_' | '.' | ':' | '/' | '@' | '=' | ',' | ' ' | '\n' => character,
        '0'..='9' => random.char('1'..='9'),
        'A'..='Z' => random.char('A'..='F'),
        'a'..='z' | '+' => random.char('a'..='f'),
        _ if character.is_ascii() => '!',
        _ => 'é',
    });
    scheme.chars().chain(rest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_has_one_stand_in_wherever_it_stands() {
        let mut redactor = Redactor::default();
        ["first secret", "second secret"].iter().for_each(|secret| redactor.add(secret));
        let mut disguise = Disguise::new(&redactor, Likeness::Plain, "");
        assert_eq!(disguise.secret("second secret"), "masked-secret-1");
        assert_eq!(disguise.text("first secret/second secret"), "masked-secret-2/masked-secret-1");
    }

    #[test]
    fn a_shaped_stand_in_passes_the_checks_that_the_secret_does() {
        let redactor = Redactor::default();
        let mut disguise = Disguise::new(&redactor, Likeness::Shaped, "");
        let is_like = |text: String, pattern| regex::Regex::new(pattern).unwrap().is_match(&text);
        assert!(is_like(disguise.secret("xyZ9-q"), "^[a-f]{2}[A-F][1-9]-[a-f]$"));
        assert!(is_like(disguise.secret(r#"{"user": "xyz"}"#), r#"^\{"user":"[a-f]{3}"\}$"#));
        assert_eq!(disguise.secret("..."), "masked-secret-4");
        assert_ne!(disguise.secret_value(&Value::int(-7)), Value::int(-7));
    }
}
