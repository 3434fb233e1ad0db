//! How a call is watched, and how it and its process can end.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::growth::Overtime;
use super::{Crash, Seat};
use crate::api::Session;
use crate::model::Interrupt;
use crate::sandbox::Limit;

#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// A call that runs longer gets Stop.
    pub budget: Duration,
    /// How long a call, and Stop itself, may take after Stop.
    pub grace: Duration,
    /// Ends the grace as soon as the provider has fallen asleep. That is a suspicion, and no proof.
    pub gives_up_on_sleeper: bool,
    /// How long past the grace a call may go on whose memory grows.
    pub while_growing: Overtime,
    /// Has no effect on calls other than its `during`.
    pub interrupt: Option<Interrupt>,
    /// For one with no time of its own, should the provider not be found asleep by then.
    pub latest_interrupt: Duration,
    /// Once set, no call is sent, and one that is running gets Stop.
    pub abort: &'a AtomicBool,
    pub abort_grace: Duration,
    /// Tells when the call waits for an API that won't answer. It then gets Stop.
    pub api: Option<&'a Session>,
    /// How much of its sleep the provider may be spared, where `api` allows that.
    pub skippable: Duration,
    /// Given up while the provider sleeps.
    pub seat: Option<&'a Seat>,
}

impl<'a> Watch<'a> {
    /// One that only keeps the time.
    pub const fn new(budget: Duration, grace: Duration, abort: &'a AtomicBool) -> Self {
        Self {
            budget,
            grace,
            gives_up_on_sleeper: false,
            while_growing: Overtime { longest: budget, longest_pause: grace },
            interrupt: None,
            latest_interrupt: budget,
            abort,
            abort_grace: Duration::ZERO,
            api: None,
            skippable: Duration::ZERO,
            seat: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Outcome<T> {
    pub result: Result<T, Failure>,
    /// Stop or a signal was sent while the call ran, so its result says little.
    pub stopped: bool,
    pub over_budget: bool,
    /// How far the provider's clock was set forward.
    pub skipped: Duration,
    /// What the provider answered to Stop, if that was an error.
    pub stop_error: Option<String>,
}

impl<T> Outcome<T> {
    /// Of a call that nothing disturbed.
    pub fn plain(result: Result<T, Failure>) -> Self {
        Self {
            result,
            stopped: false,
            over_budget: false,
            skipped: Duration::ZERO,
            stop_error: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Crashed(Box<Crash>),
    /// The connection ended, or the process did and left no trace.
    ConnectionLost {
        detail: String,
    },
    LimitHit(Limit),
    /// A gRPC status other than OK.
    Status {
        code: String,
        message: String,
        unimplemented: bool,
    },
    /// The process has been killed for it.
    StopIgnored {
        /// What the provider answered to Stop, if that was an error.
        stop_error: Option<String>,
        computing: bool,
        stuck_at: Option<Box<Crash>>,
    },
    /// We cancelled, disconnected, shut down or killed, and nothing else went wrong.
    Abandoned,
    /// The user pressed Ctrl-C.
    Aborted,
    /// The reply is not the method's protobuf message, or is beyond our limits.
    Malformed(String),
    /// A raw call that doesn't fit its method. Nothing was sent.
    BadRequest(String),
}

#[derive(Clone, Debug, Default)]
pub struct Ending {
    pub cpu: Duration,
    /// The processes that outlived a provider which was shut down in good order.
    pub survivors: Vec<String>,
    /// A crash that no call has reported.
    pub crash: Option<Crash>,
    pub races: Vec<Crash>,
}
