//! Values.

use std::sync::Arc;

use crate::{Number, Text, Type};

/// A value. Cheap to clone.
///
/// `==` is go-cty's *identical*: types match, and an unknown matches an unknown with the same
/// refinements. Core's three-valued equality is [`Value::equals`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Null(Type),
    Unknown(Type, Option<Arc<Refinements>>),
    Bool(bool),
    Number(Number),
    String(Text),
    /// The element type, then the elements.
    List(Arc<Type>, Arc<[Value]>),
    /// Build with [`Value::set`], which merges equal elements and fixes their order.
    Set(Arc<Type>, Arc<[Value]>),
    Map(Arc<Type>, Entries),
    Tuple(Arc<[Value]>),
    Object(Entries),
}

/// What is already known of an unknown value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Refinements {
    pub not_null: bool,
    pub prefix: Text,
    pub lower: Option<Bound>,
    pub upper: Option<Bound>,
    pub min_length: u64,
    pub max_length: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub value: Number,
    pub inclusive: bool,
}

/// The entries of a map or object, sorted by key. Of repeated keys the last one stays.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Entries(Arc<[(Text, Value)]>);

impl Entries {
    /// The caller promises that the keys ascend strictly.
    pub(crate) fn from_sorted(entries: impl Iterator<Item = (Text, Value)>) -> Self {
        Self(entries.collect())
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let position = self.0.binary_search_by(|(name, _)| name.as_str().cmp(key)).ok()?;
        Some(&self.0[position].1)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> {
        self.0.iter().map(|(key, value)| (key, value))
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Into<Text>> FromIterator<(K, Value)> for Entries {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        let mut entries: Vec<(Text, Value)> =
            entries.into_iter().map(|(key, value)| (key.into(), value)).collect();
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            entries.reverse();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
        }
        Self(entries.into())
    }
}

impl Value {
    pub fn unknown(ty: Type) -> Self {
        Self::Unknown(ty, None)
    }

    pub fn string(text: impl Into<Text>) -> Self {
        Self::String(text.into())
    }

    pub fn int(number: i64) -> Self {
        Self::Number(number.into())
    }

    pub fn list(element: Type, items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(Arc::new(element), items.into_iter().collect())
    }

    pub fn set(element: Type, items: impl IntoIterator<Item = Value>) -> Self {
        Self::Set(Arc::new(element), crate::set::arrange(items.into_iter().collect()))
    }

    pub fn map<K: Into<Text>>(element: Type, items: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Map(Arc::new(element), items.into_iter().collect())
    }

    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Self {
        Self::Tuple(items.into_iter().collect())
    }

    pub fn object<K: Into<Text>>(attributes: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Object(attributes.into_iter().collect())
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Null(ty) | Self::Unknown(ty, _) => ty.clone(),
            Self::Bool(_) => Type::Bool,
            Self::Number(_) => Type::Number,
            Self::String(_) => Type::String,
            Self::List(element, _) => Type::List(element.clone()),
            Self::Set(element, _) => Type::Set(element.clone()),
            Self::Map(element, _) => Type::Map(element.clone()),
            Self::Tuple(items) => Type::tuple(items.iter().map(Self::ty)),
            Self::Object(entries) => {
                Type::object(entries.iter().map(|(name, value)| (name.clone(), value.ty())))
            }
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null(_))
    }

    /// Whether this value is itself known. It may still hold unknowns.
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown(..))
    }

    pub fn is_wholly_known(&self) -> bool {
        self.is_known() && self.children().all(Self::is_wholly_known)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<&Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The elements of a list, set or tuple.
    pub fn items(&self) -> Option<&[Value]> {
        match self {
            Self::List(_, items) | Self::Set(_, items) | Self::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The entries of a map or object.
    pub fn entries(&self) -> Option<&Entries> {
        match self {
            Self::Map(_, entries) | Self::Object(entries) => Some(entries),
            _ => None,
        }
    }

    /// An attribute of an object, or an element of a map.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries()?.get(key)
    }

    /// The values directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Value> {
        let entries = self.entries().into_iter().flat_map(Entries::values);
        self.items().into_iter().flatten().chain(entries)
    }
}
