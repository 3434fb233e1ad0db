//! The JSON encoding, in which core stores state and providers describe types.

mod decode;
mod encode;
mod reader;
mod types;
mod untyped;

pub use decode::decode;
pub use encode::{encode, encode_untyped};
pub(crate) use types::decode_type;
pub use untyped::decode_untyped;

#[cfg(test)]
mod tests;
