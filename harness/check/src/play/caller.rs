//! Sends one object's calls, and records what comes back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use cty::{Type, Value};

use super::journal::{Refusal, counts_on_damaged_input};
use super::player::Player;
use super::pool::{Process, lock};
use super::secrets::Origin;
use super::{Flow, Halt, Observation, PlayError, Provider, traffic};
use crate::api::Exchange;
use crate::contract::{self, Rule, Violation};
use crate::model::call::{ClientCapabilities, Deferred, Encoded, Reply, Validate};
use crate::model::schema::Block;
use crate::model::{Diagnostic, Entry, Interruption, Kind, Level, Reach, Reached, Rpc, Subject};
use crate::plugin::{Crash, Failure, Watch, Wire};
use crate::sandbox::Limit;
use crate::scenario::{Body, SourceError, Span};

/// In the sandbox nothing is lost by not waiting after Ctrl-C.
const SANDBOX_ABORT_GRACE: Duration = Duration::from_millis(200);

/// Whom a fault is blamed on, and where the scenario shows it.
#[derive(Clone)]
pub(super) struct Culprit<'a> {
    pub subject: Subject,
    pub span: &'a Span,
    pub body: Option<&'a Body>,
}

pub(super) struct Sighting {
    pub violation: Violation,
    pub rpc: Option<Rpc>,
    pub crash: Option<Crash>,
    /// Lowers the level to a warning.
    pub doubtful: bool,
    pub called_api: bool,
    pub requests: Vec<String>,
    /// The error diagnostic that is the fault.
    pub error: Option<Diagnostic>,
}

impl Sighting {
    pub fn new(violation: Violation, rpc: Option<Rpc>) -> Self {
        Self {
            violation,
            rpc,
            crash: None,
            doubtful: false,
            called_api: false,
            requests: Vec::new(),
            error: None,
        }
    }

    pub fn of_crash(rule: Rule, crash: Crash, rpc: Option<Rpc>) -> Self {
        Self { crash: Some(crash.clone()), ..Self::new(Violation::new(rule, crash.message), rpc) }
    }
}

impl Player<'_> {
    pub(super) fn observe(&self, culprit: &Culprit<'_>, sighting: Sighting) {
        let Sighting { violation, rpc, crash, doubtful, called_api, requests, error } = sighting;
        let conduct = self.session.conduct();
        let called_api = called_api || conduct.is_disturbed;
        let doubtful =
            doubtful || (conduct.is_made_up && violation.rule != Rule::ExpectationFailed);
        let mut journal = lock(&self.journal);
        let by_steps = if called_api { journal.reach.max(Reach::Api) } else { journal.reach };
        let reach = self.scenario.reach.unwrap_or(by_steps);
        let is_damaged = !matches!(journal.reach, Reach::Config | Reach::Api);
        let counts = match violation.rule {
            Rule::InternalError => reach == Reach::Config,
            // The configuration itself asked for an infinity.
            Rule::StateUnsaveable if violation.doubtful => false,
            Rule::RpcFailed if reach == Reach::Wire => false,
            rule => !(self.scenario.generated && is_damaged) || counts_on_damaged_input(rule),
        };
        if !counts || !traffic::counts_under(conduct, violation.rule) {
            return;
        }
        // What the user asked for has failed, however unlikely the input.
        let reach_ceiling = match violation.rule {
            Rule::ExpectationFailed => Level::Error,
            _ => reach.highest_level(),
        };
        let ceiling = if doubtful { Level::Warning } else { reach_ceiling };
        let span = match culprit.body {
            Some(body) if !violation.path.is_root() => body.span_of(&violation.path),
            _ => culprit.span.clone(),
        };
        let during = rpc.map(|rpc| format!(" in {rpc}")).unwrap_or_default();
        journal.record(Entry::Outcome(format!("{}{during}", violation.rule.id())));
        let step = journal.played.steps.saturating_sub(1) + usize::from(self.is_cleaning_up());
        let expectation = match violation.rule {
            Rule::ExpectationFailed => {
                let claim = violation.message.split(", and ").next().unwrap_or_default();
                format!(" {} {step} {claim}", self.scenario.name)
            }
            _ => String::new(),
        };
        journal.played.observations.push(Observation {
            expectation,
            error: error.map(|error| format!("{} {error}", error.path.without_indexes())),
            other_paths: Vec::new(),
            level: violation.level().min(ceiling),
            violation,
            reach,
            subject: culprit.subject.clone(),
            rpc,
            crash,
            requests,
            span,
            step,
        });
    }

    /// Reports each sensitive value that shows in the text.
    pub(super) fn search_for_secrets(&self, text: &str, place: &str, rpc: Rpc, span: &Span) {
        let leaked = lock(&self.journal).secrets.leaked_in(text);
        for (subject, path) in leaked {
            let message = format!("the value of the sensitive attribute {path} shows in {place}");
            let violation = Violation::new(Rule::SecretLeaked, message).at(path);
            let culprit = Culprit { subject, span, body: None };
            self.observe(&culprit, Sighting::new(violation, Some(rpc)));
        }
    }
}

pub(super) struct Caller<'a> {
    pub player: &'a Player<'a>,
    pub provider: &'a Provider,
    pub process: Arc<Process>,
    pub culprit: Culprit<'a>,
    /// Whether the last call went to the stand-in API.
    called_api: AtomicBool,
    /// The session's mark at the start of that call.
    first_request: AtomicUsize,
}

impl<'a> Caller<'a> {
    pub fn new(
        player: &'a Player<'a>,
        provider: &'a Provider,
        process: Arc<Process>,
        culprit: Culprit<'a>,
    ) -> Self {
        Self {
            player,
            provider,
            process,
            culprit,
            called_api: false.into(),
            first_request: 0.into(),
        }
    }

    pub fn subject(&self) -> &Subject {
        &self.culprit.subject
    }

    pub fn capabilities(&self) -> ClientCapabilities {
        ClientCapabilities {
            deferral_allowed: self.player.scenario.deferral,
            write_only_attributes_allowed: true,
        }
    }

    /// Sends the call. An error diagnostic ends the work on this object.
    pub fn ask<C: Wire>(&self, call: C) -> Flow<C::Body> {
        let reply = self.send(call)?;
        if reply.has_errors() { Err(Halt::Rejected) } else { Ok(reply.body) }
    }

    /// Sends the call, and leaves error diagnostics to the caller.
    pub fn send<C: Wire>(&self, call: C) -> Flow<Reply<C::Body>> {
        let (player, rpc) = (self.player, call.rpc());
        self.admit(rpc)?;
        let watch = self.watch(rpc);
        self.listen(rpc);
        let requests_before = self.process.api_requests();
        let started = Instant::now();
        let outcome = self.process.plugin.call(call, &watch);
        let called_api = self.process.api_requests() > requests_before;
        self.called_api.store(called_api, Ordering::Relaxed);
        player.stage.count_call(rpc, started.elapsed());
        {
            let mut journal = lock(&player.journal);
            journal.played.slowest_call = journal.played.slowest_call.max(started.elapsed());
            journal.last_subject = Some(self.subject().clone());
            if outcome.stopped && player.session.wants_stop() {
                journal.played.stopped_retrying = true;
                journal.muted = true;
                player.interrupted.store(true, Ordering::Relaxed);
            } else if outcome.over_budget {
                let reason = format!("{rpc} took over {:?} and was stopped", watch.budget);
                journal.note_refusal(Refusal { over_budget: true, ..self.refusal(rpc, reason) });
                journal.record(Entry::Outcome(format!("too slow in {rpc}")));
                journal.muted = true;
            }
        }
        if let Some(error) = &outcome.stop_error {
            // Core only logs it. Whether Stop was sent at all can depend on timing.
            lock(&player.journal).record(Entry::Outcome(format!("Stop failed: {error}")));
        }
        for race in self.process.plugin.take_races() {
            player.observe(&self.culprit, Sighting::of_crash(Rule::DataRace, race, Some(rpc)));
        }
        let reply = outcome.result.map_err(|failure| self.fail(rpc, failure, outcome.stopped))?;
        self.note_diagnostics(rpc, &reply.diagnostics, outcome.stopped);
        if player.scenario.logs {
            lock(&player.logs).push((rpc, self.process.plugin.take_logs()));
        }
        Ok(reply)
    }

    /// Ties the requests from now on to this call.
    fn listen(&self, rpc: Rpc) {
        let Player { session, scenario, journal, .. } = self.player;
        if scenario.api.as_ref().is_some_and(|script| script.recording.is_some()) {
            session.set_secrets(&lock(journal).secrets.redactor);
        }
        self.first_request.store(session.begin_call(rpc), Ordering::Relaxed);
        self.process.stand_in.iter().for_each(|stand_in| stand_in.attend(session));
    }

    /// Those of the last call. Among calls that overlap, nothing tells whose a request is.
    pub fn requests(&self) -> Vec<Exchange> {
        let overlaps = self.player.current_step().and_then(|step| step.parallelism) > Some(1);
        match overlaps {
            true => Vec::new(),
            false => self.player.session.since(self.first_request.load(Ordering::Relaxed)),
        }
    }

    fn admit(&self, rpc: Rpc) -> Flow {
        let player = self.player;
        if player.abort_flag().load(Ordering::Relaxed) {
            return Err(PlayError::Aborted.into());
        }
        if player.was_interrupted() {
            // After an interrupt core starts nothing new.
            return Err(Halt::Lost);
        }
        if rpc.has_effects() {
            if player.stage.no_apply {
                let mut journal = lock(&player.journal);
                journal.played.withheld = true;
                journal.note_refusal(self.refusal(rpc, "--no-apply".to_owned()));
                return Err(Halt::Withheld);
            }
            player.pool.note_effects();
        }
        Ok(())
    }

    fn watch(&self, rpc: Rpc) -> Watch<'a> {
        let player = self.player;
        let interrupt = player.take_interrupt(rpc);
        let stop_like = |by| matches!(by, Interruption::Stop | Interruption::Sigint);
        if interrupt.is_some_and(|interrupt| !stop_like(interrupt.by)) {
            lock(&player.journal).widen_reach(Reach::Wire);
        }
        // A real object must not be lost to a short time-out, or to Ctrl-C.
        let is_real = player.stage.is_live()
            || (player.stage.has_real_api && rpc == Rpc::ApplyResourceChange);
        let timing = if is_real { player.stage.timing } else { player.timing };
        let abort_grace = if is_real { timing.budget } else { SANDBOX_ABORT_GRACE };
        let abort = player.abort_flag();
        Watch {
            budget: timing.budget,
            grace: timing.grace,
            interrupt,
            abort,
            abort_grace,
            api: Some(&player.session),
        }
    }

    fn refusal(&self, rpc: Rpc, reason: String) -> Refusal {
        Refusal {
            subject: self.subject().clone(),
            rpc,
            errors: Vec::new(),
            reason,
            called_api: self.called_api.load(Ordering::Relaxed),
            over_budget: false,
        }
    }

    fn note_diagnostics(&self, rpc: Rpc, diagnostics: &[Diagnostic], stopped: bool) {
        for diagnostic in diagnostics {
            if let Some(violation) = contract::internal_error(diagnostic).filter(|_| !stopped) {
                self.report(Sighting::new(violation, Some(rpc)));
            }
            let text = diagnostic.to_string();
            self.player.search_for_secrets(&text, "a diagnostic", rpc, self.culprit.span);
            let mut journal = lock(&self.player.journal);
            journal.record(Entry::Diagnostic(rpc, diagnostic.clone()));
            journal.diagnostics.push((self.subject().clone(), rpc, diagnostic.clone()));
        }
        let mut errors: Vec<_> = diagnostics.iter().filter(|d| d.is_error()).cloned().collect();
        errors.sort();
        if let Some(first) = errors.first() {
            let refusal = self.refusal(rpc, first.to_string());
            let mut journal = lock(&self.player.journal);
            if refusal.called_api && rpc.has_effects() {
                journal.note_reached(self.subject(), Reached::Api);
            }
            journal.note_refusal(Refusal { errors, ..refusal });
        }
    }

    fn fail(&self, rpc: Rpc, failure: Failure, stopped: bool) -> Halt {
        let plain = |rule, message: String| Sighting::new(Violation::new(rule, message), Some(rpc));
        let sighting = match failure {
            Failure::Aborted => return PlayError::Aborted.into(),
            Failure::Abandoned => return Halt::Lost,
            Failure::BadRequest(why) => return SourceError::new(why, self.culprit.span).into(),
            // Giving up a stopped call with a gRPC status is one way to honour Stop.
            Failure::Status { .. } if stopped => return Halt::Lost,
            Failure::Status { code, message, .. } => {
                let diagnostic = Diagnostic::error("Plugin error", format!("{code}: {message}"));
                lock(&self.player.journal).diagnostics.push((
                    self.subject().clone(),
                    rpc,
                    diagnostic,
                ));
                plain(Rule::RpcFailed, format!("answered with gRPC status {code}: {message}"))
            }
            Failure::Malformed(why) => plain(Rule::RpcFailed, why),
            Failure::Crashed(crash) => Sighting::of_crash(Rule::ProviderCrashed, crash, Some(rpc)),
            Failure::ConnectionLost { detail } => plain(Rule::ConnectionLost, detail),
            Failure::LimitHit(limit) => {
                let what = match limit {
                    Limit::Memory => "memory",
                    Limit::Disk => "disk space",
                    Limit::Processes => "processes",
                };
                plain(Rule::MemoryExceeded, format!("went over the sandbox's cap on {what}"))
            }
            Failure::StopIgnored { computing, stuck_at, stop_error } => {
                let doing = if computing { "computing" } else { "waiting" };
                let mut message =
                    format!("was still {doing} when the grace period after Stop ended");
                if let Some(error) = stop_error {
                    message += &format!("; Stop itself failed, so it may cancel nothing: {error}");
                }
                Sighting {
                    crash: stuck_at.map(|at| *at),
                    doubtful: computing,
                    ..plain(Rule::StopIgnored, message)
                }
            }
        };
        self.refuse(rpc, &sighting.violation);
        self.report(sighting);
        Halt::Lost
    }

    fn refuse(&self, rpc: Rpc, violation: &Violation) {
        let reason = format!("{}: {}", violation.rule.id(), violation.message);
        lock(&self.player.journal).note_refusal(self.refusal(rpc, reason));
    }

    pub fn report(&self, sighting: Sighting) {
        let called_api = self.called_api.load(Ordering::Relaxed);
        let requests = traffic::summaries(&self.requests(), false);
        self.player.observe(&self.culprit, Sighting { called_api, requests, ..sighting });
    }

    /// Reports the violations, and ends the work on this object if core would.
    pub fn judge(&self, rpc: Rpc, violations: impl IntoIterator<Item = Violation>) -> Flow {
        let mut verdict = Ok(());
        for violation in violations {
            if violation.stops_core() {
                self.refuse(rpc, &violation);
                verdict = Err(Halt::Rejected);
            }
            self.report(Sighting::new(violation, Some(rpc)));
        }
        verdict
    }

    /// Reports a fault after which there is nothing to go on with.
    pub fn condemn(&self, rpc: Rpc, violation: Violation) -> Halt {
        self.refuse(rpc, &violation);
        self.report(Sighting::new(violation, Some(rpc)));
        Halt::Rejected
    }

    /// Whether the change is put off. A deferral that wasn't offered is reported and passed over.
    pub fn is_deferred(&self, rpc: Rpc, deferred: Option<Deferred>) -> Flow<bool> {
        if deferred.is_some() && !self.player.scenario.deferral {
            let message = "deferred the change, though the request did not allow that";
            self.judge(rpc, [Violation::new(Rule::DeferralNotAllowed, message)])?;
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
        let (value, violations) =
            contract::decode(encoded, ty).map_err(|violation| self.condemn(rpc, violation))?;
        self.judge(rpc, violations)?;
        Ok(value)
    }

    /// Decodes an object of this block, and learns its secrets.
    pub fn decode_object(&self, rpc: Rpc, encoded: &Encoded, block: &Block) -> Flow<Value> {
        let value = self.decode(rpc, encoded, block.ty())?;
        lock(&self.player.journal).secrets.learn(self.subject(), block, &value, Origin::Provider);
        Ok(value)
    }

    /// Counts towards coverage if the configuration is wholly known.
    pub fn reached(&self, reached: Reached, config: &Value) {
        // A provider may take a made-up failure, such as a 404, for a result.
        let is_disturbed = self.player.session.conduct().is_disturbed;
        let reached = if is_disturbed { reached.min(Reached::Api) } else { reached };
        if config.is_wholly_known() {
            lock(&self.player.journal).note_reached(self.subject(), reached);
        }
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
