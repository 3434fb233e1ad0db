//! Turns the model's calls into protobuf messages, and replies back.
//!
//! Protocol 6's messages serve for both protocols. Only method names and schema attributes differ.

mod exchange;
mod parts;
mod raw;
mod schema;
mod streams;
mod unary;

use bytes::Bytes;
use prost::Message;
use prost::encoding::{DecodeContext, decode_key, skip_field};

pub use exchange::{ExchangeError, exchange, method_name};
pub use raw::{FieldKind, FieldShape, field_kind};

use crate::model::call::{Call, Reply};

/// An empty field takes two bytes on the wire and fifty times that once decoded.
const MAX_FIELDS: usize = 500_000;

/// A call that can be sent.
pub trait Wire: Call {
    fn requests(&self) -> Result<Vec<Bytes>, String>;

    /// Whether to cancel a stream after this message, which is the `count`th.
    fn is_last(&self, _message: &Bytes, _count: usize) -> bool {
        false
    }

    fn reply(&self, messages: Vec<Bytes>, protocol: u8) -> Result<Reply<Self::Body>, String>;
}

fn encode(message: &impl Message) -> Bytes {
    message.encode_to_vec().into()
}

fn decode<M: Message + Default>(bytes: Bytes) -> Result<M, String> {
    check_field_count(&bytes)?;
    M::decode(bytes).map_err(|error| error.to_string())
}

fn decode_only<M: Message + Default>(messages: Vec<Bytes>) -> Result<M, String> {
    let only = <[Bytes; 1]>::try_from(messages);
    let [message] = only.map_err(|all| format!("the reply has {} messages, not one", all.len()))?;
    decode(message)
}

fn check_field_count(mut rest: &[u8]) -> Result<(), String> {
    if rest.len() < 2 * MAX_FIELDS {
        return Ok(());
    }
    for _ in 0..MAX_FIELDS {
        let skipped = decode_key(&mut rest)
            .and_then(|(tag, kind)| skip_field(kind, tag, &mut rest, DecodeContext::default()));
        // The end, or a fault that the decoder will name.
        if skipped.is_err() {
            return Ok(());
        }
    }
    Err(format!("a message of the reply has more than {MAX_FIELDS} fields"))
}

#[cfg(test)]
mod tests;
