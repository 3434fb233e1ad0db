//! The odd values that variations write.

use cty::{Number, Path, Type, Value};

use crate::play::Trace;
use crate::synth::{CONVERSIONS, Draft, Place, Synth};

pub(super) const NUMBERS: &[&str] = &[
    "0",
    "-1",
    "100",
    "0.5",
    "9007199254740993",
    "9223372036854775807",
    "-9223372036854775808",
    HUGE,
];

/// No number type of Go's holds it.
pub(super) const HUGE: &str = "1e400";

/// Each is one more than a narrow integer holds. They rise, since a size can make a provider slow.
const OVERFLOWS: [i64; 3] = [1 << 8, 1 << 16, 1 << 31];
pub(super) const MAX_EDGES: usize = 2 + OVERFLOWS.len();

/// A text is not made longer than this.
const MAX_LENGTH: f64 = 65_536.0;

pub(super) const TEXTS: &[&str] = &[
    "€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€",
    "a",
    " Mixed Case\n",
    "-1",
    "null",
    "a/b:c,d=%s\\\"",
    "99999999999999999999",
];

pub(super) const SHAPES: usize = 11;

/// Whether it is one of the odd values that a variation writes.
pub(super) fn is_probe(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            NUMBERS.iter().any(|it| it.parse().is_ok_and(|it: Number| it == *number))
                || number.to_i64().is_some_and(|it| OVERFLOWS.contains(&it))
        }
        Value::String(text) => text.is_empty() || TEXTS.contains(&text.as_str()),
        _ => false,
    }
}

/// Whether the number at this place decided how much the provider made, as a length does. The next
/// overflow would take gigabytes.
pub(super) fn is_size<'d>(
    mut drafts: impl Iterator<Item = &'d Draft>,
    place: &Path,
    trace: &Trace,
) -> bool {
    let size = OVERFLOWS[1];
    trace.largest_value >= size as usize
        && drafts.any(|it| it.at(place).and_then(Draft::as_value) == Some(&Value::int(size)))
}

/// Whether the place has a number that would keep a provider busy, if it is a size or a cost.
pub(super) fn is_large(draft: &Draft, place: &Path) -> bool {
    let value = draft.at(place).and_then(Draft::as_value);
    matches!(value, Some(Value::Number(number)) if number.to_f64() >= OVERFLOWS[0] as f64)
}

/// The greatest and the least value that the provider allows, and the overflows in between. Each
/// comes with a word on it.
pub(super) fn edges(synth: &Synth<'_>, place: &Place<'_>, valid: &str) -> Vec<(String, Draft)> {
    let (least, most) = synth.bounds(place);
    let told = most.into_iter().chain(least);
    if place.has_type(&Type::String) {
        let of_length = |length: f64| {
            let text = String::from_iter(
                valid.chars().chain(std::iter::repeat('a')).take(length as usize),
            );
            (format!("{length} letters"), Draft::text(&text))
        };
        return told.filter(|it| (1.0..=MAX_LENGTH).contains(it)).map(of_length).collect();
    }
    let is_inside =
        |it: &f64| least.is_none_or(|low| low < *it) && most.is_none_or(|high| *it < high);
    let all = told.chain(OVERFLOWS.map(|it| it as f64).into_iter().filter(is_inside));
    all.filter_map(Number::from_f64)
        .map(|it| (it.to_string(), Draft::Leaf(Value::Number(it))))
        .collect()
}

/// For a dynamic attribute, with a word on each.
pub(super) fn shapes() -> [(&'static str, Draft); SHAPES] {
    let [list, set, map] =
        CONVERSIONS.map(|name| move |it: Draft| Draft::Converted(name, it.into()));
    let (text, number) = (|| Draft::text("a"), || Draft::Leaf(Value::int(1)));
    let pair = |one, other| Draft::Items(vec![one, other]);
    let object = |one, other| Draft::Entries([("a".into(), one), ("b".into(), other)].into());
    [
        ("object", object(text(), number())),
        ("list", list(pair(text(), Draft::text("b")))),
        ("set", set(pair(text(), Draft::text("b")))),
        ("map", map(object(text(), text()))),
        ("tuple", pair(text(), number())),
        ("bool", Draft::Leaf(Value::Bool(true))),
        (
            "nested",
            object(
                list(Draft::Items(vec![object(text(), number())])),
                map(object(number(), number())),
            ),
        ),
        ("object with a null", object(text(), Draft::Null)),
        ("list with a null", list(pair(text(), Draft::Null))),
        ("object with an unknown", object(text(), text().unknown())),
        ("empty list", list(Draft::Items(Vec::new()))),
    ]
}

#[cfg(test)]
mod tests {
    use cty::Step;

    use super::*;
    use crate::model::{Diagnostic, Kind, Subject};
    use crate::play::testing::{TIMING, scenario, stage_with, step_on_thing};
    use crate::play::{Pool, Terms, play_scenario};

    fn words(name: &str, complaint: &str) -> Vec<String> {
        let (stage, thing) = (stage_with(""), Subject::new(Kind::Resource, "specimen_thing"));
        let mut synth = Synth::new(&stage.providers[0].schema.types[&thing].block);
        let path = Path(vec![Step::Attribute(name.into())]);
        let place = synth.root.follow(&path.0).0;
        synth.note_bounds(&[Diagnostic { path, ..Diagnostic::error(complaint, "") }]);
        edges(&synth, &place, "example").into_iter().map(|(word, _)| word).collect()
    }

    #[test]
    fn a_number_is_a_size_if_the_reply_is_as_large() {
        let stage = stage_with("");
        let is_size_with = |size: i64, letters: usize| {
            let arguments = format!("size = {size}\nnote = \"{}\"", "n".repeat(letters));
            let scenario = scenario(&step_on_thing("apply", &arguments, ""));
            let trace =
                play_scenario(&Pool::new(&stage).unwrap(), &scenario, Terms::as_written(TIMING));
            assert_eq!(trace.applies(), 1);
            let draft = Draft::Entries([("size".into(), Draft::Leaf(Value::int(size)))].into());
            is_size([&draft].into_iter(), &Path(vec![Step::Attribute("size".into())]), &trace)
        };
        assert!(is_size_with(65_536, 65_536));
        assert!(!is_size_with(65_536, 10));
        assert!(!is_size_with(256, 65_536));
    }

    #[test]
    fn zero_and_negative_numbers_are_never_large() {
        let drafts = [-1 << 40, 0, 100, 256, 1 << 31].map(|it| Draft::Leaf(Value::int(it)));
        let are_large = drafts.map(|it| is_large(&it, &Path(Vec::new())));
        assert_eq!(are_large, [false, false, false, true, true]);
    }

    #[test]
    fn edges_keep_to_the_bounds_that_the_provider_told() {
        assert_eq!(
            words("size", "expected size to be in the range (5 - 1000), got 0"),
            ["1000", "5", "256"]
        );
        assert_eq!(words("size", "no"), ["256", "65536", "2147483648"]);
        assert_eq!(words("name", "length must be at most 63, got: 70"), ["63 letters"]);
        assert!(words("name", "value must be at most 63").is_empty());
    }
}
