//! How many cases a type gets, and what each one costs.

use super::played::Played;
use crate::model::schema::Block;

/// By default each type gets this many cases, divided by the square root of the number of types.
const CASES: usize = 180;
const LEAST_CASES: usize = 5;

/// Empty blocks and null elements find most crashes, so by default each type gets this many of
/// them on top.
const STRUCTURAL_CASES: usize = 120;

/// A failing API often costs a Stop and a new process. By default a provider gets this many such
/// cases in all, so a huge one has most of them only under `--time`.
const API_CASES: usize = 6_000;

/// By default a provider gets this many updates of guessed or simulated state in all, beside each type's first.
const UPDATE_CASES: usize = 2_000;

/// And this many that follow a value through a simulated lifecycle, or disturb one.
const SIMULATED_CASES: usize = 4_000;

/// A case counts once for each object that it makes or changes. These are for one that costs a
/// new process, or a time-out.
pub(super) const PROCESS_COST: usize = 12;
const TIME_OUT_COST: usize = 25;

/// A call's time grows with the schema. By default a case counts once more for each time that the
/// schema has this many attributes.
const ATTRIBUTES_PER_WEIGHT: usize = 500;

/// Which part of the budget a case is paid from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BudgetPart {
    General,
    Structural,
    Api,
    Update,
    Simulated,
}

/// What is left to spend on one type.
#[derive(Clone, Copy)]
pub struct Budget {
    cases: usize,
    structural: usize,
    api: usize,
    updates: usize,
    simulated: usize,
    is_default: bool,
    pub(super) weight: usize,
}

impl Budget {
    pub fn of(cases: usize) -> Self {
        Self {
            cases,
            structural: 0,
            api: cases,
            updates: cases,
            simulated: cases,
            is_default: false,
            weight: 1,
        }
    }

    pub fn shared_by(types: usize) -> Self {
        let cases = (CASES * CASES / types.max(1)).isqrt().max(LEAST_CASES);
        Self {
            cases,
            structural: STRUCTURAL_CASES,
            api: API_CASES / types.max(1),
            updates: (UPDATE_CASES / types.max(1)).min(cases),
            simulated: SIMULATED_CASES / types.max(1),
            is_default: true,
            weight: 1,
        }
    }

    pub(super) fn for_schema(self, block: &Block) -> Self {
        if self.is_default { self.weighing(1 + size(block) / ATTRIBUTES_PER_WEIGHT) } else { self }
    }

    /// Any type gets an update, and one simulated case of each sort.
    fn weighing(self, weight: usize) -> Self {
        let (updates, simulated) = (self.updates.max(weight), self.simulated.max(2 * weight));
        Self { weight, updates, simulated, ..self }
    }

    fn left_in(&mut self, part: BudgetPart) -> &mut usize {
        match part {
            BudgetPart::Api => &mut self.api,
            BudgetPart::Update => &mut self.updates,
            BudgetPart::Simulated => &mut self.simulated,
            BudgetPart::Structural if self.structural >= self.weight => &mut self.structural,
            BudgetPart::Structural | BudgetPart::General => &mut self.cases,
        }
    }

    pub(super) fn allows(mut self, part: BudgetPart) -> bool {
        *self.left_in(part) >= self.weight
    }

    pub(super) fn spend(&mut self, cost: usize, part: BudgetPart) {
        let cost = cost * self.weight;
        let left = self.left_in(part);
        *left = left.saturating_sub(cost);
    }
}

/// The number of attributes and blocks, at any depth.
pub fn size(block: &Block) -> usize {
    let names = block.attributes.keys().chain(block.blocks.keys());
    names.map(|name| 1 + block.child(name).map_or(0, |(_, inner)| size(inner))).sum()
}

/// A case that shows a new crash is free.
pub(super) fn cost(played: &Played, found_new_fault: bool) -> usize {
    match () {
        () if played.trace.was_too_slow() => TIME_OUT_COST,
        () if played.lost_process() && found_new_fault => 0,
        () if played.lost_process() => PROCESS_COST,
        () => played.trace.applies().max(1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_of_a_huge_provider_gets_an_update_and_both_sorts_of_simulated_case() {
        let cases = |weight, part| {
            let mut budget = Budget::shared_by(5_000).weighing(weight);
            std::iter::from_fn(|| budget.allows(part).then(|| budget.spend(1, part))).count()
        };
        for weight in [1, 7] {
            assert_eq!(
                [BudgetPart::Update, BudgetPart::Simulated].map(|it| cases(weight, it)),
                [1, 2]
            );
        }
    }
}
