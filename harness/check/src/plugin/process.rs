//! A provider's process, and the verdict on its death.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use super::Failure;
use super::crash::{self, Crash, Shortage, Stuck};
use super::output::Output;
use crate::sandbox::{Child, Exit, Limit, Signal};

/// For what is bound to happen, on a machine that may be very busy.
const PATIENCE: Duration = Duration::from_secs(10);
/// Go dumps its goroutines in milliseconds, unless the machine is busy. Others may ignore the signal.
const DUMP_WAIT: Duration = Duration::from_secs(5);
/// How a program built with `-race` exits once it has reported a race.
const RACE_EXIT: Exit = Exit::Code(66);

pub struct Process {
    pub child: Child,
    pub output: Arc<Output>,
    killed: AtomicBool,
    shut_down: AtomicBool,
}

impl Process {
    pub fn new(child: Child) -> Self {
        Self { child, output: Arc::default(), killed: false.into(), shut_down: false.into() }
    }

    pub fn has_ended(&self) -> bool {
        self.child.wait_timeout(Duration::ZERO).is_some()
    }

    /// From now on a clean exit is no fault.
    pub fn expect_exit(&self) {
        self.shut_down.store(true, SeqCst);
    }

    pub fn kill(&self) {
        self.killed.store(true, SeqCst);
        self.child.signal(Signal::Kill);
        self.child.wait_timeout(PATIENCE);
    }

    /// Kills the process, and tells where it was in serving `method` if it is written in Go.
    pub fn kill_with_dump(&self, method: &str) -> Option<Stuck> {
        self.killed.store(true, SeqCst);
        self.child.signal(Signal::Quit);
        self.child.wait_timeout(DUMP_WAIT);
        self.kill();
        self.output.await_stderr_end(PATIENCE);
        crash::parse_stuck(&self.output.trace(), method)
    }

    /// Why the process ended, if it does within `timeout`.
    pub fn death(&self, timeout: Duration) -> Option<Failure> {
        let exit = self.child.wait_timeout(timeout)?;
        self.output.await_stderr_end(PATIENCE);
        if let Some(limit) = self.child.limit_hit() {
            return Some(Failure::LimitHit(limit));
        }
        let clean = exit == Exit::Code(0) || (exit == RACE_EXIT && self.output.any_race());
        if self.killed.load(SeqCst) || (clean && self.shut_down.load(SeqCst)) {
            return Some(Failure::Abandoned);
        }
        Some(match (crash::parse(&self.output.trace()), exit) {
            (Some(crash), _) => match crash.shortage() {
                Some(Shortage::Memory) => Failure::LimitHit(Limit::Memory),
                Some(Shortage::Threads) => Failure::LimitHit(Limit::Processes),
                None => Failure::Crashed(crash.into()),
            },
            (None, Exit::Signal(signal)) if is_fault(signal) => {
                Failure::Crashed(self.untraced_crash(exit).into())
            }
            (None, _) => {
                let words = self.output.last_words();
                let said =
                    if words.is_empty() { words } else { format!(" after printing {words:?}") };
                Failure::ConnectionLost { detail: format!("the process {}{said}", describe(exit)) }
            }
        })
    }

    pub fn untraced_crash(&self, exit: Exit) -> Crash {
        let mut crash = Crash::untraced(&format!("the process {}", describe(exit)));
        crash.excerpt.extend(Some(self.output.last_words()).filter(|words| !words.is_empty()));
        crash
    }
}

fn is_fault(signal: i32) -> bool {
    use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
    [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP].contains(&signal)
}

pub fn describe(exit: Exit) -> String {
    match exit {
        Exit::Code(code) => format!("exited with status {code}"),
        Exit::Signal(signal) => match signal_hook::low_level::signal_name(signal) {
            Some(name) => format!("was killed by {name}"),
            None => format!("was killed by signal {signal}"),
        },
    }
}
