//! A configuration that is being worked on.

use std::collections::BTreeMap;

use cty::{Path, Step, Text, Type, Value};

use crate::model::schema::{Block, Nesting};
use crate::scenario::{self, Argument, Body, BodyBlock, Constant, Dynamic, Expr, ExprKind, Span};

pub const CONVERSIONS: [&str; 3] = ["tolist", "toset", "tomap"];

/// Only what is written: blocks, objects and maps are all `Entries`.
#[derive(Clone, Debug)]
pub enum Draft {
    Null,
    Leaf(Value),
    /// An expression from an example, which refers to other blocks.
    Borrowed(Expr),
    /// Unknown in the plan, and this in the apply.
    Unknown(Box<Draft>),
    /// By one of the `CONVERSIONS`, for a dynamic attribute.
    Converted(&'static str, Box<Draft>),
    Items(Vec<Draft>),
    Entries(BTreeMap<Text, Draft>),
}

impl Draft {
    pub fn text(text: &str) -> Self {
        Self::Leaf(Value::string(text))
    }

    pub fn empty_object() -> Self {
        Self::Entries(BTreeMap::new())
    }

    pub fn unknown(self) -> Self {
        if let Self::Unknown(_) = self { self } else { Self::Unknown(Box::new(self)) }
    }

    /// As it is in the apply.
    pub fn known(&self) -> Self {
        match self {
            Self::Unknown(inner) => inner.known(),
            Self::Converted(function, inner) => Self::Converted(function, inner.known().into()),
            Self::Items(items) => Self::Items(items.iter().map(Self::known).collect()),
            Self::Entries(entries) => {
                Self::Entries(entries.iter().map(|(key, it)| (key.clone(), it.known())).collect())
            }
            Self::Null | Self::Leaf(_) | Self::Borrowed(_) => self.clone(),
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        scenario::print_expr(&self.to_expr()) == scenario::print_expr(&other.to_expr())
    }

    pub fn as_value(&self) -> Option<&Value> {
        if let Self::Leaf(value) = self { Some(value) } else { None }
    }

    fn child(&self, step: &Step) -> Option<&Self> {
        match (self, step) {
            (Self::Unknown(inner), _) => inner.child(step),
            (Self::Entries(entries), Step::Attribute(key) | Step::Key(key)) => entries.get(key),
            (Self::Items(items), Step::Index(index)) => items.get(usize::try_from(*index).ok()?),
            _ => None,
        }
    }

    pub(super) fn child_mut(&mut self, step: &Step) -> Option<&mut Self> {
        match (self, step) {
            (Self::Unknown(inner), _) => inner.child_mut(step),
            (Self::Entries(entries), Step::Attribute(key) | Step::Key(key)) => entries.get_mut(key),
            (Self::Items(items), Step::Index(index)) => {
                items.get_mut(usize::try_from(*index).ok()?)
            }
            _ => None,
        }
    }

    pub fn at(&self, path: &Path) -> Option<&Self> {
        path.0.iter().try_fold(self, |draft, step| draft.child(step))
    }

    pub fn at_mut(&mut self, path: &[Step]) -> Option<&mut Self> {
        path.iter().try_fold(self, |draft, step| draft.child_mut(step))
    }

    /// Puts `child` directly inside this, which becomes a container if it is none.
    pub(super) fn put(&mut self, step: &Step, child: Self) {
        match (&mut *self, step) {
            (Self::Unknown(inner), _) => inner.put(step, child),
            (Self::Entries(entries), Step::Attribute(key) | Step::Key(key)) => {
                entries.insert(key.clone(), child);
            }
            (_, Step::Attribute(key) | Step::Key(key)) => {
                *self = Self::Entries([(key.clone(), child)].into())
            }
            (Self::Items(items), Step::Index(index)) => {
                match usize::try_from(*index).ok().and_then(|index| items.get_mut(index)) {
                    Some(item) => *item = child,
                    None => items.push(child),
                }
            }
            _ => *self = Self::Items(vec![child]),
        }
    }

    /// Takes out the nearest named thing at or above the path.
    pub fn remove(&mut self, path: &Path) -> bool {
        let Some(last) = path.0.iter().rposition(|step| matches!(step, Step::Attribute(_))) else {
            return false;
        };
        let parent = self.at_mut(&path.0[..last]);
        match (parent, &path.0[last]) {
            (Some(Self::Entries(entries)), Step::Attribute(name)) => entries.remove(name).is_some(),
            _ => false,
        }
    }

    /// Adds what `model` has beyond `usual`, in the objects that both have.
    pub fn add_lacking(&mut self, model: &Self, usual: &Self) {
        match (self, model) {
            (Self::Entries(own), Self::Entries(entries)) => {
                for (name, item) in entries {
                    match (own.get_mut(name), usual.child(&Step::Attribute(name.clone()))) {
                        (Some(inner), usual) => {
                            inner.add_lacking(item, usual.unwrap_or(&Self::Null))
                        }
                        (None, None) => _ = own.insert(name.clone(), item.clone()),
                        (None, Some(_)) => {}
                    }
                }
            }
            (Self::Items(own), Self::Items(items)) => {
                let usual = usual.child(&Step::Index(0)).unwrap_or(&Self::Null);
                own.iter_mut().zip(items).for_each(|(inner, item)| inner.add_lacking(item, usual));
            }
            _ => {}
        }
    }

    /// Puts what `other` has over this, and keeps the rest.
    pub fn overlay(&mut self, other: Self) {
        match (self, other) {
            (Self::Entries(own), Self::Entries(entries)) => {
                entries
                    .into_iter()
                    .for_each(|(name, it)| own.entry(name).or_insert(Self::Null).overlay(it));
            }
            (Self::Items(own), Self::Items(mut items)) if own.len() == 1 && items.len() == 1 => {
                own[0].overlay(items.remove(0));
            }
            (own, other) => *own = other,
        }
    }

    pub fn has_text(&self, is_it: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Self::Null | Self::Borrowed(_) => false,
            Self::Leaf(value) => {
                is_it(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            }
            Self::Unknown(inner) | Self::Converted(_, inner) => inner.has_text(is_it),
            Self::Items(items) => items.iter().any(|it| it.has_text(is_it)),
            Self::Entries(entries) => {
                entries.iter().any(|(key, it)| is_it(key) || it.has_text(is_it))
            }
        }
    }

    pub fn from_value(value: &Value) -> Self {
        match (value.items(), value.entries()) {
            (Some(items), _) => Self::Items(items.iter().map(Self::from_value).collect()),
            (_, Some(entries)) => Self::Entries(
                entries.iter().map(|(key, item)| (key.clone(), Self::from_value(item))).collect(),
            ),
            _ if value.is_null() => Self::Null,
            _ => Self::Leaf(value.clone()),
        }
    }

    /// What a written block holds. Its dynamic blocks and what the schema lacks are left out.
    pub fn from_body(body: &Body, block: &Block) -> Self {
        let mut draft = Self::empty_object();
        for argument in
            body.arguments.iter().filter(|given| block.attributes.contains_key(&given.name))
        {
            let value =
                scenario::evaluate(&argument.value, &Constant).ok().filter(Value::is_wholly_known);
            let item = value.map_or_else(
                || Self::Borrowed(argument.value.clone()),
                |value| Self::from_value(&value),
            );
            draft.put(&Step::Attribute(argument.name.clone()), item);
        }
        for written in body.blocks.iter().filter(|written| written.dynamic.is_none()) {
            let Some(nested) = block.blocks.get(&written.name) else { continue };
            let (name, inner) = (
                Step::Attribute(written.name.clone()),
                Self::from_body(&written.body, &nested.block),
            );
            let label =
                written.labels.first().and_then(|label| scenario::evaluate(label, &Constant).ok());
            let step = match (nested.nesting, label) {
                (Nesting::Single | Nesting::Group, _) => {
                    draft.put(&name, inner);
                    continue;
                }
                (Nesting::Map, Some(Value::String(key))) => Step::Key(key),
                (Nesting::Map, _) => continue,
                _ => Step::Index(i64::MAX),
            };
            let mut all = draft.child(&name).cloned().unwrap_or(Self::Null);
            all.put(&step, inner);
            draft.put(&name, all);
        }
        draft
    }

    pub fn to_expr(&self) -> Expr {
        match self {
            Self::Null => Value::Null(Type::Dynamic).into(),
            Self::Leaf(value) => value.clone().into(),
            Self::Borrowed(expr) => expr.clone(),
            Self::Unknown(inner) => Expr::call("unknown", vec![inner.to_expr()]),
            Self::Converted(function, inner) => Expr::call(function, vec![inner.to_expr()]),
            Self::Items(items) => ExprKind::Tuple(items.iter().map(Self::to_expr).collect()).into(),
            Self::Entries(entries) => {
                let pair = |(key, item): (&Text, &Self)| {
                    (Value::String(key.clone()).into(), item.to_expr())
                };
                ExprKind::Object(entries.iter().map(pair).collect()).into()
            }
        }
    }

    pub fn to_body(&self, block: &Block) -> Body {
        let mut body = Body::default();
        let Self::Entries(entries) = self else { return body };
        for (name, item) in entries {
            match block.blocks.get(name) {
                Some(nested) => {
                    body.blocks.extend(item.to_blocks(name, nested.nesting, &nested.block))
                }
                None => body.arguments.push(Argument {
                    name: name.clone(),
                    span: Span::default(),
                    value: item.to_expr(),
                }),
            }
        }
        body
    }

    fn to_blocks(&self, name: &Text, nesting: Nesting, block: &Block) -> Vec<BodyBlock> {
        let written = |key: Option<&Text>, item: &Self| BodyBlock {
            name: name.clone(),
            labels: key.map(|key| Value::String(key.clone()).into()).into_iter().collect(),
            body: item.to_body(block),
            ..BodyBlock::default()
        };
        match (self, nesting) {
            (Self::Unknown(inner), _) => {
                let for_each = Self::Items(vec![Self::Leaf(Value::int(1))]).unknown().to_expr();
                let dynamic = Some(Dynamic { for_each, iterator: name.clone() });
                let blocks = inner.to_blocks(name, nesting, block).into_iter();
                blocks.map(|written| BodyBlock { dynamic: dynamic.clone(), ..written }).collect()
            }
            (Self::Entries(entries), Nesting::Map) => {
                entries.iter().map(|(key, item)| written(Some(key), item)).collect()
            }
            (Self::Entries(_), _) => vec![written(None, self)],
            (Self::Items(items), _) => items.iter().map(|item| written(None, item)).collect(),
            _ => Vec::new(),
        }
    }
}
