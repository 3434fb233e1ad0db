//! Tests of the binary, as a user runs it. They share one target to save link time.

#![allow(clippy::unwrap_used, reason = "a failed step of a test should end it")]
#![allow(clippy::print_stderr, reason = "the test runner shows it when a test fails")]

mod bad_input;
mod baseline;
mod canaries;
mod corpus;
mod demo;
mod examples;
#[cfg(target_os = "linux")]
mod exits;
mod expectations;
mod faults;
mod guide;
mod healthy;
mod init;
mod options;
mod packages;
mod planted;
mod released_files;
mod repository;
mod reproducers;
mod request_log;
mod scenario_files;
mod secrets;
mod shards;
mod snapshots;
mod support;
mod surroundings;
