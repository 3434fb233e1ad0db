//! A conformance and fuzzing harness for Terraform and OpenTofu providers.
//!
//! The product is the `provider-check` command. A module imports only those declared above it.

mod model;

mod elf;

mod contract;

mod sandbox;

mod api;

mod plugin;

mod scenario;

mod synth;

mod play;

mod judge;

mod explore;

mod gate;

mod run;

mod report;

mod cli;

pub use cli::main;
