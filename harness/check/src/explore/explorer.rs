//! Spends one type's budget of cases.

use std::collections::VecDeque;
use std::sync::Arc;

use super::attributes::Attributes;
use super::base::Base;
use super::budget::{Budget, BudgetPart};
use super::build;
use super::ledger::file_of;
use super::operations::{self, Origin};
use super::plan::Plan;
use super::runner::Runner;
use super::search::Search;
use super::simulated_cases::SimulatedCases;
use super::simulation::Simulation;
use super::sweep::{self, SweepCase};
use super::take::Take;
use super::target::Target;
use super::template::{Template, Vary};
use crate::model::{Kind, Operation, Reached};
use crate::play::{PlayError, Pool, Timing};
use crate::synth;

/// The default run ends its random search after this many cases in a row with nothing new.
const MAX_STALE_CASES: usize = 15;

/// Under `--time`, one case in this many is a random one while the sweep lasts.
const SEARCH_EVERY: usize = 4;

/// Whether a type gets the templates that run on a few types only.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sampling {
    InSample,
    /// `--type` names it. Snapshots must not depend on that, so these cases leave no transcript.
    Named,
    Out,
}

pub struct Explorer<'p> {
    pub runner: Runner<'p>,
    pub takes: Vec<Take>,
    search: Search<'p>,
    /// Absent until the default run has found it.
    base: Option<Base<'p>>,
    sweep: VecDeque<SweepCase>,
    simulated: Option<SimulatedCases>,
    turns: usize,
}

impl<'p> Explorer<'p> {
    pub fn new(plan: &'p Plan<'p>, target: &'p Arc<Target>) -> Self {
        let places = synth::places(&target.block);
        Self {
            runner: Runner::new(plan, target, Attributes::of(&places)),
            takes: Vec::new(),
            search: Search::new(places),
            base: None,
            sweep: VecDeque::new(),
            simulated: None,
            turns: 0,
        }
    }

    /// The default run.
    pub fn run(
        &mut self,
        pool: &Pool<'_>,
        budget: Budget,
        sampling: Sampling,
    ) -> Result<(), PlayError> {
        let mut budget = budget.for_schema(&self.runner.target.block);
        self.runner.weight = budget.weight;
        let mut base = Base::find(&mut self.runner, pool)?;
        let simulation = match self.is_for_simulator(&base, pool) {
            true => Simulation::begin(&mut self.runner, &mut base, pool)?,
            false => None,
        };
        if base.has_sound_guess {
            self.try_operations(&mut base, pool)?;
        }
        if let Some(simulation) =
            simulation.filter(|_| self.runner.plan.searches && !self.runner.plan.is_of_old_release)
        {
            self.complete(simulation, &mut base, pool)?;
        }
        let plays_sampled = sampling != Sampling::Out;
        self.sweep =
            sweep::all_cases(&self.runner, &base, &self.search.places, plays_sampled).into();
        self.base = Some(base);
        let mut postponed = Vec::new();
        while let Some(case) = self.sweep.pop_front() {
            let is_sampled = self.runner.plan.templates[case.template].scenario.sampled;
            // What `--type` adds must not take from the rest.
            let is_free = case.turn == 0 || is_sampled;
            if !is_free && !budget.allows(case.part) {
                postponed.push(case);
                continue;
            }
            let cost = self.play_case(pool, case, sampling == Sampling::InSample || !is_sampled)?;
            budget.spend(cost.filter(|_| !is_free).unwrap_or(0), case.part);
        }
        // One case that changes everything tells most in the least time.
        let templates = self.runner.plan.templates;
        let is_blanket = |case: &SweepCase| {
            matches!(templates[case.template].last_vary(), Some(Vary::Blanket(_)))
        };
        postponed.sort_by_key(|case| (!is_blanket(case), case.part != BudgetPart::Api));
        self.sweep = postponed.into();
        while budget.allows(BudgetPart::Simulated) && self.play_simulated(pool)? {
            budget.spend(1, BudgetPart::Simulated);
        }
        let has_followed_all =
            self.simulated.as_ref().is_some_and(SimulatedCases::has_followed_all);
        while let Some(held) = self.runner.drifts.next_due(has_followed_all) {
            self.runner.play(pool, &held, "", self.runner.timing)?;
        }
        while budget.allows(BudgetPart::General) && self.search.stale_cases < MAX_STALE_CASES {
            let Some(cost) = self.play_random(pool)? else { break };
            budget.spend(cost.max(1), BudgetPart::General);
        }
        Ok(())
    }

    /// Outside the budget.
    fn try_operations(&mut self, base: &mut Base<'_>, pool: &Pool<'_>) -> Result<(), PlayError> {
        let runner = &mut self.runner;
        let accepted = operations::accepted_state(runner, base, pool);
        base.has_sound_guess = accepted.is_some();
        base.guess = accepted.unwrap_or_else(|| base.guess.clone());
        // A user who names scenarios has asked for no others.
        if runner.plan.searches || runner.plan.templates.iter().any(Template::needs_accepted) {
            if base.has_sound_guess {
                operations::update(runner, base, pool, Origin::Guessed)?;
            }
            operations::import(runner, base, pool)?;
        }
        Ok(())
    }

    fn is_for_simulator(&self, base: &Base<'_>, pool: &Pool<'_>) -> bool {
        let (stage, Runner { plan, target, .. }) = (pool.stage, &self.runner);
        let asks = |template: &Template| stage.api.simulates(&template.scenario) == Some(true);
        let is_wanted = (plan.searches && stage.may_simulate())
            || (!stage.no_apply && plan.templates.iter().any(asks));
        is_wanted
            && base.calls_api
            && base.reached < Reached::Applied
            && target.subject.kind != Kind::Provider
    }

    /// Outside the budget too.
    fn complete(
        &mut self,
        mut simulation: Simulation,
        base: &mut Base<'p>,
        pool: &Pool<'_>,
    ) -> Result<(), PlayError> {
        let runner = &mut self.runner;
        if base.update.is_none() && runner.offers(Operation::Update) {
            operations::update(runner, base, pool, Origin::Created)?;
        }
        simulation.complete(runner, base, pool)?;
        self.simulated =
            Some(SimulatedCases::new(simulation, runner.target.subject.kind, &self.search.places));
        Ok(())
    }

    /// Gives whether there was one.
    fn play_simulated(&mut self, pool: &Pool<'_>) -> Result<bool, PlayError> {
        let Self { runner, base: Some(base), simulated: Some(cases), search, .. } = self else {
            return Ok(false);
        };
        cases.play_next(runner, base, pool, &search.places)
    }

    /// Plays one more case, past the default run. Gives whether there was one.
    pub fn go_on(&mut self, pool: &Pool<'_>) -> Result<bool, PlayError> {
        self.turns += 1;
        // A long sweep must not keep the search waiting.
        if self.turns.is_multiple_of(SEARCH_EVERY) && self.play_random(pool)?.is_some() {
            return Ok(true);
        }
        if (self.sweep.is_empty() || self.turns % SEARCH_EVERY == 1) && self.play_simulated(pool)? {
            return Ok(true);
        }
        while let Some(case) = self.sweep.pop_front() {
            if self.play_case(pool, case, false)?.is_some() {
                return Ok(true);
            }
        }
        Ok(self.play_random(pool)?.is_some())
    }

    fn play_random(&mut self, pool: &Pool<'_>) -> Result<Option<usize>, PlayError> {
        let Some(base) = &mut self.base else { return Ok(None) };
        self.search.play_next(&mut self.runner, base, pool)
    }

    /// Gives the cost of the case, if there is one.
    fn play_case(
        &mut self,
        pool: &Pool<'_>,
        case: SweepCase,
        is_recorded: bool,
    ) -> Result<Option<usize>, PlayError> {
        let Self { runner, base: Some(base), .. } = self else { return Ok(None) };
        let (plan, place) = (runner.plan, case.place.map(|index| &self.search.places[index]));
        let template = &plan.templates[case.template];
        let Some(input) = build::build(runner, base, pool, template, place, case.variant)? else {
            if case.place.is_none() && template.failing_step().is_none() {
                self.sweep.retain(|later| later.template != case.template);
            }
            return Ok(None);
        };
        let input = if template.built_in || runner.only_validates() {
            runner.within_reach(input)
        } else if pool.stage.api.simulates(&template.scenario) == Some(true) {
            input.simulating(runner.best_dialect())
        } else {
            input
        };
        let is_patient = !template.built_in
            || (case.turn == 0 && ![BudgetPart::Api, BudgetPart::Update].contains(&case.part));
        let timing = if is_patient {
            Timing { gives_up_on_sleeper: true, ..plan.timing }
        } else {
            runner.timing
        };
        let file = if template.built_in { String::new() } else { file_of(&template.scenario) };
        let played = runner.play(pool, &input, &format!("{file} {}", case.variant), timing)?;
        if let Some(path) = input.varied.clone().filter(|_| played.trace.was_too_slow()) {
            // Greater values would only take longer.
            self.sweep.retain(|later| (later.template, later.place) != (case.template, case.place));
            self.search.slow_places.insert(path);
        }
        if is_recorded && plan.keeps_transcripts {
            self.takes.push(Take::new(
                input.to_scenario(),
                template.built_in,
                &played,
                plan.no_apply,
            ));
        }
        Ok(Some(if case.part == BudgetPart::Api { 1 } else { runner.cost(&played) }))
    }
}
