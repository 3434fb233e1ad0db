//! Which elements a set keeps, and in what order.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;

use crate::{Number, Value};

/// Drops repeats and sorts as go-cty does: known elements, then unknown ones, then null.
pub(crate) fn arrange(mut items: Vec<Value>) -> Arc<[Value]> {
    if items.len() < 2 {
        return items.into();
    }
    let mut last: Vec<Value> = items.extract_if(.., |item| !item.is_known()).collect();
    last.extend(items.iter().find(|item| item.is_null()).cloned());
    items.retain(|item| !item.is_null());
    if items.iter().all(|item| item.as_str().is_some()) {
        items.sort_unstable_by(|a, b| a.as_str().cmp(&b.as_str()));
        items.dedup();
    } else if items.iter().all(|item| item.as_number().is_some()) {
        items = arrange_numbers(items);
    } else {
        items = arrange_by_label(items);
    }
    items.append(&mut last);
    items.into()
}

/// Equal numbers merge only if their labels match, so 0 and -0 both stay.
fn arrange_numbers(mut items: Vec<Value>) -> Vec<Value> {
    items.sort_by(|a, b| a.as_number().cmp(&b.as_number()));
    let mut kept = Vec::with_capacity(items.len());
    for run in items.chunk_by(|a, b| a == b) {
        match run {
            [only] => kept.push(only.clone()),
            _ => kept.extend(arrange_by_label(run.to_vec())),
        }
    }
    kept
}

fn arrange_by_label(items: Vec<Value>) -> Vec<Value> {
    let mut labels = String::new();
    let mut spans = Vec::with_capacity(items.len());
    for item in &items {
        let start = labels.len();
        write_label(item, &mut labels);
        spans.push(start..labels.len());
    }
    let mut order: Vec<(&str, &Value)> =
        spans.into_iter().map(|span| &labels[span]).zip(&items).collect();
    order.sort_by_key(|(label, _)| *label);
    let mut kept = Vec::with_capacity(items.len());
    for run in order.chunk_by(|a, b| a.0 == b.0) {
        let mut seen = HashSet::new();
        for (_, item) in run {
            if run.len() == 1 || !item.is_wholly_known() || seen.insert(Content::of(item)) {
                kept.push((*item).clone());
            }
        }
    }
    kept
}

/// A wholly known value without its type, and with the elements of its sets in a full order.
/// Labels leave that order open where numbers agree in their first ten digits.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Content<'a> {
    Absent,
    Bool(bool),
    Number(&'a Number),
    Text(&'a str),
    Parts(Vec<Content<'a>>),
}

impl<'a> Content<'a> {
    pub fn of(value: &'a Value) -> Self {
        match value {
            Value::Null(_) | Value::Unknown(..) => Self::Absent,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => Self::Number(number),
            Value::String(text) => Self::Text(text),
            Value::Set(_, items) => {
                let mut parts: Vec<Self> = items.iter().map(Self::of).collect();
                parts.sort_unstable();
                Self::Parts(parts)
            }
            Value::Map(_, entries) => Self::Parts(
                entries.iter().flat_map(|(key, item)| [Self::Text(key), Self::of(item)]).collect(),
            ),
            _ => Self::Parts(value.children().map(Self::of).collect()),
        }
    }
}

/// The text by which go-cty hashes an element and orders composite ones.
pub(crate) fn label(value: &Value) -> String {
    let mut label = String::new();
    write_label(value, &mut label);
    label
}

fn write_label(value: &Value, out: &mut String) {
    match value {
        Value::Unknown(..) => out.push('?'),
        Value::Null(_) => out.push('~'),
        Value::Bool(flag) => out.push(if *flag { 'T' } else { 'F' }),
        Value::Number(number) => number.write_ten_digits(out),
        Value::String(text) => write_go_quoted(text, out),
        Value::List(_, items) | Value::Set(_, items) => write_labels('[', items.iter(), ']', out),
        Value::Tuple(items) => write_labels('<', items.iter(), '>', out),
        Value::Object(entries) => write_labels('<', entries.values(), '>', out),
        Value::Map(_, entries) => {
            out.push('{');
            for (key, item) in entries.iter() {
                write_go_quoted(key, out);
                out.push(':');
                write_label(item, out);
                out.push(';');
            }
            out.push('}');
        }
    }
}

fn write_labels<'a>(
    open: char,
    items: impl Iterator<Item = &'a Value>,
    close: char,
    out: &mut String,
) {
    out.push(open);
    for item in items {
        write_label(item, out);
        out.push(';');
    }
    out.push(close);
}

/// Go's `%q`.
fn write_go_quoted(text: &str, out: &mut String) {
    out.push('"');
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\') {
        out.push_str(text);
    } else {
        for character in text.chars() {
            let code = u32::from(character);
            let _ = match character {
                '"' | '\\' => write!(out, "\\{character}"),
                '\x07'..='\r' => write!(out, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
                ' '..='~' => out.write_char(character),
                ..='\x7f' => write!(out, "\\x{code:02x}"),
                _ if is_printable(character) => out.write_char(character),
                ..='\u{ffff}' => write!(out, "\\u{code:04x}"),
                _ => write!(out, "\\U{code:08x}"),
            };
        }
    }
    out.push('"');
}

/// Rust and Go print the same Unicode categories, but Rust escapes a combining mark that comes
/// first in a string.
fn is_printable(character: char) -> bool {
    let mut bytes = [b' '; 5];
    let length = 1 + character.encode_utf8(&mut bytes[1..]).len();
    str::from_utf8(&bytes[..length]).is_ok_and(|text| text.escape_debug().nth(1) == Some(character))
}
