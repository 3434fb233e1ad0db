//! Confines a provider and whatever it starts.
//!
//! Each provider process has a supervisor: this program, started again. It applies the
//! confinement, enforces the limits, and kills the provider's process tree when the tool goes away.
#![allow(unsafe_code)]

mod breakpoints;
mod child;
mod environment;
mod folders;
mod image;
mod open_files;
mod patched;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod platform;
mod protocol;
mod role;
mod scratch;
mod supervisor;
#[cfg(test)]
mod tests;
mod trail;
mod usage;

use std::ffi::OsString;
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use breakpoints::{Breakpoints, Site};
pub use child::Child;
pub use environment::is_sandbox_variable;
pub use open_files::raise_open_file_limit;
pub use platform::ensure_loopback;
pub use protocol::Usage;
use protocol::{Confinement, Job};
pub use role::run_if_supervisor;
#[cfg(test)]
pub use role::specimen_role;
pub use scratch::Scratch;
pub use trail::Trail;
pub use usage::{own_cpu_time, own_peak_memory};

/// What a confined provider may do beyond the default.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Files and folders that the user opened for reading, wherever they are.
    pub readable: Vec<PathBuf>,
    /// The provider's, scenario and example folders. These never open the home folder itself.
    pub project_folders: Vec<PathBuf>,
    /// Loopback ports that are reached for real.
    pub allowed_ports: Vec<u16>,
    pub limits: Limits,
}

/// Caps on a provider's whole process tree. Going over one kills the tree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// Resident bytes.
    pub memory: u64,
    /// Bytes in the scratch folder.
    pub disk: u64,
    pub processes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory: 4 << 30, disk: 1 << 30, processes: 256 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Memory,
    Disk,
    Processes,
}

/// How a provider reaches the stand-in API.
#[derive(Clone, Debug)]
pub struct ApiAccess {
    pub address: SocketAddr,
    pub ca_pem: String,
}

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// A path; `PATH` is not searched.
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// Set last, so these win over the sandbox's own variables.
    pub env: Vec<(OsString, OsString)>,
    pub api: Option<ApiAccess>,
    /// Is told of the lines that the program reaches.
    pub trail: Option<Arc<Trail>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Signal {
    /// SIGINT to the provider's process group, as a terminal sends it.
    Interrupt,
    /// SIGQUIT to the main process.
    Quit,
    /// SIGKILL to the whole tree.
    Kill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

/// Why the sandbox's promises can't be kept on this machine.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(String);

#[derive(Debug, thiserror::Error)]
pub enum SpawnError {
    /// The system refused to execute the program; this is `execve`'s error.
    #[error("{0}")]
    Program(io::Error),
    #[error("the sandbox could not be set up: {0}")]
    Sandbox(String),
}

impl SpawnError {
    fn sandbox(cause: impl ToString) -> Self {
        Self::Sandbox(cause.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Confined,
    BestEffort,
    Live,
}

#[derive(Clone, Debug)]
pub struct Sandbox {
    mode: Mode,
    policy: Policy,
    homes: Vec<PathBuf>,
    /// Tests lower this, since a new kernel hides the gaps of an old one.
    max_landlock_abi: i32,
}

impl Sandbox {
    /// A sandbox that keeps every promise, proven by a trial run.
    pub fn confined(policy: Policy) -> Result<Self, Unavailable> {
        let sandbox = Self::new(Mode::Confined, policy);
        platform::check_support(&sandbox).map_err(Unavailable)?;
        Ok(sandbox)
    }

    /// A clean environment, a scratch folder, the limits, and whatever confinement exists here.
    pub fn best_effort(policy: Policy) -> Self {
        Self::confined(policy.clone()).unwrap_or_else(|_| Self::new(Mode::BestEffort, policy))
    }

    /// The user's environment, folder and network. The provider still dies with the tool.
    pub fn live() -> Self {
        Self::new(Mode::Live, Policy::default())
    }

    pub fn is_live(&self) -> bool {
        self.mode == Mode::Live
    }

    /// Whether it keeps every promise.
    pub fn is_complete(&self) -> bool {
        self.mode == Mode::Confined
    }

    /// Whether `path` lies below a home folder, in a part that the policy doesn't open.
    pub fn hides_in_home(&self, path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        let real = |folders: &[PathBuf]| -> Vec<PathBuf> {
            folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect()
        };
        let homes = real(&self.homes);
        let mut open = real(&self.policy.project_folders);
        open.retain(|folder| !homes.iter().any(|home| home.starts_with(folder)));
        open.extend(real(&self.policy.readable));
        self.mode == Mode::Confined
            && homes.iter().any(|home| path.starts_with(home) && path != *home)
            && !open.iter().any(|folder| path.starts_with(folder))
    }

    #[cfg(test)]
    pub fn with_home(policy: Policy, home: &Path) -> Self {
        Self { homes: vec![home.to_owned()], ..Self::new(Mode::Confined, policy) }
    }

    fn new(mode: Mode, policy: Policy) -> Self {
        Self { mode, policy, homes: environment::home_folders(), max_landlock_abi: i32::MAX }
    }

    pub fn scratch(&self) -> io::Result<Scratch> {
        Scratch::create()
    }

    pub fn spawn(&self, scratch: &Scratch, command: &Command) -> Result<Child, SpawnError> {
        let program = std::path::absolute(&command.program).map_err(SpawnError::Program)?;
        let (mut env, confinement) = if self.mode == Mode::Live {
            let mut env: std::collections::BTreeMap<_, _> = std::env::vars_os().collect();
            if let Some(api) = &command.api {
                env.extend(
                    environment::through_stand_in(scratch, api).map_err(SpawnError::sandbox)?,
                );
            }
            (env, None)
        } else {
            scratch.restore_access().map_err(SpawnError::sandbox)?;
            let direct_loopback =
                self.mode == Mode::Confined || !self.policy.allowed_ports.is_empty();
            let env = environment::clean(scratch, command.api.as_ref(), direct_loopback);
            (env.map_err(SpawnError::sandbox)?, Some(self.confinement(scratch, command)))
        };
        env.extend(command.env.iter().cloned());
        let job = Job {
            program: program.into(),
            args: command.args.clone(),
            env: env.into_iter().collect(),
            scratch: scratch.root().into(),
            confinement,
            open_files: open_files::original_limit(),
            is_traced: command.trail.is_some(),
        };
        Child::start(&job, scratch.clone(), command.trail.as_ref())
    }

    fn confinement(&self, scratch: &Scratch, command: &Command) -> Confinement {
        let existing = |paths: &[PathBuf]| {
            paths.iter().filter_map(|path| path.canonicalize().ok()).map(Into::into).collect()
        };
        Confinement {
            complete: self.mode == Mode::Confined,
            work: scratch.work().into(),
            writable: existing(&scratch.writable()),
            readable: existing(&self.policy.readable),
            project_folders: existing(&self.policy.project_folders),
            homes: existing(&self.homes),
            allowed_ports: self.policy.allowed_ports.clone(),
            stand_in: command.api.as_ref().map(|api| api.address),
            limits: self.policy.limits,
            max_landlock_abi: self.max_landlock_abi,
        }
    }
}
