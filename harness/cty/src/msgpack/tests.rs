use super::{decode, encode};
use crate::ErrorKind::{self, CrashesCore, Invalid, Limit};
use crate::tests::ty;
use crate::{MAX_DEPTH, Type, Value};

const PAIR: &str = r#"["object",{"a":"number","b":"number"}]"#;
const NUMBERS: &str = r#"["list","number"]"#;
const DYNAMICS: &str = r#"["list","dynamic"]"#;

fn read(bytes: &[u8], type_json: &str) -> Value {
    decode(bytes, &ty(type_json)).unwrap().value
}

fn failure(bytes: &[u8], type_json: &str) -> (ErrorKind, String) {
    let error = decode(bytes, &ty(type_json)).unwrap_err();
    (error.kind, error.path.to_string())
}

#[test]
fn what_core_writes_comes_back_byte_for_byte() {
    let cases: [(&[u8], &str); 7] = [
        (b"\x94\x01\xd1\xff\x00\xa30.1\xb39223372036854775808", NUMBERS),
        (b"\x92\xcb\x3f\xb9\x99\x99\x99\x99\x99\x9a\xcb\x7f\xf0\0\0\0\0\0\0", NUMBERS),
        (b"\x82\xa1a\xc0\xa1b\xd4\0\0", PAIR),
        (b"\xc7\x07\x0c\x82\x01\xc2\x02\xa2p-", r#""string""#),
        (b"\xc7\x09\x0c\x82\x03\x92\x01\xc3\x04\x92\x05\xc2", r#""number""#),
        (b"\xc7\x05\x0c\x82\x05\x01\x06\x02", NUMBERS),
        (b"\x91\x92\xc4\x06\"bool\"\xc0", DYNAMICS),
    ];
    for (bytes, type_json) in cases {
        assert_eq!(encode(&read(bytes, type_json), &ty(type_json)).unwrap(), bytes);
    }
}

#[test]
fn text_that_is_exactly_a_float_is_sent_as_one() {
    let half = Value::string("0.5");
    assert_eq!(encode(&half, &Type::Number).unwrap(), b"\xcb\x3f\xe0\0\0\0\0\0\0");
}

#[test]
fn accepts_what_go_cty_accepts() {
    let cases: [(&[u8], &str, &str); 9] = [
        (b"\xc4\x01a trailing", r#""string""#, r#""a""#),
        (b"\x91\xc4\x031e2", NUMBERS, "[100]"),
        (b"\x80", PAIR, "{}"),
        (b"\x82\xa1b\x02\xa1a\x01", PAIR, "{ a = 1, b = 2 }"),
        (b"\x83\x07\x01\xa1k\x02\xa1k\x03", r#"["map","number"]"#, r#"{ "" = 1, k = 3 }"#),
        (b"\xc7\x00\x63", PAIR, "(unknown)"),
        (b"\xc7\x03\x0c\x81\x01\xc3", PAIR, "null"),
        (b"\xc7\x07\x0c\x83\x01\xc2\x05\x02\x06\x02", NUMBERS, "[(unknown), (unknown)]"),
        (b"\xc7\x0b\x0c\x83\x01\xc2\x03\x92\x07\xc3\x04\x92\x07\xc3", r#""number""#, "7"),
    ];
    for (bytes, type_json, shown) in cases {
        assert_eq!(read(bytes, type_json).to_string(), shown);
    }
}

#[test]
fn an_untyped_null_takes_its_neighbours_type() {
    let list = Value::list(Type::Bool, [Value::Null(Type::Bool), Value::Bool(true)]);
    assert_eq!(read(b"\x92\xc0\x92\xc4\x06\"bool\"\xc3", DYNAMICS), list);
}

#[test]
fn bad_input_is_refused_with_its_path() {
    let cases: [(&[u8], &str, ErrorKind, &str); 11] = [
        (b"\xdd\xff\xff\xff\xff\x01", NUMBERS, Invalid, "[1]"),
        (b"\x82\xa1a\xdb\xff\xff\xff\xff", PAIR, Invalid, "a"),
        (b"\x82\xa1a\x01\xa1a\x02", PAIR, Invalid, "a"),
        (b"\x81\xa1a\x01", PAIR, Invalid, ""),
        (b"\x91\xd5\x01\0\0", NUMBERS, Invalid, "[0]"),
        (b"\x91\xca\x7f\xc0\0\0", NUMBERS, CrashesCore, "[0]"),
        (b"\x92\x92\xa6\"bool\"\xc3\x92\xa8\"number\"\x01", DYNAMICS, CrashesCore, "[1]"),
        (b"\xc7\x05\x0c\x82\x05\x02\x06\x01", NUMBERS, CrashesCore, ""),
        (b"\x91\xc7\x03\x0c\x81\x03\x90", NUMBERS, CrashesCore, "[0]"),
        (b"\x91\xab1e999999999", NUMBERS, Limit, "[0]"),
        (b"\xc7\x0f\x0c\x83\x01\xc2\x05\xce\x7f\0\0\0\x06\xce\x7f\0\0\0", NUMBERS, Limit, ""),
    ];
    for (bytes, type_json, kind, path) in cases {
        assert_eq!(failure(bytes, type_json), (kind, path.into()), "{bytes:x?}");
    }
}

#[test]
fn many_huge_numbers_are_refused() {
    let bytes = [&b"\xdc\x27\x10"[..], &b"\xa61e4000".repeat(10_000)].concat();
    assert_eq!(failure(&bytes, NUMBERS).0, Limit);
}

#[test]
fn nesting_works_up_to_the_limit_and_no_further() {
    let nested = |depth| [b"\x92\xb1[\"set\",\"dynamic\"]\x91".repeat(depth), vec![0xc0]].concat();
    let deepest = read(&nested(MAX_DEPTH), r#""dynamic""#);
    assert_eq!(deepest.to_string().len(), 2 * MAX_DEPTH + 4);
    assert_eq!(read(&encode(&deepest, &Type::Dynamic).unwrap(), r#""dynamic""#), deepest);
    assert_eq!(deepest.transform(&mut |_, value| value).equals(&deepest), Some(true));
    assert_eq!(failure(&nested(100_000), r#""dynamic""#).0, Limit);
    assert_eq!(failure(&b"\x92\xa9\"dynamic\"".repeat(100_000), r#""dynamic""#).0, Limit);
}

#[test]
fn invalid_utf8_is_repaired_and_flagged() {
    let map = ty(r#"["map",["list","string"]]"#);
    let decoded = decode(b"\x81\xa1k\x92\xa1a\xa2\xe2\x82", &map).unwrap();
    assert_eq!(decoded.value.to_string(), "{ k = [\"a\", \"\u{fffd}\u{fffd}\"] }");
    let paths: Vec<String> = decoded.invalid_utf8.iter().map(ToString::to_string).collect();
    assert_eq!(paths, [r#"["k"][1]"#]);
}
