//! The random stage: several changes at once, over a history of applies.

use std::collections::BTreeSet;

use arbitrary::{Arbitrary, Unstructured};
use cty::Path;

use super::base::Base;
use super::input::Input;
use super::played::Played;
use super::runner::Runner;
use super::variation::Variation;
use crate::model::{Entry, Kind, Reached, stable_hash};
use crate::play::{PlayError, Pool};
use crate::scenario::{Action, print_scenario};
use crate::synth::{Draft, Place};

const MAX_CHANGES: usize = 4;
const MAX_HISTORY: usize = 3;
const MAX_CORPUS: usize = 64;

/// Most changes don't fit their place, so a step draws this many.
const DRAWS_PER_STEP: usize = 20 * MAX_CHANGES;

/// Enough for any recipe.
const RECIPE_BYTES: usize = 4_096;

/// The legal and ordinary changes are the likeliest, since one illegal value hides all others.
const MIX: &[Variation] = {
    use Variation::*;
    &[
        Typical,
        Typical,
        Typical,
        Typical,
        Other,
        Other,
        Absent,
        Unknown,
        UnknownOther,
        UnknownBlock,
        NullElement,
        Empty,
        EmptyElement,
        EmptyBlock,
        EmptyBlock,
        Repeated,
        Number,
        Number,
        Text,
    ]
};

/// The choices that make one random case, whatever its type.
struct Recipe {
    /// Which configuration of the corpus to start from, in place of the base.
    origin: Option<u16>,
    /// Whether the history begins with the configuration that it is derived from.
    keeps_origin: bool,
    /// For each step, how many of these changes to make.
    steps: Vec<(usize, [Mutation; DRAWS_PER_STEP])>,
}

struct Mutation {
    places: [u16; 2],
    variation: Variation,
    variant: u8,
}

impl<'a> Arbitrary<'a> for Recipe {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        let (origin, keeps_origin) = bytes.arbitrary()?;
        let steps = (0..bytes.int_in_range(1..=MAX_HISTORY)?)
            .map(|_| Ok((bytes.int_in_range(1..=MAX_CHANGES)?, bytes.arbitrary()?)));
        Ok(Self { origin, keeps_origin, steps: steps.collect::<arbitrary::Result<_>>()? })
    }
}

impl<'a> Arbitrary<'a> for Mutation {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        let (places, variant) = bytes.arbitrary()?;
        Ok(Self { places, variation: *bytes.choose(MIX)?, variant })
    }
}

pub(super) struct Search<'p> {
    pub places: Vec<Place<'p>>,
    /// Where a greater number would only take longer.
    pub slow_places: BTreeSet<Path>,
    /// How many cases in a row have ended in a known way.
    pub stale_cases: usize,
    played_cases: usize,
    corpus: Vec<Draft>,
    signatures: BTreeSet<u64>,
}

impl<'p> Search<'p> {
    pub fn new(places: Vec<Place<'p>>) -> Self {
        Self {
            places,
            slow_places: BTreeSet::new(),
            stale_cases: 0,
            played_cases: 0,
            corpus: Vec::new(),
            signatures: BTreeSet::new(),
        }
    }

    /// Plays one random case and gives its cost, if the type has any. One that ends in a new way is
    /// kept, to be changed further.
    pub fn play_next(
        &mut self,
        runner: &mut Runner<'_>,
        base: &mut Base<'_>,
        pool: &Pool<'_>,
    ) -> Result<Option<usize>, PlayError> {
        let is_searchable = !self.places.is_empty() && runner.target.subject.kind != Kind::Provider;
        if !runner.plan.searches || !is_searchable {
            return Ok(None);
        }
        self.played_cases += 1;
        let mut bytes = [0; RECIPE_BYTES];
        fastrand::Rng::with_seed(runner.seed_for(&[&self.played_cases.to_string()]))
            .fill(&mut bytes);
        let Ok(recipe) = Unstructured::new(&bytes).arbitrary() else { return Ok(None) };
        let mut history = self.history(&recipe, runner, base, pool)?;
        let input = runner.within_reach(input_of(runner, &history));
        let played =
            runner.play(pool, &input, &print_scenario(&input.to_scenario()), runner.timing)?;
        let went_far = played.trace.refusal().is_none_or(|refusal| refusal.called_api);
        let is_new = self.signatures.insert(signature(&played));
        self.stale_cases = if is_new { 0 } else { self.stale_cases + 1 };
        let is_sound = went_far && played.verdict.observations.is_empty();
        if is_new && is_sound && self.corpus.len() < MAX_CORPUS {
            self.corpus.extend(history.pop());
        }
        Ok(Some(runner.cost(&played)))
    }

    /// The configurations that are applied in turn.
    fn history(
        &self,
        recipe: &Recipe,
        runner: &mut Runner<'_>,
        base: &mut Base<'_>,
        pool: &Pool<'_>,
    ) -> Result<Vec<Draft>, PlayError> {
        let chosen = recipe.origin.and_then(|at| usize::from(at).checked_rem(self.corpus.len()));
        let mut draft = chosen.map_or(&base.draft, |at| &self.corpus[at]).clone();
        let has_history = runner.target.subject.kind == Kind::Resource
            && base.reached >= Reached::Simulated
            && !runner.plan.is_of_old_release;
        let mut history =
            Vec::from_iter((has_history && recipe.keeps_origin).then(|| draft.clone()));
        for (wanted, mutations) in
            recipe.steps.iter().take(if has_history { MAX_HISTORY } else { 1 })
        {
            let mut made = 0;
            for mutation in mutations {
                if made < *wanted && self.mutate(mutation, &mut draft, runner, base, pool)? {
                    made += 1;
                }
            }
            history.push(draft.clone());
        }
        Ok(history)
    }

    /// Gives whether the change fitted.
    fn mutate(
        &self,
        Mutation { places, variation, variant }: &Mutation,
        draft: &mut Draft,
        runner: &mut Runner<'_>,
        base: &mut Base<'_>,
        pool: &Pool<'_>,
    ) -> Result<bool, PlayError> {
        // The lesser of two draws favours shallow places.
        let ([first, second], all) = (places.map(usize::from), self.places.len());
        let place = &self.places[(first % all).min(second % (2 * all))];
        let count = variation.count(place);
        // An upgrade plans what was applied, and by then nothing is unknown.
        let is_pointless = (variation.is_unknown() && runner.plan.is_of_old_release)
            || (*variation == Variation::Number && self.slow_places.contains(&place.path));
        if count == 0 || is_pointless {
            return Ok(false);
        }
        let Some(settled) = base.settle(runner, pool, place)? else { return Ok(false) };
        if let Some(value) = settled.at(&place.path).filter(|_| draft.at(&place.path).is_none()) {
            base.synth.set(draft, &place.path, value.clone());
        }
        Ok(variation.apply(&base.synth, place, usize::from(*variant) % count, draft).is_some())
    }
}

fn input_of(runner: &Runner<'_>, history: &[Draft]) -> Input {
    let drafts = history.iter().cloned();
    if !runner.plan.is_of_old_release {
        let steps = drafts.map(|draft| (Action::Apply, draft));
        return Input::plain(runner.target, "a random combination", steps);
    }
    let actions = match runner.target.subject.kind {
        Kind::Resource => [Action::Apply, Action::Plan],
        _ => [Action::Validate, Action::Validate],
    };
    let steps = actions.into_iter().zip(drafts.cycle());
    let mut input = Input::plain(runner.target, "upgrade with a random combination", steps);
    input.steps.iter_mut().take(1).for_each(|it| it.step.on_old_release = true);
    input
}

/// What a scenario came to, without the values in it.
fn signature(played: &Played) -> u64 {
    let outcomes = played.verdict.entries.iter().map(|entry| match entry {
        Entry::Step(keyword) => (*keyword).to_owned(),
        Entry::Diagnostic(rpc, diagnostic) => {
            format!("{rpc} {}", diagnostic.path.without_indexes())
        }
        Entry::Outcome(text) => text.clone(),
    });
    stable_hash(&[&outcomes.collect::<Vec<_>>().join("\n")])
}
