//! `format` and `formatlist`.

use std::sync::LazyLock;

use cty::{Number, Type, Value};
use num_bigint::BigUint;
use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use super::Sort::{Raw, Str, Strings};
use super::encoding::json;
use super::{Arguments, Function, Outcome, fault, function, reserve, string};
use crate::scenario::eval::{describe, something, unknown_string};

pub(super) const FUNCTIONS: &[Function] = &[
    function("format", &[Str], Str, |args| format(args.text(0), &args.values[1..])).variadic(Raw),
    function("formatlist", &[Str], Strings, format_list).variadic(Raw),
];

/// The most digits after the point. Rust's formatting panics not far above.
const MAX_PRECISION: usize = 10_000;

/// Flags, width, precision, argument number and verb.
static VERB: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?s)%([-+#0 ]*)([0-9]*)(?:\.([0-9]*))?(?:\[([0-9]+)\])?(.?)").ok()
});

struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    letter: &'a str,
}

fn format(template: &str, values: &[Value]) -> Outcome {
    if !values.iter().all(Value::is_wholly_known) {
        return Ok(unknown_string(template.split('%').next().unwrap_or("")));
    }
    let (mut out, mut copied, mut next, mut used) = (String::new(), 0, 1, 0);
    for found in VERB.iter().flat_map(|verb| verb.captures_iter(template)) {
        let whole = found.get_match();
        out += &template[copied..whole.start()];
        copied = whole.end();
        if whole.as_str() == "%%" {
            out.push('%');
            continue;
        }
        let part = |group| found.get(group).map_or("", |part| part.as_str());
        let size =
            |group| part(group).parse().unwrap_or(usize::from(!part(group).is_empty()) << 62);
        let position = found.get(4).map_or(next, |_| size(4));
        let value = position.checked_sub(1).and_then(|index| values.get(index));
        let value = value.ok_or_else(|| fault(0, format!("no value for `{}`", whole.as_str())))?;
        (next, used) = (position + 1, used.max(position));
        let precision = found.get(3).map(|_| size(3));
        let verb = Verb { flags: part(1), width: size(2), precision, letter: part(5) };
        reserve(1, out.len().saturating_add(verb.width))?;
        out += &verb.apply(value).map_err(|message| fault(position, message))?;
    }
    if used < values.len() {
        return Err(fault(used + 1, "the format has no verb for this value"));
    }
    string(out + &template[copied..])
}

impl Verb<'_> {
    fn apply(&self, value: &Value) -> Result<String, String> {
        let refuse = || format!("`%{}` can't show {}", self.letter, describe(value));
        let converted = |ty| cty::convert(value, &ty).ok().filter(|value| !value.is_null());
        let text = match (self.letter, value) {
            ("v", Value::String(text)) if !self.flags.contains('#') => text.to_string(),
            ("v", Value::Number(number)) if !self.flags.contains('#') => general(number, None),
            ("v", _) => json(value)?,
            ("t", _) => {
                return converted(Type::Bool).map(|flag| flag.to_string()).ok_or_else(refuse);
            }
            ("s" | "q", _) => {
                let text = converted(Type::String).ok_or_else(refuse)?;
                let most = self.precision.filter(|most| *most > 0).unwrap_or(usize::MAX);
                let text: String = text.as_str().unwrap_or("").graphemes(true).take(most).collect();
                if self.letter == "q" { json(&Value::string(text))? } else { text }
            }
            ("b" | "d" | "o" | "x" | "X" | "e" | "E" | "f" | "g" | "G", _) => {
                let number = converted(Type::Number).ok_or_else(refuse)?;
                return self.number(number.as_number().ok_or_else(refuse)?);
            }
            (other, _) => return Err(format!("there is no verb `%{other}`; write `%%` for a `%`")),
        };
        Ok(self.pad("", &text))
    }

    fn number(&self, number: &Number) -> Result<String, String> {
        if self.precision.is_some_and(|digits| digits > MAX_PRECISION) {
            return Err(format!("a precision may be at most {MAX_PRECISION}"));
        }
        let (size, places) = (number.abs(), self.precision.unwrap_or(6));
        let integer = |radix, prefix: &str| {
            let whole: BigUint = size.to_string().parse().map_err(|_| "expected a whole number")?;
            let prefix = if self.flags.contains('#') { prefix } else { "" };
            let least = self.precision.unwrap_or(0);
            Ok::<_, String>(format!("{prefix}{:0>least$}", whole.to_str_radix(radix)))
        };
        let digits = match self.letter {
            "b" => integer(2, "0b")?,
            "o" => integer(8, "0")?,
            "d" => integer(10, "")?,
            "x" | "X" => integer(16, "0x")?,
            "f" if size.is_integer() && places == 0 => size.to_string(),
            "f" if size.is_integer() => format!("{size}.{}", "0".repeat(places)),
            "f" => format!("{:.places$}", size.to_f64()),
            "e" | "E" => with_go_exponent(&format!("{:.places$e}", size.to_f64())),
            _ => general(&size, self.precision),
        };
        let capitals = matches!(self.letter, "X" | "E" | "G");
        let sign = ["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or("");
        let sign = if size == *number { sign } else { "-" };
        Ok(self.pad(sign, &if capitals { digits.to_uppercase() } else { digits }))
    }

    fn pad(&self, sign: &str, text: &str) -> String {
        let missing = self.width.saturating_sub(sign.len() + text.graphemes(true).count());
        if self.flags.contains('-') {
            format!("{sign}{text}{}", " ".repeat(missing))
        } else if self.flags.contains('0') {
            format!("{sign}{}{text}", "0".repeat(missing))
        } else {
            format!("{}{sign}{text}", " ".repeat(missing))
        }
    }
}

/// Go writes an exponent with a sign and two digits or more.
fn with_go_exponent(scientific: &str) -> String {
    let parts = scientific.split_once('e');
    let parts = parts.and_then(|(digits, exponent)| Some((digits, exponent.parse::<i64>().ok()?)));
    parts.map_or(scientific.to_owned(), |(digits, exponent)| format!("{digits}e{exponent:+03}"))
}

/// `%g`: an exponent for what is large or small, plain digits for the rest.
fn general(number: &Number, precision: Option<usize>) -> String {
    let precision = precision.map(|digits| digits.max(1));
    let rounded = precision.and_then(|n| format!("{:.*e}", n - 1, number.to_f64()).parse().ok());
    let plain = rounded.as_ref().unwrap_or(number).to_string();
    let (sign, size) = plain.split_at(usize::from(plain.starts_with('-')));
    let all_digits = size.replace('.', "");
    let Some(first) = all_digits.find(|digit| matches!(digit, '1'..='9')) else { return plain };
    let exponent = size.find('.').unwrap_or(size.len()) as i64 - first as i64 - 1;
    if (-4..precision.map_or(6, |digits| digits as i64)).contains(&exponent) {
        return plain;
    }
    let (lead, rest) = all_digits[first..].trim_end_matches('0').split_at(1);
    let point = if rest.is_empty() { "" } else { "." };
    format!("{sign}{lead}{point}{rest}e{exponent:+03}")
}

fn format_list(args: &Arguments) -> Outcome {
    let values = &args.values[1..];
    let is_open = |value: &Value| match value {
        Value::Unknown(ty, _) => !ty.is_primitive(),
        Value::Set(..) => !value.is_wholly_known(),
        _ => false,
    };
    if values.iter().any(is_open) {
        return Ok(something(Type::list(Type::String)));
    }
    let mut lengths = values.iter().filter_map(Value::items).map(<[Value]>::len);
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        return Err("the lists differ in length".into());
    }
    let (mut lines, mut bytes) = (Vec::new(), 0);
    for index in 0..length {
        let pick = |value: &Value| value.items().map_or(value, |items| &items[index]).clone();
        let line = format(args.text(0), &values.iter().map(pick).collect::<Vec<_>>())?;
        bytes += line.as_str().map_or(0, str::len);
        reserve(1, bytes)?;
        lines.push(if line.is_known() { line } else { something(Type::String) });
    }
    Ok(Value::list(Type::String, lines))
}
