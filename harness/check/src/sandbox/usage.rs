//! Measures what processes use, and holds that against the limits.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::Pid;

use super::protocol::Confinement;
use super::{Limit, Limits, folders, platform};

/// Above the 10,000 at which a Go program ends itself with a trace that says more than we could.
pub const MAX_THREADS: u64 = 12_000;

const DISK_INTERVAL: Duration = Duration::from_millis(200);

/// A member of the provider's process tree.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct Process {
    pub pid: Pid,
    pub parent: i32,
    pub name: String,
    pub is_zombie: bool,
    pub threads: u64,
    pub resident_bytes: u64,
    /// Its own, and that of the children it has waited for.
    pub cpu_time: Duration,
}

pub struct Watchdog {
    limits: Limits,
    folders: Vec<PathBuf>,
    next_disk_check: Instant,
}

impl Watchdog {
    pub fn new(confinement: &Confinement) -> Self {
        Self {
            limits: confinement.limits,
            folders: confinement.writable.iter().map(PathBuf::from).collect(),
            next_disk_check: Instant::now(),
        }
    }

    pub fn exceeded(&mut self, tree: &[Process]) -> Option<Limit> {
        let total = |measure: fn(&Process) -> u64| tree.iter().map(measure).sum::<u64>();
        if total(|process| (!process.is_zombie).into()) > self.limits.processes
            || total(|process| process.threads) > MAX_THREADS
        {
            Some(Limit::Processes)
        } else if total(|process| process.resident_bytes) > self.limits.memory {
            Some(Limit::Memory)
        } else {
            (Instant::now() >= self.next_disk_check && self.disk_is_full(tree))
                .then_some(Limit::Disk)
        }
    }

    pub fn disk_is_full(&mut self, tree: &[Process]) -> bool {
        let started = Instant::now();
        let named = self.folders.iter().map(|folder| folders::size(folder));
        let used = named.fold(platform::unlinked_bytes(tree), u64::saturating_add);
        // A folder with very many files must not keep the supervisor busy.
        self.next_disk_check = Instant::now() + DISK_INTERVAL.max(started.elapsed() * 4);
        used > self.limits.disk
    }

    /// Keeps the next process in this scratch folder from being blamed for a full disk.
    pub fn free_disk(&self) {
        for folder in &self.folders {
            let _ = folders::empty(folder);
        }
    }
}

/// The most memory that the tool itself has had resident, in bytes.
pub fn own_peak_memory() -> u64 {
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    u64::try_from(usage_of(libc::RUSAGE_SELF).ru_maxrss).unwrap_or(0) * unit
}

static SUPERVISORS_CPU_TIME: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// The CPU time of the tool and of its supervisors that have ended, without the providers.
pub fn own_cpu_time() -> Duration {
    cpu_time_of(libc::RUSAGE_SELF) + *SUPERVISORS_CPU_TIME.lock()
}

pub fn count_as_own(supervisor_cpu_time: Duration) {
    *SUPERVISORS_CPU_TIME.lock() += supervisor_cpu_time;
}

/// The CPU time of the children that this process has waited for.
pub fn reaped_cpu_time() -> Duration {
    cpu_time_of(libc::RUSAGE_CHILDREN)
}

fn usage_of(who: libc::c_int) -> libc::rusage {
    // SAFETY: `rusage` is plain integers, and the call writes only into it.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage
    }
}

fn cpu_time_of(who: libc::c_int) -> Duration {
    let usage = usage_of(who);
    let duration = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
    };
    duration(usage.ru_utime) + duration(usage.ru_stime)
}
