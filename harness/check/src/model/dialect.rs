//! What the simulator has learnt about the API that one type expects.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Operation;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dialect {
    /// By a pattern such as `GET /items/*`, in which `*` is one part of the path.
    #[serde(skip_serializing_if = "is_default")]
    pub endpoints: BTreeMap<String, Manner>,
    #[serde(skip_serializing_if = "is_default")]
    pub ids: IdForm,
    #[serde(skip_serializing_if = "is_default")]
    pub detail: Detail,
    /// By a field's name in lower case and without separators, what it holds if no request has set it.
    #[serde(skip_serializing_if = "is_default")]
    pub values: BTreeMap<String, Json>,
    /// Fields that a reply without a shape has, unless a request has set them.
    #[serde(skip_serializing_if = "is_default")]
    pub fields: BTreeMap<String, Json>,
    /// Fields and Go types that no reply has.
    #[serde(skip_serializing_if = "is_default")]
    pub omits: BTreeSet<String>,
    /// Those that every reply has, with the value 1.
    #[serde(skip_serializing_if = "is_default")]
    pub headers: BTreeSet<String>,
    /// Times are written in the other of the protocol's two ways.
    #[serde(skip_serializing_if = "is_default")]
    pub other_times: bool,
    /// Every value that is made up is another one.
    #[serde(skip_serializing_if = "is_default")]
    pub other_values: bool,
    /// An endpoint whose shape isn't known yet sends what no client can decode, so that its error tells the shape.
    #[serde(skip)]
    pub probes: bool,
}

/// How one endpoint answers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manner {
    /// The Go type that its reply is decoded into. Empty if a probe told none.
    #[serde(skip_serializing_if = "is_default")]
    pub shape: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<u16>,
    /// It finds only what was written, and makes nothing up.
    #[serde(skip_serializing_if = "is_default")]
    pub is_strict: bool,
    /// For a reply without a shape.
    #[serde(skip_serializing_if = "is_default")]
    pub layout: Option<Layout>,
    /// The status that each operation waits for. An empty one is that of an object which is gone.
    #[serde(skip_serializing_if = "is_default")]
    pub awaited: BTreeMap<Operation, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    Object,
    List,
    /// An object that also holds itself, alone and in a list, under all the usual names.
    Envelopes,
}

/// Of an id whose type the reply's shape leaves open, or says to be text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IdForm {
    #[default]
    Uuid,
    Number,
    Digits,
    /// The object's name.
    Name,
}

/// What a reply has beyond what was sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Detail {
    /// Ids, names, times and statuses.
    Lean,
    /// Also every other field and nested object, with empty values.
    #[default]
    Blank,
    /// Those with values, and an element in each list.
    Full,
}

impl Dialect {
    /// The pattern that fits the endpoint with the fewest `*`.
    pub fn pattern_for(&self, endpoint: &str) -> Option<&String> {
        let fits = |pattern: &&String| {
            pattern.split('/').count() == endpoint.split('/').count()
                && pattern
                    .split('/')
                    .zip(endpoint.split('/'))
                    .all(|(it, part)| it == "*" || it == part)
        };
        self.endpoints.keys().filter(fits).min_by_key(|pattern| pattern.matches('*').count())
    }

    pub fn manner_of(&self, endpoint: &str) -> Manner {
        let known = self.pattern_for(endpoint).and_then(|pattern| self.endpoints.get(pattern));
        known.cloned().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_pattern_tells_how_an_endpoint_answers() {
        let with = |status| Manner { status: Some(status), ..Manner::default() };
        let endpoints = [("GET /a/*".to_owned(), with(200)), ("GET /a/all".to_owned(), with(206))];
        let dialect = Dialect { endpoints: endpoints.into(), ..Dialect::default() };
        let statuses = ["GET /a/1", "GET /a/all", "GET /a/1/b", "PUT /a/1"]
            .map(|it| dialect.manner_of(it).status);
        assert_eq!(statuses, [Some(200), Some(206), None, None]);
    }
}
