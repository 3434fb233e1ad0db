//! Spends one type's budget of cases.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use cty::{Path, Value};

use super::case::Case;
use super::sweep::{Template, Ticket};
use super::{Harvest, Target};
use crate::contract::Rule;
use crate::model::schema::ProviderSchema;
use crate::model::{Kind, Level, Reached, Transcript};
use crate::play::{PlayError, Played, Pool, Timing, play, stable_hash};
use crate::synth::{Draft, Place, Synth, places};

/// A variation may take this many times as long as the valid configuration's slowest call.
const SLOWDOWN: u32 = 20;
const LEAST_BUDGET: Duration = Duration::from_millis(500);
const PATIENCE: u32 = 5;
const SWEEP_GRACE: Duration = Duration::from_millis(500);

/// A case counts once for each object that it makes or changes. These are for one that costs a
/// new process, or a time-out.
const PROCESS_COST: usize = 8;
const TIME_OUT_COST: usize = 25;

/// The default run ends its random search after this many cases in a row with nothing new.
const MAX_STALE_CASES: usize = 15;

/// What is the same for all types of a run.
pub struct Plan<'p> {
    pub schema: &'p ProviderSchema,
    pub templates: &'p [Template],
    pub timing: Timing,
    pub seed: u64,
    /// Whether the sweep is followed by random search.
    pub searches: bool,
    pub keeps_transcripts: bool,
}

pub struct Explorer<'p> {
    pub target: &'p Target,
    pub harvest: Harvest,
    pub(super) plan: &'p Plan<'p>,
    pub(super) synth: Synth<'p>,
    pub(super) places: Vec<Place<'p>>,
    pub(super) base: Draft,
    pub(super) reached: Reached,
    pub(super) planned: Option<Value>,
    /// Whether even the base takes longer than a call may.
    pub(super) is_slow: bool,
    pub(super) plays_sampled: bool,
    pub(super) settled: BTreeMap<Path, Option<Draft>>,
    pub(super) slow_places: BTreeSet<Path>,
    pub(super) random: fastrand::Rng,
    pub(super) corpus: Vec<Draft>,
    pub(super) signatures: BTreeSet<u64>,
    pub(super) stale_cases: usize,
    tickets: VecDeque<Ticket>,
    timing: Timing,
    found_new_cause: bool,
}

impl<'p> Explorer<'p> {
    pub fn new(plan: &'p Plan<'p>, target: &'p Target) -> Self {
        let synth = Synth::new(&target.block);
        let seeded = target.seed.as_ref().map(|seed| Draft::from_body(&seed.body, &target.block));
        let seed = stable_hash(&[&plan.seed.to_string(), &target.subject.to_string()]);
        Self {
            base: seeded.unwrap_or_else(|| synth.minimal()),
            places: places(&target.block),
            harvest: Harvest::default(),
            reached: Reached::None,
            planned: None,
            is_slow: false,
            plays_sampled: false,
            settled: BTreeMap::new(),
            slow_places: BTreeSet::new(),
            random: fastrand::Rng::with_seed(seed),
            corpus: Vec::new(),
            signatures: BTreeSet::new(),
            stale_cases: 0,
            tickets: VecDeque::new(),
            timing: plan.timing,
            found_new_cause: false,
            target,
            plan,
            synth,
        }
    }

    /// The default run. Sampled templates are played if the type is in the sample or was asked
    /// for by name; only the first leaves transcripts, so that snapshots don't depend on `--type`.
    pub fn run(
        &mut self,
        pool: &Pool<'_>,
        cases: usize,
        in_sample: bool,
        is_named: bool,
    ) -> Result<(), PlayError> {
        self.plays_sampled = in_sample || is_named;
        self.find_base(pool)?;
        self.tickets = self.tickets().into();
        let mut spent = 0;
        while spent < cases || self.tickets.front().is_some_and(|ticket| ticket.turn == 0) {
            match self.advance(pool, Some(in_sample))? {
                Some(cost) => spent += cost,
                None => break,
            }
        }
        Ok(())
    }

    /// Plays one more case. Gives whether there was one.
    pub fn go_on(&mut self, pool: &Pool<'_>) -> Result<bool, PlayError> {
        Ok(self.advance(pool, None)?.is_some())
    }

    /// Gives the cost of the case that it played. `in_sample` is absent past the default run.
    fn advance(
        &mut self,
        pool: &Pool<'_>,
        in_sample: Option<bool>,
    ) -> Result<Option<usize>, PlayError> {
        while let Some(ticket) = self.tickets.pop_front() {
            let Some(case) = self.build(pool, ticket)? else {
                if ticket.place.is_none() {
                    self.tickets.retain(|later| later.template != ticket.template);
                }
                continue;
            };
            let template = &self.plan.templates[ticket.template];
            let timing = if ticket.turn == 0 { self.plan.timing } else { self.timing };
            let played = self.play_with(pool, &case, timing)?;
            let timed_out = is_over_budget(&played);
            if let Some(path) = case.path.filter(|_| timed_out) {
                // Greater values would only take longer.
                self.tickets.retain(|later| {
                    (later.template, later.place) != (ticket.template, ticket.place)
                });
                self.slow_places.insert(path);
            }
            // What `--type` adds must not take from the rest.
            let cost =
                if ticket.turn == 0 || template.scenario.sampled { 0 } else { self.cost(&played) };
            let is_kept =
                in_sample.is_some_and(|in_sample| in_sample || !template.scenario.sampled);
            if is_kept && self.plan.keeps_transcripts {
                let (scenario, built_in) = (case.scenario.name, template.built_in);
                self.harvest.transcripts.push(Transcript {
                    scenario,
                    built_in,
                    entries: played.entries,
                });
            }
            return Ok(Some(cost));
        }
        let is_searchable =
            !self.places.is_empty() && !self.is_slow && self.target.subject.kind != Kind::Provider;
        let is_exhausted = in_sample.is_some() && self.stale_cases >= MAX_STALE_CASES;
        if !self.plan.searches || !is_searchable || is_exhausted {
            return Ok(None);
        }
        let played = self.play_random(pool, in_sample.is_none())?;
        Ok(Some(self.cost(&played)))
    }

    fn cost(&self, played: &Played) -> usize {
        let lost_process = played.observations.iter().any(|seen| {
            matches!(seen.violation.rule, Rule::ProviderCrashed | Rule::ConnectionLost)
        });
        match () {
            () if is_over_budget(played) => TIME_OUT_COST,
            () if self.target.subject.kind == Kind::Provider => PROCESS_COST,
            () if lost_process && !self.found_new_cause => PROCESS_COST,
            () => played.applies.max(1),
        }
    }

    pub(super) fn calibrate(&mut self, slowest_call: Duration) {
        let Timing { budget, grace } = self.plan.timing;
        self.timing = Timing {
            budget: slowest_call.saturating_mul(SLOWDOWN).max(LEAST_BUDGET).min(budget),
            grace: grace.min(SWEEP_GRACE),
        };
    }

    pub(super) fn play(&mut self, pool: &Pool<'_>, case: &Case) -> Result<Played, PlayError> {
        self.play_with(pool, case, self.timing)
    }

    fn play_with(
        &mut self,
        pool: &Pool<'_>,
        case: &Case,
        timing: Timing,
    ) -> Result<Played, PlayError> {
        let mut played = play(pool, &case.scenario, timing);
        let is_computing = played
            .observations
            .iter()
            .any(|seen| seen.level == Level::Warning && seen.violation.rule == Rule::StopIgnored);
        if is_over_budget(&played) && !is_computing && timing.budget < self.plan.timing.budget {
            // A busy machine can make any call miss a short budget, and that must not show.
            let budget = timing.budget.saturating_mul(PATIENCE).min(self.plan.timing.budget);
            played = play(pool, &case.scenario, Timing { budget, ..timing });
        }
        self.found_new_cause = self.harvest.add(&case.scenario, &played, case.path.as_ref(), true);
        match played.error.take() {
            // Core itself refuses some of what we make up; so may a provider, in its own block.
            Some(error @ PlayError::Source(_)) => played.error = Some(error),
            Some(error @ PlayError::Configure { .. })
                if self.target.subject.kind == Kind::Provider =>
            {
                played.error = Some(error);
            }
            Some(error) => return Err(error),
            None => {}
        }
        Ok(played)
    }
}

fn is_over_budget(played: &Played) -> bool {
    played.refusal.as_ref().is_some_and(|refusal| refusal.over_budget)
}
