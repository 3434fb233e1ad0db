//! A small provider, healthy or with named faults.

use std::process::ExitCode;

/// Whether this process was started as a provider plugin.
pub fn is_requested() -> bool {
    std::env::var_os("TF_PLUGIN_MAGIC_COOKIE").is_some()
}

pub fn serve() -> ExitCode {
    ExitCode::FAILURE
}
