//! The vocabulary that all other modules share.

pub mod call;
mod diagnostic;
mod event;
mod finding;
mod report;
mod rpc;
pub mod schema;
mod subject;
mod transcript;

pub use diagnostic::{Diagnostic, Severity};
pub use event::Event;
pub use finding::{Accepted, Core, Excerpt, Finding, Level, Occurrence, Reach, Standing};
pub use report::{
    AttributeCoverage, CallStats, Coverage, ProviderInfo, Reached, Report, Scope, ShardInfo, Stats,
};
pub use rpc::{Interrupt, Interruption, Rpc};
pub use subject::{Kind, Subject};
pub use transcript::{Entry, Transcript};
