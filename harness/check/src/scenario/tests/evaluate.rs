use cty::{Refinements, Type, Value};

use super::*;

/// Each line is an expression, `=>`, and what OpenTofu 1.11 makes of it.
pub(super) fn recorded() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("expressions.txt").lines().map(|line| line.rsplit_once("  =>  ").unwrap())
}

#[test]
fn expressions_give_what_opentofu_gives() {
    let mut wrong = Vec::new();
    for (text, expected) in recorded() {
        let expected = (expected != "error").then(|| eval(expected).unwrap());
        let actual = evaluate(&expr(text).unwrap(), &Planning);
        // The console doesn't show the element type of an empty collection, or of a null one.
        let shown = |value: &Value| print_expr(&loosely(value).into());
        if actual.as_ref().ok().map(shown) != expected.as_ref().map(shown) {
            wrong.push(format!("{text}\n  gave {:?}", actual.as_ref().map(shown)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn loosely(value: &Value) -> Value {
    match value {
        Value::List(_, items) if items.is_empty() => Value::list(Type::Dynamic, []),
        Value::Tuple(items) => Value::tuple(items.iter().map(loosely)),
        _ => value.clone(),
    }
}

#[test]
fn heredocs_are_dedented_and_ended_as_in_core() {
    for (text, expected) in [
        ("<<A\nA", ""),
        ("<<A\n  a\\n\nA b\n  A", "  a\\n\nA b\n"),
        ("<<-A\n    a\n\n \n      ${1}\n    A", "a\n\n \n  1\n"),
        ("<<-A\n  a\n${1}\n  A", "  a\n1\n"),
        ("<<-A\r\n\t\ta\r\n\tb\r\n\tA", "\ta\r\nb\r\n"),
        ("<<A\n%{ for x in [1, 2] ~}\n  ${x}\n%{ endfor ~}\nA", "  1\n  2\n"),
        ("<<A\n${1}\nA", "1\n"),
        ("trimspace(<<A\n${<<B\nb\nB\n}\nA\n)", "b"),
    ] {
        assert_eq!(eval(text).unwrap(), Value::string(expected), "{text}");
    }
}

fn starting_with(prefix: &str) -> Value {
    let known = Refinements { not_null: true, prefix: prefix.into(), ..Refinements::default() };
    Value::refined(Type::String, known)
}

#[test]
fn unknown_strings_keep_the_prefix_that_core_sends() {
    for (text, prefix) in [
        (r#""p-${var.text}-q""#, "p-"),
        (r#""name${var.any}""#, "nam"),
        (r#""${var.text}-""#, ""),
        (r#"format("id/%s", var.text)"#, "id/"),
        ("jsonencode({ a = var.text })", "{"),
        ("upper(var.text)", ""),
        ("join(\",\", [var.text])", ""),
        ("var.any ? \"a\" : \"b\"", ""),
        ("uuid()", ""),
        ("timestamp()", ""),
    ] {
        assert_eq!(eval(text).unwrap(), starting_with(prefix), "{text}");
    }
}

#[test]
fn unknowns_spread_only_as_far_as_they_must() {
    for text in [
        "var.any.a[0]",
        "{ (var.text) = 1 }",
        "[for x in var.list : x]",
        "[for x in [1] : x if var.any]",
        "try([var.text], 1)",
        "max(var.list...)",
        "flatten([var.list])",
        "merge({}, var.any)",
        "unknown([1])",
        "unknown(null)",
    ] {
        assert_eq!(eval(text).unwrap(), Value::unknown(Type::Dynamic), "{text}");
    }
    for text in ["\"${var.text}\"", "var.list[3]", "unknown(\"a\")", "tostring(var.any)"] {
        assert_eq!(eval(text).unwrap(), Value::unknown(Type::String), "{text}");
    }
    for text in [
        "var.any || true",
        "lookup({ a = true, b = var.text }, \"a\")",
        "!(false && var.any)",
        "length([var.text, 1]) == 2",
        "\"a${var.text}\" != null",
        "startswith(\"a-${var.text}\", \"a\")",
        "contains([var.text, \"a\"], \"a\")",
        "keys({ a = var.text })[0] == \"a\"",
    ] {
        assert_eq!(eval(text).unwrap(), Value::Bool(true), "{text}");
    }
    assert_eq!(evaluate(&expr("unknown(1)").unwrap(), &Constant).unwrap(), Value::int(1));
}

#[test]
fn files_and_providers_are_reached_through_the_scope() {
    for (text, expected) in [
        (r#"templatefile("list.tftpl", { names = [1, 2] })"#, r#""- \"1\\n\"\n- \"2\\n\"\n""#),
        (r#"[fileexists("list.tftpl"), fileexists("other")]"#, "[true, false]"),
        (r#"filesha256("list.tftpl")"#, r#"sha256(file("list.tftpl"))"#),
        (r#"[abspath("a/../b"), pathexpand("~/c")]"#, r#"["/work/b", "/work/c"]"#),
        ("provider::time::parse(1, [2]...)", r#"["time", "parse", [1, 2]]"#),
    ] {
        assert_eq!(eval(text).unwrap(), eval(expected).unwrap(), "{text}");
    }
}

#[test]
fn errors_point_at_the_cause() {
    for (text, expected) in [
        ("lenght([])", "1:1 there is no function `lenght` (did you mean `length`?)"),
        ("\"é ${ { name = 1 }.nme }\"", "1:7 this has no attribute `nme` (did you mean `name`?)"),
        ("<<-A\n  a\n  ${upper([])}\n  A", "3:11 `upper`: expected a string, found a tuple"),
        ("upper()", "1:1 `upper`: expected 1 argument, found 0"),
        ("\"%{ if true }a\"", "1:2 this has no `%{ endif }`"),
        ("templatefile(\"list.tftpl\", {})", "1:13 the template is given no `names`"),
        ("templatefile(\"self.tftpl\", {})", "1:3 `templatefile`: a template can't load another"),
    ] {
        assert_eq!(complaint(&eval(text).unwrap_err()), expected);
    }
}

#[test]
fn a_lenient_scope_hears_only_of_errors_that_count() {
    struct Lenient(std::cell::RefCell<Vec<String>>);
    impl Scope for Lenient {
        fn lookup(&self, reference: &Reference) -> Result<Value, String> {
            Err(reference.to_string())
        }
        fn planning(&self) -> bool {
            false
        }
        fn call_provider(&self, _: &str, name: &str, _: Vec<Value>) -> Result<Value, String> {
            Err(name.into())
        }
        fn read_file(&self, path: &str) -> Result<Vec<u8>, String> {
            Err(path.into())
        }
        fn recover(&self, error: &SourceError) -> Option<Value> {
            self.0.borrow_mut().push(error.message.clone());
            Some(Value::string("x"))
        }
    }
    let scope = Lenient(Vec::new().into());
    let text = r#"["a-${aws_vpc.main.id}", try(var.a, 1), true ? 2 : var.b]"#;
    assert_eq!(evaluate(&expr(text).unwrap(), &scope).unwrap(), eval(r#"["a-x", 1, 2]"#).unwrap());
    assert_eq!(scope.0.into_inner(), ["aws_vpc.main"]);
}

#[test]
fn references_leave_out_bound_names() {
    let text =
        "[for x in var.a : [x.y, data.t.n.id[count.index], t.n[*].id, self.id, each.value.z]]";
    let found = expr(text).unwrap().references();
    let names: Vec<_> = found.iter().map(|(reference, _)| reference.to_string()).collect();
    assert_eq!(names, ["var.a", "data.t.n", "count.index", "t.n", "self", "each.value"]);
}
