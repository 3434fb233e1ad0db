//! One scenario's dealings with the stand-in API, whichever of its processes makes them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Method, Response};
use tokio::sync::watch;

use super::exchange::{ApiRequest, Exchange, Provenance};
use super::forward::{Destination, Upstream};
use super::log_in::LogIns;
use super::masking::Masker;
use super::patience::Patience;
use super::responder::{self, Found, Responder};
use super::shapes::Shapes;
use super::simulate::Simulator;
use super::{recording, refusal};
use crate::model::script::{Answer, Disturbance, Effect, Fault, Recording};
use crate::model::{Operation, Redactor, Rpc};

/// Past these, requests are answered but no longer kept.
const MAX_EXCHANGES: usize = 20_000;
const MAX_KEPT_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct Setup {
    /// The scenario's script, and that of the settings.
    pub own: Responder,
    pub shared: Responder,
    pub simulator: Option<Simulator>,
    /// The scenario's recording is one of the simulator.
    pub replays_simulation: bool,
    pub disturbance: Option<Disturbance>,
    /// The failures and the empty or malformed replies that steps script are ours, and not the user's.
    pub steps_inject: bool,
    /// Absent if they are refused like other requests.
    pub log_ins: Option<Arc<LogIns>>,
    /// The scenario didn't ask for log-ins, but the provider block that we made up needs them.
    pub logs_in_only_to_configure: bool,
    pub masker: Masker,
    /// Set while recording.
    pub upstream: Option<Upstream>,
}

#[derive(Default)]
struct State {
    setup: Setup,
    of_step: Responder,
    step: usize,
    rpc: Option<Rpc>,
    operation: Option<Operation>,
    /// A disturbance that lasts has begun in this call.
    is_in_outage: bool,
    /// The call waits for a reply that is held back.
    is_held: bool,
    patience: Patience,
    /// Whether the last request of the call was a log-in.
    has_just_logged_in: bool,
    has_logged_in: bool,
    /// By step, the most that one call was spared.
    skipped: BTreeMap<usize, Duration>,
    requests: usize,
    kept_bytes: usize,
    exchanges: Vec<Exchange>,
}

pub struct Session {
    state: Mutex<State>,
    is_over: watch::Sender<bool>,
}

pub(super) enum Delivery {
    Reply {
        reply: Response<Bytes>,
        delay: Duration,
        fault: Option<Fault>,
    },
    /// With the number of its exchange.
    Forward(Destination, usize),
}

impl Session {
    pub fn new(setup: Setup) -> Self {
        Self {
            state: Mutex::new(State { setup, ..State::default() }),
            is_over: watch::Sender::new(false),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin_step(&self, step: usize, script: Responder) {
        let mut state = self.state();
        (state.step, state.of_step) = (step, script);
    }

    /// Gives the mark from which the call's exchanges count.
    pub fn begin_call(
        &self,
        rpc: Rpc,
        operation: Option<Operation>,
        shapes: &Arc<Shapes>,
    ) -> usize {
        let mut state = self.state();
        (state.rpc, state.operation, state.patience) = (Some(rpc), operation, Patience::default());
        (state.has_just_logged_in, state.is_in_outage, state.is_held) = (false, false, false);
        state.setup.simulator.iter_mut().for_each(|it| it.begin_call(operation, shapes));
        state.exchanges.len()
    }

    pub fn set_secrets(&self, redactor: &Redactor) {
        self.state().setup.masker.redactor.absorb(redactor);
    }

    /// Trades secrets with the scenario. A message may quote a token that only the traffic showed.
    pub fn share_secrets(&self, redactor: &mut Redactor) {
        let state = &mut *self.state();
        let masker = &mut state.setup.masker;
        masker.redactor.absorb(redactor);
        if state.setup.upstream.is_some() {
            recording::learn(&state.exchanges, masker);
            redactor.absorb(&masker.redactor);
        }
    }

    pub fn since(&self, mark: usize) -> Vec<Exchange> {
        self.state().exchanges.get(mark..).unwrap_or_default().to_vec()
    }

    pub fn mark(&self) -> usize {
        self.state().exchanges.len()
    }

    pub fn of_step(&self, step: usize) -> Vec<Exchange> {
        self.state().exchanges.iter().filter(|it| it.step == step).cloned().collect()
    }

    pub fn has_injected(&self) -> bool {
        self.state().exchanges.iter().any(Exchange::is_injected)
    }

    pub fn has_simulated(&self) -> bool {
        self.state().exchanges.iter().any(Exchange::is_simulated)
    }

    /// Whether a provider that sleeps now waits for nothing but time to pass in an API that we make up.
    pub fn allows_skipping(&self) -> bool {
        let state = self.state();
        let is_simulated = state.setup.simulator.is_some() || state.setup.replays_simulation;
        is_simulated && !state.is_held && state.rpc != Some(Rpc::ConfigureProvider)
    }

    pub fn note_skipped(&self, in_call: Duration) {
        let state = &mut *self.state();
        let most = state.skipped.entry(state.step).or_default();
        *most = in_call.max(*most);
    }

    pub fn skipped(&self) -> BTreeMap<usize, Duration> {
        self.state().skipped.clone()
    }

    /// Whether the call is waiting for what will never come.
    pub fn wants_stop(&self) -> bool {
        self.state().patience.is_over
    }

    /// The provider is asleep in its call.
    pub fn note_sleep(&self) {
        self.state().patience.note_sleep();
    }

    pub fn has_logged_in(&self) -> bool {
        self.state().has_logged_in
    }

    /// Whether what the provider did last may come from a log-in reply that we made up.
    pub fn has_just_logged_in(&self) -> bool {
        self.state().has_just_logged_in
    }

    /// Gives nothing if not every request could be kept.
    pub fn recording(&self) -> Option<Recording> {
        let state = self.state();
        let is_whole = state.requests == state.exchanges.len();
        is_whole.then(|| recording::record(&state.exchanges, state.setup.masker.clone()))
    }

    /// Lets go of the requests that were met with silence.
    pub fn close(&self) {
        self.is_over.send_replace(true);
    }

    pub(super) async fn closed(&self) {
        _ = self.is_over.subscribe().wait_for(|is_over| *is_over).await;
    }

    /// A log-in is no exchange: only a new process makes one, and that must not show.
    pub(super) fn log_in(&self, request: &ApiRequest) -> Option<Response<Bytes>> {
        let state = &mut *self.state();
        let Setup { own, shared, steps_inject, logs_in_only_to_configure, .. } = &state.setup;
        let is_configuring = state.rpc == Some(Rpc::ConfigureProvider);
        let of_step = (!is_configuring && !steps_inject).then_some(&state.of_step);
        let is_users = [own, shared]
            .into_iter()
            .chain(of_step)
            .any(|it| it.may_answer(request, state.setup.replays_simulation));
        let is_due =
            (is_configuring || !logs_in_only_to_configure) && state.setup.upstream.is_none();
        let log_ins = state.setup.log_ins.as_ref().filter(|_| is_due && !is_users);
        let reply = log_ins.and_then(|log_ins| log_ins.answer(request, state.rpc));
        state.has_just_logged_in = reply.is_some();
        state.has_logged_in |= reply.is_some();
        reply
    }

    /// For a connection that didn't speak HTTP, and is closed.
    pub(super) fn turn_away(&self) {
        let mut state = self.state();
        let (method, url) = (Method::CONNECT, String::new());
        let request = ApiRequest { method, url, headers: HeaderMap::new(), body: Bytes::new() };
        let exchange = Exchange {
            provenance: Provenance::Refused,
            fault: Some(Fault::Reset),
            ..Exchange::new(request, state.rpc, state.step)
        };
        (state.requests, state.has_just_logged_in) = (state.requests + 1, false);
        state.note_trouble(&exchange);
        state.keep(exchange);
    }

    pub(super) fn take(&self, request: &ApiRequest) -> Delivery {
        let mut state = self.state();
        state.requests += 1;
        let mut exchange = Exchange {
            operation: state.operation,
            ..Exchange::new(request.clone(), state.rpc, state.step)
        };
        let destination = state.setup.upstream.as_ref().and_then(|it| it.destination(request));
        let delivery = match destination {
            Some(destination) => Delivery::Forward(destination, state.exchanges.len()),
            None => {
                let (mut reply, delay) = state.answer(&mut exchange);
                state.of_step.drift(&mut reply);
                state.is_held |=
                    !delay.is_zero() || exchange.fault.is_some_and(|it| it != Fault::Reset);
                exchange.reply = Some(reply.clone());
                state.note_trouble(&exchange);
                Delivery::Reply { reply, delay, fault: exchange.fault }
            }
        };
        state.keep(exchange);
        delivery
    }

    pub(super) fn note_forwarded(&self, number: usize, reply: &Response<Bytes>) {
        let mut state = self.state();
        state.kept_bytes += reply.body().len();
        if let Some(exchange) = state.exchanges.get_mut(number) {
            exchange.reply = Some(reply.clone());
        }
    }
}

impl State {
    fn keep(&mut self, exchange: Exchange) {
        let Exchange { request, reply, .. } = &exchange;
        let headers = request.headers.values().map(|value| value.len()).sum::<usize>();
        self.kept_bytes += request.url.len()
            + headers
            + request.body.len()
            + reply.as_ref().map_or(0, |it| it.body().len());
        if self.exchanges.len() < MAX_EXCHANGES && self.kept_bytes <= MAX_KEPT_BYTES {
            self.exchanges.push(exchange);
        }
    }

    fn answer(&mut self, exchange: &mut Exchange) -> (Response<Bytes>, Duration) {
        let struck = self
            .setup
            .disturbance
            .as_ref()
            .filter(|it| it.request == self.requests || self.is_in_outage);
        self.is_in_outage = struck.is_some_and(|it| it.lasts);
        let Some(effect) = struck.map(|it| it.effect.clone()) else {
            return self.consult(exchange);
        };
        let (answer, edit) = match effect {
            Effect::Change(edit, pointer) => {
                let (mut reply, delay) = self.consult(exchange);
                responder::change(&mut reply, edit, &pointer);
                exchange.created = None;
                ((reply, delay), Some(edit))
            }
            // The API did the work, and only its reply is cut off.
            Effect::Fail(Answer { fault: Some(Fault::Truncate), body: None, .. }) => {
                let answer = self.consult(exchange);
                exchange.fault = Some(Fault::Truncate);
                (answer, None)
            }
            Effect::Fail(answer) => (scripted(&answer, exchange), None),
        };
        exchange.provenance = Provenance::Injected(edit);
        answer
    }

    fn consult(&mut self, exchange: &mut Exchange) -> (Response<Bytes>, Duration) {
        let (
            Setup { own, shared, masker, steps_inject, simulator, replays_simulation, .. },
            request,
        ) = (&mut self.setup, &exchange.request);
        // Whether a process is warm must not matter, so a step's script leaves configuring alone.
        let is_for_step = self.rpc != Some(Rpc::ConfigureProvider);
        let of_step = is_for_step.then(|| self.of_step.find(request, masker)).flatten();
        let may_be_ours = of_step.is_some() && *steps_inject;
        let found =
            of_step.or_else(|| own.find(request, masker)).or_else(|| shared.find(request, masker));
        let (reply, provenance) = match found {
            Some(Found::Scripted(answer)) => {
                let (is_made_up, answer) = (answer.made_up, scripted(&answer, exchange));
                exchange.provenance = match is_made_up || (may_be_ours && !exchange.has_result()) {
                    true => Provenance::Injected(None),
                    false => Provenance::Scripted,
                };
                return answer;
            }
            Some(Found::Stored(reply, created)) => {
                exchange.created = created;
                (reply, Provenance::Scripted)
            }
            Some(Found::Recorded(reply)) if *replays_simulation => (reply, Provenance::Simulated),
            Some(Found::Recorded(reply)) => (reply, Provenance::Recorded),
            unanswered => {
                match simulator.as_mut().filter(|_| is_for_step).and_then(|it| it.answer(request)) {
                    Some((reply, created)) => {
                        exchange.created = created;
                        (reply, Provenance::Simulated)
                    }
                    None => {
                        if let Some(Found::Unrecorded(nearest)) = unanswered {
                            exchange.nearest = Some(nearest);
                        }
                        (refusal::refuse(request), Provenance::Refused)
                    }
                }
            }
        };
        exchange.provenance = provenance;
        (reply, Duration::ZERO)
    }

    fn note_trouble(&mut self, exchange: &Exchange) {
        let minds_refusals = self.setup.steps_inject && self.rpc != Some(Rpc::ConfigureProvider);
        self.patience.note(exchange, minds_refusals);
    }
}

fn scripted(answer: &Answer, exchange: &mut Exchange) -> (Response<Bytes>, Duration) {
    let reply = responder::build(answer, &exchange.request);
    (exchange.reply, exchange.fault) = (Some(reply.clone()), answer.fault);
    (reply, answer.delay)
}
