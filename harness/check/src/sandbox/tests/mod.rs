//! Each promise is tried by a probe: this test executable, started again. The same probe runs
//! unconfined as a control, and aims only at what the test has set up.

#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod hosts;
mod lifecycle;
#[cfg(target_os = "linux")]
mod linux_probes;
#[cfg(target_os = "linux")]
mod network;
mod probes;
#[cfg(target_os = "linux")]
mod processes;

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::time::{Duration, Instant};

pub use probes::run_probe;

use super::*;

pub const PROBE: &str = "probe";
const PROBE_WORDS: &str = "PROBE_WORDS";

/// Only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(120);

/// The probe's output, or the error number that stopped it.
type Outcome = Result<String, i32>;

fn probe(words: &[&str]) -> Command {
    Command {
        program: std::env::current_exe().unwrap(),
        env: vec![
            (role::VARIABLE.into(), PROBE.into()),
            (PROBE_WORDS.into(), words.join("\t").into()),
        ],
        ..Command::default()
    }
}

fn shell(script: &str) -> Command {
    Command { program: "/bin/sh".into(), args: vec!["-c".into(), script.into()], ..probe(&[]) }
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn first_line(output: impl Read) -> String {
    BufReader::new(output).lines().next().unwrap().unwrap()
}

/// A sandbox and a scratch folder to run probes in.
struct Bench {
    sandbox: Sandbox,
    scratch: Scratch,
    api: Option<ApiAccess>,
}

impl Bench {
    fn new(sandbox: Sandbox) -> Self {
        Self { scratch: sandbox.scratch().unwrap(), sandbox, api: None }
    }

    fn unconfined() -> Self {
        Self::new(Sandbox::live())
    }

    /// With all of this kernel's Landlock, with Ubuntu 24.04's, and with the oldest supported.
    #[cfg(target_os = "linux")]
    fn confined(policy: &Policy) -> [Self; 3] {
        let sandbox = Sandbox::confined(policy.clone()).unwrap();
        [i32::MAX, 4, 2].map(|abi| Self::new(Sandbox { max_landlock_abi: abi, ..sandbox.clone() }))
    }

    fn start(&self, command: Command) -> Child {
        self.sandbox.spawn(&self.scratch, &Command { api: self.api.clone(), ..command }).unwrap()
    }

    fn run(&self, command: Command) -> Outcome {
        let child = self.start(command);
        let output = io::read_to_string(child.take_stdout().unwrap()).unwrap();
        eprint!("{}", io::read_to_string(child.take_stderr().unwrap()).unwrap());
        match child.wait_timeout(PATIENCE).unwrap() {
            Exit::Code(0) => Ok(output),
            Exit::Code(errno) => Err(errno),
            Exit::Signal(signal) => Err(-signal),
        }
    }

    #[track_caller]
    fn allows(&self, words: &[&str]) -> String {
        let outcome = self.run(probe(words));
        assert!(outcome.is_ok(), "{words:?} gave {outcome:?} in {:?}", self.sandbox);
        outcome.unwrap()
    }

    #[cfg(target_os = "linux")]
    #[track_caller]
    fn denies(&self, words: &[&str]) {
        use libc::{EACCES, ENOSYS, ENOTTY, EOPNOTSUPP, EPERM, EXDEV};
        let outcome = self.run(probe(words));
        assert!(
            matches!(outcome, Err(EACCES | EPERM | EXDEV | ENOSYS | ENOTTY | EOPNOTSUPP)),
            "{words:?} gave {outcome:?} in {:?}",
            self.sandbox
        );
    }
}

#[cfg(target_os = "linux")]
#[track_caller]
fn assert_only_the_sandbox_stops(probes: &[&[&str]]) {
    let (benches, control) = (Bench::confined(&Policy::default()), Bench::unconfined());
    for words in probes {
        benches.iter().for_each(|bench| bench.denies(words));
        control.allows(words);
    }
}
