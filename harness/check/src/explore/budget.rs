//! How many cases a type gets, and what each one costs.

use crate::contract::Rule;
use crate::model::schema::Block;
use crate::play::Played;

/// By default each type gets this many cases, divided by the square root of the number of types.
const CASES: usize = 180;
const LEAST_CASES: usize = 5;

/// Empty blocks and null elements find most crashes, so by default each type gets this many of
/// them on top.
const STRUCTURAL_CASES: usize = 120;

/// A failing API often costs a Stop and a new process. By default a provider gets this many such
/// cases in all, so a huge one has them only under `--time`.
const API_CASES: usize = 2_000;

/// A case counts once for each object that it makes or changes. These are for one that costs a
/// new process, or a time-out.
pub(super) const PROCESS_COST: usize = 12;
const TIME_OUT_COST: usize = 25;

/// A call's time grows with the schema. By default a case counts once more for each time that the
/// schema has this many attributes.
const ATTRIBUTES_PER_WEIGHT: usize = 500;

/// Which part of the budget a case is paid from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purse {
    General,
    Structural,
    Api,
}

/// What is left to spend on one type.
#[derive(Clone, Copy)]
pub struct Budget {
    cases: usize,
    structural: usize,
    api: usize,
    is_default: bool,
    pub(super) weight: usize,
}

impl Budget {
    pub fn of(cases: usize) -> Self {
        Self { cases, structural: 0, api: cases, is_default: false, weight: 1 }
    }

    pub fn shared_by(types: usize) -> Self {
        let cases = (CASES * CASES / types.max(1)).isqrt().max(LEAST_CASES);
        Self {
            cases,
            structural: STRUCTURAL_CASES,
            api: API_CASES / types.max(1),
            is_default: true,
            weight: 1,
        }
    }

    pub(super) fn for_schema(self, block: &Block) -> Self {
        let extra = if self.is_default { size(block) / ATTRIBUTES_PER_WEIGHT } else { 0 };
        Self { weight: 1 + extra, ..self }
    }

    fn part(&mut self, purse: Purse) -> &mut usize {
        match purse {
            Purse::Api => &mut self.api,
            Purse::Structural if self.structural >= self.weight => &mut self.structural,
            Purse::Structural | Purse::General => &mut self.cases,
        }
    }

    pub(super) fn allows(mut self, purse: Purse) -> bool {
        *self.part(purse) >= self.weight
    }

    pub(super) fn spend(&mut self, cost: usize, purse: Purse) {
        let cost = cost * self.weight;
        let part = self.part(purse);
        *part = part.saturating_sub(cost);
    }
}

/// The number of attributes and blocks, at any depth.
pub fn size(block: &Block) -> usize {
    let names = block.attributes.keys().chain(block.blocks.keys());
    names.map(|name| 1 + block.child(name).map_or(0, |(_, inner)| size(inner))).sum()
}

pub(super) fn is_over_budget(played: &Played) -> bool {
    played.refusal.as_ref().is_some_and(|refusal| refusal.over_budget)
}

pub(super) fn lost_process(played: &Played) -> bool {
    (played.observations.iter())
        .any(|seen| matches!(seen.violation.rule, Rule::ProviderCrashed | Rule::ConnectionLost))
}

/// A case that shows a new crash is free.
pub(super) fn cost(played: &Played, found_new_cause: bool) -> usize {
    match () {
        () if is_over_budget(played) => TIME_OUT_COST,
        () if lost_process(played) && found_new_cause => 0,
        () if lost_process(played) => PROCESS_COST,
        () => played.applies.max(1),
    }
}
