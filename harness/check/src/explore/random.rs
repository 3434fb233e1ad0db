//! The random stage: several changes at once, over a history of applies.

use super::case::{Case, Filling, template};
use super::explorer::Explorer;
use super::variation::Variation;
use crate::model::{Entry, Kind, Reached};
use crate::play::{PlayError, Played, Pool, stable_hash};
use crate::scenario::{Action, Scenario, print_scenario};
use crate::synth::Draft;

const MAX_CHANGES: usize = 4;
const MAX_CORPUS: usize = 64;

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

/// What a scenario came to, without the values in it.
fn signature(played: &Played) -> u64 {
    let outcomes = played.entries.iter().map(|entry| match entry {
        Entry::Step(keyword) => (*keyword).to_owned(),
        Entry::Diagnostic(rpc, diagnostic) => {
            format!("{rpc} {}", diagnostic.path.without_indexes())
        }
        Entry::Outcome(text) => text.clone(),
    });
    stable_hash(&[&outcomes.collect::<Vec<_>>().join("\n")])
}

fn upgrade(name: &str, kind: Kind) -> Scenario {
    let mut scenario = match kind {
        Kind::Resource => template(name, [Action::Apply, Action::Plan]),
        _ => template(name, [Action::Validate, Action::Validate]),
    };
    scenario.steps.iter_mut().take(1).for_each(|step| step.on_old_release = true);
    scenario
}

impl Explorer<'_> {
    fn mutate(
        &mut self,
        pool: &Pool<'_>,
        draft: &mut Draft,
        with_unknowns: bool,
    ) -> Result<(), PlayError> {
        let mut changes = self.random.usize(1..=MAX_CHANGES);
        for _ in 0..20 * MAX_CHANGES {
            // The lesser of two draws favours shallow places.
            let index = self
                .random
                .usize(..self.places.len())
                .min(self.random.usize(..2 * self.places.len()));
            let place = self.places[index].clone();
            let variation = MIX[self.random.usize(..MIX.len())];
            let count =
                if variation.is_unknown() && !with_unknowns { 0 } else { variation.count(&place) };
            if count == 0
                || (variation == Variation::Number && self.slow_places.contains(&place.path))
            {
                continue;
            }
            let Some(settled) = self.settle(pool, &place)? else { continue };
            if let Some(value) = settled.at(&place.path).filter(|_| draft.at(&place.path).is_none())
            {
                self.synth.set(draft, &place.path, value.clone());
            }
            let variant = self.random.usize(..count);
            changes -= usize::from(variation.apply(&self.synth, &place, variant, draft).is_some());
            if changes == 0 {
                break;
            }
        }
        Ok(())
    }

    /// Plays one random case. One that ends in a new way is kept, to be changed further.
    ///
    /// The sweep has updated each typical value to an unknown one. Unknowns after other pasts
    /// are left to the `deep` search of `--time`.
    pub(super) fn play_random(&mut self, pool: &Pool<'_>, deep: bool) -> Result<Played, PlayError> {
        let from_corpus = self.random.choice(&self.corpus).filter(|_| self.random.bool());
        let mut history = vec![from_corpus.unwrap_or(&self.base).clone()];
        let is_upgrade = self.plan.is_of_old_release;
        let has_history = self.target.subject.kind == Kind::Resource
            && self.reached == Reached::Applied
            && !is_upgrade;
        let length = if has_history { self.random.usize(1..=3) } else { 1 };
        // Half of the histories begin with the configuration that they were derived from.
        let keeps_origin = has_history && self.random.bool();
        let with_unknowns = !is_upgrade && (deep || (length == 1 && !keeps_origin));
        for step in 0..length {
            let mut draft = history[step].clone();
            self.mutate(pool, &mut draft, with_unknowns)?;
            history.push(draft);
        }
        if !keeps_origin {
            history.remove(0);
        }
        let mut template = template("a random combination", history.iter().map(|_| Action::Apply));
        if is_upgrade {
            history.extend_from_within(..);
            template = upgrade("upgrade with a random combination", self.target.subject.kind);
        }
        let fill = |index: usize, _: &_| history.get(index).cloned().map(Filling::Config);
        let scenario = self.target.instantiate(&template, "", fill).unwrap_or_default();
        let text = print_scenario(&scenario);
        let played = self.play(pool, &Case { scenario, path: None }, &text)?;
        let went_far = played.refusal.as_ref().is_none_or(|refusal| refusal.called_api);
        let is_new = self.signatures.insert(signature(&played));
        self.stale_cases = if is_new { 0 } else { self.stale_cases + 1 };
        if is_new && went_far && played.observations.is_empty() && self.corpus.len() < MAX_CORPUS {
            self.corpus.extend(history.pop().filter(|draft| deep || !draft.has_unknowns()));
        }
        Ok(played)
    }
}
