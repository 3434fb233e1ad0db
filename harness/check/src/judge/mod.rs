//! Turns a trace into observations. It is pure, and nothing else decides a reach, a level or a
//! cause.

mod cause;
mod evidence;
mod expectations;
mod groups;
mod identity;
mod observation;
mod progress;
#[cfg(test)]
mod tests;
mod transcript;
mod trigger;
mod verdict;

pub use evidence::{Retrial, reported_level};
pub use groups::{Group, rank_findings, ranked_groups};
pub use identity::{Claim, Identity};
pub use observation::Observation;
pub use progress::Progress;
pub use verdict::{Policy, Verdict, judge};
