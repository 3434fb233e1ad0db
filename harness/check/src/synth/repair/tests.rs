use std::sync::Arc;

use super::*;
use crate::model::schema::{Attribute, Block, NestedBlock, Nesting, Shape};
use crate::scenario::print_body;

fn attribute(name: &str, ty: Type, required: bool) -> (cty::Text, Attribute) {
    let shape = Shape::Plain(ty);
    (name.into(), Attribute { shape, required, optional: !required, ..Attribute::default() })
}

fn schema() -> Block {
    let rule =
        Block { attributes: [attribute("verb", Type::String, true)].into(), ..Block::default() };
    let rule =
        NestedBlock { nesting: Nesting::Set, block: Arc::new(rule), min_items: 0, max_items: 0 };
    let attributes = [
        attribute("label", Type::String, true),
        attribute("left", Type::String, false),
        attribute("right", Type::Number, false),
    ];
    Block {
        attributes: attributes.into(),
        blocks: [("rule".into(), rule)].into(),
        ..Block::default()
    }
}

fn path(name: &str) -> Path {
    Path(name.split_terminator('.').map(|part| Step::Attribute(part.into())).collect())
}

/// The configuration after each error in turn, on one line.
fn repaired(errors: &[(&str, &str)]) -> String {
    let block = schema();
    let mut synth = Synth::new(&block);
    let mut draft = synth.minimal();
    for (at, text) in errors {
        let error = Diagnostic { path: path(at), ..Diagnostic::error("Invalid", *text) };
        synth.repair(&mut draft, &[error], &[]);
    }
    print_body(&draft.to_body(&block), 0).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_rejected_value_is_replaced_by_one_that_the_error_describes() {
    for (error, value) in [
        (r#"expected label to be one of ["on" "off"], got example"#, "on"),
        ("Attribute label string length must be between 10 and 20, got: 7", "aaaaaaaaaa"),
        ("must match pattern ^id-[0-9]{2}$", "id-11"),
        ("is not a valid CIDR block", "10.0.0.0/16"),
    ] {
        assert_eq!(repaired(&[("label", error)]), format!("label = \"{value}\""));
    }
}

#[test]
fn one_of_a_group_is_added_and_all_of_another() {
    let one = ("left", r#""left": one of `left,right` must be specified"#);
    assert_eq!(repaired(&[one]), r#"label = "example" left = "example""#);
    let all = ("", "These attributes must be configured together: [left,right]");
    assert_eq!(repaired(&[all]), r#"label = "example" left = "example" right = 1"#);
}

#[test]
fn a_field_that_the_api_client_misses_is_added() {
    let error = ("", "1 validation error(s) found.\n- missing required field, CreateInput.Left.");
    assert_eq!(repaired(&[error]), r#"label = "example" left = "example""#);
}

#[test]
fn after_a_crash_blocks_are_filled_in() {
    let block = schema();
    let mut synth = Synth::new(&block);
    let mut draft = synth.minimal();
    assert!(synth.fill_out(&mut draft) && draft.at(&path("rule")).is_some());
    assert!(!synth.fill_out(&mut draft));
}

#[test]
fn a_conflict_costs_the_attribute_that_is_not_pinned() {
    let block = schema();
    let mut synth = Synth::new(&block);
    let mut draft = synth.minimal();
    synth.set(&mut draft, &path("left"), Draft::text("x"));
    synth.set(&mut draft, &path("right"), Draft::Leaf(Value::int(1)));
    let error = Diagnostic::error("Conflicting arguments", r#""left": conflicts with right"#);
    assert!(synth.repair(&mut draft, &[error], &[path("right")]));
    assert!(draft.at(&path("left")).is_none() && draft.at(&path("right")).is_some());
}

#[test]
fn a_value_inside_a_set_is_found_by_its_name() {
    let errors = [
        ("rule", "Attribute rule set must contain at least 1 elements, got: 0"),
        ("rule", r#"expected rule.0.verb to be one of ["allow"], got example"#),
    ];
    assert_eq!(repaired(&errors), r#"label = "example" rule { verb = "allow" }"#);
}
