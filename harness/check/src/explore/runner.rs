//! Plays one type's inputs, and keeps what they show.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::attributes::Attributes;
use super::budget::{self, PROCESS_COST, Yield};
use super::candidate::Maker;
use super::chance::{all_answers, mishandled};
use super::doubt::{without_bare_404, without_doubt, without_refused_values};
use super::drift::Drifts;
use super::feedback::{Discovery, Feedback};
use super::history::History;
use super::input::Input;
use super::invention::Inventions;
use super::ledger::{Horizon, depth_of, note_case};
use super::plan::Plan;
use super::played::{Played, play};
use super::tally::Tally;
use super::target::Target;
use crate::contract::Rule;
use crate::judge::Observation;
use crate::model::dialect::Dialect;
use crate::model::{
    Cases, Depth, Digest, Kind, Level, Operation, Reach, Reached, Rpc, stable_hash,
};
use crate::play::{PlayError, Pool, Timing, calls};
use crate::scenario::{Action, Scenario};
use crate::synth::Draft;

/// A variation may take this many times as long as the valid configuration's slowest call.
const SLOWDOWN: u32 = 20;
const LEAST_LIMIT: Duration = Duration::from_millis(500);
const PATIENCE: u32 = 5;
const SWEEP_GRACE: Duration = Duration::from_millis(500);

pub struct Runner<'p> {
    pub plan: &'p Plan<'p>,
    pub target: &'p Arc<Target>,
    pub tally: Tally,
    pub cases: Cases,
    /// For variations, which get less time than the base.
    pub(super) timing: Timing,
    /// How many cases one of this type's counts as.
    pub(super) weight: usize,
    /// How far the base gets, once it is found.
    base_depth: Option<Depth>,
    /// Whether the provider mishandles a value of the base, and so of most cases.
    is_base_mishandled: bool,
    /// Of the case that was played last.
    yielded: Yield,
    signatures: BTreeSet<u64>,
    /// Absent unless lines guide the search.
    pub(super) feedback: Option<Feedback>,
    /// How far new objects are taken, if not to an apply.
    ceiling: Option<Action>,
    /// A create that reaches the API, and so shows whether a process still works.
    canary: Option<Scenario>,
    /// Whether an update from the guessed state has reached the API.
    pub(super) has_working_update: bool,
    /// Where the provider crashed on states that were merely guessed badly.
    pub(super) crashes_on_guesses: BTreeSet<String>,
    /// Whether the base is from the settings or an example.
    pub(super) has_users_text: bool,
    /// The best that was learnt, and whether the base lives its life in it.
    dialect: Option<(Arc<Dialect>, bool)>,
    inventions: Inventions,
    pub(super) drifts: Drifts,
}

impl<'p> Runner<'p> {
    pub(super) fn new(plan: &'p Plan<'p>, target: &'p Arc<Target>, attributes: Attributes) -> Self {
        let needs_configured = !matches!(target.subject.kind, Kind::Provider | Kind::Function);
        Self {
            ceiling: (needs_configured && !plan.is_configured).then_some(Action::Validate),
            canary: None,
            has_working_update: false,
            crashes_on_guesses: BTreeSet::new(),
            has_users_text: target.start.is_some(),
            dialect: None,
            inventions: Inventions::default(),
            drifts: Drifts::default(),
            plan,
            target,
            tally: Tally { attributes, ..Tally::default() },
            cases: Cases::default(),
            timing: Timing { is_hasty: true, gives_up_on_sleeper: true, ..plan.timing },
            weight: 1,
            base_depth: None,
            is_base_mishandled: false,
            yielded: Yield::Nothing,
            signatures: BTreeSet::new(),
            feedback: plan.follows_lines.then(Feedback::default),
        }
    }

    /// A seed that depends on nothing but the run's, the type and these.
    pub(super) fn seed_for(&self, parts: &[&str]) -> u64 {
        stable_hash(
            &[&[&*self.plan.seed.to_string(), &self.target.subject.to_string()], parts].concat(),
        )
    }

    /// An old release is not there in every run, and the provider's own block is the user's.
    pub fn plays_corpus(&self) -> bool {
        self.target.start.is_none() && !self.plan.is_of_old_release
    }

    /// An example may hold secrets.
    pub(super) fn adds_to_corpus(&self) -> bool {
        self.plays_corpus() && !self.has_users_text
    }

    pub(super) fn hold_at(&mut self, action: Action) {
        self.ceiling = Some(action);
    }

    pub(super) fn only_validates(&self) -> bool {
        self.ceiling.is_some() && !self.plan.is_configured
    }

    /// The input with the simulator where that works, and without the calls that are known to get nowhere.
    pub(super) fn within_reach(&self, input: Input) -> Input {
        match self.dialect().filter(|_| input.suits_simulator()) {
            Some(dialect) => input.simulating(dialect.clone()),
            None => self.below_ceiling(input),
        }
    }

    pub(super) fn below_ceiling(&self, input: Input) -> Input {
        self.ceiling.iter().fold(input, Input::held_at)
    }

    /// Only one that works.
    pub(super) fn dialect(&self) -> Option<&Arc<Dialect>> {
        self.dialect.as_ref().filter(|(_, works)| *works).map(|(dialect, _)| dialect)
    }

    /// For a template that asks for the simulator.
    pub(super) fn best_dialect(&self) -> Arc<Dialect> {
        self.dialect.as_ref().map(|(dialect, _)| dialect.clone()).unwrap_or_default()
    }

    pub(super) fn note_simulation(&mut self, dialect: Dialect, played: &Played, works: bool) {
        self.dialect = Some((dialect.into(), works));
        self.inventions.note_plainest(played);
        self.tally.add_progress(played);
        if works {
            self.base_depth = Some(Depth::Whole);
            self.calibrate(played.trace.slowest_call(), Reached::Simulated);
        }
    }

    pub(super) fn extend_dialect(&mut self, dialect: Dialect) {
        self.dialect = Some((dialect.into(), true));
    }

    /// Whether the type may have the operation, for all that is known so far.
    pub(super) fn offers(&self, operation: Operation) -> bool {
        let Target { subject, block, .. } = &**self.target;
        let progress = self.tally.progress.get(subject).cloned().unwrap_or_default();
        progress.operations(subject.kind, Some(block)).get(&operation).is_some_and(Option::is_some)
    }

    pub(super) fn note_base(&mut self, played: &Played, draft: &Draft) {
        // Each variation would cost a time-out.
        if let Some(refusal) = played.trace.refusal().filter(|_| played.trace.was_too_slow()) {
            let is_apply = refusal.rpc == Rpc::ApplyResourceChange;
            self.ceiling = Some(if is_apply { Action::Plan } else { Action::Validate });
        } else if !played.trace.exchanges.is_empty() {
            self.canary = Some(
                Input::plain(self.target, "create", [(Action::Apply, draft.clone())]).to_scenario(),
            );
        }
        self.base_depth = Some(depth_of(played));
        self.is_base_mishandled = mishandled(played).is_some();
    }

    pub(super) fn calibrate(&mut self, slowest_call: Duration, reached: Reached) {
        let Timing { limit, grace, .. } = self.plan.timing;
        self.timing = Timing {
            limit: slowest_call.saturating_mul(SLOWDOWN).max(LEAST_LIMIT).min(limit),
            grace: grace.min(SWEEP_GRACE),
            // Where no apply gets through, little is lost.
            is_hasty: reached < Reached::Applied,
            gives_up_on_sleeper: true,
            keeps_real_clock: false,
        };
    }

    /// Of the case that was played last.
    pub(super) fn cost(&self, played: &Played) -> f32 {
        let cost = budget::cost(played, self.yielded, self.weight);
        if self.target.subject.kind == Kind::Provider { cost.max(PROCESS_COST) } else { cost }
    }

    pub(super) fn has_yielded(&self) -> bool {
        self.yielded != Yield::Nothing
    }

    /// Those that were reached for the first time since the last call.
    pub(super) fn new_lines(&mut self, pool: &Pool<'_>) -> BTreeSet<u32> {
        self.feedback.as_mut().map(|feedback| feedback.collect(pool)).unwrap_or_default()
    }

    pub(super) fn note_lines(&mut self, pool: &Pool<'_>, input: &Input) {
        let lines = self.new_lines(pool);
        let history =
            (!lines.is_empty()).then(|| History::of(input, self.dialect().map(|it| &**it)));
        if let Some((feedback, history)) = self.feedback.as_mut().zip(history.flatten()) {
            feedback.discoveries.push(Discovery { history, lines });
        }
    }

    /// `mark` tells the case from others of its name and place.
    pub(super) fn play(
        &mut self,
        pool: &Pool<'_>,
        input: &Input,
        mark: &str,
        timing: Timing,
    ) -> Result<Played, PlayError> {
        let mut scenario = input.to_scenario();
        self.new_lines(pool);
        let mut played = self.play_steadily(pool, &scenario, timing);
        self.note_lines(pool, input);
        self.recover(pool, input, &played);
        without_bare_404(input, &mut played, |other| self.try_out(pool, other));
        let proven = without_doubt(pool, input, &mut played, self.has_working_update, |other| {
            self.try_out(pool, other)
        });
        let mut inventions = std::mem::take(&mut self.inventions);
        inventions.drop_from(&mut played, pool.stage, &scenario, |other| {
            self.play_steadily(pool, other, timing)
        });
        self.inventions = inventions;
        without_refused_values(input, &mut played, |other| self.try_out(pool, other));
        self.drifts.sift(input, &mut played);
        // Damage is done to a guess too, and is not to blame for what that does.
        let is_of_guess = |seen: &Observation| {
            seen.reach == Reach::State
                && seen.location().is_some_and(|it| self.crashes_on_guesses.contains(it))
        };
        played.verdict.observations.retain(|seen| !is_of_guess(seen));
        let input = proven.as_ref().unwrap_or(input);
        scenario.reach = input.frame.reach;
        let (scenario, varied) = (&scenario, input.varied.as_ref());
        let subject = &self.target.subject;
        let place = varied.map(ToString::to_string).unwrap_or_default();
        let id = Digest::of(&[
            &self.plan.circumstances,
            &subject.to_string(),
            &scenario.name,
            &place,
            mark,
        ]);
        if self.plan.is_recorded {
            let only_suspect = varied.filter(|_| !self.is_base_mishandled);
            let mut answers = all_answers(played, only_suspect, || play(pool, scenario, timing));
            answers.iter_mut().for_each(|it| self.inventions.drop_unproven(it));
            played = answers.remove(0);
            for other in &answers {
                self.cases.note_chance(id);
                self.keep(id, input, scenario, other);
            }
        }
        self.keep(id, input, scenario, &played);
        self.tally.attributes.note(subject, scenario, &played);
        let ends_run = |error: &mut PlayError| match error {
            // Core itself refuses some of what we make up; so may a provider, in its own block.
            PlayError::Source(_) => false,
            PlayError::Configure { .. } => subject.kind != Kind::Provider,
            _ => true,
        };
        played.trace.error.take_if(ends_run).map_or(Ok(played), Err)
    }

    /// Plays an input to learn from it. Nothing that it shows is kept.
    pub(super) fn try_out(&mut self, pool: &Pool<'_>, input: &Input) -> Played {
        let played = self.play_steadily(pool, &input.to_scenario(), self.timing);
        self.tally.scenarios += 1;
        self.recover(pool, input, &played);
        played
    }

    /// Stop ends the context of some providers for good, and some clients keep to a rate limit. For
    /// most neither holds, and to ask is much quicker than a new process.
    fn recover(&self, pool: &Pool<'_>, input: &Input, played: &Played) {
        if !(played.trace.stopped_retrying() || input.may_leave_mark) || !pool.has_warm_process() {
            return;
        }
        let works = self.canary.as_ref().is_some_and(|canary| {
            let trace = play(pool, canary, self.timing).trace;
            !trace.exchanges.is_empty() && calls(&trace.events).all(|call| call.stop.is_none())
        });
        if !works {
            pool.restart();
        }
    }

    fn play_steadily(&self, pool: &Pool<'_>, scenario: &Scenario, timing: Timing) -> Played {
        let limit = timing.limit.saturating_mul(PATIENCE).min(self.plan.timing.limit);
        let patient = Timing { limit: limit.max(timing.limit), ..timing };
        // To skip a waiter's sleeps takes a while, and to stop it too soon would cost a process.
        let timing = if scenario.dialect().is_some() { patient } else { timing };
        let played = play(pool, scenario, timing);
        let is_computing = (played.verdict.observations.iter())
            .any(|seen| seen.violation.rule == Rule::StopIgnored && seen.level == Level::Warning);
        if !is_computing && timing.limit < patient.limit {
            // A busy machine can make any call miss a short limit, and that must not show.
            played.or_again_if_slow(|| play(pool, scenario, patient))
        } else if self.plan.keeps_transcripts || self.base_depth.is_none() {
            // Nor must a pause, in a snapshot or in how far the type gets.
            played.or_again_if_slow(|| play(pool, scenario, timing))
        } else {
            played
        }
    }

    fn keep(&mut self, case: Digest, input: &Input, scenario: &Scenario, played: &Played) {
        let (maker, no_apply) = (Maker::Generator(input), self.plan.no_apply);
        let horizon = Horizon { valid: self.base_depth, no_apply };
        note_case(&mut self.cases, case, scenario, maker, played, horizon);
        let is_new = self.signatures.insert(played.signature());
        self.yielded = match self.tally.add(scenario, played, maker) {
            true => Yield::Fault,
            false if is_new => Yield::Outcome,
            false => Yield::Nothing,
        };
    }
}
