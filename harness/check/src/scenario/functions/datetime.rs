//! Timestamps in RFC 3339.

use std::sync::LazyLock;

use cty::Value;
use regex::Regex;
use time::{Date, Duration, OffsetDateTime, Time, UtcOffset};

use super::Sort::{Num, Str};
use super::{Arguments, Fault, Function, Outcome, at_apply, fault, function, string};

pub(super) const FUNCTIONS: &[Function] = &[
    function("timestamp", &[], Str, |args| at_apply(args, NOW)),
    function("plantimestamp", &[], Str, |_| string(NOW)),
    function("timeadd", &[Str, Str], Str, add),
    function("timecmp", &[Str, Str], Num, |args| {
        Ok(Value::int(moment(args, 0)?.cmp(&moment(args, 1)?) as i64))
    }),
    function("formatdate", &[Str, Str], Str, |args| {
        string(format(args.text(0), moment(args, 1)?)?)
    }),
];

const NOW: &str = "2030-01-02T03:04:05Z";

static TIMESTAMP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"(?-u)^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(\.\d+)?(?:Z|([-+])(\d\d):(\d\d))$",
    )
    .ok()
});

fn moment(args: &Arguments, position: usize) -> Result<OffsetDateTime, Fault> {
    let parse = || {
        let parts = TIMESTAMP.as_ref()?.captures(args.text(position))?;
        let text = |group| parts.get(group).map_or("0", |part| part.as_str());
        let small = |group| text(group).parse::<u8>().ok();
        let month = small(2)?.try_into().ok()?;
        let date = Date::from_calendar_date(text(1).parse().ok()?, month, small(3)?).ok()?;
        let nanoseconds = format!("{:0<9.9}", text(7).trim_start_matches('.')).parse().ok()?;
        let time = Time::from_hms_nano(small(4)?, small(5)?, small(6)?, nanoseconds).ok()?;
        let sign = if text(8) == "-" { -1 } else { 1 };
        let offset =
            UtcOffset::from_hms(sign * small(9)? as i8, sign * small(10)? as i8, 0).ok()?;
        Some(OffsetDateTime::new_in_offset(date, time, offset))
    };
    parse().ok_or_else(|| fault(position, format!("expected a timestamp such as \"{NOW}\"")))
}

/// Go's notation: `-1.5h30m`.
fn duration(text: &str) -> Option<Duration> {
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    let mut total = 0_i64;
    while !(rest == "0" && text.len() <= 2) {
        let (amount, after) = rest.split_at(rest.find(|character| !is_numeric(character))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let nanoseconds = match unit {
            "ns" => 1.0,
            "us" | "µs" | "μs" => 1e3,
            "ms" => 1e6,
            "s" => 1e9,
            "m" => 60e9,
            "h" => 3600e9,
            _ => return None,
        };
        let amount = amount.parse::<f64>().ok()?;
        let whole = (amount as i64).checked_mul(nanoseconds as i64)?;
        total =
            total.checked_add(whole)?.checked_add((amount.fract() * nanoseconds).round() as i64)?;
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    Some(Duration::nanoseconds(if text.starts_with('-') { -total } else { total }))
}

fn add(args: &Arguments) -> Outcome {
    let length = duration(args.text(1));
    let length = length.ok_or_else(|| fault(1, "expected a duration such as \"1h30m\""))?;
    let later = moment(args, 0)?.checked_add(length).ok_or("the result is after the year 9999")?;
    string(format("YYYY-MM-DD'T'hh:mm:ssZ", later)?)
}

fn format(mut layout: &str, moment: OffsetDateTime) -> Result<String, Fault> {
    let mut out = String::new();
    while let Some(first) = layout.chars().next() {
        let length = if first == '\'' {
            literal(layout, &mut out).ok_or_else(|| fault(0, "a `'` is never closed"))?
        } else if first.is_ascii_alphabetic() {
            let code = &layout[..layout.find(|next| next != first).unwrap_or(layout.len())];
            let unknown = || fault(0, format!("`{code}` means nothing; put text in single quotes"));
            out += &field(code, moment).ok_or_else(unknown)?;
            code.len()
        } else {
            out.push(first);
            first.len_utf8()
        };
        layout = &layout[length..];
    }
    Ok(out)
}

/// Copies the quoted text at the start of the layout, and gives its length. `''` is one quote.
fn literal(layout: &str, out: &mut String) -> Option<usize> {
    if layout.starts_with("''") {
        out.push('\'');
        return Some(2);
    }
    let mut rest = &layout[1..];
    loop {
        let (text, after) = rest.split_once('\'')?;
        *out += text;
        let Some(more) = after.strip_prefix('\'') else { return Some(layout.len() - after.len()) };
        out.push('\'');
        rest = more;
    }
}

fn field(code: &str, moment: OffsetDateTime) -> Option<String> {
    let number = |value: u8| format!("{value:0width$}", width = code.len());
    let offset = |divider: &str| {
        let (hours, minutes, _) = moment.offset().as_hms();
        let sign = if moment.offset().is_negative() { '-' } else { '+' };
        format!("{sign}{:02}{divider}{:02}", hours.abs(), minutes.abs())
    };
    let half = if moment.hour() < 12 { "am" } else { "pm" };
    Some(match code {
        "YYYY" => format!("{:04}", moment.year()),
        "YY" => format!("{:02}", moment.year() % 100),
        "MMMM" => moment.month().to_string(),
        "MMM" => moment.month().to_string()[..3].to_owned(),
        "MM" | "M" => number(moment.month().into()),
        "DD" | "D" => number(moment.day()),
        "EEEE" => moment.weekday().to_string(),
        "EEE" => moment.weekday().to_string()[..3].to_owned(),
        "hh" | "h" => number(moment.hour()),
        "HH" | "H" => number((moment.hour() + 11) % 12 + 1),
        "AA" => half.to_uppercase(),
        "aa" => half.to_owned(),
        "mm" | "m" => number(moment.minute()),
        "ss" | "s" => number(moment.second()),
        "Z" if moment.offset().is_utc() => "Z".into(),
        "ZZZ" if moment.offset().is_utc() => "UTC".into(),
        "ZZZZZ" | "Z" => offset(":"),
        "ZZZZ" | "ZZZ" => offset(""),
        _ => return None,
    })
}
