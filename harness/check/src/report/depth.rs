//! How far types and their operations got, in the words and counts that all formats share.

use std::collections::BTreeMap;

use super::finding::{address, noun};
use super::text;
use crate::model::{Coverage, Kind, Operation, Reached};

/// More types than this are counted instead of listed.
pub const MOST_TYPES_LISTED: usize = 30;
const LONGEST_NAME: usize = 70;
pub const DEEPEST_FIRST: [Reached; 6] = [
    Reached::Applied,
    Reached::Simulated,
    Reached::Api,
    Reached::Planned,
    Reached::Validated,
    Reached::None,
];
/// How far an operation can get. The last stands for a type that doesn't have it.
pub const OPERATION_DEPTHS: [Option<Reached>; 5] = [
    Some(Reached::Applied),
    Some(Reached::Simulated),
    Some(Reached::Api),
    Some(Reached::None),
    None,
];

/// Why a type stopped is in its `blocked_by`, so these name no reason.
pub fn meaning(reached: Reached) -> &'static str {
    match reached {
        Reached::Applied => "ran to a result",
        Reached::Simulated => "ran to a result against a simulated API",
        Reached::Api => "called its API, but did not run to a result",
        Reached::Planned => "was planned, but did not run to a result",
        Reached::Validated => "got no further than validation",
        Reached::None => "was not tried with known values, or stopped early",
    }
}

pub fn operation_depth(depth: Option<Reached>) -> &'static str {
    depth.map_or("n/a", Reached::name)
}

pub const ABSENT_MEANING: &str = "the type has no such operation";

/// As in `applied: create, read; none: import`.
pub fn operations_in_words(row: &Coverage) -> String {
    let parts = OPERATION_DEPTHS.into_iter().filter_map(|depth| {
        let at_depth = row.operations.iter().filter(|(_, it)| **it == depth);
        let names: Vec<_> = at_depth.map(|(operation, _)| operation.name()).collect();
        (!names.is_empty()).then(|| format!("{}: {}", operation_depth(depth), names.join(", ")))
    });
    parts.collect::<Vec<_>>().join("; ")
}

/// For each operation of each kind, how many types are at each of [`OPERATION_DEPTHS`].
pub fn operation_counts(coverage: &[Coverage]) -> Vec<(String, [String; 5])> {
    let mut depths = BTreeMap::<(Kind, Operation), Vec<Option<Reached>>>::new();
    for row in coverage {
        for (operation, depth) in &row.operations {
            depths.entry((row.kind, *operation)).or_default().push(*depth);
        }
    }
    let counts = depths.into_iter().map(|((kind, operation), all)| {
        let count = |depth| text::number(all.iter().filter(|it| **it == depth).count());
        (format!("{} {}", noun(kind), operation.name()), OPERATION_DEPTHS.map(count))
    });
    counts.collect()
}

/// How many of the type's attributes were in a configuration that passed validation.
pub fn accepted(row: &Coverage) -> usize {
    row.attributes.iter().filter(|it| it.reached > Reached::None).count()
}

pub fn type_name(row: &Coverage) -> String {
    text::line_within(&address(row.kind, &row.type_name, None), LONGEST_NAME)
}
