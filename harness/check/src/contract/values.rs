//! Ways to take values apart and rebuild them that hold up under any shape.

use cty::{Step, Text, Type, Value};

use crate::model::schema::{Attribute, Block, Nesting, Shape};

/// An object's attribute. That of an unknown object is unknown; any other missing one is null.
pub fn member(object: &Value, name: &str) -> Value {
    let type_in = |ty: &Type| ty.attribute(name).cloned().unwrap_or(Type::Dynamic);
    match object {
        Value::Unknown(ty, _) => Value::unknown(type_in(ty)),
        Value::Null(ty) => Value::Null(type_in(ty)),
        _ => object.get(name).cloned().unwrap_or(Value::Null(Type::Dynamic)),
    }
}

/// The values directly inside a value, each with the step that leads to it.
pub fn elements(value: &Value) -> impl Iterator<Item = (Step, &Value)> {
    let items = (0..).zip(value.items().into_iter().flatten()).map(move |(index, item)| {
        (if matches!(value, Value::Set(..)) { Step::SetElement } else { Step::Index(index) }, item)
    });
    let entries = value.entries().into_iter().flat_map(|entries| entries.iter());
    items.chain(entries.map(move |(key, item)| match value {
        Value::Object(_) => (Step::Attribute(key.clone()), item),
        _ => (Step::Key(key.clone()), item),
    }))
}

/// As [`elements`], for a collection of blocks: its labels are keys even when it is an object.
pub fn instances(collection: &Value) -> impl Iterator<Item = (Step, &Value)> {
    elements(collection).map(|(step, item)| match step {
        Step::Attribute(label) => (Step::Key(label), item),
        step => (step, item),
    })
}

pub fn element<'a>(value: &'a Value, step: &Step) -> Option<&'a Value> {
    match (value, step) {
        (_, Step::Attribute(key) | Step::Key(key)) => value.get(key),
        (Value::List(_, items) | Value::Tuple(items), Step::Index(index)) => {
            items.get(usize::try_from(*index).ok()?)
        }
        _ => None,
    }
}

/// How many values lie directly inside a value.
pub fn count(value: &Value) -> usize {
    value.items().map(<[Value]>::len).or(value.entries().map(|entries| entries.len())).unwrap_or(0)
}

/// Whether a value is neither null nor unknown.
pub fn is_present(value: &Value) -> bool {
    value.is_known() && !value.is_null()
}

pub fn is_primitive(value: &Value) -> bool {
    matches!(value, Value::Bool(_) | Value::Number(_) | Value::String(_))
}

/// Whether two values are identical apart from what is known about their unknowns.
pub fn same_unrefined(a: &Value, b: &Value) -> bool {
    a == b
        || (!a.is_wholly_known()
            && !b.is_wholly_known()
            && a.without_refinements() == b.without_refinements())
}

/// Replaces each value directly inside a value.
///
/// A list, set or map whose new elements would differ in type can't exist, and stays as it was.
pub fn map_elements(value: &Value, mut change: impl FnMut(&Step, &Value) -> Value) -> Value {
    let changed: Vec<Value> = elements(value).map(|(step, item)| change(&step, item)).collect();
    if changed.iter().eq(value.children()) {
        return value.clone();
    }
    let keys = value.entries().into_iter().flat_map(|entries| entries.iter());
    let keys = keys.map(|(key, _)| key.clone());
    match value {
        Value::Tuple(_) => Value::tuple(changed),
        Value::Object(_) => Value::object(keys.zip(changed)),
        _ => match (value, common_type(&changed)) {
            (Value::List(..), Some(ty)) => Value::list(ty, changed),
            (Value::Set(..), Some(ty)) => Value::set(ty, changed),
            (Value::Map(..), Some(ty)) => Value::map(ty, keys.zip(changed)),
            _ => value.clone(),
        },
    }
}

pub fn common_type<'a>(items: impl IntoIterator<Item = &'a Value>) -> Option<Type> {
    let mut types = items.into_iter().map(Value::ty).filter(|ty| *ty != Type::Dynamic);
    let first = types.next().unwrap_or(Type::Dynamic);
    types.all(|ty| ty == first).then_some(first)
}

/// Replaces each object that a nested block or nested attribute holds.
pub fn map_objects(nesting: Nesting, value: &Value, change: impl Fn(&Value) -> Value) -> Value {
    match nesting {
        Nesting::Single | Nesting::Group => change(value),
        Nesting::List | Nesting::Set | Nesting::Map => map_elements(value, |_, item| change(item)),
    }
}

/// The objects that a nested block or nested attribute holds.
pub fn objects(nesting: Nesting, value: &Value) -> impl Iterator<Item = &Value> {
    let single = matches!(nesting, Nesting::Single | Nesting::Group);
    single.then_some(value).into_iter().chain(value.children().filter(move |_| !single))
}

/// Nulls the chosen attributes at any depth.
pub fn null_where(block: &Block, object: &Value, chosen: &impl Fn(&Attribute) -> bool) -> Value {
    map_members(object, |name, value| {
        if block.attributes.get(name).is_some_and(chosen) {
            return Value::Null(value.ty());
        }
        match block.child(name) {
            Some((nesting, inner)) => {
                map_objects(nesting, value, |item| null_where(inner, item, chosen))
            }
            None => value.clone(),
        }
    })
}

/// Replaces each attribute of an object, and leaves any other value alone.
pub fn map_members(object: &Value, change: impl Fn(&Text, &Value) -> Value) -> Value {
    map_elements(object, |step, value| match step {
        Step::Attribute(name) => change(name, value),
        _ => value.clone(),
    })
}

pub fn nested(attribute: &Attribute) -> Option<(Nesting, &Block)> {
    match &attribute.shape {
        Shape::Nested(nesting, block) => Some((*nesting, block)),
        Shape::Plain(_) => None,
    }
}

pub fn is_computed_only(attribute: &Attribute) -> bool {
    attribute.computed && !attribute.optional
}
