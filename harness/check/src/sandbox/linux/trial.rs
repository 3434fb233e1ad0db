//! Finds out whether this machine can keep the sandbox's promises, by trying.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::Duration;

use super::{ensure_loopback, files, filter};
use crate::sandbox::{Command, Exit, Limits, Sandbox, role};

/// Linux 5.19. Before it no file can move between folders, and a signal can cut short a call that
/// the broker has begun.
const MIN_LANDLOCK_ABI: i32 = 2;

const TRIAL_TIMEOUT: Duration = Duration::from_secs(60);

pub fn check_support(sandbox: &Sandbox) -> Result<(), String> {
    if filter::ARCHITECTURE.is_none() {
        let architecture = std::env::consts::ARCH;
        return Err(format!("the sandbox runs on x86_64 and aarch64, and this is {architecture}"));
    }
    if files::landlock_abi(sandbox.max_landlock_abi) < MIN_LANDLOCK_ABI {
        return Err("the sandbox needs Landlock as of Linux 5.19, and here it is older, turned \
                    off or blocked; use a newer kernel with `landlock` in its `lsm=` list, and in \
                    a container Docker 23 or later"
            .into());
    }
    ensure_loopback();
    let mut sandbox = sandbox.clone();
    sandbox.policy.limits = Limits::default();
    try_out(&sandbox).map_err(|cause| format!("a trial run of the sandbox failed: {cause}"))
}

fn try_out(sandbox: &Sandbox) -> Result<(), Box<dyn std::error::Error>> {
    let command = Command {
        program: std::env::current_exe()?,
        env: vec![(role::VARIABLE.into(), role::TRIAL.into())],
        ..Command::default()
    };
    let child = sandbox.spawn(&sandbox.scratch()?, &command)?;
    let exit = child.wait_timeout(TRIAL_TIMEOUT).ok_or("it did not end")?;
    if exit == Exit::Code(0) {
        return Ok(());
    }
    let mut complaint = String::new();
    child.take_stderr().ok_or("it said nothing")?.read_to_string(&mut complaint)?;
    Err(if complaint.is_empty() { format!("it ended with {exit:?}") } else { complaint }.into())
}

/// Runs inside the sandbox, in the working directory of a scratch folder of its own.
pub fn run_trial() -> io::Result<()> {
    let complaint = if let Err(error) = use_broker() {
        format!(
            "its supervisor can't act for the provider ({error}); /proc must be mounted and \
             kernel.yama.ptrace_scope be 0 or 1"
        )
    } else if fs::write("../outside", "").is_ok()
        || fs::set_permissions("..", Permissions::from_mode(0o700)).is_ok()
    {
        "the kernel does not enforce its rules".into()
    } else {
        return Ok(());
    };
    io::stderr().write_all(complaint.as_bytes())?;
    Err(io::Error::other(complaint))
}

fn use_broker() -> io::Result<()> {
    let _listener = UnixListener::bind("socket")?;
    UnixStream::connect("socket").map(drop)
}
