//! Makes a call and watches over it: its time budget, its interruption, and Ctrl-C.

use std::future::Future;
use std::pin::Pin;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use bytes::Bytes;
use prost::Message;
use proto::v6::stop_provider;
use tokio::task::JoinHandle;

use super::growth::Growth;
use super::link::Link;
use super::printable::printable;
use super::sleep::Sleep;
use super::wire::{self, ExchangeError};
use super::{Connection, Failure, Outcome, Plugin, Request, Seat, Watch};
use crate::api::{self, Session};
use crate::model::{Interrupt, Interruption, Rpc};
use crate::sandbox::Signal;

/// How often a waiting call looks for Ctrl-C, a silent API and the process's end.
const POLL: Duration = Duration::from_millis(15);
/// How often it looks for a sleep to skip, which takes two looks.
const SKIPPING_POLL: Duration = Duration::from_millis(2);
/// A call that has slept once is likely a waiter, with dozens of sleeps to come. This is one tick.
const WAITER_POLL: Duration = Duration::from_micros(1);
/// Time for a provider to react to an interruption that it doesn't answer.
const REACTION: Duration = Duration::from_millis(10);
/// Stop can overtake its call before the handler listens for it, so it is sent again: after this
/// long, then after twice as long, and so on.
const FIRST_STOP_PAUSE: Duration = Duration::from_millis(100);
/// A process that used more than one part in this many of the grace period was computing.
const COMPUTING_SHARE: u32 = 10;
/// A provider that has slept this long waits for more than the stand-in's reply.
const NAP: Duration = Duration::from_millis(30);
/// One that sleeps this long after it has answered Stop is suspected of ignoring it.
const SLEEP_AFTER_STOP: Duration = Duration::from_millis(120);
const MAX_STOP_ERROR_CHARS: usize = 1000;

type Exchanged = Result<Vec<Bytes>, ExchangeError>;
type Answer = Result<Vec<Bytes>, Failure>;

struct Flight<'a> {
    plugin: &'a Plugin,
    link: &'a Link,
    watch: &'a Watch<'a>,
    rpc: Rpc,
    /// None once the call has returned or was cancelled.
    call: Option<Pin<Box<dyn Future<Output = Exchanged> + 'a>>>,
    returned: Option<Exchanged>,
    started: Instant,
    sleep: Sleep,
    skipped: Duration,
    last_skip: Option<Instant>,
    stops_before: u64,
    stopped: bool,
    over_budget: bool,
    stop_error: Option<String>,
}

pub(super) fn exchange(
    plugin: &Plugin,
    Request { rpc, messages, is_last }: Request<'_>,
    watch: &Watch<'_>,
) -> Outcome<Vec<Bytes>> {
    let (link, mark) = (plugin.link(), plugin.output.mark());
    let mut flight = Flight {
        plugin,
        link: &link,
        watch,
        rpc,
        call: Some(Box::pin(wire::exchange(&link, plugin.protocol(), rpc, messages, is_last))),
        returned: None,
        started: Instant::now(),
        sleep: Sleep::new(),
        skipped: Duration::ZERO,
        last_skip: None,
        stops_before: plugin.stops.load(SeqCst),
        stopped: false,
        over_budget: false,
        stop_error: None,
    };
    let result = flight.fly().inspect(|_| plugin.output.survived(mark));
    watch.seat.into_iter().for_each(Seat::take_back);
    let Flight { stopped, over_budget, skipped, stop_error, .. } = flight;
    Outcome { result, stopped, over_budget, skipped, stop_error }
}

impl Flight<'_> {
    fn fly(&mut self) -> Answer {
        self.wait();
        let in_flight = self.call.is_some();
        if in_flight && (self.is_aborted() || self.plugin.has_ended()) {
            return self.stop().and_then(|()| self.answer());
        }
        self.over_budget = in_flight && self.started.elapsed() >= self.watch.budget;
        match self.due_interrupt() {
            Some(interrupt) if in_flight => {
                self.interrupt(interrupt.by).and_then(|()| self.answer())
            }
            Some(interrupt) => {
                let answer = self.answer();
                if self.plugin.is_usable() {
                    self.interrupt(interrupt.by)?;
                }
                answer
            }
            None if in_flight => self.stop().and_then(|()| self.answer()),
            None => self.answer(),
        }
    }

    fn is_asleep(&self) -> bool {
        self.sleep.length >= NAP
    }

    fn is_aborted(&self) -> bool {
        self.watch.abort.load(SeqCst)
    }

    fn due_interrupt(&self) -> Option<Interrupt> {
        self.watch.interrupt.filter(|interrupt| interrupt.during == self.rpc)
    }

    fn interrupts_sleep(&self) -> bool {
        self.due_interrupt().is_some_and(|it| it.after.is_none())
    }

    /// On the provider's clock.
    fn time_to_interrupt(&self) -> Duration {
        let delay = self.due_interrupt().map(|it| it.after.unwrap_or(self.watch.latest_interrupt));
        delay.unwrap_or(Duration::MAX).saturating_sub(self.started.elapsed() + self.skipped)
    }

    fn time_left(&self) -> Duration {
        self.watch.budget.saturating_sub(self.started.elapsed()).min(self.time_to_interrupt())
    }

    /// Until the call returns, its time is up, the process ends or the user aborts.
    fn wait(&mut self) {
        loop {
            self.advance(self.time_left().min(self.poll()));
            self.skip_sleep();
            let is_over = self.call.is_none()
                || self.time_left().is_zero()
                || (self.interrupts_sleep() && self.is_asleep());
            self.watch.api.into_iter().filter(|_| self.is_asleep()).for_each(Session::note_sleep);
            let is_futile = self.watch.api.is_some_and(Session::wants_stop);
            if is_over || is_futile || self.is_aborted() || self.plugin.has_ended() {
                return;
            }
        }
    }

    fn poll(&self) -> Duration {
        match self.last_skip {
            _ if !self.may_skip() || self.is_asleep() => POLL,
            Some(at) if at.elapsed() < POLL => WAITER_POLL,
            _ => SKIPPING_POLL,
        }
    }

    fn may_skip(&self) -> bool {
        let has_time = self.skipped < self.watch.skippable;
        self.call.is_some()
            && has_time
            && !self.interrupts_sleep()
            && self.watch.api.is_some_and(Session::allows_skipping)
    }

    fn skip_sleep(&mut self) {
        let Some((process, session)) = self.plugin.process.as_ref().zip(self.watch.api) else {
            return;
        };
        if !self.may_skip() {
            return;
        }
        let skipped = process.child.skip_sleep(|| {
            // A provider that has slept since before this waits for no reply of ours.
            self.catch_up();
            let longest = (self.watch.skippable - self.skipped).min(self.time_to_interrupt());
            self.may_skip().then_some(longest)
        });
        if let Some(time) = skipped {
            (self.skipped, self.sleep) = (self.skipped + time, Sleep::new());
            self.last_skip = Some(Instant::now());
            session.note_skipped(self.skipped);
        }
    }

    /// Takes in what the provider has sent, to us and to the stand-in. Else we would skip to the
    /// time-out of a handshake, or to the keep-alive of a provider that has long answered.
    fn catch_up(&mut self) {
        api::catch_up();
        let (Some(call), runtime) = (&mut self.call, &self.plugin.runtime) else { return };
        let returned = runtime.block_on(async {
            _ = tokio::spawn(api::backlog()).await;
            tokio::select! {
                biased;
                returned = call => Some(returned),
                () = std::future::ready(()) => None,
            }
        });
        self.note_return(returned);
    }

    fn note_return(&mut self, returned: Option<Exchanged>) {
        self.stopped |= self.plugin.stops.load(SeqCst) != self.stops_before;
        self.call.take_if(|_| returned.is_some());
        self.returned = returned;
    }

    fn advance(&mut self, limit: Duration) {
        let Some(call) = &mut self.call else { return };
        let returned = self.plugin.within(limit, call);
        self.note_return(returned);
        if let Some(process) = self.plugin.process.as_ref().filter(|_| self.call.is_some()) {
            self.sleep.look_at(process);
            self.watch.seat.into_iter().filter(|_| self.is_asleep()).for_each(Seat::leave);
        }
    }

    fn answer(&mut self) -> Answer {
        match self.returned.take() {
            Some(Ok(messages)) => Ok(messages),
            Some(Err(ExchangeError::Malformed(reason))) => Err(Failure::Malformed(reason)),
            Some(Err(ExchangeError::Status(status))) => {
                Err(self.plugin.explain(self.link, &status))
            }
            None => Err(Failure::Abandoned),
        }
    }

    /// Fails with whatever harm the interruption did.
    fn interrupt(&mut self, by: Interruption) -> Result<(), Failure> {
        let plugin = self.plugin;
        match (by, &plugin.process) {
            (Interruption::Sigint, Some(process)) => {
                plugin.stops.fetch_add(1, SeqCst);
                process.child.signal(Signal::Interrupt);
                self.stop()?;
                self.settle()
            }
            (Interruption::Stop | Interruption::Sigint, _) => {
                self.stop()?;
                plugin.check_alive()
            }
            (Interruption::Cancel, _) => match self.call.take() {
                Some(call) => {
                    drop(call);
                    self.settle()
                }
                None => Ok(()),
            },
            (Interruption::Shutdown, Some(process)) => {
                plugin.end_process(process);
                self.advance(REACTION);
                match plugin.death(Duration::ZERO) {
                    Some(harm @ (Failure::Crashed(_) | Failure::LimitHit(_))) => Err(harm),
                    // Core ignores how a provider exits, and the call was bound to fail.
                    _ => {
                        self.returned.take_if(|returned| returned.is_err());
                        Ok(())
                    }
                }
            }
            (Interruption::Kill, Some(process)) => {
                plugin.retire();
                process.kill();
                Ok(())
            }
            // To a provider that we only attached to, we can but vanish.
            (Interruption::Disconnect | Interruption::Shutdown | Interruption::Kill, _) => {
                plugin.reconnect()?;
                self.call = None;
                self.settle()
            }
        }
    }

    fn settle(&self) -> Result<(), Failure> {
        self.plugin.idle(REACTION);
        self.plugin.check_alive()
    }

    /// Sends Stop, and waits for both the call and Stop to return.
    fn stop(&mut self) -> Result<(), Failure> {
        let (started, before) = (Instant::now(), self.plugin.usage());
        let mut grace = self.watch.grace;
        let (mut aborted, mut stops) = (false, 0);
        let (mut next_stop, mut pause) = (Duration::ZERO, FIRST_STOP_PAUSE);
        let mut unanswered = None;
        let mut growth = Growth::new(before.resident_bytes, self.watch.while_growing);
        self.sleep = Sleep::new();
        loop {
            if let Some(death) = self.plugin.death(Duration::ZERO) {
                return Err(death);
            }
            if !aborted && self.is_aborted() {
                aborted = true;
                grace = started.elapsed().saturating_add(self.watch.abort_grace);
            }
            let is_due =
                next_stop.is_zero() || (self.call.is_some() && started.elapsed() >= next_stop);
            if is_due && unanswered.is_none() {
                unanswered = Some(self.send_stop());
                stops += 1;
                next_stop = started.elapsed() + pause;
                pause = pause.saturating_mul(2);
            }
            self.advance(REACTION);
            // A Stop that is still on its way would hit the next call.
            let patience = if self.call.is_some() { Duration::ZERO } else { REACTION };
            let stop = unanswered.as_mut().and_then(|stop| self.plugin.within(patience, stop));
            if let Some(answer) = stop {
                unanswered = None;
                self.stop_error = self.stop_error.take().or(answer.ok().flatten());
            }
            if self.call.is_none() && unanswered.is_none() {
                return Ok(());
            }
            // The second Stop is for a handler that the first one overtook.
            let has_heard = unanswered.is_none() && stops > 1;
            let sleeps_on = has_heard && self.sleep.length >= SLEEP_AFTER_STOP;
            if started.elapsed() < grace && !(sleeps_on && self.watch.gives_up_on_sleeper) {
                continue;
            }
            if aborted {
                self.plugin.retire();
                // A reply may hold the state of something real, which must not be lost.
                return if self.call.is_none() { Ok(()) } else { Err(Failure::Aborted) };
            }
            let (now, overtime) = (self.plugin.usage(), started.elapsed().saturating_sub(grace));
            let grows = !sleeps_on && growth.goes_on(now.resident_bytes, overtime);
            // It may have met the limit just now.
            if !grows && !self.plugin.has_ended() {
                self.plugin.retire();
                let cpu = now.cpu_time.saturating_sub(before.cpu_time);
                return Err(self.give_up(!sleeps_on && cpu > started.elapsed() / COMPUTING_SHARE));
            }
        }
    }

    /// The task gives the error that the provider answered, if any.
    fn send_stop(&self) -> JoinHandle<Option<String>> {
        self.plugin.stops.fetch_add(1, SeqCst);
        let (link, protocol) = (self.plugin.link(), self.plugin.protocol());
        self.plugin.runtime.spawn(async move {
            let request = vec![Bytes::new()];
            let stop = wire::exchange(&link, protocol, Rpc::StopProvider, request, |_, _| false);
            let error = match stop.await {
                Ok(mut messages) => stop_provider::Response::decode(messages.pop()?).ok()?.error,
                Err(ExchangeError::Status(status)) if link.is_to_blame(&status) => return None,
                Err(ExchangeError::Status(status)) => {
                    format!("{:?}: {}", status.code(), status.message())
                }
                Err(ExchangeError::Malformed(reason)) => reason,
            };
            (!error.is_empty()).then(|| printable(&error, MAX_STOP_ERROR_CHARS))
        })
    }

    fn give_up(&self, used_cpu: bool) -> Failure {
        let unreturned = if self.call.is_some() { self.rpc } else { Rpc::StopProvider };
        let method = wire::method_name(unreturned, self.plugin.protocol());
        let stuck = self.plugin.process.as_ref().and_then(|it| it.kill_with_dump(method));
        Failure::StopIgnored {
            // On a busy machine even a computing process gets little time.
            computing: used_cpu || stuck.as_ref().is_some_and(|stuck| stuck.running),
            stuck_at: stuck.map(|stuck| Box::new(stuck.at)),
            stop_error: self.stop_error.clone(),
        }
    }
}
