//! Terraform's types and values, as core's library go-cty sees them. No I/O.

mod number;
mod path;
mod text;
mod types;
mod value;

pub use number::Number;
pub use path::{Path, Step};
pub use text::Text;
pub use types::{ObjectType, Type};
pub use value::{Bound, Entries, Refinements, Value};
