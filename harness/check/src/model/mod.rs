//! The vocabulary that all other modules share.

pub mod call;
mod cases;
mod diagnostic;
pub mod dialect;
mod event;
mod finding;
mod gist;
mod lines;
mod operation;
mod pattern;
mod report;
mod rpc;
pub mod schema;
pub mod script;
pub mod secrets;
mod subject;
mod text_file;
mod transcript;
pub mod vendors;
pub mod yaml;

pub use cases::{Cases, Depth, Digest, stable_hash};
pub use diagnostic::{Diagnostic, Severity};
pub use event::{Event, Listener};
pub use finding::{
    Accepted, Core, Excerpt, Finding, Level, Occurrence, OtherLine, Reach, Standing, Trigger,
};
pub use gist::gist;
pub use lines::{Function, LineCount, Lines};
pub use operation::Operation;
pub(crate) use pattern::pattern;
pub use report::{
    AttributeCoverage, CallStats, Coverage, ProviderInfo, Reached, Report, Scope, ShardInfo, Stats,
};
pub use rpc::{Interrupt, Interruption, Rpc};
pub use secrets::{MASK, MIN_DISTINCT_LENGTH, Redactor};
pub use subject::{Kind, Subject};
pub use text_file::{TextError, read_text};
pub use transcript::{Entry, Transcript};
