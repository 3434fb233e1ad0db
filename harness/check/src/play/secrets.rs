//! Sensitive values: finding them in text, and keeping them out of ours.

use std::collections::{BTreeMap, BTreeSet};

use cty::{Path, Step, Text, Value};

use crate::model::Subject;
use crate::model::schema::{Block, Nesting, Shape};

const MASK: &str = "(sensitive)";

/// A shorter string turns up in unrelated text by chance.
const MIN_DISTINCT_LENGTH: usize = 8;

/// Replaces known secrets in text.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    secrets: BTreeSet<String>,
}

impl Redactor {
    pub fn add(&mut self, secret: &str) {
        if secret.trim().is_empty() {
            return;
        }
        // Providers quote values with %q or as JSON, and we show long text line by line.
        let quoted = serde_json::Value::from(secret).to_string();
        self.secrets.insert(quoted[1..quoted.len() - 1].to_owned());
        let lines = secret.lines().map(str::trim).filter(|line| line.len() >= 16);
        self.secrets.extend(lines.map(str::to_owned));
        self.secrets.insert(secret.to_owned());
    }

    /// Adds every string and number inside the value.
    pub fn add_value(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add(text),
            Value::Number(number) => self.add(&number.to_string()),
            _ => value.children().for_each(|child| self.add_value(child)),
        }
    }

    pub fn hides(&self, text: &str) -> bool {
        self.secrets.contains(text)
    }

    pub fn redact(&self, text: &str) -> String {
        let mut present: Vec<&String> =
            self.secrets.iter().filter(|secret| text.contains(secret.as_str())).collect();
        present.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        present.into_iter().fold(text.to_owned(), |text, secret| mask(&text, secret))
    }
}

/// A short secret is masked only where it stands alone, or it would shred other words.
fn mask(text: &str, secret: &str) -> String {
    let mut masked = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        let in_word = text[..start].ends_with(char::is_alphanumeric)
            || text[end..].starts_with(char::is_alphanumeric);
        if secret.len() >= MIN_DISTINCT_LENGTH || !in_word {
            masked.push_str(&text[copied..start]);
            masked.push_str(MASK);
            copied = end;
        }
    }
    masked + &text[copied..]
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    User,
    Generated,
    Provider,
}

/// The strings that one scenario has met.
#[derive(Default)]
pub(super) struct Secrets {
    pub redactor: Redactor,
    sensitive: BTreeMap<Text, (Subject, Path)>,
    /// Also held by an attribute that isn't sensitive, so showing them gives nothing away.
    public: BTreeSet<Text>,
    made_up: BTreeSet<Text>,
    sensitive_names: BTreeSet<Text>,
}

impl Secrets {
    pub fn new(redactor: Redactor) -> Self {
        Self { redactor, ..Self::default() }
    }

    pub fn learn(&mut self, subject: &Subject, block: &Block, value: &Value, origin: Origin) {
        visit(block, value, &mut Vec::new(), &mut |names, leaf, sensitive| {
            if sensitive {
                self.sensitive_names.extend(names.last().cloned());
            }
            if sensitive && origin == Origin::User {
                self.redactor.add_value(leaf);
            }
            strings(leaf, &mut |text| {
                if !sensitive {
                    self.public.insert(text.clone());
                    return;
                }
                match origin {
                    Origin::Generated => _ = self.made_up.insert(text.clone()),
                    Origin::Provider if !self.made_up.contains(text) => self.redactor.add(text),
                    _ => {}
                }
                self.sensitive.entry(text.clone()).or_insert_with(|| {
                    (subject.clone(), Path(names.iter().cloned().map(Step::Attribute).collect()))
                });
            });
        });
    }

    pub fn names_a_sensitive_attribute(&self, expression: &str) -> bool {
        let mut words = expression.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| self.sensitive_names.contains(word))
    }

    /// The attributes whose values show in the text.
    pub fn leaked_in(&self, text: &str) -> Vec<(Subject, Path)> {
        let shows = |secret: &Text| {
            text.contains(secret.as_str()) && !self.public.iter().any(|p| p.contains(&**secret))
        };
        let leaked = self.sensitive.iter().filter(|(secret, _)| shows(secret));
        leaked.map(|(_, place)| place.clone()).collect()
    }
}

fn strings(value: &Value, found: &mut impl FnMut(&Text)) {
    match value {
        Value::String(text) if text.len() >= MIN_DISTINCT_LENGTH => found(text),
        _ => value.children().for_each(|child| strings(child, found)),
    }
}

/// Calls `found` with each attribute's names from the root, its value and its sensitivity.
fn visit(
    block: &Block,
    object: &Value,
    names: &mut Vec<Text>,
    found: &mut impl FnMut(&[Text], &Value, bool),
) {
    let entries = object.entries().into_iter().flat_map(|entries| entries.iter());
    for (name, value) in entries.filter(|(_, value)| !value.is_null()) {
        names.push(name.clone());
        let attribute = block.attributes.get(name);
        let sensitive = attribute.is_some_and(|item| item.sensitive || item.write_only);
        let is_plain = attribute.is_some_and(|item| matches!(item.shape, Shape::Plain(_)));
        match block.child(name) {
            _ if sensitive || is_plain => found(names, value, sensitive),
            Some((Nesting::Single | Nesting::Group, inner)) => visit(inner, value, names, found),
            Some((_, inner)) => value.children().for_each(|item| visit(inner, item, names, found)),
            None => {}
        }
        names.pop();
    }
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
    fn a_quoted_secret_is_masked() {
        assert_eq!(redacted("pass\"word\n1", r#"got "pass\"word\n1""#), r#"got "(sensitive)""#);
    }
}
