//! Regular expressions.

use cty::{Type, Value};
use regex::{Captures, Regex};

use super::Sort::{Any, Str};
use super::{Arguments, Fault, Function, Outcome, fault, function, reserve, string};
use crate::scenario::eval::VALUE_BYTES;

pub(super) const FUNCTIONS: &[Function] = &[
    function("replace", &[Str, Str, Str], Str, replace),
    function("regex", &[Str, Str], Any, first_match),
    function("regexall", &[Str, Str], Any, all_matches),
];

fn compile(pattern: &str, argument: usize) -> Result<Regex, Fault> {
    Regex::new(&from_go(pattern)).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or("").trim_start_matches("error: ");
        fault(argument, format!("this is not a regular expression: {cause}"))
    })
}

/// In Go `\d`, `\w`, `\s` and `\b` know only ASCII, and a brace or `[` that opens nothing is text.
fn from_go(pattern: &str) -> String {
    let mut out = String::with_capacity(pattern.len());
    let mut characters = pattern.chars();
    let mut class_start = None;
    while let Some(next) = characters.next() {
        let rest = characters.as_str();
        let repeats = || {
            let bounds = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
            rest.starts_with(|c: char| c.is_ascii_digit()) && bounds.starts_with('}')
        };
        match (next, class_start) {
            ('\\', _) => match characters.next() {
                Some('d') => out.push_str("[0-9]"),
                Some('D') => out.push_str("[^0-9]"),
                Some('w') => out.push_str("[[:word:]]"),
                Some('W') => out.push_str("[[:^word:]]"),
                Some('s') => out.push_str(r"[\t\n\f\r ]"),
                Some('S') => out.push_str(r"[^\t\n\f\r ]"),
                Some('b') => out.push_str(r"(?-u:\b)"),
                Some(plain @ ('<' | '>')) => out.push(plain),
                Some(kind @ ('p' | 'P' | 'x')) if characters.as_str().starts_with('{') => {
                    out.extend(['\\', kind]);
                    out.extend(characters.by_ref().take_while(|c| *c != '}').chain(['}']));
                }
                other => out.extend(['\\'].into_iter().chain(other)),
            },
            ('[', None) => {
                out.push('[');
                class_start = Some(out.len() + usize::from(rest.starts_with('^')));
            }
            ('[', Some(_)) if rest.starts_with(':') => {
                out.push('[');
                out.extend(characters.by_ref().take_while(|c| *c != ']').chain([']']));
            }
            (']', Some(start)) if out.len() > start => {
                out.push(']');
                class_start = None;
            }
            ('[' | '&' | '~', Some(_)) => out.extend(['\\', next]),
            ('{', None) if !repeats() => out.push_str(r"\{"),
            _ => out.push(next),
        }
    }
    out
}

fn replace(args: &Arguments) -> Outcome {
    let (text, sought, replacement) = (args.text(0), args.text(1), args.text(2));
    let Some(pattern) = sought.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        reserve(text.matches(sought).count(), replacement.len())?;
        return string(text.replace(sought, replacement));
    };
    let regex = compile(pattern, 1)?;
    reserve(regex.find_iter(text).count(), replacement.len())?;
    reserve(replacement.matches('$').count(), text.len())?;
    string(&*regex.replace_all(text, replacement))
}

/// The whole match if there are no groups, or else a tuple or an object of them.
fn groups<'t>(regex: &Regex, group: impl Fn(usize) -> Option<&'t str>) -> Outcome {
    let value = |number| group(number).map_or(Value::Null(Type::String), Value::string);
    let names: Vec<_> = regex.capture_names().enumerate().skip(1).collect();
    let named = names.iter().filter_map(|(number, name)| Some(((*name)?, value(*number))));
    match named.collect::<Vec<_>>() {
        _ if names.is_empty() => Ok(value(0)),
        named if named.is_empty() => Ok(Value::tuple((1..=names.len()).map(value))),
        named if named.len() == names.len() => Ok(Value::object(named)),
        _ => Err(fault(0, "name either all of the groups or none")),
    }
}

fn captured(regex: &Regex, captures: &Captures) -> Outcome {
    groups(regex, |number| Some(captures.get(number)?.as_str()))
}

fn first_match(args: &Arguments) -> Outcome {
    let regex = compile(args.text(0), 0)?;
    reserve(regex.captures_len(), args.text(1).len())?;
    captured(&regex, &regex.captures(args.text(1)).ok_or("the pattern matches nothing")?)
}

fn all_matches(args: &Arguments) -> Outcome {
    let (regex, text) = (compile(args.text(0), 0)?, args.text(1));
    reserve(regex.captures_len(), text.len() + regex.find_iter(text).count() * VALUE_BYTES)?;
    let matches = regex.captures_iter(text).map(|captures| captured(&regex, &captures));
    Ok(Value::list(groups(&regex, |_| None)?.ty(), matches.collect::<Result<Vec<_>, _>>()?))
}
