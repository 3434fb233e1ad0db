//! The random stage: changes histories that ended in a new way, or reached new lines.

use std::collections::BTreeSet;

use arbitrary::Unstructured;
use cty::Path;

use super::base::Base;
use super::feedback::Discovery;
use super::history::History;
use super::input::Input;
use super::mutation::{AnyOutage, Mutator};
use super::played::Played;
use super::revival::{input_of, outages_of};
use super::runner::Runner;
use super::values::is_size;
use crate::model::Kind;
use crate::play::{PlayError, Pool};
use crate::scenario::print_scenario;
use crate::synth::Place;

const NAME: &str = "a random combination";
const MAX_PARENTS: usize = 64;
const MAX_GUIDES: usize = 128;
const MAX_MUTATIONS: usize = 3;

/// Enough for any case.
const CHOICE_BYTES: usize = 4_096;

pub(super) struct Search<'p> {
    pub places: Vec<Place<'p>>,
    /// Where a greater number would only take longer.
    pub slow_places: BTreeSet<Path>,
    played_cases: usize,
    /// Each ended in a new way.
    parents: Vec<History>,
    /// Each reached new lines. The latest is last.
    guides: Vec<History>,
}

impl<'p> Search<'p> {
    pub fn new(places: Vec<Place<'p>>) -> Self {
        Self {
            places,
            slow_places: BTreeSet::new(),
            played_cases: 0,
            parents: Vec::new(),
            guides: Vec::new(),
        }
    }

    /// Makes guides of the runner's discoveries, and gives them.
    pub fn take_discoveries(&mut self, runner: &mut Runner<'_>) -> Vec<Discovery> {
        let Some(feedback) = &mut runner.feedback else { return Vec::new() };
        self.guides.extend(feedback.discoveries.iter().map(|it| it.history.clone()));
        self.guides.drain(..self.guides.len().saturating_sub(MAX_GUIDES));
        std::mem::take(&mut feedback.discoveries)
    }

    /// Plays one random case and gives its cost, if the type has any.
    pub fn play_next(
        &mut self,
        runner: &mut Runner<'p>,
        base: &mut Base<'p>,
        pool: &Pool<'_>,
    ) -> Result<Option<f32>, PlayError> {
        let has_choice = !self.places.is_empty();
        if !runner.plan.searches || !has_choice || runner.target.subject.kind == Kind::Provider {
            return Ok(None);
        }
        self.played_cases += 1;
        let mut bytes = [0; CHOICE_BYTES];
        fastrand::Rng::with_seed(runner.seed_for(&[&self.played_cases.to_string()]))
            .fill(&mut bytes);
        let plain = History::applying(base.draft.clone());
        let (places, slow_places, choices) =
            (&self.places, &self.slow_places, Unstructured::new(&bytes));
        let mut mutator = Mutator { runner, base, pool, places, slow_places, choices };
        let [mut history, other] = [(); 2].map(|()| {
            let among = if mutator.below(4) == 0 || self.guides.is_empty() {
                &self.parents
            } else {
                &self.guides
            };
            // The later ones have been changed the least so far.
            let at = mutator.below(among.len() + 1).max(mutator.below(among.len() + 1));
            at.checked_sub(1).map_or(&plain, |at| &among[at]).clone()
        });
        let mut outage = None;
        for _ in 0..=mutator.below(MAX_MUTATIONS).min(mutator.below(MAX_MUTATIONS)) {
            outage = mutator.mutate(&mut history, &other)?.or(outage);
        }
        let Some(mut input) = input_of(&history, runner, base, NAME) else { return Ok(Some(1.0)) };
        if let Some(AnyOutage(choice)) = outage {
            let mut all = outages_of(&history, &input, &runner.try_out(pool, &input), places);
            runner.note_lines(pool, &input);
            if let Some(at) = choice.checked_rem(all.len()) {
                input = all.swap_remove(at);
            }
        }
        let played = play(runner, pool, &input)?;
        let sizes = places.iter().filter(|it| is_size(input.drafts(), &it.path, &played.trace));
        self.slow_places.extend(sizes.map(|it| it.path.clone()));
        let went_far = played.trace.refusal().is_none_or(|refusal| refusal.called_api);
        let is_sound = went_far && played.verdict.observations.is_empty();
        if runner.has_yielded() && is_sound && self.parents.len() < MAX_PARENTS {
            self.parents.push(history);
        }
        Ok(Some(runner.cost(&played)))
    }
}

/// Its text tells it from all other cases.
pub(super) fn play(
    runner: &mut Runner<'_>,
    pool: &Pool<'_>,
    input: &Input,
) -> Result<Played, PlayError> {
    runner.play(pool, input, &print_scenario(&input.to_scenario()), runner.timing)
}
