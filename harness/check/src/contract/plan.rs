//! The checks on a planned state.

use cty::Value;

use super::compatible::Outcome;
use super::null_elements::unmarkable;
use super::plan_validity::{Versions, check_object};
use super::walk::{Verdict, Walk, amended, holds_infinity, infinities, tolerated_if, wrong_type};
use super::write_only::write_only_returned;
use super::{Rule, Violation};
use crate::model::schema::Block;

pub const INVALID_PLAN: &str = "Provider produced invalid plan";

/// Judges the plan for a create or an update. `legacy` is the reply's `legacy_type_system`.
pub fn check_plan(
    block: &Block,
    prior: &Value,
    config: &Value,
    planned: &Value,
    legacy: bool,
) -> Vec<Violation> {
    let at = Versions { prior: prior.clone(), config: config.clone(), planned: planned.clone() };
    let validity = || Walk::run(block, INVALID_PLAN, |walk| check_object(walk, block, &at));
    shape(block, planned)
        .then(|| tolerated_if(legacy, validity()))
        .then(|| {
            // A null element that the user wrote is not the provider's doing.
            let is_configured = || !unmarkable(block, config).is_empty();
            amended(unmarkable(block, planned), |violation| violation.doubtful = is_configured())
        })
        .then(|| {
            let doubtful = holds_infinity(config);
            amended(infinities(block, planned), |violation| violation.doubtful = doubtful)
        })
        .0
}

/// Judges the second plan of a replacement, which core doesn't compare with the configuration.
pub fn check_plan_shape(block: &Block, planned: &Value) -> Vec<Violation> {
    shape(block, planned).then(|| infinities(block, planned)).0
}

fn shape(block: &Block, planned: &Value) -> Verdict {
    Verdict(write_only_returned(block, planned))
        .then(|| wrong_type(block, planned, Rule::PlanWrongType, INVALID_PLAN))
}

pub fn check_destroy_plan(block: &Block, planned: &Value) -> Vec<Violation> {
    let not_null = |walk: &mut Walk| {
        if !planned.is_null() {
            walk.report(Rule::PlanDestroyNotNull, |walk| {
                format!("planned {} for an object that is to be destroyed", walk.show(planned))
            });
        }
    };
    Verdict(write_only_returned(block, planned)).then(|| Walk::run(block, INVALID_PLAN, not_null)).0
}

/// Compares the plan that is made during apply with the one that the user approved.
pub fn check_final_plan(block: &Block, first: &Value, second: &Value) -> Vec<Violation> {
    Walk::run(block, "Provider produced inconsistent final plan", |walk| {
        Outcome::FinalPlan.check_object(walk, block, first, second);
    })
}
