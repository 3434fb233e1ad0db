//! Visiting and rewriting the values inside a value.

use std::sync::Arc;

use crate::conformance::element_type;
use crate::{Entries, Path, Step, Type, Value, set};

impl Value {
    /// The value at a path. Attributes and map keys stand in for each other, as in HCL.
    pub fn at(&self, path: &Path) -> Option<&Value> {
        path.0.iter().try_fold(self, |value, step| match (value, step) {
            (_, Step::Attribute(key) | Step::Key(key)) => value.get(key),
            (Self::List(_, items) | Self::Tuple(items), Step::Index(index)) => {
                items.get(usize::try_from(*index).ok()?)
            }
            _ => None,
        })
    }

    /// The values directly inside this one, each with the step that leads to it.
    pub fn steps(&self) -> impl Iterator<Item = (Step, &Value)> {
        let items = self.items().into_iter().flatten().enumerate().map(move |(position, item)| {
            let is_set = matches!(self, Self::Set(..));
            (if is_set { Step::SetElement } else { Step::index(position) }, item)
        });
        let step = if matches!(self, Self::Map(..)) { Step::Key } else { Step::Attribute };
        let entries = self.entries().into_iter().flat_map(Entries::iter);
        items.chain(entries.map(move |(key, item)| (step(key.clone()), item)))
    }

    /// Visits this value and then everything inside it.
    pub fn walk(&self, visit: &mut impl FnMut(&Path, &Value)) {
        self.walk_from(&mut Path::default(), visit);
    }

    fn walk_from(&self, path: &mut Path, visit: &mut impl FnMut(&Path, &Value)) {
        visit(path, self);
        for (step, child) in self.steps() {
            path.0.push(step);
            child.walk_from(path, visit);
            path.0.pop();
        }
    }

    /// Rewrites from the leaves upwards. A collection takes the type of its new elements.
    pub fn transform(&self, change: &mut impl FnMut(&Path, Value) -> Value) -> Value {
        self.transform_from(&mut Path::default(), change)
    }

    fn transform_from(
        &self,
        path: &mut Path,
        change: &mut impl FnMut(&Path, Value) -> Value,
    ) -> Value {
        let mut children = Vec::new();
        for (step, child) in self.steps() {
            path.0.push(step);
            children.push(child.transform_from(path, change));
            path.0.pop();
        }
        change(path, self.with_children(children))
    }

    fn with_children(&self, mut children: Vec<Value>) -> Value {
        let rekey = |entries: &Entries, children: Vec<Value>| {
            Entries::from_sorted(entries.iter().map(|(key, _)| key.clone()).zip(children))
        };
        match self {
            _ if children.is_empty() => self.clone(),
            Self::List(old, _) => Self::List(retype(&mut children, old), children.into()),
            Self::Set(old, _) => Self::Set(retype(&mut children, old), set::arrange(children)),
            Self::Map(old, entries) => {
                Self::Map(retype(&mut children, old), rekey(entries, children))
            }
            Self::Object(entries) => Self::Object(rekey(entries, children)),
            _ => Self::Tuple(children.into()),
        }
    }

    /// What core saves of a value that still holds unknowns.
    pub fn unknown_as_null(&self) -> Value {
        self.replace_unknowns(Self::Null)
    }

    pub fn without_refinements(&self) -> Value {
        self.replace_unknowns(Self::unknown)
    }

    fn replace_unknowns(&self, replacement: fn(Type) -> Value) -> Value {
        match self {
            Self::Unknown(ty, _) => replacement(ty.clone()),
            _ if self.is_wholly_known() => self.clone(),
            _ => self.with_children(
                self.children().map(|child| child.replace_unknowns(replacement)).collect(),
            ),
        }
    }

    pub fn first_unknown(&self) -> Option<Path> {
        let mut path = Path::default();
        let mut value = self;
        while value.is_known() {
            let (step, child) = value.steps().find(|(_, child)| !child.is_wholly_known())?;
            path.0.push(step);
            value = child;
        }
        Some(path)
    }
}

fn retype(items: &mut [Value], old: &Arc<Type>) -> Arc<Type> {
    let new = element_type(items.iter(), old);
    for item in items {
        item.adopt(&new);
    }
    if new == **old { old.clone() } else { Arc::new(new) }
}
