use super::Nesting::{List, Map, Set, Single};
use super::*;

#[test]
fn computed_values_carry_over_into_the_proposal() {
    let (blocks, nested) = (|n| with_block(n, item()), |n| with_nested("oc", n));
    let old = json!({"a": "x", "id": "1"});
    for (schema, prior, config, proposed) in [
        (blocks(List), json!([old]), json!([{}, {}]), json!([{"id": "1"}, {}])),
        (blocks(List), json!([old]), json!("?"), json!("?")),
        (blocks(Map), json!({"k": old}), json!({"k": {}}), json!({"k": {"id": "1"}})),
        (blocks(Set), json!([old]), json!([{"a": "x"}, {"a": "y"}]), json!([old, {"a": "y"}])),
        (blocks(Set), json!([old]), json!([{"a": "?"}]), json!([{"a": "?"}])),
        (blocks(Single), old.clone(), json!(null), json!(null)),
        (nested(Single), old.clone(), json!(null), json!(null)),
        (nested(Single), json!({"id": "1"}), json!(null), json!({"id": "1"})),
    ] {
        let got = proposed_new(&schema, &b(&schema, prior), &b(&schema, config));
        assert_eq!(got, b(&schema, proposed));
    }
}

#[test]
fn null_and_unknown_blocks_are_normalized() {
    for (nesting, read, normal) in [
        (List, json!(null), json!([])),
        (Set, json!("?"), json!([{"a": "?"}])),
        (Map, json!(null), json!(null)),
        (Nesting::Group, json!(null), json!({})),
    ] {
        let schema = with_block(nesting, block([("a", string("o"))]));
        assert_eq!(normalize(&schema, &b(&schema, read)), b(&schema, normal));
    }
}

#[test]
fn ignored_keys_keep_their_prior_value() {
    let schema = block([("b", attribute("o", Shape::Plain(Type::map(Type::String))))]);
    let (prior, config) = (b(&schema, json!({"k": "old"})), b(&schema, json!({"l": "new"})));
    let ignoring = |path| apply_ignore_changes(&schema, &prior, &config, Some(&[path]));
    let key = |key: &str| path(&["b"]).join(Step::Key(key.into()));
    assert_eq!(ignoring(path(&["b"])), prior);
    assert_eq!(ignoring(key("k")), b(&schema, json!({"k": "old", "l": "new"})));
    assert_eq!(ignoring(key("l")), b(&schema, json!({})));
}

#[test]
fn attributes_are_picked_by_their_flags() {
    let schema = with_block(List, item());
    let state = b(&schema, json!([{"a": "x", "id": "1", "key": "k", "wo": "w"}]));
    let one = |json| b(&schema, json!([json]));
    assert_eq!(null_write_only(&schema, &state), one(json!({"a": "x", "id": "1", "key": "k"})));
    assert_eq!(generated_config(&schema, &state), one(json!({"a": "x", "wo": "w"})));
    assert_eq!(
        apply_ignore_changes(&schema, &state, &schema.empty_value(), None),
        one(json!({"a": "x", "key": "k", "wo": "w"}))
    );
}

#[test]
fn differences_name_leaves_and_hide_secrets() {
    let schema = with_block(Set, item());
    let before = b(&schema, json!([{}, {"a": "x", "key": "k"}]));
    let after = b(&schema, json!([{}, {"a": "y", "key": "l"}]));
    let found = differences(&schema, &before, &after);
    let lines: Vec<_> =
        found.iter().map(|d| format!("{} {} {}", d.path, d.before, d.after)).collect();
    assert_eq!(lines, [r#"b[*].a "x" "y""#, "b[*].key (sensitive value) (sensitive value)"]);
    assert_eq!(differences(&schema, &before, &before), []);
}
