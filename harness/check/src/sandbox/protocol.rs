//! What the tool and a supervisor tell each other, one JSON value a line.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::net::SocketAddr;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Exit, Limit, Limits, Signal};

/// The tool's first message. Paths are `OsString`s since serde refuses a `PathBuf` that isn't UTF-8.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    pub scratch: OsString,
    pub confinement: Option<Confinement>,
    /// The soft limit that the provider would have under core, if the tool has raised its own.
    pub open_files: Option<u64>,
    /// The provider's process then sends its id before it executes, and waits for an answer.
    pub is_traced: bool,
}

/// All paths are canonical.
#[derive(Serialize, Deserialize)]
pub struct Confinement {
    /// Whether to fail when a mechanism is missing.
    pub complete: bool,
    pub work: OsString,
    pub writable: Vec<OsString>,
    pub readable: Vec<OsString>,
    pub project_folders: Vec<OsString>,
    pub homes: Vec<OsString>,
    pub allowed_ports: Vec<u16>,
    pub stand_in: Option<SocketAddr>,
    pub limits: Limits,
    pub max_landlock_abi: i32,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    Signal(Signal),
    Usage,
    IsAsleep,
}

/// The supervisor's first message is the provider's process id, or this.
#[derive(Serialize, Deserialize)]
pub enum StartFailure {
    Exec { errno: i32 },
    Setup(String),
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Usage(Usage),
    IsAsleep(bool),
    /// The whole tree is gone.
    Ended(Ending),
}

/// Of the whole tree.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// With that of ended processes.
    pub cpu_time: Duration,
    pub resident_bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ending {
    pub exit: Exit,
    pub cpu_time: Duration,
    pub supervisor_cpu_time: Duration,
    pub limit: Option<Limit>,
    pub survivors: Vec<String>,
}

pub fn send(mut channel: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    channel.write_all(&line)
}

pub fn receive<T: DeserializeOwned>(channel: &mut impl BufRead) -> io::Result<T> {
    let mut line = Vec::new();
    channel.read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}
