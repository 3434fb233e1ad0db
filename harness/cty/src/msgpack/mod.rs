//! The MessagePack encoding, in which core and providers exchange values.

mod decode;
mod encode;
mod reader;
mod unknown;

pub use decode::decode;
pub use encode::encode;

#[cfg(test)]
mod tests;
