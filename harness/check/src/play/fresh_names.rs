//! Names that no object on a real API has yet.

use cty::{Step, Value};

use crate::model::{Diagnostic, Kind, Subject};

const SUFFIX_LETTERS: usize = 7;

/// A longer name is there to test a limit.
const MAX_NAME_LENGTH: usize = 40;

const NAMING_ATTRIBUTES: [&str; 9] =
    ["name", "display_name", "title", "slug", "key", "username", "login", "identifier", "bucket"];

/// Adds the same letters to each name of one scenario.
#[derive(Clone)]
pub(super) struct FreshNames {
    pub suffix: String,
}

/// As `name` does, or `queue_name` and `queue_id` in an `example_queue`.
fn names_the_object(subject: &Subject, attribute: &str) -> bool {
    let noun = attribute.strip_suffix("_name").or(attribute.strip_suffix("_id"));
    NAMING_ATTRIBUTES.contains(&attribute)
        || noun.is_some_and(|noun| subject.name.ends_with(&format!("_{noun}")))
}

impl FreshNames {
    pub fn new() -> Self {
        Self { suffix: std::iter::repeat_with(fastrand::lowercase).take(SUFFIX_LETTERS).collect() }
    }

    pub fn rename(&self, subject: &Subject, config: &Value) -> Value {
        let is_plain = |text: &str| {
            (1..=MAX_NAME_LENGTH).contains(&text.len())
                && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
                && !text.ends_with(&self.suffix)
        };
        config.transform(&mut |path, value| match (&path.0[..], value.as_str()) {
            ([Step::Attribute(name)], Some(text))
                if subject.kind == Kind::Resource
                    && names_the_object(subject, name)
                    && is_plain(text) =>
            {
                Value::string(format!("{text}{}", self.suffix))
            }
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
