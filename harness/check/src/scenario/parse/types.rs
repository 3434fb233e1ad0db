//! Type constraints, as a variable states them.

use cty::{ObjectType, Text, Type, Value};

use super::Parsed;
use super::fields::{entries, string};
use crate::scenario::{Constant, Expr, ExprKind, SourceError, evaluate};

const TYPE_NAMES: [&str; 9] =
    ["string", "number", "bool", "any", "list", "set", "map", "tuple", "object"];

fn keyword(expr: &Expr) -> (&str, &[Expr]) {
    match &expr.kind {
        ExprKind::Variable(name) => (name, &[]),
        ExprKind::Call { name, arguments, .. } => (name, arguments),
        ExprKind::Literal(Value::String(name)) => (name, &[]),
        _ => ("", &[]),
    }
}

pub(super) fn constraint(expr: &Expr) -> Parsed<Type> {
    Ok(match keyword(expr) {
        ("string", []) => Type::String,
        ("number", []) => Type::Number,
        ("bool", []) => Type::Bool,
        ("any", []) => Type::Dynamic,
        ("list", []) => Type::list(Type::Dynamic),
        ("map", []) => Type::map(Type::Dynamic),
        ("list", [element]) => Type::list(constraint(element)?),
        ("set", [element]) => Type::set(constraint(element)?),
        ("map", [element]) => Type::map(constraint(element)?),
        ("tuple", [Expr { kind: ExprKind::Tuple(items), .. }]) => {
            Type::Tuple(items.iter().map(constraint).collect::<Parsed<_>>()?)
        }
        ("object", [attributes]) => {
            let mut object = ObjectType::default();
            entries(attributes, |name, written| {
                let name = Text::from(string(name)?);
                let ty = match keyword(written) {
                    ("optional", [ty] | [ty, _]) => {
                        object.optional.insert(name.clone());
                        ty
                    }
                    _ => written,
                };
                Ok(object.attributes.insert(name, constraint(ty)?))
            })?;
            Type::Object(object.into())
        }
        (name, _) => {
            let others = TYPE_NAMES.into_iter().filter(|other| *other != name);
            let error = SourceError::new("expected a type", &expr.span)
                .with_help("such as `string`, `list(number)` or `object({ name = string })`");
            let is_known = TYPE_NAMES.contains(&name);
            return Err(if is_known { error } else { error.suggesting(name, others) });
        }
    })
}

pub(super) fn has_defaults(constraint: &Expr) -> bool {
    let mut found = false;
    constraint.visit(&mut |inner| found |= matches!(keyword(inner), ("optional", [_, _])));
    found
}

/// Fills in what `optional(type, default)` gives for attributes that are null or left out.
pub(super) fn with_defaults(constraint: &Expr, value: &Value) -> Parsed<Value> {
    Ok(match (keyword(constraint), value.items(), value.entries()) {
        (("optional", [ty, default]), _, _) if value.is_null() => {
            with_defaults(ty, &evaluate(default, &Constant)?)?
        }
        (("optional", [ty, ..]), _, _) => with_defaults(ty, value)?,
        (("list" | "set", [element]), Some(items), _) => Value::Tuple(
            items.iter().map(|item| with_defaults(element, item)).collect::<Parsed<_>>()?,
        ),
        (("tuple", [Expr { kind: ExprKind::Tuple(types), .. }]), Some(items), _)
            if types.len() == items.len() =>
        {
            let filled = types.iter().zip(items).map(|(ty, item)| with_defaults(ty, item));
            Value::Tuple(filled.collect::<Parsed<_>>()?)
        }
        (("map", [element]), _, Some(given)) => {
            let fill = |(key, item): (&Text, _)| Ok((key.clone(), with_defaults(element, item)?));
            Value::Object(given.iter().map(fill).collect::<Parsed<_>>()?)
        }
        (("object", [attributes]), _, Some(given)) => {
            let filled = entries(attributes, |name, ty| {
                let name = string(name)?;
                let absent = (keyword(ty).0 == "optional").then_some(&Value::Null(Type::Dynamic));
                let item = given.get(&name).or(absent).map(|item| with_defaults(ty, item));
                Ok(item.transpose()?.map(|item| (name, item)))
            })?;
            Value::object(filled.into_iter().flatten())
        }
        _ => value.clone(),
    })
}
