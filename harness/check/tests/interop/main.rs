//! Tests against released providers and both cores. `ci/interop.sh` installs them and runs these.
#![allow(clippy::unwrap_used, reason = "a failed step of a test should end it")]
#![allow(clippy::print_stderr, reason = "the test runner shows it when a test fails")]

mod adoption;
mod api_guide;
mod changed;
mod cli_alone;
mod confirming;
mod corpus;
mod failing_api;
mod go_mistakes;
mod go_provider;
mod identities;
mod language;
mod lines;
mod mock_api;
mod operations;
#[allow(dead_code, reason = "the tests of the binary use the rest")]
#[path = "../cli/planted.rs"]
mod planted;
mod python;
mod real_api;
mod released;
mod released_files;
#[path = "../cli/request_log.rs"]
mod request_log;
mod saas;
mod same_requests;
mod same_verdicts;
mod scenarios;
mod searching;
mod simulator;
#[allow(dead_code, reason = "the tests of the binary use the rest")]
#[path = "../cli/support.rs"]
mod support;
