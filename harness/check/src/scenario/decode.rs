//! From a body to the value that core would send for it.

use cty::{ObjectType, Text, Type, Value};

use super::body::locate_inside;
use super::eval::{Evaluator, elements};
use super::{Argument, Body, BodyBlock, Dynamic, Expr, Scope, SourceError, Span};
use crate::model::schema::{Attribute, Block, NestedBlock, Nesting, Shape};

/// Checks names, required arguments and block counts, and converts to the schema's types.
///
/// As in core, a required argument may be null and a computed one may be set: to refuse those is
/// the provider's job.
pub fn decode(body: &Body, block: &Block, scope: &dyn Scope) -> Result<Value, SourceError> {
    decode_body(body, block, &mut Evaluator::new(scope))
}

fn decode_body(
    body: &Body,
    block: &Block,
    evaluator: &mut Evaluator,
) -> Result<Value, SourceError> {
    check_names(body, block)?;
    let Type::Object(object) = block.ty() else { return Ok(block.empty_value()) };
    // All four are in the order of their names, so one pass pairs them without any lookup.
    let mut arguments: Vec<&Argument> = body.arguments.iter().collect();
    arguments.sort_by(|a, b| a.name.cmp(&b.name));
    let mut arguments = arguments.into_iter().peekable();
    let mut attributes = block.attributes.iter().peekable();
    let mut blocks = block.blocks.iter().peekable();

    let mut entries = Vec::with_capacity(object.attributes.len());
    for (name, ty) in &object.attributes {
        let attribute = attributes.next_if(|(key, _)| *key == name);
        let nested = blocks.next_if(|(key, _)| *key == name);
        let argument = arguments.next_if(|argument| argument.name == *name);
        if let Some(repeated) = arguments.next_if(|argument| argument.name == *name) {
            return Err(SourceError::new(format!("`{name}` is set twice"), &repeated.span));
        }
        let value = match (nested, attribute, argument) {
            (Some((_, nested)), _, _) => decode_blocks(body, name, nested, ty, evaluator)?,
            (_, Some((_, attribute)), Some(argument)) => {
                decode_argument(argument, attribute, ty, evaluator)?
            }
            _ if body.blocks.iter().any(|written| written.name == *name) => {
                match as_blocks(block, body, name) {
                    Some(nested) => decode_blocks(body, name, &nested, ty, evaluator)?,
                    None => Value::Null(ty.clone()),
                }
            }
            (_, Some((_, attribute)), None) if attribute.required => {
                let message = format!("the required argument `{name}` is missing");
                return Err(SourceError::new(message, &body.span));
            }
            _ => Value::Null(ty.clone()),
        };
        entries.push((name.clone(), value));
    }
    Ok(Value::object(entries))
}

fn check_names(body: &Body, block: &Block) -> Result<(), SourceError> {
    let names = || block.attributes.keys().chain(block.blocks.keys()).map(Text::as_str);
    for Argument { name, span, .. } in &body.arguments {
        if !block.attributes.contains_key(name) {
            let error = SourceError::new(format!("there is no argument `{name}` here"), span);
            return Err(if block.blocks.contains_key(name) {
                error.with_help(format!("it is a block: write `{name} {{ .. }}`, without `=`"))
            } else {
                error.suggesting(name, names())
            });
        }
    }
    for BodyBlock { name, span, .. } in &body.blocks {
        if !block.blocks.contains_key(name) && as_blocks(block, body, name).is_none() {
            let error = SourceError::new(format!("there is no block `{name}` here"), span);
            return Err(if block.attributes.contains_key(name) {
                error.with_help(format!("it is an argument: write `{name} = ..`"))
            } else {
                error.suggesting(name, names())
            });
        }
    }
    Ok(())
}

/// Core lets a list or set of objects be written as blocks, for providers on the older SDK.
/// This is the schema that such blocks follow.
fn as_blocks(block: &Block, body: &Body, name: &str) -> Option<NestedBlock> {
    let (nesting, element) = match &block.attributes.get(name)?.shape {
        Shape::Plain(Type::List(element)) => (Nesting::List, element),
        Shape::Plain(Type::Set(element)) => (Nesting::Set, element),
        _ => return None,
    };
    let Type::Object(object) = &**element else { return None };
    let has_nested_type = |item: &Attribute| matches!(item.shape, Shape::Nested(..));
    if body.argument(name).is_some() || block.attributes.values().any(has_nested_type) {
        return None;
    }
    let attributes = object.attributes.iter().map(|(name, ty)| {
        let shape = Shape::Plain(ty.clone());
        (name.clone(), Attribute { shape, optional: true, ..Attribute::default() })
    });
    let block = Block { attributes: attributes.collect(), ..Block::default() }.into();
    Some(NestedBlock { nesting, block, min_items: 0, max_items: 0 })
}

fn decode_argument(
    argument: &Argument,
    attribute: &Attribute,
    ty: &Type,
    evaluator: &mut Evaluator,
) -> Result<Value, SourceError> {
    let value = evaluator.whole(&argument.value)?;
    if has_type(&value, ty) {
        return Ok(value);
    }
    cty::convert(&value, &constraint(attribute)).map_err(|error| {
        let mut path = error.path.clone();
        path.0.insert(0, cty::Step::Attribute(argument.name.clone()));
        let span = locate_inside(&argument.value, &error.path.0).unwrap_or(&argument.value.span);
        SourceError::new(format!("wrong value for `{path}`: {}", error.message), span)
    })
}

/// A check that allocates nothing and is right when it says yes.
fn has_type(value: &Value, ty: &Type) -> bool {
    match (value, ty) {
        (_, Type::Dynamic)
        | (Value::String(_), Type::String)
        | (Value::Number(_), Type::Number)
        | (Value::Bool(_), Type::Bool) => true,
        (Value::List(have, _), Type::List(want))
        | (Value::Set(have, _), Type::Set(want))
        | (Value::Map(have, _), Type::Map(want)) => have == want,
        _ => false,
    }
}

/// The attribute's type, in which the parts of a nested attribute may be left out.
fn constraint(attribute: &Attribute) -> Type {
    let (nesting, block) = match &attribute.shape {
        Shape::Plain(ty) => return ty.clone(),
        Shape::Nested(nesting, block) => (nesting, block),
    };
    let parts = || block.attributes.iter();
    let object = ObjectType {
        attributes: parts().map(|(name, part)| (name.clone(), constraint(part))).collect(),
        optional: parts().filter(|(_, part)| !part.required).map(|(n, _)| n.clone()).collect(),
    };
    let object = Type::Object(object.into());
    match nesting {
        Nesting::Single | Nesting::Group => object,
        Nesting::List => Type::list(object),
        Nesting::Set => Type::set(object),
        Nesting::Map => Type::map(object),
    }
}

/// One block, written out or made by a `dynamic` block.
struct Element<'a> {
    label: Option<Text>,
    value: Value,
    span: &'a Span,
}

fn decode_blocks(
    body: &Body,
    name: &Text,
    nested: &NestedBlock,
    ty: &Type,
    evaluator: &mut Evaluator,
) -> Result<Value, SourceError> {
    let mut found = Vec::new();
    let mut known = true;
    for written in body.blocks.iter().filter(|written| written.name == *name) {
        known &= expand(written, nested, evaluator, &mut found)?;
    }
    if !known {
        return Ok(Value::unknown(ty.clone()));
    }
    check_count(body, name, nested, &found)?;
    if found.is_empty() {
        return Ok(match ty {
            Type::List(element) => Value::List(element.clone(), Default::default()),
            Type::Set(element) => Value::Set(element.clone(), Default::default()),
            _ => nested.empty_value(),
        });
    }
    let object = || nested.block.ty().clone();
    let mut entries = found.into_iter().map(|item| (item.label.unwrap_or_default(), item.value));
    Ok(match nested.nesting {
        Nesting::Single | Nesting::Group => {
            entries.next().map_or_else(|| nested.empty_value(), |(_, value)| value)
        }
        Nesting::List if *ty == Type::Dynamic => Value::tuple(entries.map(|(_, value)| value)),
        Nesting::Map if *ty == Type::Dynamic => Value::object(entries),
        Nesting::List => Value::list(object(), entries.map(|(_, value)| value)),
        Nesting::Set if ty.has_dynamic() => {
            cty::convert(&Value::tuple(entries.map(|(_, value)| value)), ty).map_err(|error| {
                SourceError::new(format!("the `{name}` blocks differ in type: {error}"), &body.span)
            })?
        }
        Nesting::Set => Value::set(object(), entries.map(|(_, value)| value)),
        Nesting::Map => Value::map(object(), entries),
    })
}

/// Adds the elements that one written block stands for. False if their number is not yet known.
fn expand<'a>(
    written: &'a BodyBlock,
    nested: &NestedBlock,
    evaluator: &mut Evaluator,
    found: &mut Vec<Element<'a>>,
) -> Result<bool, SourceError> {
    let BodyBlock { name, span, .. } = written;
    if written.labels.len() != usize::from(nested.nesting == Nesting::Map) {
        let wanted = if nested.nesting == Nesting::Map { "one label, its key" } else { "no label" };
        return Err(SourceError::new(format!("a `{name}` block takes {wanted}"), span));
    }
    let mut add = |evaluator: &mut Evaluator| {
        let label = written.labels.first().map(|label| {
            match evaluator.typed(label, &Type::String, "a block's label")? {
                Value::String(text) => Ok(text),
                _ => Err(SourceError::new("a block's label must be known", &label.span)),
            }
        });
        let label = label.transpose()?;
        let value = decode_body(&written.body, &nested.block, evaluator)?;
        found.push(Element { label, value, span });
        Ok(true)
    };
    let Some(dynamic) = &written.dynamic else { return add(evaluator) };
    let collection = evaluator.whole(&dynamic.for_each)?;
    let Some(pairs) = elements(&collection, &dynamic.for_each.span)? else {
        if !matches!(nested.nesting, Nesting::Single | Nesting::Group) {
            return check_names(&written.body, &nested.block).map(|()| false);
        }
        // Core takes a single block to be there, with all that is written in it unknown.
        let value = decode_body(&all_unknown(&written.body), &nested.block, evaluator)?;
        found.push(Element { label: None, value, span });
        return Ok(true);
    };
    for (key, value) in pairs {
        evaluator.spend_on_values(nested.block.attributes.len() + 1, span)?;
        let iterator = Value::object([("key", key), ("value", value)]);
        evaluator.with([(dynamic.iterator.clone(), iterator)], &mut add)?;
    }
    Ok(true)
}

fn all_unknown(body: &Body) -> Body {
    let unknown = || Expr::from(Value::unknown(Type::Dynamic));
    let mut body = body.clone();
    body.arguments.iter_mut().for_each(|argument| argument.value = unknown());
    for block in &mut body.blocks {
        block.dynamic = Some(Dynamic { for_each: unknown(), iterator: block.name.clone() });
    }
    body
}

fn check_count(
    body: &Body,
    name: &str,
    nested: &NestedBlock,
    found: &[Element],
) -> Result<(), SourceError> {
    let bound = |items: i64| usize::try_from(items).unwrap_or(0);
    let (least, most) = match nested.nesting {
        Nesting::Single => (usize::from(nested.min_items == 1), 1),
        Nesting::Group => (0, 1),
        Nesting::List | Nesting::Set => (bound(nested.min_items), bound(nested.max_items)),
        Nesting::Map => (0, 0),
    };
    if found.len() < least {
        let message = format!("too few `{name}` blocks: the least is {least}");
        return Err(SourceError::new(message, &body.span));
    }
    if let Some(extra) = found.get(most).filter(|_| most > 0) {
        let message = format!("too many `{name}` blocks: the most is {most}");
        return Err(SourceError::new(message, extra.span));
    }
    let mut labels = std::collections::BTreeSet::new();
    for element in found {
        if let Some(label) = element.label.as_ref().filter(|label| !labels.insert(*label)) {
            let message = format!("two `{name}` blocks have the label {label:?}");
            return Err(SourceError::new(message, element.span));
        }
    }
    Ok(())
}
