//! How many turns each kind of case gets on a type, and what a case costs.

use super::played::Played;
use crate::model::schema::Block;

/// Each kind of value gets this many turns, divided by the square root of the number of types.
const VALUE_TURNS: f32 = 24.0;
const MOST_VALUE_TURNS: f32 = 4.0;
/// They grow with the square root of how often the type has this many places.
const PLACES_PER_SHARE: f32 = 50.0;

const BLOCK_TURNS: f32 = 60.0;
const BLOCKS_PER_VALUE: f32 = 12.0;

/// These take long, so the types of a provider share them.
const UPDATE_TURNS: f32 = 300.0;
const FAILURE_TURNS: f32 = 1_200.0;
const SIMULATED_TURNS: f32 = 4_000.0;
const SEEDS: usize = 4_000;
const LEAST_SEEDS: usize = 3;

/// A case costs one turn, or these if it takes a new process or a time-out.
pub(super) const PROCESS_COST: f32 = 12.0;
const TIME_OUT_COST: f32 = 25.0;
const NEW_OUTCOME_COST: f32 = 0.25;

/// A call's time grows with the schema. A case counts once more for each time that it has this
/// many attributes.
const ATTRIBUTES_PER_WEIGHT: usize = 500;

/// One call of a heavier type can take seconds.
const HEAVIEST_WITH_ALL_KINDS: f32 = 3.0;

/// With more types than this, or a weight, an odd value is followed no further than its first request.
const MOST_TYPES_IN_DEPTH: usize = 500;

/// What the cases of a kind differ in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    /// Each block has code of its own, and a hole in one is behind most crashes.
    Block,
    Value,
    /// A value, on an object that is guessed or simulated.
    Update,
    Failure,
    Simulated,
}

#[derive(Clone, Copy)]
pub struct Budget {
    /// Of the whole provider.
    types: usize,
    /// From `--cases`. It takes the place of each kind's own limit.
    pub(super) cases: Option<usize>,
}

impl Budget {
    pub fn new(types: usize, cases: Option<usize>) -> Self {
        Self { types: types.max(1), cases }
    }

    pub(super) fn is_shallow(self, weight: usize) -> bool {
        self.types > MOST_TYPES_IN_DEPTH || weight > 1
    }

    pub(super) fn weight_of(self, block: &Block) -> usize {
        if self.cases.is_some() { 1 } else { 1 + size(block) / ATTRIBUTES_PER_WEIGHT }
    }

    /// How many of the examples' histories a type plays.
    pub(super) fn seeds(self, weight: usize) -> usize {
        (SEEDS / self.types / weight).max(LEAST_SEEDS)
    }

    /// Less than one is the share of types that get a turn.
    pub(super) fn turns(self, sort: Sort, places: usize, weight: usize) -> f32 {
        let (types, weight) = (self.types as f32, weight as f32);
        let shares = (1.0 + places as f32 / PLACES_PER_SHARE).sqrt() / weight;
        let for_values = (VALUE_TURNS / types.sqrt()).min(MOST_VALUE_TURNS) * shares;
        // A heavy type's time is best spent on its many blocks, so the other sorts give way.
        match sort {
            Sort::Block => (BLOCK_TURNS / weight).max(BLOCKS_PER_VALUE * for_values),
            Sort::Value => (for_values / weight).max((HEAVIEST_WITH_ALL_KINDS / weight).min(1.0)),
            Sort::Update => for_values.min(UPDATE_TURNS / types) / weight.powi(3),
            Sort::Failure => FAILURE_TURNS / types / weight.powi(2),
            Sort::Simulated => (SIMULATED_TURNS / types / weight.powi(2)).max(2.0),
        }
    }
}

/// The number of attributes and blocks, at any depth.
pub fn size(block: &Block) -> usize {
    let names = block.attributes.keys().chain(block.blocks.keys());
    names.map(|name| 1 + block.child(name).map_or(0, |(_, inner)| size(inner))).sum()
}

/// What a case showed that the type's earlier ones did not.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Yield {
    #[default]
    Nothing,
    Outcome,
    Fault,
}

pub(super) fn cost(played: &Played, yielded: Yield, weight: usize) -> f32 {
    match yielded {
        _ if played.trace.was_too_slow() => TIME_OUT_COST,
        Yield::Fault => 0.0,
        _ if played.lost_process() => (PROCESS_COST / weight as f32).max(1.0),
        Yield::Outcome => NEW_OUTCOME_COST,
        Yield::Nothing => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_value_gets_a_turn_on_each_type_of_a_huge_provider() {
        for (places, weight) in [(1, 1), (2_000, 3)] {
            let turns = |sort| Budget::new(5_000, None).turns(sort, places, weight);
            assert!(
                [Sort::Block, Sort::Value, Sort::Simulated].into_iter().all(|it| turns(it) >= 1.0)
            );
        }
    }

    #[test]
    fn a_large_schema_gets_more_turns_than_a_small_one() {
        let budget = Budget::new(100, None);
        assert!(budget.turns(Sort::Value, 400, 1) > 2.0 * budget.turns(Sort::Value, 10, 1));
        assert!(budget.turns(Sort::Block, 2_000, 3) > budget.turns(Sort::Block, 10, 1));
    }
}
