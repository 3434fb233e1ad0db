//! Names that no object on a real API has yet.

use std::collections::BTreeSet;

use cty::{Step, Value};
use parking_lot::Mutex;

use crate::model::{Diagnostic, Kind, Subject};

const SUFFIX_LETTERS: usize = 7;

/// A longer name is there to test a limit.
const MAX_NAME_LENGTH: usize = 40;

const NAMING_ATTRIBUTES: [&str; 9] =
    ["name", "display_name", "title", "slug", "key", "username", "login", "identifier", "bucket"];

/// Adds the same letters to each name of one scenario.
pub(super) struct FreshNames {
    pub suffix: String,
    /// The names that resources had before.
    renamed: Mutex<BTreeSet<String>>,
}

/// As `name` does, or `queue_name` and `queue_id` in an `example_queue`.
fn names_the_object(subject: &Subject, attribute: &str) -> bool {
    let noun = attribute.strip_suffix("_name").or(attribute.strip_suffix("_id"));
    NAMING_ATTRIBUTES.contains(&attribute)
        || noun.is_some_and(|noun| subject.name.ends_with(&format!("_{noun}")))
}

impl FreshNames {
    pub fn new() -> Self {
        let suffix = std::iter::repeat_with(fastrand::lowercase).take(SUFFIX_LETTERS).collect();
        Self { suffix, renamed: Mutex::default() }
    }

    /// The letters follow the first word, so that a host name or an address stays one.
    fn fresh(&self, name: &str) -> Option<String> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_".contains(it);
        let (word, rest) = name.split_at(name.find(|it| !is_plain(it)).unwrap_or(name.len()));
        let is_due =
            !word.is_empty() && name.len() <= MAX_NAME_LENGTH && !name.contains(&self.suffix);
        is_due.then(|| format!("{word}{}{rest}", self.suffix))
    }

    /// What a text stands for that may repeat the name of a resource.
    pub fn follow(&self, text: &str) -> String {
        self.fresh(text).filter(|_| self.renamed.lock().contains(text)).unwrap_or(text.to_owned())
    }

    pub fn rename(&self, subject: &Subject, config: &Value) -> Value {
        config.transform(&mut |path, value| match (&path.0[..], value.as_str(), subject.kind) {
            ([Step::Attribute(name)], Some(text), Kind::Resource) => {
                if names_the_object(subject, name) {
                    self.renamed.lock().insert(text.to_owned());
                    return Value::string(self.follow(text));
                }
                value
            }
            ([Step::Attribute(_)], Some(text), Kind::Data) => Value::string(self.follow(text)),
            _ => value,
        })
    }

    /// The value with the names that the scenario has.
    pub fn restore(&self, value: &Value) -> Value {
        value.transform(&mut |_, value| {
            value
                .as_str()
                .map_or(value.clone(), |text| Value::string(text.replace(&self.suffix, "")))
        })
    }

    /// A name may have to be one of a few.
    pub fn may_have_caused(&self, subject: &Subject, error: &Diagnostic) -> bool {
        match error.path.0.first() {
            Some(Step::Attribute(name)) => names_the_object(subject, name),
            _ => error.to_string().contains(&self.suffix),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_form_and_a_data_source_follows_it() {
        let names = FreshNames { suffix: "xyz".into(), ..FreshNames::new() };
        let renamed = |kind, name: &str| {
            let config = Value::object([("name", Value::string(name))]);
            let config = names.rename(&Subject::new(kind, "example_zone"), &config);
            config.get("name").and_then(Value::as_str).unwrap().to_owned()
        };
        assert_eq!(renamed(Kind::Data, "a.test"), "a.test");
        assert_eq!(renamed(Kind::Resource, "a.test"), "axyz.test");
        assert_eq!(renamed(Kind::Data, "a.test"), "axyz.test");
        assert_eq!(renamed(Kind::Resource, "my zone"), "myxyz zone");
    }
}
