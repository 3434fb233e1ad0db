//! Tests of the binary, as a user runs it. They share one target to save link time.

mod faults;
mod support;
