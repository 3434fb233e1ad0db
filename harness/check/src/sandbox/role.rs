//! Starts this program again as one of the sandbox's own processes.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use super::{platform, scratch, supervisor};

pub const VARIABLE: &str = "PROVIDER_CHECK_INTERNAL_ROLE";
pub const SUPERVISOR: &str = "supervisor";
pub const JANITOR: &str = "janitor";
pub const TRIAL: &str = "trial";
#[cfg(test)]
const SPECIMEN: &str = "specimen";

pub fn command(role: &str) -> io::Result<Command> {
    // The link still works after a rebuild has replaced the file.
    let link = PathBuf::from("/proc/self/exe");
    let mut command = Command::new(if link.exists() { link } else { std::env::current_exe()? });
    command.arg0(format!("sandbox-{role}")).env(VARIABLE, role);
    // Out of reach of the terminal's Ctrl-C, and of a kill aimed at the tool's group.
    command.process_group(0);
    Ok(command)
}

/// The variable with which the unit-test executable serves the specimen provider.
#[cfg(test)]
pub fn specimen_role() -> (std::ffi::OsString, std::ffi::OsString) {
    (VARIABLE.into(), SPECIMEN.into())
}

/// Does the supervisor's job, or that of another sandbox process, if this process was started as one.
pub fn run_if_supervisor() -> Option<ExitCode> {
    play_role().map(ExitCode::from)
}

fn play_role() -> Option<u8> {
    let outcome = match std::env::var(VARIABLE).ok()?.as_str() {
        SUPERVISOR => supervisor::run(),
        JANITOR => scratch::run_janitor(),
        TRIAL => platform::run_trial(),
        #[cfg(test)]
        super::tests::PROBE => return Some(super::tests::run_probe()),
        #[cfg(test)]
        SPECIMEN => return Some((specimen::serve() != ExitCode::SUCCESS).into()),
        _ => return None,
    };
    Some(outcome.is_err().into())
}

/// Lets the unit-test executable, whose `main` is the test harness, play the roles too.
#[cfg(test)]
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_TESTS: extern "C" fn() = {
    extern "C" fn before_tests() {
        if let Some(status) = play_role() {
            std::process::exit(status.into());
        }
    }
    before_tests
};
