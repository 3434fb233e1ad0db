//! The calls that stream their request or their reply.

use bytes::Bytes;
use proto::v6;
use proto::v6::invoke_action::event::Type as Happening;

use super::parts::{identity, reply, send_capabilities, send_value, value};
use super::{Wire, decode, decode_only, encode};
use crate::model::call::{
    ActionEvent, InvokeAction, ListEvent, ListResource, ReadStateBytes, Reply, StateChunk,
    WriteStateBytes,
};

impl Wire for ListResource {
    fn requests(&self) -> Result<Vec<Bytes>, String> {
        Ok(vec![encode(&v6::list_resource::Request {
            type_name: self.type_name.to_string(),
            config: send_value(&self.config),
            include_resource_object: self.include_resource_object,
            limit: self.limit,
        })])
    }

    fn is_last(&self, message: &Bytes, count: usize) -> bool {
        let is_error = |it: &v6::Diagnostic| it.severity() == v6::diagnostic::Severity::Error;
        usize::try_from(self.limit).is_ok_and(|limit| count >= limit)
            || decode::<v6::list_resource::Event>(message.clone())
                .map_or(true, |event| event.diagnostic.iter().any(is_error))
    }

    fn reply(&self, messages: Vec<Bytes>, _: u8) -> Result<Reply<Self::Body>, String> {
        let (mut diagnostics, mut events) = (Vec::new(), Vec::new());
        for message in messages {
            let event: v6::list_resource::Event = decode(message)?;
            events.push(ListEvent {
                identity: identity(event.identity),
                resource_object: event.resource_object.map(|object| value(Some(object))),
                has_diagnostics: !event.diagnostic.is_empty(),
            });
            diagnostics.extend(event.diagnostic);
        }
        Ok(reply(diagnostics, events))
    }
}

impl Wire for InvokeAction {
    fn requests(&self) -> Result<Vec<Bytes>, String> {
        Ok(vec![encode(&v6::invoke_action::Request {
            action_type: self.type_name.to_string(),
            config: send_value(&self.config),
            client_capabilities: send_capabilities(self.capabilities),
        })])
    }

    fn reply(&self, messages: Vec<Bytes>, _: u8) -> Result<Reply<Self::Body>, String> {
        let (mut diagnostics, mut events) = (Vec::new(), Vec::new());
        for message in messages {
            events.push(match decode::<v6::invoke_action::Event>(message)?.r#type {
                Some(Happening::Progress(_)) => ActionEvent::Progress,
                Some(Happening::Completed(completed)) => {
                    diagnostics.extend(completed.diagnostics);
                    ActionEvent::Completed
                }
                None => ActionEvent::Undefined,
            });
        }
        Ok(reply(diagnostics, events))
    }
}

impl Wire for ReadStateBytes {
    fn requests(&self) -> Result<Vec<Bytes>, String> {
        Ok(vec![encode(&v6::read_state_bytes::Request {
            type_name: self.type_name.to_string(),
            state_id: self.state_id.clone(),
        })])
    }

    fn reply(&self, messages: Vec<Bytes>, _: u8) -> Result<Reply<Self::Body>, String> {
        let (mut diagnostics, mut chunks) = (Vec::new(), Vec::new());
        for message in messages {
            let chunk: v6::read_state_bytes::ResponseChunk = decode(message)?;
            chunks.push(StateChunk { bytes: chunk.bytes, total_length: chunk.total_length });
            diagnostics.extend(chunk.diagnostics);
        }
        Ok(reply(diagnostics, chunks))
    }
}

impl Wire for WriteStateBytes {
    fn requests(&self) -> Result<Vec<Bytes>, String> {
        let (total, size) = (self.bytes.len(), self.chunk_size.max(1));
        // Empty state still takes one chunk, to carry the names.
        let chunks = (0..total.max(1)).step_by(size).map(|start| {
            let end = start.saturating_add(size).min(total);
            encode(&v6::write_state_bytes::RequestChunk {
                meta: (start == 0).then(|| v6::RequestChunkMeta {
                    type_name: self.type_name.to_string(),
                    state_id: self.state_id.clone(),
                }),
                bytes: self.bytes.slice(start..end),
                total_length: total as i64,
                range: Some(v6::StateByteRange { start: start as i64, end: end as i64 - 1 }),
            })
        });
        Ok(chunks.collect())
    }

    fn reply(&self, messages: Vec<Bytes>, _: u8) -> Result<Reply<Self::Body>, String> {
        let response: v6::write_state_bytes::Response = decode_only(messages)?;
        Ok(reply(response.diagnostics, ()))
    }
}
