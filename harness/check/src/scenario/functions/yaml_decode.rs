//! `yamldecode`, with the scalars of YAML 1.1 that core knows.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cty::{Number, Text, Type, Value};

use super::Sort::{Any, Str};
use super::{Function, fault, function};
use crate::model::pattern;
use crate::model::yaml::{self, Node};

pub(super) const FUNCTIONS: &[Function] = &[function("yamldecode", &[Str], Any, |args| {
    let root = yaml::parse(args.text(0)).map_err(|why| fault(0, why))?;
    value(&*root.ok_or_else(|| fault(0, "there is no document"))?).map_err(|why| fault(0, why))
})];

fn value(node: &Node) -> Result<Value, String> {
    match node {
        Node::Scalar { text, is_plain, tag } => scalar(text, *is_plain, tag.as_deref()),
        Node::Items(items) => {
            Ok(Value::tuple(items.iter().map(|it| value(it)).collect::<Result<Vec<_>, _>>()?))
        }
        Node::Entries(entries) => {
            let mut all: Vec<(Text, Value)> = Vec::new();
            for (key, item) in entries {
                let item = value(item)?;
                if matches!(&**key, Node::Scalar { text, is_plain: true, .. } if text == "<<") {
                    let merged = item.entries().ok_or("only a mapping can be merged with `<<`")?;
                    all.extend(merged.iter().map(|(name, it)| (name.clone(), it.clone())));
                } else if let Ok(Value::String(name)) = cty::convert(&value(key)?, &Type::String) {
                    all.push((name, item));
                } else {
                    return Err("a key must be a string".into());
                }
            }
            Ok(Value::object(all))
        }
    }
}

fn scalar(text: &str, is_plain: bool, tag: Option<&str>) -> Result<Value, String> {
    let misfit = || format!("a value doesn't fit its tag `{}`", tag.unwrap_or_default());
    match (tag, resolved(text)) {
        (None, Some(value)) if is_plain => Ok(value),
        (None | Some("str" | "!"), _) => Ok(Value::string(text)),
        (Some("binary"), _) => {
            let joined = text.replace(['\r', '\n'], "");
            STANDARD.decode(joined).map(|_| Value::string(text)).map_err(|_| misfit())
        }
        (Some("bool"), Some(value @ Value::Bool(_)))
        | (Some("int" | "float"), Some(value @ Value::Number(_)))
        | (Some("null"), Some(value @ Value::Null(_)))
        | (Some("timestamp"), Some(value @ Value::String(_))) => Ok(value),
        (Some("bool" | "int" | "float" | "null" | "timestamp"), _) => Err(misfit()),
        (Some(other), _) => Err(format!("the tag `{other}` is not supported")),
    }
}

/// Gives nothing for what is just text.
fn resolved(text: &str) -> Option<Value> {
    let is = |words: &str| words.split(' ').any(|word| word == text);
    let number = |text: &str| text.parse::<Number>().ok().map(Value::Number);
    let in_radix = |prefix, radix| u64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    match () {
        () if text.is_empty() || is("~ null Null NULL") => Some(Value::Null(Type::Dynamic)),
        () if is("y Y yes Yes YES true True TRUE on On ON") => Some(Value::Bool(true)),
        () if is("n N no No NO false False FALSE off Off OFF") => Some(Value::Bool(false)),
        () if is(".inf .Inf .INF +.inf +.Inf +.INF") => number("Inf"),
        () if is("-.inf -.Inf -.INF") => number("-Inf"),
        () if pattern!(r"^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$").is_match(text) => {
            number(text)
        }
        () => match in_radix("0x", 16).or(in_radix("0o", 8)) {
            Some(whole) => Some(Value::Number(whole.into())),
            None => timestamp(text).map(Value::string),
        },
    }
}

/// As RFC 3339 writes it, in whole seconds.
fn timestamp(text: &str) -> Option<String> {
    let parts = pattern!(concat!(
        r"^([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})",
        r"(?:([Tt ])([0-9]{1,2}):([0-9]{1,2}):([0-9]{1,2})(?:\.[0-9]+)?(Z|[-+][0-9]{2}:[0-9]{2})?)?$",
    ))
    .captures(text)?;
    let part = |at: usize| parts.get(at).and_then(|it| it.as_str().parse().ok()).unwrap_or(0_u8);
    let (year, [month, day, hour, minute, second]) = (&parts[1], [2, 3, 5, 6, 7].map(part));
    time::Date::from_calendar_date(year.parse().ok()?, month.try_into().ok()?, day).ok()?;
    time::Time::from_hms(hour, minute, second).ok()?;
    let zone = parts.get(8).map(|it| it.as_str());
    let needs_zone = parts.get(4).is_some_and(|it| it.as_str() != " ");
    (zone.is_some() == needs_zone).then(|| {
        let zone = zone.filter(|it| !it.ends_with("00:00")).unwrap_or("Z");
        format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{zone}")
    })
}
