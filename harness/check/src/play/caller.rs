//! Sends one object's calls, and records what comes back.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use bytes::Bytes;
use cty::{Type, Value};

use super::answers::Question;
use super::error::{Flow, Halt, PlayError};
use super::event::{Breach, Call, Event, Given, Heard, Refusal, Stop, Why};
use super::failure;
use super::player::{Culprit, Player};
use super::pool::Process;
use super::stage::Provider;
use super::terms::Author;
use crate::api::Exchange;
use crate::contract::{self, Rule, Violation};
use crate::model::call::{ClientCapabilities, Deferred, Encoded, Reply, Validate};
use crate::model::schema::Block;
use crate::model::{Diagnostic, Interrupt, Interruption, Kind, Operation, Reached, Rpc, Subject};
use crate::plugin::{self, Failure, Overtime, Watch, Wire};
use crate::scenario::{SourceError, Step};

/// In the sandbox nothing is lost by not waiting after Ctrl-C.
const SANDBOX_ABORT_GRACE: Duration = Duration::from_millis(200);

/// A user's scenario may mean to interrupt a call that computes, or one whose sleep can't be seen.
const LATEST_INTERRUPT: Duration = Duration::from_millis(100);

/// Longer than providers wait for an object to be ready.
const MAX_SKIPPED: Duration = Duration::from_secs(4 * 3_600);

pub(super) struct Caller<'a> {
    pub player: &'a Player<'a>,
    pub provider: &'a Provider,
    pub process: Arc<Process>,
    pub culprit: Culprit<'a>,
    last_call: Cell<LastCall>,
}

#[derive(Clone, Copy)]
struct LastCall {
    /// The session's mark at its start.
    first_request: usize,
    called_api: bool,
    was_stopped: bool,
    own_stop: Option<Interrupt>,
}

impl<'a> Caller<'a> {
    pub fn new(
        player: &'a Player<'a>,
        provider: &'a Provider,
        process: Arc<Process>,
        culprit: Culprit<'a>,
    ) -> Self {
        let none = LastCall {
            first_request: player.session.mark(),
            called_api: false,
            was_stopped: false,
            own_stop: None,
        };
        Self { player, provider, process, culprit, last_call: Cell::new(none) }
    }

    pub fn subject(&self) -> &Subject {
        &self.culprit.subject
    }

    pub fn record(&self, event: Event) {
        self.player.recorder.record(event);
    }

    pub fn capabilities(&self) -> ClientCapabilities {
        ClientCapabilities {
            deferral_allowed: self.player.scenario.deferral,
            write_only_attributes_allowed: true,
        }
    }

    /// Sends the call. An error diagnostic ends the work on this object.
    pub fn ask<C: Wire>(&self, call: C) -> Flow<C::Body> {
        body_of(self.send(None, call)?)
    }

    /// As `ask`, for the call that does an operation's work.
    pub fn perform<C: Wire>(&self, operation: Operation, call: C) -> Flow<C::Body> {
        body_of(self.send(Some(operation), call)?)
    }

    /// As `ask`. An answer with diagnostics is never reused, since a later step may expect them.
    pub fn ask_once<C: Wire>(
        &self,
        call: C,
        payload: Bytes,
        keep: impl FnOnce(C::Body) -> Encoded,
    ) -> Flow<Encoded> {
        let (player, key) = (self.player, &self.process.key);
        let question = Question {
            provider: key.name.clone(),
            is_old_release: key.is_old_release,
            is_configured: key.config.is_some(),
            subject: self.subject().clone(),
            rpc: call.rpc(),
            payload,
        };
        if let Some(known) = player.memory.answers.get(&question) {
            player.recorder.count_call(question.rpc);
            return Ok(known);
        }
        let reply = self.send(None, call)?;
        let is_final =
            reply.diagnostics.is_empty() && key.config.as_ref().is_none_or(Value::is_wholly_known);
        let answer = keep(body_of(reply)?);
        if is_final && player.is_serial() && !player.needs_own_processes() {
            player.memory.answers.keep(question, answer.clone());
        }
        Ok(answer)
    }

    /// Sends the call, and leaves error diagnostics to the caller.
    pub fn send<C: Wire>(&self, operation: Option<Operation>, call: C) -> Flow<Reply<C::Body>> {
        let (player, rpc, connection) = (self.player, call.rpc(), &*self.process.connection);
        self.admit(rpc)?;
        let (first_request, requests_before) =
            (self.listen(rpc, operation), self.process.api_requests());
        let nth = player.recorder.count_call(rpc);
        let watch = self.watch(rpc, nth);
        let started = Instant::now();
        let outcome = plugin::call(connection, call, &watch);
        let (time, called_api) = (started.elapsed(), self.process.api_requests() > requests_before);
        player.stage.count_call(rpc, time);
        let stop = match outcome.stopped && player.session.wants_stop() {
            true => Some(Stop::Futile),
            false => outcome.over_budget.then_some(Stop::TooSlow),
        };
        let was_hurried = stop == Some(Stop::TooSlow)
            && watch.interrupt.is_none()
            && watch.budget < player.stage.timing.limit;
        let own_stop =
            was_hurried.then(|| Interrupt::stop(rpc, nth, watch.budget + outcome.skipped));
        self.last_call.set(LastCall {
            first_request,
            called_api,
            was_stopped: outcome.stopped,
            own_stop,
        });
        let (subject, stop_error) = (self.subject().clone(), outcome.stop_error);
        self.record(Event::Call(Call {
            subject,
            rpc,
            operation,
            time,
            called_api,
            stop,
            stop_error,
        }));
        if stop == Some(Stop::TooSlow) {
            let reason = format!("{rpc} took over {:?} and was stopped", watch.budget);
            self.refuse(rpc, Why::TooSlow, reason);
        }
        for race in connection.take_races() {
            let violation = Violation::new(Rule::DataRace, race.message.clone());
            // When the detector tells of a race has little to do with this call's requests.
            let breach = player.breach(&self.culprit, violation, Some(rpc));
            player.report(Breach { crash: Some(race), ..breach });
        }
        let reply = outcome.result.map_err(|failure| self.fail(rpc, failure))?;
        self.note_diagnostics(rpc, &reply.diagnostics);
        if player.scenario.logs {
            player.recorder.note_log(rpc, connection.take_logs());
        }
        Ok(reply)
    }

    /// Ties the requests from now on to this call, and gives the number of the first.
    fn listen(&self, rpc: Rpc, operation: Option<Operation>) -> usize {
        let Player { session, scenario, recorder, .. } = self.player;
        if scenario.api.as_ref().is_some_and(|script| script.recording.is_some()) {
            session.set_secrets(&recorder.secrets().redactor);
        }
        let first_request = session.begin_call(rpc, operation, &self.provider.shapes);
        self.process.stand_in.iter().for_each(|stand_in| stand_in.attend(session));
        first_request
    }

    fn request_range(&self) -> Range<usize> {
        self.last_call.get().first_request..self.player.session.mark()
    }

    /// Those of the last call. Among calls that overlap, nothing tells whose a request is.
    pub fn requests(&self) -> Vec<Exchange> {
        match self.player.current_step().is_some_and(Step::overlaps) {
            true => Vec::new(),
            false => self.player.session.since(self.last_call.get().first_request),
        }
    }

    /// Whether we stopped the last call, for whatever reason.
    pub fn was_stopped(&self) -> bool {
        self.last_call.get().was_stopped || self.player.recorder.was_interrupted()
    }

    fn admit(&self, rpc: Rpc) -> Flow {
        let player = self.player;
        if player.abort_flag().load(Ordering::Relaxed) {
            return Err(PlayError::Aborted.into());
        }
        if player.recorder.was_interrupted() {
            // After an interrupt core starts nothing new.
            return Err(Halt::Lost);
        }
        if rpc.has_effects() && player.stage.no_apply {
            self.refuse(rpc, Why::Withheld, "--no-apply".to_owned());
            return Err(Halt::Withheld);
        }
        Ok(())
    }

    /// The step's interrupt, if this is the call that it is meant for.
    fn take_interrupt(&self, rpc: Rpc, nth: usize) -> Option<Interrupt> {
        let player = self.player;
        let interrupt =
            player.current_step()?.interrupt.filter(|it| it.during == rpc && it.nth <= nth)?;
        // To interrupt a real create is to lose its object.
        let may_lose = player.may_hit_users_objects() && rpc == Rpc::ApplyResourceChange;
        if may_lose || player.position.is_cleaning_up || !player.recorder.interrupt() {
            return None;
        }
        if !matches!(interrupt.by, Interruption::Stop | Interruption::Sigint) {
            self.record(Event::Given(Given::Foreign));
        }
        Some(interrupt)
    }

    fn watch(&self, rpc: Rpc, nth: usize) -> Watch<'a> {
        let player = self.player;
        // A real object must not be lost to a short time-out, or to Ctrl-C.
        let is_real = player.stage.is_live()
            || (player.stage.has_real_api && rpc == Rpc::ApplyResourceChange);
        // Core gives a close a time of its own, which a shorter one would never show it to miss.
        let is_patient = is_real || rpc == Rpc::CloseEphemeralResource;
        let timing = if is_patient { player.stage.timing } else { player.terms.timing };
        // Only Go's clock can be set forward.
        let may_skip = !timing.keeps_real_clock
            && !player.stage.has_real_api
            && player.session.allows_skipping()
            && self.provider.shapes.is_of_go();
        Watch {
            budget: timing.limit,
            grace: timing.grace,
            gives_up_on_sleeper: timing.gives_up_on_sleeper,
            while_growing: Overtime {
                longest: player.stage.timing.limit,
                longest_pause: player.stage.timing.grace,
            },
            interrupt: self.take_interrupt(rpc, nth),
            latest_interrupt: if player.terms.author == Author::User {
                LATEST_INTERRUPT
            } else {
                timing.limit
            },
            abort: player.abort_flag(),
            abort_grace: if is_real { timing.limit } else { SANDBOX_ABORT_GRACE },
            api: Some(player.session),
            skippable: if may_skip { MAX_SKIPPED } else { Duration::ZERO },
            seat: player.pool.seat.as_deref(),
        }
    }

    fn refuse(&self, rpc: Rpc, why: Why, reason: String) {
        self.record(Event::Refused(Refusal {
            called_api: self.last_call.get().called_api,
            requests: self.request_range(),
            ..Refusal::new(self.subject().clone(), rpc, why, reason)
        }));
    }

    fn heard(&self, rpc: Rpc, diagnostic: Diagnostic) -> Heard {
        Heard { subject: self.subject().clone(), rpc, diagnostic }
    }

    fn note_diagnostics(&self, rpc: Rpc, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            let misuse = contract::internal_error(diagnostic);
            if let Some(violation) = misuse.filter(|_| !self.last_call.get().was_stopped) {
                self.player.report(self.breach(rpc, violation));
            }
            let text = diagnostic.to_string();
            self.player.search_for_secrets(&text, "a diagnostic", rpc, self.culprit.span);
            self.record(Event::Heard(self.heard(rpc, diagnostic.clone())));
        }
        let mut errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).cloned().collect();
        errors.sort();
        if let Some(reason) = errors.first().map(ToString::to_string) {
            self.refuse(rpc, Why::Errors(errors), reason);
        }
    }

    fn fail(&self, rpc: Rpc, failure: Failure) -> Halt {
        match &failure {
            Failure::Aborted => return PlayError::Aborted.into(),
            Failure::BadRequest(why) => return SourceError::new(why, self.culprit.span).into(),
            // Giving up a stopped call with a gRPC status is one way to honour Stop.
            Failure::Status { .. } if self.last_call.get().was_stopped => return Halt::Lost,
            Failure::Status { code, message, .. } => {
                let error = Diagnostic::error("Plugin error", format!("{code}: {message}"));
                self.record(Event::CoreError(self.heard(rpc, error)));
            }
            _ => {}
        }
        if let Some((violation, crash)) = failure::violation_of(failure) {
            self.refuse_for(rpc, &violation);
            self.player.report(Breach { crash, ..self.breach(rpc, violation) });
        }
        Halt::Lost
    }

    fn refuse_for(&self, rpc: Rpc, violation: &Violation) {
        self.refuse(rpc, Why::Unusable, format!("{}: {}", violation.rule.id(), violation.message));
    }

    /// A breach in the last call.
    pub fn breach(&self, rpc: Rpc, violation: Violation) -> Breach {
        let breach = self.player.breach(&self.culprit, violation, Some(rpc));
        let follows_log_in = self.player.session.has_just_logged_in();
        let own_stop = self.last_call.get().own_stop.filter(|it| it.during == rpc);
        Breach { requests: self.request_range(), follows_log_in, own_stop, ..breach }
    }

    /// Reports the violations, and ends the work on this object if core would.
    pub fn enforce(&self, rpc: Rpc, violations: impl IntoIterator<Item = Violation>) -> Flow {
        let mut flow = Ok(());
        for violation in violations {
            // Values that we made up can't be expected to match a plan.
            let is_ours = violation.rule.policy().if_simulated.is_about_values()
                && self.player.session.has_simulated();
            match violation.stops_core() && !is_ours {
                true => flow = Err(self.condemn(rpc, violation)),
                false => self.player.report(self.breach(rpc, violation)),
            }
        }
        flow
    }

    /// Reports a fault after which there is nothing to go on with.
    pub fn condemn(&self, rpc: Rpc, violation: Violation) -> Halt {
        self.refuse_for(rpc, &violation);
        self.player.report(self.breach(rpc, violation));
        Halt::Rejected
    }

    /// Whether the change is put off. A deferral that wasn't offered is reported and passed over.
    pub fn is_deferred(&self, rpc: Rpc, deferred: Option<Deferred>) -> Flow<bool> {
        if deferred.is_some() && !self.player.scenario.deferral {
            let message = "deferred the change, though the request did not allow that";
            self.enforce(rpc, [Violation::new(Rule::DeferralNotAllowed, message)])?;
            return Ok(false);
        }
        Ok(deferred.is_some())
    }

    pub fn encode(&self, value: &Value, ty: &Type) -> Flow<Encoded> {
        contract::encode(value, ty).map_err(|error| {
            SourceError::new(format!("cannot send this value: {error}"), self.culprit.span).into()
        })
    }

    pub fn decode(&self, rpc: Rpc, encoded: &Encoded, ty: &Type) -> Flow<Value> {
        self.player.recorder.note_value(encoded.msgpack.len() + encoded.json.len());
        let (value, violations) =
            contract::decode(encoded, ty).map_err(|violation| self.condemn(rpc, violation))?;
        self.enforce(rpc, violations)?;
        Ok(value)
    }

    /// Decodes an object of this block, and learns its secrets.
    pub fn decode_object(&self, rpc: Rpc, encoded: &Encoded, block: &Block) -> Flow<Value> {
        let value = self.decode(rpc, encoded, block.ty())?;
        self.player.recorder.secrets().learn(self.subject(), block, &value, Author::Provider);
        Ok(value)
    }

    /// Counts towards coverage if the configuration is wholly known.
    pub fn reached(&self, reached: Reached, config: &Value) {
        if config.is_wholly_known() {
            self.record(Event::Reached(self.subject().clone(), reached));
        }
    }

    pub fn completed(&self, operation: Operation) {
        self.record(Event::Completed(self.subject().clone(), operation, self.request_range()));
    }

    pub fn validate(&self, block: &Block, config: &Value) -> Flow<Encoded> {
        self.validate_with(block, config, None)
    }

    pub fn validate_with(
        &self,
        block: &Block,
        config: &Value,
        list_options: Option<(Encoded, Encoded)>,
    ) -> Flow<Encoded> {
        let encoded = self.encode(config, block.ty())?;
        let call = Validate {
            subject: self.subject().clone(),
            config: encoded.clone(),
            capabilities: self.capabilities(),
            list_options,
        };
        match self.subject().kind {
            Kind::Provider | Kind::List => self.ask(call)?,
            _ => _ = self.ask_once(call, encoded.msgpack.clone(), |()| Encoded::default())?,
        }
        self.reached(Reached::Validated, config);
        Ok(encoded)
    }
}

fn body_of<Body>(reply: Reply<Body>) -> Flow<Body> {
    if reply.has_errors() { Err(Halt::Rejected) } else { Ok(reply.body) }
}
