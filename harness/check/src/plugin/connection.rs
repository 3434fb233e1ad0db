//! A provider that is ready for calls, wherever it runs.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use bytes::Bytes;

use super::{Crash, Ending, Failure, Outcome, Watch, Wire};
use crate::model::Rpc;
use crate::model::call::Reply;

pub struct Request<'a> {
    pub rpc: Rpc,
    pub messages: Vec<Bytes>,
    /// Whether to cancel the stream after this message of the reply, which is the nth.
    pub is_last: &'a dyn Fn(&Bytes, usize) -> bool,
}

pub trait Connection: Send + Sync {
    fn protocol(&self) -> u8;

    fn exchange(&self, request: Request<'_>, watch: &Watch<'_>) -> Outcome<Vec<Bytes>>;

    /// False once the provider has ended, lost its connection or been given up.
    fn is_usable(&self) -> bool;

    fn cpu_time(&self) -> Duration;

    fn take_logs(&self) -> String;

    fn take_races(&self) -> Vec<Crash>;

    fn shutdown(&self) -> Ending;
}

pub fn call<C: Wire>(
    connection: &dyn Connection,
    call: C,
    watch: &Watch<'_>,
) -> Outcome<Reply<C::Body>> {
    if watch.abort.load(SeqCst) {
        return Outcome::plain(Err(Failure::Aborted));
    }
    let messages = match call.requests() {
        Ok(messages) => messages,
        Err(reason) => return Outcome::plain(Err(Failure::BadRequest(reason))),
    };
    let is_last = &|message: &Bytes, count| call.is_last(message, count);
    let Outcome { result, stopped, over_budget, skipped, stop_error } =
        connection.exchange(Request { rpc: call.rpc(), messages, is_last }, watch);
    let decode = |reply| call.reply(reply, connection.protocol()).map_err(Failure::Malformed);
    Outcome { result: result.and_then(decode), stopped, over_budget, skipped, stop_error }
}
