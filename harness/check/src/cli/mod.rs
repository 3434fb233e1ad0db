//! The command line.

use std::process::ExitCode;

/// Runs the `provider-check` command with this process's arguments.
pub fn main() -> ExitCode {
    if let Some(status) = crate::sandbox::run_if_supervisor() {
        return status;
    }
    if specimen::is_requested() {
        return specimen::serve();
    }
    ExitCode::from(2)
}
