//! Starts a provider as core does, and waits for its handshake.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::handshake::{Handshake, MAX_LINE_BYTES};
use super::pipe::Pipe;
use super::printable::printable;
use super::process::{self, Process};
use super::tls::Identity;
use super::{Failure, LaunchError, executable, interpreter};
use crate::sandbox::{ApiAccess, Command, Limit, Sandbox, Scratch, SpawnError, Trail};

/// As long as core waits.
pub const HANDSHAKE_WAIT: Duration = Duration::from_secs(60);
const ABORT_POLL: Duration = Duration::from_millis(50);
const EXIT_WAIT: Duration = Duration::from_secs(2);
const CERTIFICATE_VARIABLE: &str = "PLUGIN_CLIENT_CERT";
const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

/// The SDKs log everything by default, which doubles the cost of a call.
const SDK_LOG_VARIABLES: [&str; 5] = [
    "TF_LOG_SDK",
    "TF_LOG_SDK_FRAMEWORK",
    "TF_LOG_SDK_HELPER_SCHEMA",
    "TF_LOG_SDK_MUX",
    "TF_LOG_SDK_PROTO",
];

#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// Wins over our own variables. An empty `PLUGIN_CLIENT_CERT` turns TLS off.
    pub env: Vec<(OsString, OsString)>,
    pub manner: Manner,
    pub api: Option<ApiAccess>,
    /// Set if its lines are measured.
    pub trail: Option<Arc<Trail>>,
}

/// What a scenario needs of a process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Manner {
    pub logs: bool,
    /// Its calls never overlap. Go then wastes a quarter less time if it keeps to one thread.
    pub is_serial: bool,
    /// Go's TLS is a third of what a small provider costs. Its socket is in a private folder.
    pub is_plaintext: bool,
}

impl Launch {
    pub(super) fn run(
        &self,
        sandbox: &Sandbox,
        scratch: &Scratch,
        abort: &AtomicBool,
        wait: Duration,
    ) -> Result<(Process, Handshake), LaunchError> {
        executable::check(&self.program)?;
        let command = Command {
            program: self.program.clone(),
            args: self.args.clone(),
            env: self.environment(scratch)?,
            api: self.api.clone(),
            trail: self.trail.clone(),
        };
        let child = sandbox.spawn(scratch, &command);
        let child = child.map_err(|error| self.or_hidden(sandbox, self.spawn_error(&error), ""))?;
        let process = Process::new(child);
        let first_line = drain(&process).map_err(|error| LaunchError::Setup(error.to_string()))?;
        let line = await_line(&process, &first_line, abort, wait + self.allowance())?;
        if line.is_empty() {
            let error = self.early_end(&process);
            return Err(self.or_hidden(sandbox, error, &process.output.last_words()));
        }
        if line.len() >= MAX_LINE_BYTES {
            return Err(LaunchError::Endless(printable(&String::from_utf8_lossy(&line), 40)));
        }
        let handshake = Handshake::parse(&line)?;
        let offered = command.env.iter().rfind(|(name, _)| name == CERTIFICATE_VARIABLE);
        if handshake.certificate.is_none() && offered.is_some_and(|(_, pem)| !pem.is_empty()) {
            return Err(LaunchError::Plaintext);
        }
        Ok((process, handshake))
    }

    /// For the time that breakpoints take.
    pub fn allowance(&self) -> Duration {
        self.trail.as_ref().map(|trail| trail.breakpoints.allowance()).unwrap_or_default()
    }

    fn environment(&self, scratch: &Scratch) -> Result<Vec<(OsString, OsString)>, LaunchError> {
        let identity = Identity::of_this_run().map_err(LaunchError::Setup)?;
        let fixed = [
            ("TF_PLUGIN_MAGIC_COOKIE", COOKIE),
            ("PLUGIN_PROTOCOL_VERSIONS", "6,5"),
            ("PLUGIN_MIN_PORT", "10000"),
            ("PLUGIN_MAX_PORT", "25000"),
            (CERTIFICATE_VARIABLE, if self.manner.is_plaintext { "" } else { &identity.pem }),
            // A live provider would inherit these.
            ("PLUGIN_MULTIPLEX_GRPC", ""),
            ("PLUGIN_UNIX_SOCKET_GROUP", ""),
            ("TF_LOG_SDK_PROTO_DATA_DIR", ""),
            ("GOTRACEBACK", "single"),
            // Traces for panics, and none inside error messages.
            ("RUST_BACKTRACE", "1"),
            ("RUST_LIB_BACKTRACE", "0"),
        ];
        let mut env: Vec<(OsString, OsString)> =
            fixed.iter().map(|(name, value)| (name.into(), value.into())).collect();
        env.push(("PLUGIN_UNIX_SOCKET_DIR".into(), scratch.socket_dir().into()));
        env.extend(self.manner.is_serial.then(|| ("GOMAXPROCS".into(), "1".into())));
        if !self.manner.logs {
            let names = SDK_LOG_VARIABLES.map(String::from).into_iter();
            let names = names.chain(log_variable(&self.program));
            env.extend(names.map(|name| (name.into(), "OFF".into())));
        }
        env.extend(self.env.iter().cloned());
        Ok(env)
    }

    fn or_hidden(&self, sandbox: &Sandbox, error: LaunchError, said: &str) -> LaunchError {
        use LaunchError::{Crashed, Ended, Hidden, Spawn};
        let paths = interpreter::hidden_needs(sandbox, &self.program, said);
        match error {
            Spawn { .. } | Ended { .. } | Crashed(_) if !paths.is_empty() => {
                Hidden { cause: Box::new(error), paths }
            }
            _ => error,
        }
    }

    fn spawn_error(&self, error: &SpawnError) -> LaunchError {
        let diagnosis = match error {
            SpawnError::Program(_) => executable::diagnose(&self.program),
            SpawnError::Sandbox(_) => return LaunchError::Setup(error.to_string()),
        };
        let reason = match error {
            // The file itself is there.
            SpawnError::Program(error) if error.kind() == io::ErrorKind::NotFound => {
                "its dynamic loader is missing, so it was built for another C library".to_owned()
            }
            _ => error.to_string(),
        };
        let program = self.program.display().to_string();
        diagnosis.unwrap_or(LaunchError::Spawn { program, reason })
    }

    fn early_end(&self, process: &Process) -> LaunchError {
        match process.death(EXIT_WAIT) {
            Some(Failure::Crashed(crash)) => {
                let place = crash.location.map(|it| format!(" at {it}")).unwrap_or_default();
                LaunchError::Crashed(format!("{}{place}", crash.message))
            }
            Some(Failure::LimitHit(limit)) => LaunchError::LimitHit(match limit {
                Limit::Memory => "memory".to_owned(),
                Limit::Disk => "disk space".to_owned(),
                Limit::Processes => "processes".to_owned(),
            }),
            // The C library hands a file that the kernel refuses to the shell, which then fails.
            _ => executable::diagnose(&self.program).unwrap_or_else(|| {
                let exit = process.child.wait_timeout(Duration::ZERO);
                let how = exit.map_or_else(|| "closed its stdout".to_owned(), process::describe);
                LaunchError::Ended { how, said: process.output.last_words() }
            }),
        }
    }
}

/// The variable for the provider's own logs, from a name like `terraform-provider-a-b_v1.0.0`.
fn log_variable(program: &Path) -> Option<String> {
    let name = program.file_name()?.to_str()?.strip_prefix("terraform-provider-")?;
    let name = name.split(['_', '.']).next()?;
    Some(format!("TF_LOG_PROVIDER_{}", name.replace('-', "_").to_uppercase()))
}

/// Reads both pipes until they close, since a full one freezes the provider. Gives stdout's
/// first line, which is empty at EOF.
fn drain(process: &Process) -> io::Result<Receiver<Vec<u8>>> {
    let pipes = process.child.take_stdout().zip(process.child.take_stderr());
    let (stdout, stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    let output = process.output.clone();
    output.connect(Pipe::new(stderr));
    thread::Builder::new().name("plugin-stderr".into()).spawn(move || output.drain())?;
    let output = process.output.clone();
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().name("plugin-stdout".into()).spawn(move || {
        let mut stdout = BufReader::new(stdout);
        let mut line = Vec::new();
        let _ = stdout.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line);
        let _ = sender.send(line);
        let _ = io::copy(&mut stdout, &mut &*output);
    })?;
    Ok(receiver)
}

fn await_line(
    process: &Process,
    first_line: &Receiver<Vec<u8>>,
    abort: &AtomicBool,
    wait: Duration,
) -> Result<Vec<u8>, LaunchError> {
    let started = Instant::now();
    while started.elapsed() < wait {
        match first_line.recv_timeout(ABORT_POLL) {
            _ if abort.load(SeqCst) => return Err(LaunchError::Aborted),
            Err(RecvTimeoutError::Timeout) => {}
            line => return Ok(line.unwrap_or_default()),
        }
    }
    Err(LaunchError::Silent { waited: wait, said: process.output.last_words() })
}

#[cfg(test)]
mod tests;
