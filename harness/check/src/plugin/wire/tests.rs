use proto::v6;

use super::*;
use crate::model::Rpc;
use crate::model::call::{Encoded, Field, Fields, GetStates, RawCall, WriteStateBytes};

fn fields<const N: usize>(entries: [(&str, Field); N]) -> Fields {
    entries.into_iter().map(|(name, field)| (name.to_owned(), field)).collect()
}

fn text(text: &str) -> Field {
    Field::Text(text.to_owned())
}

#[test]
fn a_raw_call_encodes_as_the_typed_message_does() {
    let raw_state =
        fields([("json", text("{")), ("flatmap", Field::Message(fields([("a", text("b"))])))]);
    let fields = fields([("version", Field::Int(2)), ("raw_state", Field::Message(raw_state))]);
    let sent = RawCall { rpc: Rpc::UpgradeResourceState, fields }.requests().unwrap();
    let request: v6::upgrade_resource_state::Request = decode_only(sent).unwrap();
    let state = v6::RawState { json: "{".into(), flatmap: [("a".into(), "b".into())].into() };
    assert_eq!((request.version, request.raw_state), (2, Some(state)));
}

#[test]
fn a_raw_call_that_does_not_fit_says_what_would() {
    let error = |name, field| {
        RawCall { rpc: Rpc::ReadResource, fields: fields([(name, field)]) }.requests().unwrap_err()
    };
    assert!(error("typename", text("x")).ends_with("did you mean `type_name`?"));
    assert!(error("zzz", text("x")).contains("it has type_name, current_state"));
    assert_eq!(error("type_name", Field::Int(1)), "ReadResource.type_name takes a string");
}

#[test]
fn a_raw_reply_gives_up_its_diagnostics_and_shows_defaults() {
    let diagnostic = v6::Diagnostic { severity: 1, summary: "no".into(), ..Default::default() };
    let response =
        v6::read_resource::Response { diagnostics: vec![diagnostic], ..Default::default() };
    let call = RawCall { rpc: Rpc::ReadResource, fields: Fields::new() };
    let reply = call.reply(vec![encode(&response)], 5).unwrap();
    assert!(reply.has_errors());
    let expected =
        [("new_state", Field::Value(Encoded::default())), ("private", Field::Bytes(Bytes::new()))];
    assert_eq!(reply.body, [fields(expected)]);
}

#[test]
fn fields_are_found_by_path_and_every_method_is_known() {
    let kind = |rpc, path: &[&str]| field_kind(rpc, path).map(|kind| (kind.shape, kind.repeated));
    assert_eq!(kind(Rpc::CallFunction, &["arguments"]), Some((FieldShape::Value, true)));
    assert_eq!(
        kind(Rpc::UpgradeResourceState, &["raw_state", "flatmap", "k"]),
        Some((FieldShape::Text, false))
    );
    assert_eq!(kind(Rpc::ReadResource, &["type_name", "deeper"]), None);
    for &rpc in Rpc::ALL {
        assert_eq!(RawCall { rpc, fields: Fields::new() }.requests(), Ok(vec![Bytes::new()]));
    }
}

#[test]
fn state_is_written_in_chunks_with_inclusive_ranges() {
    let call = WriteStateBytes {
        type_name: "t".into(),
        state_id: "s".into(),
        bytes: "abcde".into(),
        chunk_size: 3,
    };
    let chunks = call.requests().unwrap().into_iter().map(|bytes| {
        let chunk: v6::write_state_bytes::RequestChunk = decode(bytes).unwrap();
        (chunk.meta.is_some(), chunk.bytes, chunk.range.map(|it| (it.start, it.end)))
    });
    let expected = [(true, "abc".into(), Some((0, 2))), (false, "de".into(), Some((3, 4)))];
    assert_eq!(chunks.collect::<Vec<_>>(), expected);
}

#[test]
fn bad_replies_are_refused() {
    let error = |messages| GetStates { type_name: "t".into() }.reply(messages, 6).unwrap_err();
    assert!(error(vec![Bytes::from_static(b"\xff")]).contains("failed to decode"));
    assert!(error(Vec::new()).contains("0 messages"));
    assert!(error(vec![b"\x12\0".repeat(MAX_FIELDS + 1).into()]).contains("fields"));
}
