//! Terraform's types and values, as core's library go-cty sees them. No I/O.

mod conformance;
mod convert;
mod decoding;
mod display;
mod equality;
mod error;
pub mod json;
pub mod msgpack;
mod number;
mod path;
mod refinement;
mod set;
mod text;
mod types;
mod value;
mod walk;

pub use convert::{convert, unify};
pub use decoding::{Decoded, MAX_DEPTH};
pub use error::{Error, ErrorKind};
pub use number::{Number, NumberError};
pub use path::{Path, Step};
pub use text::Text;
pub use types::{ObjectType, Type};
pub use value::{Bound, Entries, Refinements, Value};

#[cfg(test)]
mod tests;
