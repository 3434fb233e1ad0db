//! Confines a provider and whatever it starts.

use std::process::ExitCode;

/// Does the supervisor's job if this process was started as one.
pub fn run_if_supervisor() -> Option<ExitCode> {
    None
}
