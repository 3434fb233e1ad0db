//! Ctrl-C and its kin.

use std::io;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use super::Status;
use crate::run::Abort;

/// The first signal ends the work, the second a live run's clean-up, and the third the process.
/// The supervisors then kill the providers and remove their folders.
pub fn install(abort: &Abort) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        flag::register_conditional_shutdown(
            signal,
            Status::CouldNotCheck as i32,
            abort.second.clone(),
        )?;
    }
    let flags = [abort.first.clone(), abort.second.clone()];
    std::thread::Builder::new().spawn(move || {
        for (flag, _) in flags.iter().zip(signals.forever()) {
            flag.store(true, std::sync::atomic::Ordering::Relaxed);
        }
    })?;
    Ok(())
}
