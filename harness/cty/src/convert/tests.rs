use super::{convert, unify};
use crate::json::decode_untyped;
use crate::tests::{ty, typed};
use crate::{Error, Type, Value};

fn converted(json: &str, type_json: &str) -> Result<Value, Error> {
    convert(&decode_untyped(json.as_bytes()).unwrap(), &ty(type_json))
}

#[test]
fn literals_become_the_wanted_type() {
    let optional = r#"["object",{"a":"number","b":"bool"},["b"]]"#;
    let required = r#"["object",{"a":"number","b":"bool"}]"#;
    let strings = r#"["list","string"]"#;
    for (input, want, output, result_type) in [
        (r#"[1,"a",null]"#, r#"["list","dynamic"]"#, r#"["1","a",null]"#, strings),
        (r#"["2",1,2]"#, r#"["set","number"]"#, "[1,2]", r#"["set","number"]"#),
        (r#"{"a":"1","extra":0}"#, optional, r#"{"a":1}"#, required),
        ("null", optional, "null", required),
        (
            r#"{"x":[1],"y":["a"]}"#,
            r#"["map",["list","dynamic"]]"#,
            r#"{"x":["1"],"y":["a"]}"#,
            r#"["map",["list","string"]]"#,
        ),
    ] {
        assert_eq!(converted(input, want), Ok(typed(output, result_type)), "{input}");
    }
}

#[test]
fn failures_say_where() {
    for (input, want, message) in [
        (r#"{"k":"x"}"#, r#"["map","number"]"#, r#"["k"]: a number is required"#),
        ("[true]", r#"["list","number"]"#, "[0]: number required, but have bool"),
        ("{}", r#"["object",{"a":"bool"}]"#, r#"attribute "a" is required"#),
        ("[1,true]", r#"["list","dynamic"]"#, "all elements must have the same type"),
    ] {
        assert_eq!(converted(input, want).unwrap_err().to_string(), message);
    }
}

#[test]
fn an_unknown_tuple_keeps_its_length() {
    let unknown = Value::unknown(Type::tuple([Type::Bool, Type::Bool]));
    let set = convert(&unknown, &Type::set(Type::Dynamic)).unwrap();
    assert_eq!((set.ty(), set.length_range()), (Type::set(Type::Bool), (1, Some(2))));
}

#[test]
fn unify_finds_the_most_general_type() {
    for (a, b, common) in [
        (r#""number""#, r#""string""#, Some("string")),
        (r#""number""#, r#""bool""#, None),
        (r#""dynamic""#, r#""bool""#, Some("bool")),
        (r#"["set","bool"]"#, r#"["list","string"]"#, Some("list(string)")),
        (r#"["tuple",[]]"#, r#"["tuple",["bool"]]"#, Some("list(bool)")),
        (r#"["object",{"a":"bool"}]"#, r#"["object",{"b":"string"}]"#, Some("map(string)")),
        (r#"["object",{}]"#, r#"["tuple",[]]"#, None),
    ] {
        assert_eq!(unify(&[ty(a), ty(b)]).map(|ty| ty.to_string()).as_deref(), common, "{a} {b}");
    }
}
