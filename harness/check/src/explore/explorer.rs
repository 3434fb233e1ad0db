//! Spends one type's budget of cases.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use cty::{Path, Value};

use super::attributes::Attributes;
use super::budget::{self, Budget, PROCESS_COST, Purse, is_over_budget};
use super::case::Case;
use super::chance::all_answers;
use super::ledger::{Horizon, file_of, note_case};
use super::sweep::{Template, Ticket};
use super::{Harvest, Take, Target, again_if_slow};
use crate::contract::Rule;
use crate::model::schema::ProviderSchema;
use crate::model::{Cases, Depth, Digest, Kind, Level, Reached};
use crate::play::{PlayError, Played, Pool, Timing, play, stable_hash};
use crate::synth::{Draft, Place, Synth, places};

/// A variation may take this many times as long as the valid configuration's slowest call.
const SLOWDOWN: u32 = 20;
const LEAST_BUDGET: Duration = Duration::from_millis(500);
const PATIENCE: u32 = 5;
const SWEEP_GRACE: Duration = Duration::from_millis(500);

/// The default run ends its random search after this many cases in a row with nothing new.
const MAX_STALE_CASES: usize = 15;

/// Under `--time`, one case in this many is a random one while the sweep lasts.
const SEARCH_EVERY: usize = 4;

/// What is the same for all types of a run.
pub struct Plan<'p> {
    pub schema: &'p ProviderSchema,
    pub templates: &'p [Template],
    pub timing: Timing,
    pub seed: u64,
    /// Whether the sweep is followed by random search.
    pub searches: bool,
    pub keeps_transcripts: bool,
    pub no_apply: bool,
    /// Whether a baseline or snapshots are written, which later runs must agree with.
    pub is_recorded: bool,
    /// The schema is the old release's, and so are the verdicts on what is valid.
    pub is_of_old_release: bool,
    /// What makes a case another one, though its scenario is the same.
    pub circumstances: String,
}

pub struct Explorer<'p> {
    pub target: &'p Target,
    pub harvest: Harvest,
    pub cases: Cases,
    pub takes: Vec<Take>,
    pub plan: &'p Plan<'p>,
    pub(super) synth: Synth<'p>,
    pub(super) places: Vec<Place<'p>>,
    pub(super) base: Draft,
    pub(super) reached: Reached,
    /// How far the base gets, once it is found.
    pub(super) base_depth: Option<Depth>,
    /// Whether the provider mishandles a value of the base, and so of most cases.
    pub(super) is_base_mishandled: bool,
    pub(super) planned: Option<Value>,
    /// Whether even the base takes longer than a call may.
    pub(super) is_slow: bool,
    pub(super) calls_api: bool,
    pub(super) plays_sampled: bool,
    pub(super) settled: BTreeMap<Path, Option<Draft>>,
    pub(super) slow_places: BTreeSet<Path>,
    pub(super) random: fastrand::Rng,
    pub(super) corpus: Vec<Draft>,
    pub(super) signatures: BTreeSet<u64>,
    pub(super) stale_cases: usize,
    tickets: VecDeque<Ticket>,
    pub(super) timing: Timing,
    found_new_cause: bool,
    turns: usize,
}

impl<'p> Explorer<'p> {
    pub fn new(plan: &'p Plan<'p>, target: &'p Target) -> Self {
        let synth = Synth::new(&target.block);
        let seeded = target.seed.as_ref().map(|seed| Draft::from_body(&seed.body, &target.block));
        let seed = stable_hash(&[&plan.seed.to_string(), &target.subject.to_string()]);
        let places = places(&target.block);
        Self {
            base: seeded.unwrap_or_else(|| synth.minimal()),
            harvest: Harvest { attributes: Attributes::of(&places), ..Harvest::default() },
            cases: Cases::default(),
            takes: Vec::new(),
            places,
            reached: Reached::None,
            base_depth: None,
            is_base_mishandled: false,
            planned: None,
            is_slow: false,
            calls_api: false,
            plays_sampled: false,
            settled: BTreeMap::new(),
            slow_places: BTreeSet::new(),
            random: fastrand::Rng::with_seed(seed),
            corpus: Vec::new(),
            signatures: BTreeSet::new(),
            stale_cases: 0,
            tickets: VecDeque::new(),
            timing: Timing { is_hasty: true, ..plan.timing },
            found_new_cause: false,
            turns: 0,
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
        budget: Budget,
        in_sample: bool,
        is_named: bool,
    ) -> Result<(), PlayError> {
        self.plays_sampled = in_sample || is_named;
        let mut budget = budget.for_schema(&self.target.block);
        self.find_base(pool, budget.weight)?;
        self.tickets = self.tickets().into();
        let mut postponed = VecDeque::new();
        while let Some(ticket) = self.tickets.pop_front() {
            let template = &self.plan.templates[ticket.template].scenario;
            // What `--type` adds must not take from the rest.
            let is_free = ticket.turn == 0 || template.sampled;
            if !is_free && !budget.allows(ticket.purse) {
                postponed.push_back(ticket);
                continue;
            }
            let cost = self.play_ticket(pool, ticket, in_sample || !template.sampled)?;
            if ticket.turn > 0 && !template.sampled {
                budget.spend(cost.unwrap_or(0), ticket.purse);
            }
        }
        postponed.make_contiguous().sort_by_key(|ticket| ticket.purse != Purse::Api);
        self.tickets = postponed;
        while budget.allows(Purse::General) && self.stale_cases < MAX_STALE_CASES {
            let Some(cost) = self.search(pool, false)? else { break };
            budget.spend(cost.max(1), Purse::General);
        }
        Ok(())
    }

    /// Plays one more case, past the default run. Gives whether there was one.
    pub fn go_on(&mut self, pool: &Pool<'_>) -> Result<bool, PlayError> {
        self.turns += 1;
        // A long sweep must not keep the search waiting.
        if self.turns.is_multiple_of(SEARCH_EVERY) && self.search(pool, true)?.is_some() {
            return Ok(true);
        }
        while let Some(ticket) = self.tickets.pop_front() {
            if self.play_ticket(pool, ticket, false)?.is_some() {
                return Ok(true);
            }
        }
        Ok(self.search(pool, true)?.is_some())
    }

    /// Gives the cost of the case, if there is one.
    fn play_ticket(
        &mut self,
        pool: &Pool<'_>,
        ticket: Ticket,
        is_recorded: bool,
    ) -> Result<Option<usize>, PlayError> {
        let Some(case) = self.build(pool, ticket)? else {
            if ticket.place.is_none() {
                self.tickets.retain(|later| later.template != ticket.template);
            }
            return Ok(None);
        };
        let is_patient = ticket.turn == 0 && ticket.purse != Purse::Api;
        let timing = if is_patient { self.plan.timing } else { self.timing };
        let Template { scenario: template, built_in } = &self.plan.templates[ticket.template];
        let file = if *built_in { String::new() } else { file_of(template) };
        let played = self.play_with(pool, &case, &format!("{file} {}", ticket.variant), timing)?;
        if played.stopped_retrying && timing.is_hasty {
            self.recover_from_stop(pool);
        }
        if let Some(path) = case.path.filter(|_| is_over_budget(&played)) {
            // Greater values would only take longer.
            self.tickets
                .retain(|later| (later.template, later.place) != (ticket.template, ticket.place));
            self.slow_places.insert(path);
        }
        let cost = if ticket.purse == Purse::Api { 1 } else { self.cost(&played) };
        if is_recorded && self.plan.keeps_transcripts {
            self.takes.push(Take::new(case.scenario, *built_in, &played, self.plan.no_apply));
        }
        Ok(Some(cost))
    }

    /// Plays a random case and gives its cost, if the type has any.
    fn search(&mut self, pool: &Pool<'_>, deep: bool) -> Result<Option<usize>, PlayError> {
        let is_searchable =
            !self.places.is_empty() && !self.is_slow && self.target.subject.kind != Kind::Provider;
        if !self.plan.searches || !is_searchable {
            return Ok(None);
        }
        let played = self.play_random(pool, deep)?;
        Ok(Some(self.cost(&played)))
    }

    fn cost(&self, played: &Played) -> usize {
        let cost = budget::cost(played, self.found_new_cause);
        if self.target.subject.kind == Kind::Provider { cost.max(PROCESS_COST) } else { cost }
    }

    pub(super) fn calibrate(&mut self, slowest_call: Duration) {
        let Timing { budget, grace, .. } = self.plan.timing;
        self.timing = Timing {
            budget: slowest_call.saturating_mul(SLOWDOWN).max(LEAST_BUDGET).min(budget),
            grace: grace.min(SWEEP_GRACE),
            // Where no apply gets through, little is lost.
            is_hasty: self.reached < Reached::Applied,
        };
    }

    /// `mark` tells the case from others of its name and place.
    pub(super) fn play(
        &mut self,
        pool: &Pool<'_>,
        case: &Case,
        mark: &str,
    ) -> Result<Played, PlayError> {
        self.play_with(pool, case, mark, self.timing)
    }

    fn play_with(
        &mut self,
        pool: &Pool<'_>,
        case: &Case,
        mark: &str,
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
        } else if self.plan.keeps_transcripts || self.base_depth.is_none() {
            // Nor must a pause, in a snapshot or in how far the type gets.
            played = again_if_slow(played, || play(pool, &case.scenario, timing));
        }
        let (subject, varied) = (self.target.subject.to_string(), case.path.as_ref());
        let place = varied.map(ToString::to_string).unwrap_or_default();
        let id =
            Digest::of(&[&self.plan.circumstances, &subject, &case.scenario.name, &place, mark]);
        let horizon = Horizon { valid: self.base_depth, no_apply: self.plan.no_apply };
        if self.plan.is_recorded {
            let only_suspect = varied.filter(|_| !self.is_base_mishandled);
            let mut answers =
                all_answers(played, only_suspect, || play(pool, &case.scenario, timing));
            played = answers.remove(0);
            for other in &answers {
                self.cases.note_chance(id);
                note_case(&mut self.cases, id, &case.scenario, varied, other, horizon);
                self.harvest.add(&case.scenario, other, varied, true);
            }
        }
        note_case(&mut self.cases, id, &case.scenario, varied, &played, horizon);
        self.found_new_cause = self.harvest.add(&case.scenario, &played, case.path.as_ref(), true);
        self.harvest.attributes.note(&self.target.subject, &case.scenario, &played);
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
