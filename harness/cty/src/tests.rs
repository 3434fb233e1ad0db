//! Tests of operations on whole values, and helpers for the other tests.

use crate::{Bound, Refinements, Type, Value, json};

pub(crate) fn ty(type_json: &str) -> Type {
    Type::from_json(type_json.as_bytes()).unwrap()
}

pub(crate) fn typed(value_json: &str, type_json: &str) -> Value {
    json::decode(value_json.as_bytes(), &ty(type_json)).unwrap().value
}

fn unknown() -> Value {
    Value::unknown(Type::String)
}

#[test]
fn sets_merge_only_what_is_certainly_equal() {
    let null = Value::Null(Type::String);
    let known = ["e\u{301}", "b", "é"].map(Value::string);
    let set = Value::set(
        Type::String,
        [null.clone(), unknown(), null, unknown()].into_iter().chain(known),
    );
    assert_eq!(set.to_string(), r#"["b", "é", (unknown), (unknown), null]"#);
    assert_eq!(set.length_range(), (1, Some(5)));
}

#[test]
fn composite_elements_sort_by_their_text() {
    let set = typed("[[9],[10],[null],[9.0],[1e10]]", r#"["set",["list","number"]]"#);
    assert_eq!(set.to_string(), "[[10], [10000000000], [9], [null]]");
}

#[test]
fn sets_are_equal_even_where_their_order_is_open() {
    let sets = r#"["set",["list","number"]]"#;
    let a = typed("[[100000000001],[100000000002],[100000000001]]", sets);
    assert_eq!(a.equals(&typed("[[100000000002],[100000000001]]", sets)), Some(true));
    assert_eq!(a.equals(&typed("[[100000000003],[100000000001]]", sets)), Some(false));
}

#[test]
fn equality_has_three_answers() {
    let list = |item| Value::list(Type::String, [item]);
    assert_eq!(Value::Null(Type::Bool).equals(&Value::Null(Type::String)), Some(true));
    assert_eq!(list(unknown()).equals(&list(Value::string("a"))), None);
    assert_eq!(list(unknown()).equals(&Value::list(Type::String, [])), Some(false));
    assert_eq!(list(Value::string("a")).equals(&Value::tuple([Value::string("a")])), Some(false));
    assert_eq!(unknown().equals(&Value::int(1)), Some(false));
}

#[test]
fn refinements_rule_values_out() {
    let prefixed = Refinements { not_null: true, prefix: "p-".into(), ..Refinements::default() };
    let text = Value::refined(Type::String, prefixed);
    assert!(text.could_become(&Value::string("p-1")) && text.could_become(&unknown()));
    assert!(!text.could_become(&Value::string("q")));
    assert!(!text.could_become(&Value::Null(Type::String)));
    assert_eq!(text.without_refinements(), unknown());

    let lower = Some(Bound { value: 1_i64.into(), inclusive: false });
    let number = Value::refined(Type::Number, Refinements { lower, ..Refinements::default() });
    assert!(number.could_become(&Value::int(2)) && !number.could_become(&Value::int(1)));
}

#[test]
fn conformance_lists_every_departure() {
    let given = ty(r#"["object",{"a":["list","bool"],"d":"bool","x":"bool"}]"#);
    let want = ty(r#"["object",{"a":["list","string"],"b":"bool","d":"dynamic"}]"#);
    let errors: Vec<String> = given.conformance(&want).iter().map(ToString::to_string).collect();
    let expected = [
        r#"unsupported attribute "x""#,
        r#"missing required attribute "b""#,
        "a[*]: string required, but received bool",
    ];
    assert_eq!(errors, expected);
}

#[test]
fn paths_lead_to_the_values_inside() {
    let tags = Value::map(Type::String, [("k", unknown())]);
    let value = Value::object([("rule", Value::tuple([Value::int(1), tags]))]);
    let path = value.first_unknown().unwrap();
    assert_eq!((path.to_string(), value.at(&path)), (r#"rule[1]["k"]"#.into(), Some(&unknown())));
    let mut visited = Vec::new();
    value.walk(&mut |path, _| visited.push(path.to_string()));
    assert_eq!(visited, ["", "rule", "rule[0]", "rule[1]", r#"rule[1]["k"]"#]);
    assert_eq!(value.unknown_as_null().to_string(), "{ rule = [1, { k = null }] }");
}

#[test]
fn sets_tell_zero_from_minus_zero() {
    let [zero, minus_zero] = ["0", "-0"].map(|text| Value::Number(text.parse().unwrap()));
    assert_eq!(zero.equals(&minus_zero), Some(true));
    let [zero, minus_zero] = [zero, minus_zero].map(|item| Value::set(Type::Number, [item]));
    assert_eq!(zero.equals(&minus_zero), Some(false));
}

#[test]
fn transform_rebuilds_sets() {
    let set = Value::set(Type::Number, [Value::int(1), Value::int(2)]);
    let flags =
        set.transform(&mut |path, value| if path.is_root() { value } else { Value::Bool(true) });
    assert_eq!(flags, Value::set(Type::Bool, [Value::Bool(true)]));
}

#[test]
fn strings_display_as_harmless_literals() {
    assert_eq!(Value::string("${a}\n\x1b\"").to_string(), r#""$${a}\n\u001b\"""#);
}
