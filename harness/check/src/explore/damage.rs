//! Stored state that is old, edited or broken.

use std::collections::BTreeMap;

use cty::{Path, Step, Text, Type, Value};

use crate::model::schema::{IdentitySchema, Schema};
use crate::model::stable_hash;
use crate::scenario::{Expr, StoredState};
use crate::synth::Draft;

/// A provider with more upgraders than this has the latest of them tried.
const MAX_OLD_VERSIONS: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Damage {
    BrokenJson,
    WrongType,
    Missing,
    NullElement,
    Extra,
    OldVersion,
    OldMissing,
    Flatmap,
    Private,
    OldIdentity,
}

pub(super) struct Damaged {
    pub label: String,
    pub path: Option<Path>,
    pub stored: StoredState,
}

/// The state of a type's valid object.
pub(super) struct Original<'a> {
    pub attributes: BTreeMap<Text, Value>,
    pub schema: &'a Schema,
    pub identity: Option<&'a IdentitySchema>,
}

fn expr(value: &Value) -> Option<Expr> {
    Some(Draft::from_value(value).to_expr())
}

impl<'a> Original<'a> {
    pub fn intact(&self) -> StoredState {
        self.edited(|_| ())
    }

    fn edited(&self, edit: impl FnOnce(&mut BTreeMap<Text, Value>)) -> StoredState {
        let mut attributes = self.attributes.clone();
        edit(&mut attributes);
        attributes.retain(|_, value| !value.is_null());
        StoredState { attributes: expr(&Value::object(attributes)), ..StoredState::default() }
    }

    fn only_id(&self) -> StoredState {
        self.edited(|attributes| attributes.retain(|name, _| name.as_str() == "id"))
    }

    /// Of an older schema version, and without these attributes.
    pub fn aged(&self, version: i64, is_missing: impl Fn(&str) -> bool) -> StoredState {
        let stored = self.edited(|attributes| attributes.retain(|name, _| !is_missing(name)));
        StoredState { version: expr(&Value::int(version)), ..stored }
    }

    pub fn old_versions(&self) -> std::ops::Range<i64> {
        self.schema.version.saturating_sub(MAX_OLD_VERSIONS).max(0)..self.schema.version
    }

    fn flatmap(&self) -> Value {
        let mut flat = Vec::new();
        for (name, value) in &self.attributes {
            flatten(name, value, &mut flat);
        }
        Value::object(flat.into_iter().map(|(key, text)| (key, Value::string(text))))
    }
}

fn flatten(key: &str, value: &Value, flat: &mut Vec<(String, String)>) {
    if let Some(items) = value.items() {
        flat.push((format!("{key}.#"), items.len().to_string()));
        items.iter().enumerate().for_each(|(at, item)| flatten(&format!("{key}.{at}"), item, flat));
    } else if let Some(entries) = value.entries() {
        if matches!(value, Value::Map(..)) {
            flat.push((format!("{key}.%"), entries.len().to_string()));
        }
        entries.iter().for_each(|(name, item)| flatten(&format!("{key}.{name}"), item, flat));
    } else if !value.is_null() {
        flat.push((
            key.to_owned(),
            value.as_str().map_or_else(|| value.to_string(), str::to_owned),
        ));
    }
}

impl Damage {
    pub const ALL: [(Self, &str); 10] = [
        (Self::BrokenJson, "broken-json"),
        (Self::WrongType, "wrong-type"),
        (Self::Missing, "missing"),
        (Self::NullElement, "null-element"),
        (Self::Extra, "extra"),
        (Self::OldVersion, "old-version"),
        (Self::OldMissing, "old-missing"),
        (Self::Flatmap, "flatmap"),
        (Self::Private, "private"),
        (Self::OldIdentity, "old-identity"),
    ];

    /// The variant of this number, or nothing past the last.
    pub fn apply(self, original: &Original<'_>, variant: usize) -> Option<Damaged> {
        let whole = |label: String, stored| Some(Damaged { label, path: None, stored });
        let at = |name: &Text, value: Value| {
            let stored = original.edited(|attributes| _ = attributes.insert(name.clone(), value));
            Some(Damaged {
                label: name.to_string(),
                path: Some(Path(vec![Step::Attribute(name.clone())])),
                stored,
            })
        };
        let version = |version: i64| expr(&Value::int(version));
        let null = || Value::Null(Type::Dynamic);
        let mut attributes = original.attributes.iter();
        match self {
            Self::BrokenJson => {
                let json = *["{", "[]", "null", "\"text\""].get(variant)?;
                whole(
                    json.to_owned(),
                    StoredState { json: expr(&Value::string(json)), ..StoredState::default() },
                )
            }
            Self::WrongType => {
                let (name, value) = attributes.nth(variant)?;
                at(
                    name,
                    if value.ty().is_primitive() {
                        Value::tuple([Value::int(1)])
                    } else {
                        Value::string("text")
                    },
                )
            }
            Self::Missing if variant == 0 => whole("all but the id".to_owned(), original.only_id()),
            Self::Missing => {
                at(attributes.filter(|(_, value)| !value.is_null()).nth(variant - 1)?.0, null())
            }
            Self::NullElement => {
                let (name, value) =
                    attributes.filter(|(_, value)| value.ty().element().is_some()).nth(variant)?;
                let is_map = matches!(value.ty(), Type::Map(_));
                at(
                    name,
                    if is_map { Value::object([("key", null())]) } else { Value::tuple([null()]) },
                )
            }
            Self::Extra if variant > 1 => None,
            Self::Extra => {
                let stored = original
                    .edited(|all| _ = all.insert("not_in_the_schema".into(), Value::Bool(true)));
                let age = if variant == 0 {
                    original.schema.version
                } else {
                    original.old_versions().next_back()?
                };
                whole(format!("version {age}"), StoredState { version: version(age), ..stored })
            }
            Self::OldVersion => {
                let ages = original.old_versions().flat_map(|age| [(age, true), (age, false)]);
                let (age, is_bare) = ages.into_iter().nth(variant)?;
                let (stored, with) = if is_bare {
                    (original.only_id(), "only the id")
                } else {
                    (original.intact(), "today's attributes")
                };
                whole(
                    format!("version {age} with {with}"),
                    StoredState { version: version(age), ..stored },
                )
            }
            Self::OldMissing => {
                let set = attributes.filter(|(name, it)| !it.is_null() && name.as_str() != "id");
                let names = Vec::from_iter(set.map(|(name, _)| name.as_str()));
                // Each attribute alone, in turn with a half of them that a hash picks.
                let rounds = (0..names.len()).flat_map(|round| [(round, false), (round, true)]);
                let mut all =
                    rounds.flat_map(|it| original.old_versions().map(move |age| (age, it)));
                let (age, (round, is_alone)) = all.nth(variant)?;
                let is_picked = |name: &str| match is_alone {
                    true => name == names[round],
                    false => name != "id" && stable_hash(&[name, &round.to_string()]) & 0x100 == 0,
                };
                let what =
                    if is_alone { names[round].to_owned() } else { format!("half {}", round + 1) };
                whole(format!("version {age} without {what}"), original.aged(age, is_picked))
            }
            Self::Flatmap => {
                let age = original.old_versions().chain([original.schema.version]).nth(variant)?;
                let stored = StoredState {
                    flatmap: expr(&original.flatmap()),
                    version: version(age),
                    ..StoredState::default()
                };
                whole(format!("version {age}"), stored)
            }
            Self::Private => {
                let private = *["junk", "null", "{\"schema_version\":[]}"].get(variant)?;
                whole(
                    private.to_owned(),
                    StoredState { private: expr(&Value::string(private)), ..original.intact() },
                )
            }
            Self::OldIdentity => {
                let schema = original.identity?;
                let age = (0..schema.version.min(MAX_OLD_VERSIONS)).nth(variant)?;
                let parts = schema.attributes.iter().filter(|(_, part)| part.ty == Type::String);
                let identity = expr(&Value::object(
                    parts.map(|(name, _)| (name.clone(), Value::string("example"))),
                ));
                whole(
                    format!("version {age}"),
                    StoredState { identity, identity_version: version(age), ..original.intact() },
                )
            }
        }
    }
}
