//! The sensitive values of a scenario, and finding them in text.

use std::collections::{BTreeMap, BTreeSet};

use cty::{Path, Step, Text, Value};

use super::terms::Author;
use super::tfstate;
use crate::model::schema::{Attribute, Block, Nesting, Shape};
use crate::model::secrets::{distinct_strings, signs};
use crate::model::{Kind, Redactor, Subject};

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

    pub fn learn(&mut self, subject: &Subject, block: &Block, value: &Value, author: Author) {
        visit(block, value, &mut Vec::new(), &mut |names, leaf, sensitive| {
            if sensitive {
                self.sensitive_names.extend(names.last().cloned());
            }
            if sensitive && author == Author::User {
                self.redactor.add_value(tfstate::without_type(leaf));
            }
            distinct_strings(leaf, &mut |text| {
                if !sensitive {
                    if author == Author::User && subject.kind == Kind::Provider {
                        self.redactor.learn_from_setting(text);
                    } else if author == Author::User && !self.public.contains(text) {
                        self.redactor.inspect(text);
                    }
                    self.public.insert(text.clone());
                    return;
                }
                match author {
                    Author::Tool => _ = self.made_up.insert(text.clone()),
                    Author::Provider if !self.made_up.contains(text) => self.redactor.add(text),
                    _ => {}
                }
                self.sensitive.entry(text.clone()).or_insert_with(|| {
                    (subject.clone(), Path(names.iter().cloned().map(Step::Attribute).collect()))
                });
            });
        });
    }

    /// Stored state may be older than the schema, and may hold what nobody marked.
    pub fn learn_by_names(&mut self, value: &Value, is_secret: bool) {
        let texts = || {
            let entries = value.entries().into_iter().flat_map(|entries| entries.iter());
            entries.filter_map(|(name, item)| Some((name.as_str(), item.as_str()?)))
        };
        match (value, value.entries()) {
            (Value::String(text), _) if is_secret && text.len() >= signs::MIN_LEARNT_LENGTH => {
                self.redactor.add(text);
            }
            (Value::String(text), _) => self.learn_from_document(text),
            (_, Some(entries)) => entries.iter().for_each(|(name, item)| {
                let is_inside = is_secret && !signs::only_describes(name);
                let is_named =
                    signs::is_secret_field(name) || signs::is_value_of_pair(name, texts());
                self.learn_by_names(item, is_inside || is_named);
            }),
            _ => value.children().for_each(|item| self.learn_by_names(item, is_secret)),
        }
    }

    pub fn learn_from_document(&mut self, text: &str) {
        self.redactor.learn_from_document(text);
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
        let sensitive = attribute.is_some_and(Attribute::is_secret);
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
