use super::{decode, decode_untyped, encode, encode_untyped};
use crate::ErrorKind::{CrashesCore, Infinity, Invalid, Limit};
use crate::tests::{ty, typed};
use crate::{Number, Type, Value};

const RECORD: &str = r#"["object",{"a":"string","b":"dynamic","c":"bool"}]"#;

#[test]
fn reads_leniently_and_writes_as_go_does() {
    let cases = [
        (r#"{"c":"1","a":1.50} more"#, r#"{"a":"1.50","b":null,"c":true}"#),
        (r#"{"a":"x","a":"<\ud83d\ude00\ud83d\b"}"#, r#"{"a":"\u003c😀�\b","b":null,"c":null}"#),
        (
            r#"{"b":{"type":["set","number"],"value":[2,"1e0",2]}}"#,
            r#"{"a":null,"b":{"value":[1,2],"type":["set","number"]},"c":null}"#,
        ),
    ];
    for (input, output) in cases {
        assert_eq!(encode(&typed(input, RECORD), &ty(RECORD)).unwrap(), output.as_bytes());
    }
}

#[test]
fn bad_input_is_refused_with_its_path() {
    let deep = format!(r#"{{"b":{{"value":{}"#, "[".repeat(100_000));
    for (input, kind, path) in [
        (r#"{"c":1}"#, Invalid, "c"),
        (r#"{"d":1}"#, Invalid, ""),
        (r#"{"a":"x",}"#, Invalid, ""),
        (r#"{"b":{"value":1}}"#, Invalid, "b"),
        (r#"{"b":{"value":[],"type":["tuple",["bool"]]}}"#, CrashesCore, "b"),
        (r#"{"b":{"value":1e999999999,"type":"number"}}"#, Limit, "b"),
        (&deep, Limit, "b"),
    ] {
        let error = decode(input.as_bytes(), &ty(RECORD)).unwrap_err();
        assert_eq!((error.kind, error.path.to_string()), (kind, path.into()), "{input:.60}");
    }
}

#[test]
fn filling_in_attributes_is_limited() {
    let wide = Type::list(Type::object((0..1_000).map(|n| (format!("a{n}"), Type::Bool))));
    let input = format!("[{}{{}}]", "{},".repeat(100_000));
    assert_eq!(decode(input.as_bytes(), &wide).unwrap_err().kind, Limit);
}

#[test]
fn invalid_utf8_is_flagged() {
    let decoded = decode(b"{\"a\":\"\\n\xff\"}", &ty(RECORD)).unwrap();
    assert_eq!(decoded.value.get("a"), Some(&Value::string("\n\u{fffd}")));
    assert_eq!(decoded.invalid_utf8[0].to_string(), "a");
}

#[test]
fn infinity_and_unknowns_cannot_be_written() {
    let infinite = Value::object([("n", Value::Number(Number::infinity(false)))]);
    let error = encode_untyped(&infinite).unwrap_err();
    assert_eq!((error.kind, error.path.to_string()), (Infinity, "n".into()));
    assert_eq!(encode(&Value::unknown(Type::Bool), &Type::Bool).unwrap_err().kind, Invalid);
}

#[test]
fn untyped_json_implies_tuples_and_objects() {
    let text = br#"{"a":[1,null,"x"]}"#;
    let value = decode_untyped(text).unwrap();
    assert_eq!(value.ty().to_string(), "object({ a = tuple([number, any, string]) })");
    assert_eq!(encode_untyped(&value).unwrap(), text);
    assert!(decode_untyped(b"1 2").is_err());
    assert!(decode_untyped(br#"{"a":1,"a":"x"}"#).is_err());
    assert_eq!(decode_untyped(&b"[".repeat(100_000)).unwrap_err().kind, Limit);
}

#[test]
fn types_round_trip_and_bad_ones_are_refused() {
    let text = r#"["object",{"a":["map","bool"],"b":["tuple",["dynamic"]]},["a"]]"#;
    assert_eq!(ty(text).to_json(), text);
    assert_eq!(ty(r#"["tuple",null]"#), Type::tuple([]));
    for (text, kind) in [
        (r#""list""#, Invalid),
        (r#"["list","bool","bool"]"#, Invalid),
        (r#""bool" 1"#, Invalid),
        (r#"["object",{},["a"]]"#, CrashesCore),
        (&r#"["list","#.repeat(100_000), Limit),
    ] {
        assert_eq!(Type::from_json(text.as_bytes()).unwrap_err().kind, kind, "{text:.60}");
    }
}
