//! `yamlencode`, in the layout that core gives it: every string is quoted or a literal block.

use cty::{Type, Value};

use super::Sort::{Raw, Str};
use super::{Arguments, Fault, Function, Outcome, function, reserve, string};
use crate::scenario::eval::something;

pub(super) const FUNCTIONS: &[Function] = &[function("yamlencode", &[Raw], Str, encode)];

/// A quoted string is broken at the first space past this column.
const LINE_WIDTH: usize = 80;

fn encode(args: &Arguments) -> Outcome {
    let value = args.get(0);
    if !value.is_wholly_known() {
        return Ok(something(Type::String));
    }
    let mut out = String::new();
    node(&mut out, value, 0)?;
    end_line(&mut out);
    let is_bare_word = matches!(value, Value::Null(_) | Value::Bool(_) | Value::Number(_));
    string(if is_bare_word { out + "...\n" } else { out })
}

fn end_line(out: &mut String) {
    if !out.ends_with('\n') {
        out.push('\n');
    }
}

fn start_line(out: &mut String, indent: usize) {
    end_line(out);
    out.extend(std::iter::repeat_n(' ', indent));
}

/// Writes from where the line stands. Further lines start at `indent`.
fn node(out: &mut String, value: &Value, indent: usize) -> Result<(), Fault> {
    reserve(1, out.len() + value.as_str().map_or(0, str::len) * indent)?;
    match (value, value.items(), value.entries()) {
        (Value::String(text), ..) if fits_block(text) => block(out, text, indent.max(2)),
        (Value::String(text), ..) => quoted(out, text, Some(indent.max(2))),
        (Value::Number(number), ..) if number.is_infinite() => {
            *out += if number.to_f64() < 0.0 { "-.Inf" } else { "+.Inf" };
        }
        (Value::Number(number), ..) => *out += &number.to_string(),
        (Value::Bool(flag), ..) => *out += &flag.to_string(),
        (_, Some([]), _) => *out += "[]",
        (_, _, Some(entries)) if entries.is_empty() => *out += "{}",
        (_, Some(items), _) => {
            for (position, item) in items.iter().enumerate() {
                if position > 0 {
                    start_line(out, indent);
                }
                *out += "- ";
                node(out, item, indent + 2)?;
            }
        }
        (_, _, Some(entries)) => {
            for (position, (key, item)) in entries.iter().enumerate() {
                if position > 0 {
                    start_line(out, indent);
                }
                quoted(out, key, None);
                out.push(':');
                let is_filled = item.children().next().is_some();
                let inner = if is_filled && item.items().is_some() { indent } else { indent + 2 };
                if is_filled {
                    start_line(out, inner)
                } else {
                    out.push(' ')
                }
                node(out, item, inner)?;
            }
        }
        _ => *out += "null",
    }
    Ok(())
}

fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}'..)
}

fn fits_block(text: &str) -> bool {
    text.contains('\n')
        && !text.ends_with(' ')
        && !text.contains(" \n")
        && text.chars().all(|character| character == '\n' || is_printable(character))
}

fn block(out: &mut String, text: &str, indent: usize) {
    *out += if text.starts_with([' ', '\n']) { "|2" } else { "|" };
    *out += match text.strip_suffix('\n') {
        None => "-\n",
        Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+\n",
        Some(_) => "\n",
    };
    for line in text.split_inclusive('\n') {
        if line != "\n" {
            start_line(out, indent);
        }
        *out += line;
    }
}

/// `fold_to` is the indentation of further lines. A key has none.
fn quoted(out: &mut String, text: &str, fold_to: Option<usize>) {
    out.push('"');
    let mut column = out.chars().rev().take_while(|character| *character != '\n').count();
    for (at, character) in text.char_indices() {
        let is_gap =
            character == ' ' && at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ');
        if let Some(indent) = fold_to.filter(|_| is_gap && column > LINE_WIDTH) {
            start_line(out, indent);
            let keeps_space = text[at + 1..].starts_with(' ');
            out.extend(keeps_space.then_some('\\'));
            column = indent + usize::from(keeps_space);
            continue;
        }
        let written = match (character, u32::from(character)) {
            ('"' | '\\', _) => format!("\\{character}"),
            ('\n', _) => "\\n".into(),
            ('\r', _) => "\\r".into(),
            ('\t', _) => "\\t".into(),
            _ if is_printable(character) => character.to_string(),
            (_, code @ ..=0xff) => format!("\\x{code:02X}"),
            (_, code @ ..=0xffff) => format!("\\u{code:04X}"),
            (_, code) => format!("\\U{code:08X}"),
        };
        column += written.chars().count();
        *out += &written;
    }
    out.push('"');
}
