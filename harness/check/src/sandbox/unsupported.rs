//! Systems without Landlock and seccomp: supervision and limits, but no confinement.

use std::ffi::CStr;
use std::io;
use std::os::fd::BorrowedFd;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::{AtFlags, Mode};
use rustix::process::{self, Pid, Signal};

use super::protocol::{Confinement, Job};
use super::usage::Process;
use super::{Sandbox, Trail};

/// Each look starts `ps`.
pub const CHECK_INTERVAL: Duration = Duration::from_millis(500);

pub fn check_support(_: &Sandbox) -> Result<(), String> {
    Err(format!(
        "the sandbox needs Linux's Landlock and seccomp, and this is {}; run the check in a \
         Linux container or virtual machine",
        std::env::consts::OS
    ))
}

pub fn run_trial() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn trace(_: i32, _: &Arc<Trail>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn ensure_loopback() {}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn die_with_parent() -> io::Result<()> {
    Ok(())
}

pub fn threads_on_machine() -> Option<u64> {
    None
}

pub fn unlinked_bytes(_: &[Process]) -> u64 {
    0
}

pub fn set_folder_mode(parent: BorrowedFd, name: &CStr, mode: Mode) -> rustix::io::Result<()> {
    rustix::fs::chmodat(parent, name, mode, AtFlags::SYMLINK_NOFOLLOW)
}

pub struct Jail;

impl Jail {
    pub fn prepare(_: &Job, _: &Confinement) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn take_entrance(&mut self) -> Option<Box<dyn FnMut() -> io::Result<()> + Send + Sync>> {
        None
    }

    pub fn into_broker(self) -> io::Result<Option<Broker>> {
        Ok(None)
    }
}

#[derive(Debug)]
pub enum Clock {}

impl Clock {
    pub fn of(_: i32, _: u32, _: bool) -> Option<Self> {
        None
    }

    pub fn skip_sleep(&mut self, _: Duration) -> Option<Duration> {
        match *self {}
    }
}

pub enum Broker {}

impl Broker {
    pub fn as_fd(&self) -> BorrowedFd<'_> {
        match *self {}
    }

    pub fn answer_one(&mut self, _: &mut ProcessTree) {
        match *self {}
    }
}

/// The provider's process group: orphans can't be adopted here.
pub struct ProcessTree {
    group: Pid,
}

impl ProcessTree {
    pub fn new(main: Pid) -> Self {
        Self { group: main }
    }

    pub fn scan(&mut self) -> Vec<Process> {
        let listing = Command::new("/bin/ps")
            .args(["-axo", "pgid=,pid=,ppid=,state=,rss=,time=,ucomm="])
            .output();
        let listing = listing.map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&listing).lines().filter_map(|line| self.member(line)).collect()
    }

    fn member(&self, line: &str) -> Option<Process> {
        let fields: Vec<_> = line.split_whitespace().collect();
        let [group, pid, parent, state, kilobytes, time, name @ ..] = fields.as_slice() else {
            return None;
        };
        if group.parse() != Ok(self.group.as_raw_pid()) {
            return None;
        }
        let seconds = (time.split(':'))
            .try_fold(0.0, |total, part| Some(total * 60.0 + part.parse::<f64>().ok()?));
        Some(Process {
            pid: Pid::from_raw(pid.parse().ok()?)?,
            parent: parent.parse().ok()?,
            name: name.join(" "),
            is_zombie: state.starts_with('Z'),
            threads: 1,
            resident_bytes: kilobytes.parse::<u64>().ok()? * 1024,
            cpu_time: Duration::try_from_secs_f64(seconds.unwrap_or(0.0)).ok()?,
        })
    }

    /// Never known: to look would cost too much.
    pub fn is_asleep(&mut self) -> bool {
        false
    }

    pub fn has_orphans(&self) -> bool {
        process::test_kill_process_group(self.group).is_ok()
    }

    pub fn kill_some(&mut self) {
        let _ = process::kill_process_group(self.group, Signal::KILL);
    }
}
