//! One scenario's dealings with the stand-in API, whichever of its processes makes them.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::Response;
use tokio::sync::watch;

use super::exchange::{ApiRequest, Exchange, Provenance};
use super::forward::{Destination, Upstream};
use super::masking::Masker;
use super::responder::{self, Found, Responder};
use super::{recording, refusal};
use crate::model::script::{Answer, Disturbance, Effect, Fault, Recording};
use crate::model::{Redactor, Rpc};

/// A call that goes on for this long after a made-up failure is taken to be retrying.
const RETRY_PATIENCE: Duration = Duration::from_millis(250);
/// So is one that has met this many of them.
const MAX_FAILURES_PER_CALL: usize = 12;

/// Past these, requests are answered but no longer kept.
const MAX_EXCHANGES: usize = 20_000;
const MAX_KEPT_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct Setup {
    /// The scenario's script, and that of the settings.
    pub own: Responder,
    pub shared: Responder,
    pub disturbance: Option<Disturbance>,
    /// The failures and the empty or malformed replies that steps script are ours, and not the user's.
    pub steps_inject: bool,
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
    failures_in_call: usize,
    stop_at: Option<Instant>,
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
    pub fn begin_call(&self, rpc: Rpc) -> usize {
        let mut state = self.state();
        (state.rpc, state.failures_in_call, state.stop_at) = (Some(rpc), 0, None);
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

    /// Whether the call is waiting for what will never come.
    pub fn wants_stop(&self) -> bool {
        self.state().stop_at.is_some_and(|moment| moment <= Instant::now())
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

    pub(super) fn take(&self, request: &ApiRequest) -> Delivery {
        let mut state = self.state();
        state.requests += 1;
        let mut exchange = Exchange {
            request: request.clone(),
            provenance: Provenance::Real,
            rpc: state.rpc,
            step: state.step,
            reply: None,
            fault: None,
            created: None,
            nearest: None,
        };
        let destination = state.setup.upstream.as_ref().and_then(|it| it.destination(request));
        let delivery = match destination {
            Some(destination) => Delivery::Forward(destination, state.exchanges.len()),
            None => {
                let (reply, delay) = state.answer(&mut exchange);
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
        let struck = self.setup.disturbance.as_ref().filter(|it| it.request == self.requests);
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
        let (Setup { own, shared, masker, steps_inject, .. }, request) =
            (&mut self.setup, &exchange.request);
        // Whether a process is warm must not matter, so a step's script leaves configuring alone.
        let is_for_step = self.rpc != Some(Rpc::ConfigureProvider);
        let of_step = is_for_step.then(|| self.of_step.find(request, masker)).flatten();
        let may_be_ours = of_step.is_some() && *steps_inject;
        let found =
            of_step.or_else(|| own.find(request, masker)).or_else(|| shared.find(request, masker));
        let (reply, provenance) = match found {
            Some(Found::Scripted(answer)) => {
                let answer = scripted(&answer, exchange);
                exchange.provenance = match may_be_ours && !exchange.has_result() {
                    true => Provenance::Injected(None),
                    false => Provenance::Scripted,
                };
                return answer;
            }
            Some(Found::Stored(reply, created)) => {
                exchange.created = created;
                (reply, Provenance::Scripted)
            }
            Some(Found::Recorded(reply)) => (reply, Provenance::Recorded),
            Some(Found::Unrecorded(nearest)) => {
                exchange.nearest = Some(nearest);
                (refusal::refuse(&exchange.request), Provenance::Refused)
            }
            None => (refusal::refuse(&exchange.request), Provenance::Refused),
        };
        exchange.provenance = provenance;
        (reply, Duration::ZERO)
    }

    /// Decides when the call has waited long enough for a good answer.
    fn note_trouble(&mut self, exchange: &Exchange) {
        if exchange.provenance == Provenance::Injected(None) {
            self.failures_in_call += 1;
            self.stop_at.get_or_insert(Instant::now() + RETRY_PATIENCE);
        }
        if exchange.fault == Some(Fault::Silence) || self.failures_in_call >= MAX_FAILURES_PER_CALL
        {
            self.stop_at = Some(Instant::now());
        }
    }
}

fn scripted(answer: &Answer, exchange: &mut Exchange) -> (Response<Bytes>, Duration) {
    let reply = responder::build(answer, &exchange.request);
    (exchange.reply, exchange.fault) = (Some(reply.clone()), answer.fault);
    (reply, answer.delay)
}
