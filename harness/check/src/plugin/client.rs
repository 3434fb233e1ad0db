//! A running provider, behind a blocking interface that many threads may use at once.

use std::future::Future;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use http::uri::PathAndQuery;
use prost::Message;
use rustls::ClientConfig;
use tokio::runtime::Runtime;
use tonic::{Code, Status};

use super::endpoint::Endpoint;
use super::handshake::Handshake;
use super::launch::HANDSHAKE_WAIT;
use super::link::{ConnectError, Link};
use super::output::Output;
use super::printable::printable;
use super::process::Process;
use super::tls::{self, Identity};
use super::{
    Connection, Crash, Ending, Failure, Launch, LaunchError, Outcome, Request, Watch, crash, lock,
    reattach, watch,
};
use crate::sandbox::{Sandbox, Scratch, Usage};

const HEALTH: &str = "/grpc.health.v1.Health/Check";
const SHUTDOWN: &str = "/plugin.GRPCController/Shutdown";
const STDIO: &str = "/plugin.GRPCStdio/StreamStdio";
const MAX_SIDE_MESSAGE_BYTES: usize = 1024 * 1024;
const MAX_STATUS_CHARS: usize = 1000;

const CONNECT_WAIT: Duration = Duration::from_secs(10);
/// As long as core waits after Shutdown.
const SHUTDOWN_WAIT: Duration = Duration::from_secs(2);
/// A dying process closes its sockets a moment before its exit is known.
const QUICK_EXIT_WAIT: Duration = Duration::from_millis(100);
/// For a process that no longer answers, and may be writing its trace.
const SLOW_EXIT_WAIT: Duration = Duration::from_secs(3);

pub struct Plugin {
    protocol: u8,
    endpoint: Endpoint,
    tls: Option<Arc<ClientConfig>>,
    link: Mutex<Arc<Link>>,
    /// Runs only on the threads that are waiting in a call, which saves a hand-over for each.
    pub(super) runtime: Runtime,
    /// None when we attached to a provider that someone else started.
    pub(super) process: Option<Process>,
    pub(super) output: Arc<Output>,
    /// How often Stop or a signal was sent. Either one hits every call in flight.
    pub(super) stops: AtomicU64,
    retired: AtomicBool,
    death_reported: AtomicBool,
}

impl Plugin {
    pub fn start(
        sandbox: &Sandbox,
        scratch: &Scratch,
        launch: &Launch,
        abort: &AtomicBool,
    ) -> Result<Self, LaunchError> {
        let (process, handshake) = launch.run(sandbox, scratch, abort, HANDSHAKE_WAIT)?;
        let address = handshake.address.clone();
        let endpoint = if sandbox.is_live() {
            Endpoint::trusted(address)
        } else {
            Endpoint::confined(address, scratch.root(), scratch.work())?
        };
        Self::connect(handshake, endpoint, Some(process))
    }

    /// Connects to a provider of `TF_REATTACH_PROVIDERS`. It is never shut down or killed.
    pub fn attach(reattach_json: &str, name: &str) -> Result<Self, LaunchError> {
        let handshake = reattach::find(reattach_json, name)?;
        let endpoint = Endpoint::trusted(handshake.address.clone());
        Self::connect(handshake, endpoint, None)
    }

    fn connect(
        handshake: Handshake,
        endpoint: Endpoint,
        process: Option<Process>,
    ) -> Result<Self, LaunchError> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| LaunchError::Setup(error.to_string()))?;
        let identity = Identity::of_this_run().map_err(LaunchError::Setup)?;
        let tls = handshake.certificate.map(|pinned| identity.client_config(pinned)).transpose();
        let tls = tls.map_err(|error| LaunchError::Setup(error.to_string()))?;
        let link = dial(&runtime, &endpoint, tls.clone()).map_err(|error| {
            match process.as_ref().and_then(|process| process.death(QUICK_EXIT_WAIT)) {
                Some(Failure::Crashed(crash)) => LaunchError::Crashed(crash.message),
                Some(Failure::ConnectionLost { detail }) => LaunchError::Connect(detail),
                _ => match tls::refusal_in(&*error) {
                    Some(reason) => LaunchError::Certificate(reason),
                    None => LaunchError::Connect(error.to_string()),
                },
            }
        })?;
        let plugin = Self {
            protocol: handshake.protocol,
            endpoint,
            tls,
            link: Mutex::new(link),
            runtime,
            output: process.as_ref().map(|process| process.output.clone()).unwrap_or_default(),
            process,
            stops: 0.into(),
            retired: false.into(),
            death_reported: false.into(),
        };
        plugin.follow_stdio();
        Ok(plugin)
    }

    /// Shutdown, a closed connection, a wait and a kill, as in core. Tells whether it took the kill.
    pub(super) fn end_process(&self, process: &Process) -> bool {
        self.retire();
        if process.has_ended() {
            return false;
        }
        process.expect_exit();
        let link = self.link();
        self.within(SHUTDOWN_WAIT, side_call(&link, SHUTDOWN));
        link.cut();
        let killed = process.child.wait_timeout(SHUTDOWN_WAIT).is_none();
        if killed {
            process.kill();
        }
        killed
    }

    pub(super) fn link(&self) -> Arc<Link> {
        lock(&self.link).clone()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.process.as_ref().is_some_and(Process::has_ended)
    }

    pub(super) fn retire(&self) {
        self.retired.store(true, SeqCst);
    }

    /// Drops the connection and makes a new one.
    pub(super) fn reconnect(&self) -> Result<(), Failure> {
        let mut link = lock(&self.link);
        link.cut();
        let dialled = dial(&self.runtime, &self.endpoint, self.tls.clone());
        let outcome = dialled.map(|new| *link = new);
        drop(link);
        outcome.map_err(|reason| self.lost(&format!("it accepts no new connection: {reason}")))?;
        self.follow_stdio();
        Ok(())
    }

    /// What Go providers print goes to this stream, and blocks them if nobody reads it.
    fn follow_stdio(&self) {
        let (link, output) = (self.link(), self.output.clone());
        self.runtime.spawn(async move {
            let path = PathAndQuery::from_static(STDIO);
            let opened = link.open(path, vec![Bytes::new()], MAX_SIDE_MESSAGE_BYTES).await;
            let Ok(mut stream) = opened else { return };
            while let Ok(Some(message)) = stream.message().await {
                output.log(&proto::plugin::StdioData::decode(message).unwrap_or_default().data);
                tokio::task::coop::consume_budget().await;
            }
        });
    }

    /// Fails if the provider no longer answers.
    pub(super) fn check_alive(&self) -> Result<(), Failure> {
        let link = self.link();
        match self.within(CONNECT_WAIT, side_call(&link, HEALTH)) {
            Some(Err(status)) if link.is_to_blame(&status) => Err(self.explain(&link, &status)),
            Some(_) => Ok(()),
            None => Err(self.lost("it no longer answers")),
        }
    }

    /// Why a call on `link` ended with this status.
    pub(super) fn explain(&self, link: &Link, status: &Status) -> Failure {
        // A server that is going down may still say so.
        let is_goodbye =
            matches!(status.code(), Code::Unavailable | Code::Cancelled | Code::Internal)
                && self.within(CONNECT_WAIT, answers(link)) == Some(false);
        if link.was_cut() {
            self.death(Duration::ZERO).unwrap_or(Failure::Abandoned)
        } else if link.is_to_blame(status) || is_goodbye {
            self.lost("it dropped the connection or the call, and its process lives on")
        } else {
            Failure::Status {
                code: format!("{:?}", status.code()),
                message: printable(status.message(), MAX_STATUS_CHARS),
                unimplemented: status.code() == Code::Unimplemented,
            }
        }
    }

    pub(super) fn usage(&self) -> Usage {
        self.process.as_ref().map(|process| process.child.usage()).unwrap_or_default()
    }

    /// The process's death if there is one, or else a lost connection.
    pub(super) fn lost(&self, detail: &str) -> Failure {
        self.retire();
        if self.process.is_none() {
            let detail = "the connection ended; see the provider's own terminal".to_owned();
            return Failure::ConnectionLost { detail };
        }
        let death = self.death(QUICK_EXIT_WAIT).or_else(|| {
            let probe = async {
                let link = Link::connect(&self.endpoint, self.tls.clone()).await.ok()?;
                answers(&link).await.then_some(())
            };
            let is_serving = self.within(SLOW_EXIT_WAIT, probe).flatten().is_some();
            self.death(if is_serving { Duration::ZERO } else { SLOW_EXIT_WAIT })
        });
        self.death_reported.store(true, SeqCst);
        death.unwrap_or_else(|| {
            // Outside Go a panic may end only the task that served the call.
            let trace = crash::parse(&self.output.trace());
            let after = trace.map(|crash| format!(", after {}", crash.message)).unwrap_or_default();
            Failure::ConnectionLost { detail: format!("{detail}{after}") }
        })
    }

    pub(super) fn death(&self, timeout: Duration) -> Option<Failure> {
        let death = self.process.as_ref()?.death(timeout)?;
        self.death_reported.store(true, SeqCst);
        Some(death)
    }

    pub(super) fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        self.runtime.block_on(async { tokio::time::timeout(limit, work).await.ok() })
    }

    /// Lets the connection send and receive for a while.
    pub(super) fn idle(&self, time: Duration) {
        self.within(time, std::future::pending::<()>());
    }
}

impl Connection for Plugin {
    fn protocol(&self) -> u8 {
        self.protocol
    }

    fn exchange(&self, request: Request<'_>, watch: &Watch<'_>) -> Outcome<Vec<Bytes>> {
        watch::exchange(self, request, watch)
    }

    fn is_usable(&self) -> bool {
        !self.retired.load(SeqCst) && !self.has_ended() && !self.link().is_closed()
    }

    fn cpu_time(&self) -> Duration {
        self.usage().cpu_time
    }

    fn take_logs(&self) -> String {
        // Takes in what has arrived on the stdio stream since the last call.
        self.idle(Duration::ZERO);
        self.output.take_logs()
    }

    fn take_races(&self) -> Vec<Crash> {
        self.output.take_races()
    }

    fn shutdown(&self) -> Ending {
        let Some(process) = &self.process else { return Ending::default() };
        let in_good_order = self.is_usable();
        let killed = self.end_process(process);
        let crash = match process.death(Duration::ZERO) {
            _ if self.death_reported.load(SeqCst) => None,
            Some(Failure::Crashed(crash)) => Some(*crash),
            // Core ignores the status after Shutdown, but not an exit before it.
            Some(Failure::ConnectionLost { .. }) if !in_good_order => {
                process.child.wait_timeout(Duration::ZERO).map(|exit| process.untraced_crash(exit))
            }
            _ => None,
        };
        let left_alone = in_good_order && !killed && crash.is_none();
        Ending {
            cpu: self.cpu_time(),
            survivors: if left_alone { process.child.survivors() } else { Vec::new() },
            crash,
            races: self.take_races(),
        }
    }
}

fn dial(
    runtime: &Runtime,
    endpoint: &Endpoint,
    tls: Option<Arc<ClientConfig>>,
) -> Result<Arc<Link>, ConnectError> {
    let dialling = async { tokio::time::timeout(CONNECT_WAIT, Link::connect(endpoint, tls)).await };
    runtime.block_on(dialling).map_err(|_| "it does not answer")?.map(Arc::new)
}

/// Any status from the provider counts, since it need not have a health service.
async fn answers(link: &Link) -> bool {
    !side_call(link, HEALTH).await.is_err_and(|status| link.is_to_blame(&status))
}

async fn side_call(link: &Link, path: &'static str) -> Result<(), Status> {
    let path = PathAndQuery::from_static(path);
    let mut stream = link.open(path, vec![Bytes::new()], MAX_SIDE_MESSAGE_BYTES).await?;
    stream.message().await?;
    stream.message().await.map(drop)
}
