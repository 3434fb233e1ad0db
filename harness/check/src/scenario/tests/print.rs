use cty::{Number, Type, Value};

use super::*;

#[test]
fn a_tidy_file_is_printed_as_it_was_written() {
    let text = include_str!("everything.hcl");
    assert_eq!(print_scenario(&scenarios(text).unwrap()[0]), text);
}

#[test]
fn printed_expressions_mean_the_same() {
    for (text, _) in super::evaluate::recorded() {
        let printed = print_expr(&expr(text).unwrap());
        assert_eq!(print_expr(&expr(&printed).unwrap()), printed, "{text}");
        assert_eq!(eval(&printed).ok(), eval(text).ok(), "{text} as {printed}");
    }
}

#[test]
fn a_run_of_unary_operators_gains_no_parentheses() {
    for text in [format!("1 + {}x % 3", "!".repeat(61)), "--x".into(), "-!-x".into()] {
        assert_eq!(print_expr(&expr(&text).unwrap()), text);
    }
}

fn assert_survives(value: Value) {
    let printed = print_expr(&value.clone().into());
    assert_eq!(eval(&printed).map_err(|error| complaint(&error)), Ok(value), "{printed}");
}

#[test]
fn every_short_string_of_awkward_characters_survives() {
    let alphabet = ["", "$", "%", "{", "}", "\\", "\"", "~", "\n", "\0", "é", "\u{e0001}"];
    let pairs = || alphabet.iter().flat_map(|a| alphabet.iter().map(move |b| format!("{a}{b}")));
    for first in pairs() {
        let texts: Vec<_> = pairs().map(|second| Value::string(first.clone() + &second)).collect();
        assert_survives(Value::tuple(texts));
        assert_survives(Value::object([(first.as_str(), Value::int(1)), ("for", Value::int(2))]));
        let parts = vec![Value::string(first.as_str()).into(), Value::int(1).into()];
        let printed = print_expr(&ExprKind::Template(parts).into());
        assert_eq!(eval(&printed).unwrap(), Value::string(first + "1"));
    }
}

#[test]
fn numbers_and_types_survive() {
    for text in ["0", "-1", "0.1", "-1e400", "123e-400", "18446744073709551617"] {
        assert_survives(Value::Number(text.parse().unwrap()));
    }
    assert_survives(Value::tuple([true, false].map(|sign| Value::Number(Number::infinity(sign)))));
    let object = Type::object([("a", Type::set(Type::Number)), ("b", Type::tuple([Type::Bool]))]);
    for ty in [Type::String, Type::Dynamic, Type::map(Type::list(Type::String)), object] {
        assert_survives(Value::Null(ty.clone()));
        assert_survives(Value::list(ty.clone(), []));
        assert_survives(Value::set(ty.clone(), []));
        assert_survives(Value::map::<&str>(ty.clone(), []));
        assert_survives(Value::list(ty.clone(), [Value::Null(ty)]));
    }
    assert_survives((0..100).fold(Value::int(1), |inner, _| Value::tuple([inner])));
}
