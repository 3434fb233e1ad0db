use super::Nesting::{List, Map, Set, Single};
use super::*;
use crate::model::call::{ActionEvent, Encoded, ListEvent, Object, StateChunk};
use crate::model::schema::{IdentityAttribute, IdentitySchema};

#[test]
fn a_final_plan_keeps_known_values() {
    let (blocks, nested) = (|n| with_block(n, item()), |n| with_nested("o", n));
    for (schema, first, second, at) in [
        (blocks(Single), json!("?"), json!(null), None),
        (blocks(Single), json!({}), json!(null), Some("b")),
        (blocks(List), json!([{}]), json!(null), None),
        (nested(List), json!([{}]), json!(null), Some("b")),
        (blocks(List), json!([{}]), json!([]), Some("b")),
        (nested(List), json!([{}]), json!([]), Some("b[0]")),
        (blocks(List), json!([{"a": "x"}]), json!([{"a": "?"}]), Some("b[0].a")),
        (blocks(Map), json!({"k": {}}), json!({"l": {}}), None),
        (blocks(Set), json!([{"a": "?"}, {"a": "x"}]), json!([{"a": "x"}]), None),
        (blocks(Set), json!([{"a": "?"}]), json!([{"a": "x"}, {"a": "y"}]), Some("b")),
        (nested(Set), json!([{"a": "x", "id": "?"}]), json!([{"a": "y"}]), Some("b[*].a")),
    ] {
        let found = check_final_plan(&schema, &b(&schema, first), &b(&schema, second));
        let expected = at.map(|at| format!("final-plan-inconsistent {at}"));
        assert_eq!(brief(&found), expected.unwrap_or_default());
    }
}

#[test]
fn large_sets_are_matched() {
    let schema = with_block(Set, item());
    let set = |id| b(&schema, (0..5000).map(|n| json!({"a": n.to_string(), "id": id})).collect());
    assert_eq!(check_final_plan(&schema, &set(json!("?")), &set(json!("1"))), []);
    assert!(proposed_new(&schema, &set(json!("1")), &set(json!(null))) == set(json!("1")));
}

#[test]
fn an_apply_resolves_its_plan() {
    let schema = item();
    for (planned, new, legacy, errors, expected) in [
        (json!({"id": "?"}), json!({}), false, false, ""),
        (json!({"id": "?"}), json!({"id": "?"}), true, true, "apply-unknown id"),
        (json!({"a": "x"}), json!({}), false, false, "apply-inconsistent a"),
        (json!({"a": "x"}), json!({}), false, true, ""),
        (json!({}), json!(null), false, false, "apply-inconsistent"),
        (json!({}), json!(null), true, false, "apply-null"),
        (json!(null), json!({}), false, false, "apply-destroy-not-null"),
        (json!(null), json!(null), false, false, ""),
        (json!({}), json!({"wo": "x"}), true, false, "write-only-returned wo"),
    ] {
        let (planned, new) = (value(&schema, planned), value(&schema, new));
        assert_eq!(brief(&check_apply(&schema, &planned, &new, legacy, errors)), expected);
    }
    let found = check_apply(&schema, &schema.null(), &Value::int(1), false, true);
    assert_eq!(brief(&found), "apply-wrong-type");
}

#[test]
fn states_are_known_and_of_the_schemas_type() {
    type Check = fn(&Block, &Value) -> Vec<Violation>;
    let schema = item();
    let checks: [(Check, _); 4] = [
        (check_read, "read"),
        (check_upgrade, "upgrade"),
        (check_move, "move"),
        (check_data, "data"),
    ];
    for (check, name) in checks {
        assert_eq!(check(&schema, &schema.empty_value()), []);
        assert_eq!(brief(&check(&schema, &Value::int(1))), format!("{name}-wrong-type"));
        let unknown = value(&schema, json!({"id": "?"}));
        assert_eq!(brief(&check(&schema, &unknown)), format!("{name}-unknown id"));
        let on_null = if name == "data" { "data-null" } else { "" };
        assert_eq!(brief(&check(&schema, &schema.null())), on_null);
    }
}

#[test]
fn opentofu_misses_write_only_values_in_sets_and_imports() {
    let stops = |check: fn(&Block, &Value) -> Vec<Violation>, nesting| {
        let schema = with_block(nesting, item());
        check(&schema, &b(&schema, json!([{"wo": "x"}])))[0].stops_core()
    };
    assert!(stops(check_read, List) && !stops(check_read, Set) && !stops(check_imported, List));
}

#[test]
fn an_import_gives_one_object() {
    let count = |names: &[&str]| {
        let objects: Vec<_> = names.iter().map(|&name| (name.into(), Object::default())).collect();
        brief(&check_import_count(&objects))
    };
    assert_eq!(
        [count(&["t"]), count(&[]), count(&["t", "t"]), count(&[""])],
        ["", "import-empty", "import-multiple", "import-type-missing"]
    );
    assert_eq!(brief(&check_imported(&item(), &item().null())), "import-null");
    assert_eq!(check_imported(&item(), &item().empty_value()), []);
}

#[test]
fn an_ephemeral_result_is_known_and_as_configured() {
    let schema = item();
    let open =
        |json| brief(&check_ephemeral(&schema, &schema.empty_value(), &value(&schema, json)));
    assert_eq!(open(json!({"id": "1"})), "");
    assert_eq!(open(json!({"id": "?"})), "ephemeral-invalid id");
    assert_eq!(open(json!({"a": "x"})), "ephemeral-differs-from-config a");
}

#[test]
fn replies_are_decoded_as_core_does() {
    let read = |bytes: &'static [u8], ty| {
        let encoded = Encoded { msgpack: bytes.into(), ..Encoded::default() };
        brief(&decode(&encoded, &ty).map_or_else(|fault| vec![fault], |(_, found)| found))
    };
    assert_eq!([read(b"", Type::String), read(b"\xa1x", Type::String)], ["", ""]);
    assert_eq!(read(b"\xa1\xff", Type::String), "invalid-utf8");
    assert_eq!(read(b"\xc3", Type::String), "value-undecodable");
    assert_eq!(read(b"\xcb\x7f\xf8\0\0\0\0\0\0", Type::Number), "value-crashes-core");
}

#[test]
fn identities_fit_their_schema() -> Result<(), cty::Error> {
    let id = IdentityAttribute {
        ty: Type::String,
        required_for_import: true,
        optional_for_import: false,
    };
    let schema = IdentitySchema { version: 0, attributes: [("id".into(), id)].into() };
    let unknown = encode(&typed(&schema.ty(), &json!({"id": "?"})), &schema.ty())?;
    let number = encode(&Value::int(1), &Type::Number)?;
    let judge = |schema, encoded, allowed| brief(&check_identity(schema, encoded, allowed).1);
    assert_eq!(judge(Some(&schema), &unknown, true), "");
    assert_eq!(judge(Some(&schema), &unknown, false), "identity-unknown id");
    assert_eq!(judge(Some(&schema), &number, true), "identity-wrong-type");
    assert_eq!(judge(None, &unknown, true), "identity-undeclared");
    let stored = |schema, version, json: &str| {
        brief(&Vec::from_iter(check_stored_identity(schema, version, json.as_bytes()).err()))
    };
    assert_eq!(stored(Some(&schema), 0, r#"{"id": "a"}"#), "");
    assert_eq!(stored(Some(&schema), 0, "{}"), "");
    assert_eq!(stored(Some(&schema), 0, r#"{"id": []}"#), "identity-wrong-type id");
    assert_eq!(stored(Some(&schema), 1, "{}"), "upgrade-from-newer identity");
    assert_eq!(stored(None, 0, r#"{"id": "a"}"#), "");
    assert_eq!(stored(None, 1, "{}"), "upgrade-from-newer identity");
    let pending = typed(&schema.ty(), &json!({"id": "?"}));
    let planned = |is_new| brief(&Vec::from_iter(check_planned_identity(Some(&pending), is_new)));
    assert_eq!(planned(true), "identity-unknown-in-plan id");
    assert_eq!(planned(false), "identity-unknown id");
    Ok(())
}

#[test]
fn streams_are_well_formed() {
    let event =
        |has_diagnostics| ListEvent { identity: None, resource_object: None, has_diagnostics };
    let chunks = |sizes: &[usize], total_length| {
        let chunk = |&size| StateChunk { bytes: vec![0; size].into(), total_length };
        check_chunks(4, &sizes.iter().map(chunk).collect::<Vec<_>>())
    };
    for (faulty, fine) in [
        (check_list(true, &[event(false)]), check_list(true, &[event(true)])),
        (check_list(false, &[]), check_list(true, &[])),
        (
            check_action_events(&[ActionEvent::Undefined]),
            check_action_events(&[ActionEvent::Completed]),
        ),
        (check_chunk_size(0), check_chunk_size(128 << 20)),
        (chunks(&[3, 4], 7), chunks(&[4, 3], 7)),
        (chunks(&[4], 5), chunks(&[4], 4)),
    ] {
        assert_eq!((faulty.len(), fine.len()), (1, 0));
    }
}
