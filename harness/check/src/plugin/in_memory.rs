//! The specimen as a provider of unit tests, with no process behind it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;

use super::wire::method_name;
use super::{
    Connection, Crash, Ending, Failure, LaunchError, Launcher, Outcome, Request, Surroundings,
    Watch,
};
use crate::model::{Interruption, Rpc};

type Sent = (Rpc, Vec<Bytes>);

#[derive(Clone)]
pub struct InMemory {
    protocol: u8,
    faults: String,
    /// What all its connections were sent.
    pub requests: Arc<Mutex<Vec<Sent>>>,
}

impl InMemory {
    pub fn new(protocol: u8, faults: &str) -> Self {
        Self { protocol, faults: faults.to_owned(), requests: Arc::default() }
    }
}

impl Launcher for InMemory {
    fn start(&self, given: Surroundings<'_>) -> Result<Box<dyn Connection>, LaunchError> {
        let specimen = specimen::InMemory::new(self.protocol, &self.faults, given.scratch.work());
        let specimen = specimen.map_err(LaunchError::Setup)?;
        Ok(Box::new(Instance { of: self.clone(), specimen, has_ended: false.into() }))
    }
}

struct Instance {
    of: InMemory,
    specimen: specimen::InMemory,
    has_ended: AtomicBool,
}

impl Connection for Instance {
    fn protocol(&self) -> u8 {
        self.of.protocol
    }

    fn exchange(&self, request: Request<'_>, watch: &Watch<'_>) -> Outcome<Vec<Bytes>> {
        let Request { rpc, messages, is_last } = request;
        self.of.requests.lock().push((rpc, messages.clone()));
        let (method, by) = (method_name(rpc, self.protocol()), watch.interrupt.map(|it| it.by));
        let call = || self.specimen.call(method, messages, by.is_some(), watch.budget);
        let answer = match catch_unwind(AssertUnwindSafe(call)) {
            Ok(answer) => answer,
            Err(panic) => {
                self.shutdown();
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let message = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
                return Outcome::plain(Err(Failure::Crashed(Crash::untraced(message).into())));
            }
        };
        let mut result = answer.replies.map_err(|status| Failure::Status {
            code: format!("{:?}", status.code()),
            message: status.message().to_owned(),
            unimplemented: status.code() == tonic::Code::Unimplemented,
        });
        if let Ok(replies) = &mut result {
            let last = (1..).zip(&*replies).find(|(count, reply)| is_last(reply, *count));
            replies.truncate(last.map_or(usize::MAX, |(count, _)| count));
        }
        match by {
            None | Some(Interruption::Stop | Interruption::Sigint) => {}
            Some(Interruption::Cancel | Interruption::Disconnect) => {
                result = Err(Failure::Abandoned)
            }
            Some(Interruption::Shutdown | Interruption::Kill) => {
                self.shutdown();
                result = Err(Failure::Abandoned);
            }
        }
        let over_budget = answer.ran_out_of_time;
        Outcome { stopped: by.is_some() || over_budget, over_budget, ..Outcome::plain(result) }
    }

    fn is_usable(&self) -> bool {
        !self.has_ended.load(SeqCst)
    }

    fn cpu_time(&self) -> Duration {
        Duration::ZERO
    }

    fn take_logs(&self) -> String {
        String::new()
    }

    fn take_races(&self) -> Vec<Crash> {
        Vec::new()
    }

    fn shutdown(&self) -> Ending {
        self.has_ended.store(true, SeqCst);
        Ending::default()
    }
}
