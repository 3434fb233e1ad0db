//! Strategies. Their pools are small, so that equal values turn up often.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use provider_check_cty::{Bound, Number, Refinements, Type, Value};

pub const EDGES: &[&str] = &[
    "9007199254740992",
    "9007199254740993",
    "9223372036854775807",
    "9223372036854775808",
    "-9223372036854775808",
    "-9223372036854775809",
    "18446744073709551616",
    "0.1",
    "0.5",
    "1e400",
    "-1e400",
    "1e-400",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Unknowns {
    With,
    Without,
}

pub fn number() -> impl Strategy<Value = Number> {
    prop_oneof![
        (-2..3_i64).prop_map(Number::from),
        any::<i64>().prop_map(Number::from),
        select(EDGES).prop_map(|text| text.parse().expect("an edge is a number")),
    ]
}

fn text() -> impl Strategy<Value = String> {
    let pieces = &["a", "b", "é", "e\u{301}", "\"", "\\", "\n", "\0", "<", "\u{2028}", "😀"][..];
    vec(select(pieces), 0..3).prop_map(|pieces| pieces.concat())
}

pub fn ty() -> impl Strategy<Value = Type> {
    select(vec![Type::String, Type::Number, Type::Bool]).prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(Type::list),
            inner.clone().prop_map(Type::set),
            inner.clone().prop_map(Type::map),
            vec(inner.clone(), 0..3).prop_map(Type::tuple),
            vec((text(), inner), 0..3).prop_map(Type::object),
        ]
    })
}

/// Never contradictory.
pub fn refinements() -> impl Strategy<Value = Refinements> {
    let range = (-2..2_i64, 1..3_i64, any::<[Option<bool>; 2]>());
    let lengths = (0..3_u64, proptest::option::of(0..3_u64));
    (any::<bool>(), text(), range, lengths).prop_map(|(not_null, prefix, range, lengths)| {
        let ((start, width, [lower, upper]), (min_length, more)) = (range, lengths);
        Refinements {
            not_null,
            prefix: prefix.into(),
            lower: lower.map(|inclusive| Bound { value: start.into(), inclusive }),
            upper: upper.map(|inclusive| Bound { value: (start + width).into(), inclusive }),
            min_length,
            max_length: more.map(|more| min_length + more),
        }
    })
}

pub fn value_of(ty: &Type, unknowns: Unknowns) -> BoxedStrategy<Value> {
    let (known, null) = (known_value_of(ty, unknowns), Just(Value::Null(ty.clone())));
    if unknowns == Unknowns::Without {
        return prop_oneof![8 => known, 1 => null].boxed();
    }
    let (ty, unknown) = (ty.clone(), Just(Value::unknown(ty.clone())));
    let refined = refinements().prop_map(move |known| Value::refined(ty.clone(), known));
    prop_oneof![8 => known, 1 => null, 1 => unknown, 1 => refined].boxed()
}

fn known_value_of(ty: &Type, unknowns: Unknowns) -> BoxedStrategy<Value> {
    let inner = |ty: &Type| value_of(ty, unknowns);
    match ty.clone() {
        Type::Dynamic => Just(Value::Null(Type::Dynamic)).boxed(),
        Type::String => text().prop_map(Value::string).boxed(),
        Type::Number => number().prop_map(Value::Number).boxed(),
        Type::Bool => any::<bool>().prop_map(Value::Bool).boxed(),
        Type::List(of) => {
            vec(inner(&of), 0..4).prop_map(move |it| Value::list(Type::clone(&of), it)).boxed()
        }
        Type::Set(of) => {
            vec(inner(&of), 0..4).prop_map(move |it| Value::set(Type::clone(&of), it)).boxed()
        }
        Type::Map(of) => vec((text(), inner(&of)), 0..4)
            .prop_map(move |it| Value::map(Type::clone(&of), it))
            .boxed(),
        Type::Tuple(types) => {
            types.iter().map(inner).collect::<Vec<_>>().prop_map(Value::tuple).boxed()
        }
        Type::Object(object) => {
            let entries = object.attributes.iter().map(|(key, ty)| (Just(key.clone()), inner(ty)));
            entries.collect::<Vec<_>>().prop_map(Value::object).boxed()
        }
    }
}

pub fn value(unknowns: Unknowns) -> impl Strategy<Value = Value> {
    ty().prop_flat_map(move |ty| value_of(&ty, unknowns))
}

/// A type and two to seven values of it.
pub fn values(unknowns: Unknowns) -> impl Strategy<Value = (Type, Vec<Value>)> {
    ty().prop_flat_map(move |ty| (Just(ty.clone()), vec(value_of(&ty, unknowns), 2..8)))
}
