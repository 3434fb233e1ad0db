//! Spends one type's budget of cases.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::attributes::Attributes;
use super::base::{self, Base};
use super::blanket::Blanket;
use super::budget::{Budget, Sort};
use super::build;
use super::history::History;
use super::ledger::file_of;
use super::minimize::Minimizer;
use super::operations::{self, Origin};
use super::plan::Plan;
use super::portrait;
use super::revival::{Fit, whole_input};
use super::runner::Runner;
use super::schedule::{Lane, Schedule};
use super::search::{self, Search};
use super::seeded;
use super::simulated_cases::SimulatedCases;
use super::simulation::Simulation;
use super::sweep::{self, SweepCase};
use super::take::{Take, View};
use super::target::Target;
use super::template::{Template, Vary};
use super::values::is_size;
use super::variation::Variation;
use crate::model::{Kind, Operation, Reached};
use crate::play::{PlayError, Pool, Timing};
use crate::plugin::LineMeter;
use crate::synth;

/// Under `--time`, one case in this many is a random one while the sweep lasts.
const SEARCH_EVERY: usize = 3;

/// The default run's random search gets as many turns as this many kinds of value.
const SEARCH_SHARES: f32 = 2.0;

#[derive(Clone, Copy)]
enum Turn {
    Sweep(SweepCase),
    /// The next of the simulated cases, which are made as they go.
    Simulated,
}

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
    schedule: Schedule<Turn>,
    /// While set, an odd value is played without the simulator.
    is_shallow: bool,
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
            schedule: Schedule::new(Vec::new()),
            is_shallow: false,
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
        self.runner.weight = budget.weight_of(&self.runner.target.block);
        let base = Base::find(&mut self.runner, pool, &self.search.places)?;
        let mut base = seeded::better_base(&mut self.runner, base, pool)?;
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
        let all =
            sweep::all_cases(&self.runner, &base, &self.search.places, sampling != Sampling::Out);
        let (due, rest): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.iter().all(|it| it.is_due));
        // A type that calls an API has twice as many kinds of case.
        let cases = budget.cases.map(|cases| cases.saturating_mul(1 + usize::from(base.calls_api)));
        self.base = Some(base);
        let templates = self.runner.plan.templates;
        let is_sampled =
            |cases: &Vec<SweepCase>| cases.iter().any(|it| templates[it.template].scenario.sampled);
        let (sampled, due) = due.into_iter().partition(is_sampled);
        self.play_due(pool, due, true)?;
        self.schedule = Schedule::new(self.lanes(rest, budget));
        self.is_shallow = budget.is_shallow(self.runner.weight);
        self.spend(pool, budget, cases)?;
        self.is_shallow = false;
        if let Some(base) = self.base.as_mut().filter(|_| !self.runner.plan.is_of_old_release) {
            let most = budget.seeds(self.runner.weight);
            seeded::play_seeds(&mut self.runner, base, pool, most)?;
        }
        // Last, since `--type` adds these, and what they show would change what the others cost.
        self.play_due(pool, sampled, sampling == Sampling::InSample)?;
        if self.runner.plan.keeps_transcripts && templates.iter().any(|it| it.built_in) {
            self.takes.extend(portrait::takes(&self.runner, pool, &self.search.places)?);
        }
        Ok(())
    }

    fn play_due(
        &mut self,
        pool: &Pool<'_>,
        due: Vec<Vec<SweepCase>>,
        is_recorded: bool,
    ) -> Result<(), PlayError> {
        let kept = std::mem::replace(&mut self.schedule, Schedule::new(Vec::new()));
        for cases in due {
            let lane = Lane::new(Vec::from_iter(cases.into_iter().map(Turn::Sweep)), 1.0, 0.0);
            self.schedule = Schedule::new(vec![lane]);
            while self.take_turn(pool, false, is_recorded)?.is_some() {}
        }
        self.schedule = kept;
        Ok(())
    }

    /// These change with the provider's code, even where its users see no change.
    fn is_of_words(&self, case: SweepCase) -> bool {
        self.runner.plan.templates[case.template].last_vary() == Some(Vary::At(Variation::Named))
    }

    fn turns_for(&self, budget: Budget, sort: Sort) -> f32 {
        budget.turns(sort, self.search.places.len(), self.runner.weight)
    }

    fn lanes(&self, kinds: Vec<Vec<SweepCase>>, budget: Budget) -> Vec<Lane<Turn>> {
        let lane = |cases: Vec<SweepCase>| {
            let SweepCase { template, sort, .. } = *cases.first()?;
            let template = &self.runner.plan.templates[template];
            let seed = self.runner.seed_for(&[&template.scenario.name]);
            let luck = match template.last_vary() {
                // A case that varies every attribute shows the most, so it is first among equals.
                Some(Vary::Blanket(_)) => 1.0_f32.next_down(),
                _ => fastrand::Rng::with_seed(seed).f32(),
            };
            let turns = Vec::from_iter(cases.into_iter().map(Turn::Sweep));
            Some(Lane::new(turns, self.turns_for(budget, sort), luck))
        };
        let simulated = Lane::new([Turn::Simulated], self.turns_for(budget, Sort::Simulated), 0.0);
        kinds.into_iter().filter_map(lane).chain([simulated]).collect()
    }

    /// `cases` takes the place of each kind's own limit.
    fn spend(
        &mut self,
        pool: &Pool<'_>,
        budget: Budget,
        cases: Option<usize>,
    ) -> Result<(), PlayError> {
        let mut left = cases.map_or(f32::INFINITY, |cases| cases as f32);
        while left > 0.0
            && let Some(turn) = self.take_turn(pool, cases.is_none(), true)?
        {
            left -= f32::from(!matches!(turn, Turn::Sweep(case) if self.is_of_words(case)));
        }
        let has_followed_all =
            self.simulated.as_ref().is_some_and(SimulatedCases::has_followed_all);
        while let Some(held) = self.runner.drifts.next_due(has_followed_all) {
            self.runner.play(pool, &held, "", self.runner.timing)?;
        }
        // It comes last, so that a fault is first seen at the one place that it needs.
        if cases.is_none() {
            left = (SEARCH_SHARES * self.turns_for(budget, Sort::Value)).floor();
        }
        while left > 0.0
            && let Some(base) = &mut self.base
        {
            let Some(cost) = self.search.play_next(&mut self.runner, base, pool)? else {
                break;
            };
            left -= if cases.is_some() { 1.0 } else { cost.max(0.5) };
        }
        Ok(())
    }

    /// Plays the schedule's next case.
    fn take_turn(
        &mut self,
        pool: &Pool<'_>,
        keeps_to_limits: bool,
        is_recorded: bool,
    ) -> Result<Option<Turn>, PlayError> {
        while let Some(turn) = self.schedule.next(keeps_to_limits) {
            let reached = self.lines_reached();
            let cost = match turn {
                Turn::Sweep(case) => {
                    self.play_case(pool, case, is_recorded && !self.is_of_words(case))?
                }
                Turn::Simulated => self.play_simulated(pool)?.then_some(1.0),
            };
            let Some(cost) = cost else { continue };
            if let (Turn::Simulated, Some(rest)) = (turn, self.schedule.rest()) {
                rest.push_back(turn);
            }
            let has_new_lines = self.turns > 0 && self.lines_reached() > reached;
            self.schedule.spend(if has_new_lines { cost / 8.0 } else { cost });
            return Ok(Some(turn));
        }
        Ok(None)
    }

    /// They come after all else, and so change nothing else that the type is sent.
    pub fn play_corpus<'c>(
        &mut self,
        pool: &Pool<'_>,
        corpus: &'c [(PathBuf, History)],
    ) -> Result<Vec<(&'c Path, Fit)>, PlayError> {
        let Self { runner, base: Some(base), search, .. } = self else { return Ok(Vec::new()) };
        let mut fits = Vec::new();
        for (path, history) in corpus {
            let name =
                format!("the corpus: {}", path.file_stem().unwrap_or_default().to_string_lossy());
            let mut history = history.clone();
            history.fit(&base.synth);
            let input = whole_input(runner, base, pool, &history, &name, &search.places);
            let fit = match input {
                Some(input) if search::play(runner, pool, &input)?.trace.error.is_none() => {
                    Fit::of(&history, &input)
                }
                _ => Fit::None,
            };
            fits.push((path.as_path(), fit));
        }
        // What has been reached so far, every run reaches.
        runner.new_lines(pool);
        search.take_discoveries(runner);
        Ok(fits)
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
        let has_played = (self.turns.is_multiple_of(SEARCH_EVERY) && self.play_random(pool)?)
            || self.take_turn(pool, false, false)?.is_some()
            || self.play_random(pool)?;
        self.runner.new_lines(pool);
        Ok(has_played)
    }

    fn play_random(&mut self, pool: &Pool<'_>) -> Result<bool, PlayError> {
        let Self { runner, base: Some(base), search, .. } = self else { return Ok(false) };
        Ok(search.play_next(runner, base, pool)?.is_some())
    }

    /// Takes up the cases that have reached new lines. With `has_time`, gives those that it can cut down in that.
    pub fn harvest(
        &mut self,
        pool: &Pool<'_>,
        has_time: Option<&dyn Fn() -> bool>,
    ) -> Vec<History> {
        let Self { runner, base: Some(base), search, .. } = self else { return Vec::new() };
        let discoveries = search.take_discoveries(runner);
        let Some(has_time) = has_time.filter(|_| runner.adds_to_corpus()) else {
            return Vec::new();
        };
        let mut minimizer = Minimizer { runner, base, places: &search.places, pool, has_time };
        discoveries.into_iter().filter_map(|it| minimizer.smallest(it)).collect()
    }

    pub fn lines_reached(&self) -> usize {
        self.runner.feedback.as_ref().map_or(0, |it| it.reached())
    }

    pub fn lines_unreached(&self, meter: &LineMeter) -> usize {
        self.runner.feedback.as_ref().map_or(0, |it| it.unreached(meter))
    }

    /// Gives the cost of the case, if there is one.
    fn play_case(
        &mut self,
        pool: &Pool<'_>,
        case: SweepCase,
        is_recorded: bool,
    ) -> Result<Option<f32>, PlayError> {
        let Self { runner, base: Some(base), .. } = self else { return Ok(None) };
        let (plan, place) = (runner.plan, case.place.map(|index| &self.search.places[index]));
        let template = &plan.templates[case.template];
        let Some(input) = build::build(runner, base, pool, template, place, case.variant)? else {
            if case.place.is_none() && template.failing_step().is_none() {
                self.schedule.rest().into_iter().for_each(|rest| rest.clear());
            }
            return Ok(None);
        };
        let is_odd = match template.last_vary() {
            Some(Vary::At(variation)) => !variation.is_ordinary(),
            other => matches!(other, Some(Vary::Blanket(it)) if it != Blanket::Set),
        };
        let input = if self.is_shallow && is_odd && input.steps.len() == 1 {
            runner.below_ceiling(input)
        } else if template.built_in || runner.only_validates() {
            runner.within_reach(input)
        } else if pool.stage.api.simulates(&template.scenario) == Some(true) {
            input.simulating(runner.best_dialect())
        } else {
            input
        };
        let is_patient = !template.built_in
            || (template.last_vary().is_none_or(|it| it == Vary::Accepted)
                && ![Sort::Failure, Sort::Update].contains(&case.sort));
        let timing = if is_patient {
            Timing { gives_up_on_sleeper: true, ..plan.timing }
        } else {
            runner.timing
        };
        let file = if template.built_in { String::new() } else { file_of(&template.scenario) };
        let played = runner.play(pool, &input, &format!("{file} {}", case.variant), timing)?;
        let is_slow =
            |path: &_| played.trace.was_too_slow() || is_size(input.drafts(), path, &played.trace);
        if let Some(path) = input.varied.clone().filter(is_slow) {
            // Greater values would only take longer.
            let is_elsewhere = |it: &Turn| !matches!(it, Turn::Sweep(it) if it.place == case.place);
            self.schedule.rest().into_iter().for_each(|rest| rest.retain(is_elsewhere));
            self.search.slow_places.insert(path);
        }
        base.synth.note_bounds(&base::errors(runner.target, &played));
        if is_recorded && plan.keeps_transcripts && !template.built_in {
            self.takes.push(Take::new(input.to_scenario(), View::Whole, &played, plan.no_apply));
        }
        Ok(Some(if case.sort == Sort::Failure { 1.0 } else { runner.cost(&played) }))
    }
}
