//! The plugin client: starts a provider, calls it over protocol 5 or 6, and tells how it died.

mod client;
mod code;
mod connection;
mod cores;
mod crash;
mod endpoint;
mod executable;
mod growth;
mod handshake;
#[cfg(test)]
mod in_memory;
mod interpreter;
mod launch;
mod launch_error;
mod launcher;
mod link;
mod outcome;
mod output;
mod pipe;
mod printable;
mod process;
mod reattach;
mod sleep;
#[cfg(test)]
mod tests;
mod tls;
mod watch;
mod wire;

use std::sync::{Mutex, MutexGuard, PoisonError};

use client::Plugin;
pub use code::{Entered, LineMeter, OwnCode, Revision, Sources, Users, Words, source_address};
pub use connection::{Connection, Request, call};
pub use cores::{Cores, Seat};
pub use crash::Crash;
pub use growth::Overtime;
#[cfg(test)]
pub use in_memory::InMemory;
pub use launch::{Launch, Manner};
pub use launch_error::LaunchError;
pub use launcher::{Attached, Launcher, Surroundings};
pub use outcome::{Ending, Failure, Outcome, Watch};
pub use wire::{FieldKind, FieldShape, Wire, field_kind};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
