//! The random changes that make one history of another.

use std::collections::BTreeSet;

use arbitrary::Unstructured;
use cty::Path;

use super::base::Base;
use super::guess::Start;
use super::history::{History, Move};
use super::runner::Runner;
use super::values::is_large;
use super::variation::Variation;
use crate::model::dialect::Detail;
use crate::model::{Kind, Reached};
use crate::play::{PlayError, Pool};
use crate::synth::{Draft, Place};

const MAX_CHANGES: usize = 4;
const MAX_STEPS: usize = 3;

/// Most changes don't fit their place, so a step draws this many.
const DRAWS_PER_STEP: usize = 20 * MAX_CHANGES;

/// The legal and ordinary changes are the likeliest, since one illegal value hides all others.
const MIX: &[Variation] = {
    use Variation::*;
    &[
        Typical,
        Typical,
        Typical,
        Typical,
        Typical,
        Other,
        Other,
        Absent,
        Absent,
        FullBlock,
        FullBlock,
        Named,
        Spelling,
        Edge,
        Shape,
        BesideChoice,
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

#[derive(Clone, Copy)]
enum Mutation {
    /// Of one step's configuration. The steps after it go.
    Change,
    Update,
    Reverse,
    /// Takes some attributes from another history.
    Splice,
    Import,
    /// As a step of its own, in which a request can fail.
    Destroy,
    FromGuess,
    FromOldState,
    Replies,
    Outage,
}

pub(super) struct Mutator<'a, 'p> {
    pub runner: &'a mut Runner<'p>,
    pub base: &'a mut Base<'p>,
    pub pool: &'a Pool<'a>,
    pub places: &'a [Place<'p>],
    /// Where a greater number would only take longer.
    pub slow_places: &'a BTreeSet<Path>,
    pub choices: Unstructured<'a>,
}

/// Asks for any one of a history's outages.
pub(super) struct AnyOutage(pub usize);

impl Mutator<'_, '_> {
    /// When the choices have run out, this gives 0.
    pub fn below(&mut self, count: usize) -> usize {
        self.choices.choose_index(count).unwrap_or(0)
    }

    fn possible(&self, history: &History) -> Vec<Mutation> {
        use Mutation::*;
        let Self { runner, base, .. } = self;
        let is_new_resource =
            runner.target.subject.kind == Kind::Resource && !runner.plan.is_of_old_release;
        let is_fresh = history.state.is_none();
        let has_object = is_new_resource && is_fresh && base.reached >= Reached::Simulated;
        let is_simulated = is_fresh && runner.dialect().is_some() && !runner.plan.is_of_old_release;
        let groups: [(bool, &[Mutation]); 6] = [
            (true, &[Change, Change, Change, Change, Splice]),
            (has_object, &[Update, Update, Update, Update, Reverse]),
            (has_object && history.steps.len() <= MAX_STEPS, &[Import, Destroy]),
            (is_new_resource && is_fresh && base.has_sound_guess, &[FromGuess]),
            (is_new_resource && base.may_guess && self.schema_version() > 0, &[FromOldState]),
            (is_simulated, &[Replies, Outage, Outage]),
        ];
        groups.into_iter().filter(|(is_so, _)| *is_so).flat_map(|(_, all)| all).copied().collect()
    }

    fn schema_version(&self) -> i64 {
        self.runner.plan.schema.types.get(&self.runner.target.subject).map_or(0, |it| it.version)
    }

    pub fn mutate(
        &mut self,
        history: &mut History,
        other: &History,
    ) -> Result<Option<AnyOutage>, PlayError> {
        history.outage = None;
        let last_of = |it: &History| it.steps.iter().rev().find_map(Move::draft).cloned();
        let mut last = last_of(history).unwrap_or_else(|| self.base.draft.clone());
        let possible = self.possible(history);
        match possible[self.below(possible.len())] {
            Mutation::Change => {
                let first = self.below(history.steps.len());
                history.steps.retain(|it| it.draft().is_some());
                history.steps.truncate(first + 1);
                let kept = history.steps.pop().and_then(|it| it.draft().cloned());
                let mut draft = kept.unwrap_or(last);
                self.change(&mut draft)?;
                let is_old = matches!(history.state, Some(Start::Old { .. }));
                history.steps.push(if is_old { Move::Plan(draft) } else { Move::Apply(draft) });
            }
            Mutation::Update => {
                history.steps.retain(|it| matches!(it, Move::Apply(_)));
                history.steps.drain(..history.steps.len().saturating_sub(MAX_STEPS - 1));
                history.steps.extend(history.steps.is_empty().then(|| Move::Apply(last.clone())));
                self.change(&mut last)?;
                history.steps.push(Move::Apply(last));
            }
            Mutation::Reverse => {
                let first =
                    history.steps.first().and_then(Move::draft).filter(|_| history.steps.len() > 1);
                let first = first.unwrap_or(&self.base.draft).clone();
                history.steps = vec![Move::Apply(last), Move::Apply(first)];
            }
            Mutation::Splice => {
                let Some(Draft::Entries(mut taken)) = last_of(other) else { return Ok(None) };
                taken.retain(|_, _| self.below(2) == 0);
                if let Some(Draft::Entries(own)) =
                    history.steps.iter_mut().rev().find_map(Move::draft_mut)
                {
                    own.append(&mut taken);
                }
            }
            last_step @ (Mutation::Import | Mutation::Destroy) => {
                history.steps.retain(|it| matches!(it, Move::Apply(_)));
                history.steps.extend(history.steps.is_empty().then_some(Move::Apply(last)));
                let is_import = matches!(last_step, Mutation::Import);
                history.steps.push(if is_import { Move::Import } else { Move::Destroy });
            }
            Mutation::FromGuess => {
                self.change(&mut last)?;
                *history = History { state: Some(Start::Guessed), ..History::applying(last) };
            }
            Mutation::FromOldState => {
                let version = self.schema_version()
                    - 1
                    - self.below(self.schema_version().min(16) as usize) as i64;
                let names =
                    Vec::from_iter(self.base.guess.attributes.keys().map(ToString::to_string));
                let odds = 2 + self.below(6);
                let without =
                    names.into_iter().filter(|it| it != "id" && self.below(odds) == 0).collect();
                let state = Some(Start::Old { version, without });
                *history = History { state, steps: vec![Move::Plan(last)], ..History::default() };
            }
            Mutation::Replies => {
                history.replies =
                    Some([Detail::Full, Detail::Full, Detail::Lean, Detail::Blank][self.below(4)]);
            }
            Mutation::Outage => return Ok(Some(AnyOutage(self.below(u16::MAX.into())))),
        }
        Ok(None)
    }

    fn change(&mut self, draft: &mut Draft) -> Result<(), PlayError> {
        let mut wanted = 1 + self.below(MAX_CHANGES);
        for _ in 0..DRAWS_PER_STEP {
            wanted -= usize::from(wanted > 0 && self.vary(draft)?);
        }
        Ok(())
    }

    /// Gives whether the change fitted.
    fn vary(&mut self, draft: &mut Draft) -> Result<bool, PlayError> {
        // The lesser of two draws favours shallow places.
        let (places, all) = (self.places, self.places.len());
        let Some(place) = places.get(self.below(all).min(self.below(2 * all))) else {
            return Ok(false);
        };
        let variation = MIX[self.below(MIX.len())];
        let Self { runner, base, pool, .. } = self;
        // An upgrade plans what was applied, and by then nothing is unknown.
        let is_pointless = variation.is_unknown() && runner.plan.is_of_old_release;
        if variation.count(place) == 0 || is_pointless {
            return Ok(false);
        }
        let Some(valid) = base.start_for(runner, pool, place, variation)? else { return Ok(false) };
        if variation.rewrites() && base.may_hold_secret(runner, pool.stage, place) {
            return Ok(false);
        }
        let is_wanted = draft.at(&place.path).is_none() || variation == Variation::FullBlock;
        if let Some(value) = valid.at(&place.path).filter(|_| is_wanted) {
            base.synth.set(draft, &place.path, value.clone());
            // The place may be valid only beside others.
            draft.add_lacking(&valid, &base.draft);
        }
        // Few places have all the variants that they might.
        let count = variation.count(place);
        let variant = self.below(count).min(self.below(2 * count));
        let mut varied = draft.clone();
        let is_changed = variation.apply(&self.base.synth, place, variant, &mut varied).is_some()
            && !(self.slow_places.contains(&place.path) && is_large(&varied, &place.path));
        if is_changed {
            *draft = varied;
        }
        Ok(is_changed || is_wanted)
    }
}
