use cty::{Path, Step, Type, Value};

use super::*;
use crate::model::schema::{Attribute, Block, NestedBlock, Nesting, Shape};

fn optional(shape: Shape) -> Attribute {
    Attribute { shape, optional: true, ..Attribute::default() }
}

fn block(attributes: Vec<(&str, Attribute)>, blocks: Vec<(&str, Nesting, i64, Block)>) -> Block {
    let nested = |(name, nesting, max_items, block): (&str, _, _, Block)| {
        (name.into(), NestedBlock { nesting, block: block.into(), min_items: 0, max_items })
    };
    Block {
        attributes: attributes.into_iter().map(|(name, item)| (name.into(), item)).collect(),
        blocks: blocks.into_iter().map(nested).collect(),
        ..Block::default()
    }
}

fn schema() -> Block {
    let plain = |ty| optional(Shape::Plain(ty));
    let rule = || {
        let port = Attribute { required: true, optional: false, ..plain(Type::Number) };
        block(vec![("port", port), ("note", plain(Type::String))], vec![])
    };
    block(
        vec![
            ("any", plain(Type::Dynamic)),
            ("tags", plain(Type::map(Type::String))),
            ("ports", optional(Shape::Nested(Nesting::List, rule().into()))),
        ],
        vec![
            ("rule", Nesting::List, 2, rule()),
            ("named", Nesting::Map, 0, rule()),
            ("unique", Nesting::Set, 0, rule()),
            ("single", Nesting::Single, 0, rule()),
            ("mixed", Nesting::List, 0, block(vec![("any", plain(Type::Dynamic))], vec![])),
        ],
    )
}

fn body(text: &str) -> Body {
    let module = parse_module(&Source::new("main.tf", format!("resource t n {{\n{text}\n}}")));
    assert!(module.skipped.is_empty(), "{:?}", module.skipped);
    module.config.objects[0].body.clone()
}

fn decoded(text: &str) -> Result<Value, SourceError> {
    decode(&body(text), &schema(), &Planning)
}

const FULL: &str = r#"any = toset([1])
tags = { a = 1, b = null }
ports = [{ port = "80" }, { port = null, note = "n" }]
rule { port = 1 }
dynamic "rule" {
  for_each = { k = 2 }
  iterator = it
  content {
    port = it.value
    note = it.key
  }
}
named "x" { port = 3 }
unique { port = 4 }
unique { port = 4 }
mixed { any = 1 }
mixed { any = "a" }"#;

#[test]
fn values_take_the_types_of_the_schema() {
    assert_eq!(decoded("").unwrap(), schema().empty_value());
    let value = decoded(FULL).unwrap();
    assert!(value.conformance(schema().ty()).is_empty());
    let expected = r#"{"any":[1],"mixed":[{"any":1},{"any":"a"}],"named":{"x":{"note":null,"port":3}},
        "ports":[{"note":null,"port":80},{"note":"n","port":null}],
        "rule":[{"note":null,"port":1},{"note":"k","port":2}],"single":null,
        "tags":{"a":"1","b":null},"unique":[{"note":null,"port":4}]}"#;
    let json = String::from_utf8(cty::json::encode_untyped(&value).unwrap()).unwrap();
    assert_eq!(json, expected.split_whitespace().collect::<String>());
}

#[test]
fn an_unknown_dynamic_block_hides_its_static_neighbours() {
    let text = "rule { port = 1 }\ndynamic rule {\nfor_each = var.list\ncontent { port = 1 }\n}";
    let ty = schema().ty().attribute("rule").unwrap().clone();
    assert_eq!(decoded(text).unwrap().get("rule"), Some(&Value::unknown(ty)));
}

#[test]
fn an_unknown_dynamic_single_block_is_there_with_unknown_arguments() {
    let text = "dynamic single {\nfor_each = var.list\ncontent { port = 1 }\n}";
    let wanted = [("note", Value::Null(Type::String)), ("port", Value::unknown(Type::Number))];
    assert_eq!(decoded(text).unwrap().get("single"), Some(&Value::object(wanted)));
}

#[test]
fn a_list_of_objects_may_be_written_as_blocks() {
    let ty = Type::list(Type::object([("a", Type::Number), ("b", Type::String)]));
    let legacy = block(vec![("ingress", optional(Shape::Plain(ty)))], vec![]);
    let value = decode(&body("ingress { a = 1 }"), &legacy, &Planning).unwrap();
    assert_eq!(value, eval("{ ingress = tolist([{ a = 1, b = tostring(null) }]) }").unwrap());
}

#[test]
fn mistakes_are_named_at_their_place() {
    for (text, expected) in [
        ("tag = {}", "2:1 there is no argument `tag` here (did you mean `tags`?)"),
        ("tags {}", "2:1 there is no block `tags` here (it is an argument: write `tags = ..`)"),
        ("rule {}", "2:1 the required argument `port` is missing"),
        ("named { port = 1 }", "2:1 a `named` block takes one label, its key"),
        ("single { port = 1 }\nsingle { port = 1 }", "3:1 too many `single` blocks: the most is 1"),
        (
            "named a { port = 1 }\nnamed a { port = 1 }",
            "3:1 two `named` blocks have the label \"a\"",
        ),
        ("ports = [\n{ port = 1 },\n{ port = [] }]", "4:3 wrong value for `ports[1].port`"),
    ] {
        let said = complaint(&decoded(text).unwrap_err());
        assert!(said.starts_with(expected), "{said}");
    }
}

#[test]
fn a_path_leads_to_the_nearest_written_thing() {
    let line = |steps: Vec<Step>| body(FULL).span_of(&Path(steps)).position().unwrap();
    let name = |name: &str| Step::Attribute(name.into());
    assert_eq!(line(vec![name("tags"), Step::Key("b".into())]), (3, 17));
    assert_eq!(line(vec![name("mixed"), Step::Index(1), name("any")]), (18, 9));
    assert_eq!(line(vec![name("named"), Step::Key("x".into()), name("note")]), (14, 1));
    assert_eq!(line(vec![name("single")]), (1, 1));
}
