//! Makes ordinary .tf files playable, and seeds for generation.

mod adapt;
mod context;
mod example;
mod secrets;

pub use example::Example;
