//! Rules for what the user asked to hold.

use super::definition::{Counts, Definition, Enforcer, Harm, RulePolicy, USUAL};
use super::symptom::Symptom;
use crate::model::Level;

pub const EXPECTATION_FAILED: Definition = Definition {
    id: "expectation-failed",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { counts: Counts::Always, ..USUAL },
    title: "A scenario's expectation or a snapshot does not hold",
    why: "An `expect` block or a snapshot records how the provider should behave, and it behaved \
        differently.",
    user_sees: "Core reports nothing, but the provider does something other than what was \
        recorded.",
    fix: "If the change is a regression, fix the provider. If it is intended, edit the `expect` \
        block or run again with `--update-snapshots`.",
};

pub const COVERAGE_DROPPED: Definition = Definition {
    id: "coverage-dropped",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { harm: Harm::Advice, ..USUAL },
    title: "A type gets less far than the baseline says, or is gone",
    why: "What is no longer reached is no longer checked, and a gate must not pass by checking \
        less.",
    user_sees: "Perhaps nothing, or perhaps the error that now stops the type.",
    fix: "If the provider has become stricter, give it a valid configuration with `--examples`. \
        To accept the drop, run again with `--update-baseline`.",
};

pub const EXAMPLE_REJECTED: Definition = Definition {
    id: "example-rejected",
    level: Level::Warning,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { harm: Harm::Advice, ..USUAL },
    title: "An example in the documentation is not valid",
    why: "Users start from a copy of it. It was validated as it is written, with its references \
        and secrets unknown.",
    user_sees: "The error, from `terraform validate`.",
    fix: "Correct the example at the reported line, or the schema if the example is right.",
};
