//! Strings. A character is what a reader sees as one, as in core.

use cty::{Type, Value};
use unicode_segmentation::UnicodeSegmentation;

use super::Sort::{Bool, Num, Raw, Str, Strings};
use super::{Arguments, Function, Outcome, function, reserve, string, strings};
use crate::scenario::eval::{VALUE_BYTES, something};

pub(super) const FUNCTIONS: &[Function] = &[
    function("join", &[Str, Strings], Str, join).variadic(Strings),
    function("split", &[Str, Str], Strings, split),
    function("lower", &[Str], Str, |args| {
        string(
            args.text(0).chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect::<String>(),
        )
    }),
    function("upper", &[Str], Str, |args| {
        string(args.text(0).chars().map(upper).collect::<String>())
    }),
    function("title", &[Str], Str, title),
    function("trim", &[Str, Str], Str, |args| {
        let cut: std::collections::BTreeSet<char> = args.text(1).chars().collect();
        string(args.text(0).trim_matches(|character| cut.contains(&character)))
    }),
    function("trimprefix", &[Str, Str], Str, |args| {
        string(args.text(0).strip_prefix(args.text(1)).unwrap_or(args.text(0)))
    }),
    function("trimsuffix", &[Str, Str], Str, |args| {
        string(args.text(0).strip_suffix(args.text(1)).unwrap_or(args.text(0)))
    }),
    function("trimspace", &[Str], Str, |args| string(args.text(0).trim())),
    function("chomp", &[Str], Str, |args| string(args.text(0).trim_end_matches(['\r', '\n']))),
    function("indent", &[Num, Str], Str, indent),
    function("substr", &[Str, Num, Num], Str, substring),
    function("startswith", &[Raw, Str], Bool, starts_with),
    function("endswith", &[Str, Str], Bool, |args| {
        Ok(Value::Bool(args.text(0).ends_with(args.text(1))))
    }),
    function("strcontains", &[Str, Str], Bool, |args| {
        Ok(Value::Bool(args.text(0).contains(args.text(1))))
    }),
    function("strrev", &[Str], Str, |args| {
        string(args.text(0).graphemes(true).rev().collect::<String>())
    }),
];

fn join(args: &Arguments) -> Outcome {
    let lists = (1..args.values.len()).map(|position| args.texts(position));
    let parts = lists.collect::<Result<Vec<_>, _>>()?.concat();
    reserve(parts.len(), args.text(0).len())?;
    string(parts.join(args.text(0)))
}

fn split(args: &Arguments) -> Outcome {
    let (separator, text) = (args.text(0), args.text(1));
    reserve(text.matches(separator).count(), VALUE_BYTES)?;
    strings(text.split(separator).filter(|part| !(separator.is_empty() && part.is_empty())))
}

/// One character for one, as in Go: `ß` stays.
fn upper(character: char) -> char {
    let mut mapped = character.to_uppercase();
    if mapped.len() == 1 { mapped.next().unwrap_or(character) } else { character }
}

fn title(args: &Arguments) -> Outcome {
    let mut starts_word = true;
    let characters = args.text(0).chars().map(|next| {
        let separates = next.is_whitespace() || (next.is_ascii() && !next.is_alphanumeric());
        if std::mem::replace(&mut starts_word, separates && next != '_') {
            upper(next)
        } else {
            next
        }
    });
    string(characters.collect::<String>())
}

fn indent(args: &Arguments) -> Outcome {
    let (spaces, text) = (args.size(0)?, args.text(1));
    reserve(text.matches('\n').count() + 1, spaces)?;
    string(text.replace('\n', &format!("\n{}", " ".repeat(spaces))))
}

fn substring(args: &Arguments) -> Outcome {
    let (characters, offset) = (args.text(0).graphemes(true), args.integer(1)?);
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    let start =
        if offset < 0 { characters.clone().count().saturating_sub(distance) } else { distance };
    let length = usize::try_from(args.integer(2)?).unwrap_or(usize::MAX);
    string(characters.skip(start).take(length).collect::<String>())
}

/// The known start of an unknown string can settle this.
fn starts_with(args: &Arguments) -> Outcome {
    let prefix = args.text(1);
    match cty::convert(args.get(0), &Type::String) {
        Ok(Value::String(text)) => Ok(Value::Bool(text.starts_with(prefix))),
        Ok(Value::Unknown(_, known)) => {
            let start = known.as_ref().map_or("", |known| &known.prefix);
            Ok(if start.starts_with(prefix) { Value::Bool(true) } else { something(Type::Bool) })
        }
        _ => Err(args.expected(0, "a string")),
    }
}
