//! A small provider, healthy or with named faults.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `SPECIMEN_PROTOCOL` | `5`, `6` (the default), or `5,6` to let the client's offer decide |
//! | `SPECIMEN_TRANSPORT` | `unix` (the default) or `tcp` |
//! | `SPECIMEN_FAULTS` | names from [`FAULTS`], separated by commas |
//! | `SPECIMEN_LOG` | a file, or a port on loopback, that gets a line for each request |
//!
//! [`InMemory`] is the same provider without a process, for unit tests of a client.

mod call;

mod provider;

mod faults;

mod v5;

mod routes;

mod in_memory;

mod settings;

mod server;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;

pub use faults::{FAULTS, Fault, UNREACHABLE};
pub use in_memory::{Answer, InMemory};

/// The status with which a panic on the main thread ends a Rust program.
const PANIC_STATUS: i32 = 101;

/// Whether this process was started as a provider plugin, or under a provider's name.
pub fn is_requested() -> bool {
    let named_as_provider = std::env::args_os().next().is_some_and(|program| {
        let name = Path::new(&program).file_name().unwrap_or_default();
        name.to_string_lossy().starts_with("terraform-provider-specimen")
    });
    named_as_provider || std::env::var_os(settings::COOKIE_VARIABLE).is_some()
}

/// Serves the provider until the client shuts it down.
pub fn serve() -> ExitCode {
    end_process_on_panic();
    match settings::Settings::read(|name| std::env::var(name).ok()).and_then(server::run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            let _ = writeln!(std::io::stderr(), "{message}");
            ExitCode::FAILURE
        }
    }
}

/// As in Go, a panic in one call takes every call with it, and only the first is printed.
fn end_process_on_panic() {
    static FIRST: Mutex<()> = Mutex::new(());
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let _first = FIRST.lock();
        print(panic);
        std::process::exit(PANIC_STATUS);
    }));
}
