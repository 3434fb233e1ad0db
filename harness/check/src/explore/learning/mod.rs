//! Finds the dialect in which the simulator satisfies a type, by trying and from the provider's errors.

mod learner;
mod lessons;
mod outcome;
mod probes;

pub(super) use learner::{Guess, Learner, Pupil};
pub(super) use lessons::fields_of_schema;
pub(super) use outcome::Outcome;
