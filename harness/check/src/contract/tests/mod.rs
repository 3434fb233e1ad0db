//! Each check meets a faulty case and a near miss. Values are written as JSON, with `"?"` for an
//! unknown.

mod algorithms;
mod diagnostics;
mod plans;
mod releases;
mod results;
mod schemas;

use std::collections::BTreeSet;
use std::sync::Arc;

use cty::{Path, Step, Type, Value};
use serde_json::{Value as Json, json};

use super::*;
use crate::model::schema::{Attribute, Block, NestedBlock, Nesting, Shape};
use crate::model::{Core, Level};

/// Flags: `r`equired, `o`ptional, `c`omputed, `s`ensitive, `w`rite-only.
fn attribute(flags: &str, shape: Shape) -> Attribute {
    Attribute {
        shape,
        required: flags.contains('r'),
        optional: flags.contains('o'),
        computed: flags.contains('c'),
        sensitive: flags.contains('s'),
        write_only: flags.contains('w'),
        ..Attribute::default()
    }
}

fn string(flags: &str) -> Attribute {
    attribute(flags, Shape::Plain(Type::String))
}

fn block<const N: usize>(attributes: [(&str, Attribute); N]) -> Block {
    let attributes = attributes.into_iter().map(|(name, item)| (name.into(), item)).collect();
    Block { attributes, ..Block::default() }
}

fn item() -> Block {
    block([("a", string("o")), ("id", string("c")), ("key", string("os")), ("wo", string("ow"))])
}

/// A schema with the nested block `b`.
fn with_block(nesting: Nesting, inner: Block) -> Block {
    let inner = NestedBlock { nesting, block: Arc::new(inner), min_items: 0, max_items: 0 };
    Block { blocks: [("b".into(), inner)].into(), ..Block::default() }
}

/// A schema with the nested attribute `b`.
fn with_nested(flags: &str, nesting: Nesting) -> Block {
    block([("b", attribute(flags, Shape::Nested(nesting, Arc::new(item()))))])
}

fn typed(ty: &Type, json: &Json) -> Value {
    match (json, ty) {
        (Json::Null, _) => Value::Null(ty.clone()),
        (Json::String(text), _) if text == "?" => Value::unknown(ty.clone()),
        (Json::String(text), _) => Value::string(text.as_str()),
        (Json::Array(items), Type::List(ty)) => {
            Value::list((**ty).clone(), items.iter().map(|item| typed(ty, item)))
        }
        (Json::Array(items), Type::Set(ty)) => {
            Value::set((**ty).clone(), items.iter().map(|item| typed(ty, item)))
        }
        (Json::Object(items), Type::Map(ty)) => {
            Value::map((**ty).clone(), items.iter().map(|(k, v)| (k.as_str(), typed(ty, v))))
        }
        (_, Type::Object(object)) => Value::object(
            object.attributes.iter().map(|(k, ty)| (k.clone(), typed(ty, &json[k.as_str()]))),
        ),
        _ => panic!("{json} is no {ty}"),
    }
}

fn value(block: &Block, json: Json) -> Value {
    typed(block.ty(), &json)
}

/// A value of a schema that has only `b`.
fn b(block: &Block, json: Json) -> Value {
    value(block, json!({ "b": json }))
}

fn path(names: &[&str]) -> Path {
    Path(names.iter().map(|name| Step::Attribute((*name).into())).collect())
}

/// Each violation as `rule path`.
fn brief(found: &[Violation]) -> String {
    let line = |v: &Violation| format!("{} {}", v.rule, v.path).trim().to_owned();
    found.iter().map(line).collect::<Vec<_>>().join("; ")
}

#[test]
fn rules_have_distinct_ids_and_full_text() {
    let ids: BTreeSet<_> = Rule::ALL.iter().map(|rule| rule.id()).collect();
    assert_eq!(ids.len(), Rule::ALL.len());
    for &rule in Rule::ALL {
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
        };
        assert!(rule.id().split('-').all(is_word), "{rule}");
        assert_eq!(rule.id().replace('-', ""), format!("{rule:?}").to_lowercase());
        assert_eq!(Rule::from_id(rule.id()), Some(rule));
        assert!(!rule.title().is_empty() && !rule.title().ends_with('.'), "{rule}");
        assert!([rule.why(), rule.user_sees(), rule.fix()].iter().all(|t| t.ends_with('.')));
        // What no run of Terraform can show is not certain enough to fail anyone.
        if rule.only_in() == Some(Core::Terraform) && rule.symptom() == Symptom::Hidden {
            assert_eq!(rule.level(), Level::Warning, "{rule}");
        }
    }
}

#[test]
fn only_what_opentofu_enforces_stops_it() {
    let stops = |rule| Violation::new(rule, "").stops_core();
    assert!(stops(Rule::ApplyUnknown) && stops(Rule::ConnectionLost));
    assert!(!stops(Rule::ReadUnknown) && !stops(Rule::InvalidUtf8) && !stops(Rule::PerpetualDiff));
}

#[test]
fn values_of_the_wrong_shape_are_judged_without_a_panic() {
    for nesting in [Nesting::Single, Nesting::Group, Nesting::List, Nesting::Set, Nesting::Map] {
        for schema in [with_block(nesting, item()), with_nested("oc", nesting)] {
            let mut values = vec![
                Value::Null(Type::Dynamic),
                Value::unknown(Type::Dynamic),
                Value::int(1),
                Value::tuple([Value::int(1), Value::Null(Type::String)]),
                Value::set(Type::String, [Value::string("x")]),
                Value::object([("k", Value::Bool(true))]),
            ];
            values.extend(values.clone().into_iter().map(|inner| Value::object([("b", inner)])));
            for (one, other) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                proposed_new(&schema, one, other);
                normalize(&schema, one);
                generated_config(&schema, one);
                apply_ignore_changes(&schema, one, other, Some(&[path(&["b", "a"])]));
                differences(&schema, one, other);
                check_ephemeral(&schema, one, other);
                check_apply(&schema, one, other, false, false);
                check_plan(&schema, one, other, &schema.empty_value(), false);
                assert!(one != other || check_final_plan(&schema, one, other).is_empty());
                check_final_plan(&schema, one, other);
            }
        }
    }
}
