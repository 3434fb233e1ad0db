//! Values as text: strings, numbers, and the types that HCL has no literal for.

use cty::{Number, Type, Value};

use crate::scenario::{BinaryOperator, Expr, ExprKind};

/// A run of zeros longer than this is written as an exponent.
const MOST_ZEROS: usize = 20;

/// A value deeper than this is written as JSON text, which the parser's limit doesn't apply to.
const MOST_BRACKETS: usize = 24;

pub(super) fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text, false))
}

/// `more_follows` is for a part of a template, whose last `$` must not join the next `${`.
pub(super) fn escape(text: &str, more_follows: bool) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let rest = &text[at + character.len_utf8()..];
        let is_marker = matches!(character, '$' | '%');
        let doubles = is_marker && rest.starts_with('{');
        let ambiguous = is_marker
            && ((rest.is_empty() && more_follows)
                || (rest.starts_with(['$', '%']) && rest[1..].starts_with('{')));
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if doubles => out.extend([character, character]),
            _ if ambiguous || is_invisible(character) => match u32::from(character) {
                code @ ..=0xffff => out.push_str(&format!("\\u{code:04x}")),
                code => out.push_str(&format!("\\U{code:08x}")),
            },
            _ => out.push(character),
        }
    }
    out
}

/// What an editor would hide, drop or reorder the line for.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || (character.is_whitespace() && character != ' ')
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(character, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff0}'..='\u{ffff}')
        || character >= '\u{e0000}'
}

pub(super) fn number(number: &Number) -> String {
    let plain = number.to_string();
    let (sign, digits) = plain.split_at(usize::from(plain.starts_with('-')));
    if let Some(fraction) = digits.strip_prefix("0.") {
        let significant = fraction.trim_start_matches('0');
        if fraction.len() - significant.len() > MOST_ZEROS {
            return format!("{sign}{significant}e-{}", fraction.len());
        }
    }
    let significant = digits.trim_end_matches('0');
    match digits.len() - significant.len() {
        zeros if zeros > MOST_ZEROS => format!("{sign}{significant}e{zeros}"),
        _ => plain,
    }
}

/// An expression for a value that is no single token. None if it is one.
pub(super) fn spell(value: &Value) -> Option<Expr> {
    let null = || Expr::from(Value::Null(Type::Dynamic));
    let tuple = || ExprKind::Tuple(value.children().cloned().map(Expr::from).collect()).into();
    let object = || {
        let entries = value.entries().into_iter().flat_map(|entries| entries.iter());
        let pairs = entries.map(|(k, item)| (Value::String(k.clone()).into(), item.clone().into()));
        ExprKind::Object(pairs.collect()).into()
    };
    let call = |name, argument| Expr::call(name, vec![argument]);
    // A conditional gives its result the type of the branch that it doesn't take.
    let typed = |plain, ty: &Type| {
        let parts = [Value::Bool(true).into(), plain, example(ty).into()];
        Expr::from(ExprKind::Conditional(Box::new(parts)))
    };
    Some(match value {
        Value::Number(number) if number.is_infinite() => {
            let sign = if *number < Number::from(0_i64) { -1 } else { 1 };
            let operands = Box::new([Value::int(sign).into(), Value::int(0).into()]);
            ExprKind::Binary(BinaryOperator::Divide, operands).into()
        }
        Value::Null(Type::Dynamic) | Value::Bool(_) | Value::Number(_) | Value::String(_) => {
            return None;
        }
        Value::Null(Type::String) => call("tostring", null()),
        Value::Null(Type::Number) => call("tonumber", null()),
        Value::Null(Type::Bool) => call("tobool", null()),
        Value::Null(ty) => typed(null(), ty),
        Value::Unknown(ty, _) => call("unknown", example(ty).into()),
        Value::Tuple(_) => as_json(value).unwrap_or_else(tuple),
        Value::Object(_) => as_json(value).unwrap_or_else(object),
        Value::List(element, items) if items.is_empty() && **element != Type::Dynamic => {
            typed(tuple(), &value.ty())
        }
        Value::Set(element, items) if items.is_empty() && **element != Type::Dynamic => {
            call("toset", Value::List(element.clone(), items.clone()).into())
        }
        Value::Map(element, entries) if entries.is_empty() && **element != Type::Dynamic => {
            typed(object(), &value.ty())
        }
        Value::List(..) => call("tolist", tuple()),
        Value::Set(..) => call("toset", tuple()),
        Value::Map(..) => call("tomap", object()),
    })
}

fn as_json(value: &Value) -> Option<Expr> {
    fn is_deeper(value: &Value, levels: usize) -> bool {
        levels == 0 || value.children().any(|child| is_deeper(child, levels - 1))
    }
    let json = is_deeper(value, MOST_BRACKETS).then(|| cty::json::encode_untyped(value))?.ok()?;
    cty::json::decode_untyped(&json).ok().filter(|read_back| read_back == value)?;
    Some(Expr::call("jsondecode", vec![Value::string(String::from_utf8(json).ok()?).into()]))
}

/// Some value of the type, with no empty collection in it.
fn example(ty: &Type) -> Value {
    match ty {
        Type::String => Value::string(""),
        Type::Number => Value::int(0),
        Type::Bool => Value::Bool(false),
        Type::Dynamic => Value::Null(Type::Dynamic),
        Type::List(element) => Value::list((**element).clone(), [example(element)]),
        Type::Set(element) => Value::set((**element).clone(), [example(element)]),
        Type::Map(element) => Value::map((**element).clone(), [("k", example(element))]),
        Type::Tuple(elements) => Value::tuple(elements.iter().map(example)),
        Type::Object(object) => {
            Value::object(object.attributes.iter().map(|(name, ty)| (name.clone(), example(ty))))
        }
    }
}

/// A type constraint.
pub(super) fn constraint(ty: &Type) -> Expr {
    let call = |name, argument| Expr::call(name, vec![argument]);
    match ty {
        Type::String => Expr::path("string", &[]),
        Type::Number => Expr::path("number", &[]),
        Type::Bool => Expr::path("bool", &[]),
        Type::Dynamic => Expr::path("any", &[]),
        Type::List(element) => call("list", constraint(element)),
        Type::Set(element) => call("set", constraint(element)),
        Type::Map(element) => call("map", constraint(element)),
        Type::Tuple(elements) => {
            call("tuple", ExprKind::Tuple(elements.iter().map(constraint).collect()).into())
        }
        Type::Object(object) => {
            let attributes = object.attributes.iter().map(|(name, ty)| {
                let ty = constraint(ty);
                let ty = if object.optional.contains(name) { call("optional", ty) } else { ty };
                (Value::String(name.clone()).into(), ty)
            });
            call("object", ExprKind::Object(attributes.collect()).into())
        }
    }
}
