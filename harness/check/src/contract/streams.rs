//! The checks on lists, actions and state stores, which only Terraform has.

use super::{Rule, Violation};
use crate::model::call::{ActionEvent, ListEvent, StateChunk};

const MAX_CHUNK_SIZE: i64 = 128 << 20;

pub fn check_list(has_identity_schema: bool, events: &[ListEvent]) -> Vec<Violation> {
    // From the first warning on, Terraform passes over an event without an identity.
    let mut before_warnings = events.iter().take_while(|event| !event.has_diagnostics);
    let message = if !has_identity_schema {
        "offers a list of a resource type that has no identity schema"
    } else if before_warnings.any(|event| event.identity.is_none()) {
        "listed an object without an identity"
    } else {
        return Vec::new();
    };
    vec![Violation::new(Rule::ListIdentityMissing, message)]
}

pub fn check_action_events(events: &[ActionEvent]) -> Vec<Violation> {
    let message = "sent an event that reports neither progress nor completion";
    let undefined = events.contains(&ActionEvent::Undefined);
    Vec::from_iter(undefined.then(|| Violation::new(Rule::ActionEventUnknown, message)))
}

pub fn check_chunk_size(chunk_size: i64) -> Vec<Violation> {
    if (1..=MAX_CHUNK_SIZE).contains(&chunk_size) {
        return Vec::new();
    }
    let message = format!("chose a chunk size of {chunk_size} bytes");
    vec![Violation::new(Rule::StoreChunkSizeInvalid, message)]
}

pub fn check_chunks(chunk_size: i64, chunks: &[StateChunk]) -> Vec<Violation> {
    let (Some(first), Some((last, others))) = (chunks.first(), chunks.split_last()) else {
        return Vec::new();
    };
    let size = |chunk: &StateChunk| i64::try_from(chunk.bytes.len()).unwrap_or(i64::MAX);
    let mut messages = Vec::new();
    let odd = others.iter().map(size).find(|size| *size != chunk_size);
    if let Some(size) = odd.or(Some(size(last)).filter(|size| *size > chunk_size)) {
        messages.push(format!("sent a chunk of {size} bytes after agreeing on {chunk_size}"));
    }
    let total = chunks.iter().map(size).fold(0, i64::saturating_add);
    if total != first.total_length {
        messages.push(format!("announced {} bytes of state, but sent {total}", first.total_length));
    }
    messages.into_iter().map(|text| Violation::new(Rule::StoreChunksInconsistent, text)).collect()
}
