//! The checks on what reads, upgrades, moves, applies, imports and opens return.

use cty::{Text, Value};

use super::compatible::Outcome;
use super::null_elements::unmarkable;
use super::plan_validity::{Versions, check_object};
use super::walk::{Verdict, Walk, amended, infinities, tolerated_if, unknowns, wrong_type};
use super::write_only::write_only_returned;
use super::{Rule, Violation};
use crate::model::Core;
use crate::model::call::Object;
use crate::model::schema::Block;

const INVALID_OBJECT: &str = "Provider produced invalid object";
const NULL_OBJECT: &str = "Provider produced null object";
const INVALID_RESULT: &str = "Provider returned invalid result object after apply";
const INVALID_TRANSFORMATION: &str = "Invalid resource state transformation";

/// A rule, and core's summary when it is broken.
type Clause = (Rule, &'static str);

pub fn check_read(block: &Block, state: &Value) -> Vec<Violation> {
    let (ty, known) = ((Rule::ReadWrongType, INVALID_OBJECT), (Rule::ReadUnknown, INVALID_OBJECT));
    check_stored(block, state, ty, known)
}

pub fn check_upgrade(block: &Block, state: &Value) -> Vec<Violation> {
    let known = (Rule::UpgradeUnknown, "Invalid resource state upgrade");
    check_stored(block, state, (Rule::UpgradeWrongType, INVALID_TRANSFORMATION), known)
}

pub fn check_move(block: &Block, state: &Value) -> Vec<Violation> {
    let known = (Rule::MoveUnknown, "Provider returned invalid value");
    check_stored(block, state, (Rule::MoveWrongType, INVALID_TRANSFORMATION), known)
}

fn check_stored(block: &Block, state: &Value, ty: Clause, known: Clause) -> Vec<Violation> {
    Verdict(write_only_returned(block, state))
        .then(|| wrong_type(block, state, ty.0, ty.1))
        .then(|| unknowns(block, state, known.0, known.1))
        .then(|| infinities(block, state))
        .0
}

/// Judges an apply's result. `planned` is null for a destroy; `had_errors` says that the reply
/// has error diagnostics, which excuse a result that departs from the plan.
pub fn check_apply(
    block: &Block,
    planned: &Value,
    new: &Value,
    legacy: bool,
    had_errors: bool,
) -> Vec<Violation> {
    let mut found = write_only_returned(block, new);
    let misfits = wrong_type(block, new, Rule::ApplyWrongType, INVALID_OBJECT);
    if !misfits.is_empty() {
        found.extend(misfits);
        return found;
    }
    found.extend(unmarkable(block, new));
    found.extend(unknowns(block, new, Rule::ApplyUnknown, INVALID_RESULT));
    if !had_errors {
        found = Verdict(found).then(|| check_outcome(block, planned, new, legacy)).0;
    }
    found.extend(infinities(block, new));
    found
}

fn check_outcome(block: &Block, planned: &Value, new: &Value, legacy: bool) -> Vec<Violation> {
    match (planned.is_null(), new.is_null()) {
        (true, true) => Vec::new(),
        (true, false) => {
            let message = "returned a state and no error from a destroy";
            vec![stated((Rule::ApplyDestroyNotNull, INVALID_RESULT), message)]
        }
        (false, true) if legacy => {
            let message = "returned neither a state nor an error from a create or an update";
            vec![stated((Rule::ApplyNull, INVALID_RESULT), message)]
        }
        (false, _) => {
            let summary = "Provider produced inconsistent result after apply";
            let found = Walk::run(block, summary, |walk| {
                Outcome::Applied.check_object(walk, block, planned, new);
            });
            tolerated_if(legacy, found)
        }
    }
}

/// Judges the reply to the import of an `import` block, before any state in it is decoded.
pub fn check_import_count(objects: &[(Text, Object)]) -> Vec<Violation> {
    match objects {
        [] => {
            let message = "returned neither an object nor an error";
            vec![stated((Rule::ImportEmpty, "Import returned no resources"), message)]
        }
        _ if objects.iter().any(|(type_name, _)| type_name.is_empty()) => {
            vec![Violation::new(Rule::ImportTypeMissing, "returned an object without a type name")]
        }
        [_] => Vec::new(),
        _ => {
            let message = format!("returned {} objects for one import", objects.len());
            vec![stated((Rule::ImportMultiple, "Multiple import states not supported"), &message)]
        }
    }
}

pub fn check_imported(block: &Block, state: &Value) -> Vec<Violation> {
    let write_only = amended(write_only_returned(block, state), |violation| {
        violation.sole_enforcer = Some(Core::Terraform);
        violation.core_says =
            Some("Import returned a non-null value for a write-only attribute".to_owned());
    });
    // Core has no check of the type here: it fails as it encodes the state for the read.
    let misfits = || wrong_type(block, state, Rule::ValueUndecodable, "");
    Verdict(null(state, (Rule::ImportNull, "Import returned null resource")))
        .then(|| amended(misfits(), |violation| violation.core_says = None))
        .then(|| write_only)
        .0
}

pub fn check_data(block: &Block, state: &Value) -> Vec<Violation> {
    Verdict(wrong_type(block, state, Rule::DataWrongType, INVALID_OBJECT))
        .then(|| null(state, (Rule::DataNull, NULL_OBJECT)))
        .then(|| unknowns(block, state, Rule::DataUnknown, INVALID_OBJECT))
        .then(|| infinities(block, state))
        .0
}

pub fn check_ephemeral(block: &Block, config: &Value, result: &Value) -> Vec<Violation> {
    let at = Versions { prior: block.null(), config: config.clone(), planned: result.clone() };
    let summary = "Provider produced invalid ephemeral resource instance";
    let as_a_plan = || Walk::run(block, summary, |walk| check_object(walk, block, &at));
    // Terraform has only the checks of a plan here, which let these pass.
    let of_opentofu =
        |found| amended(found, |violation| violation.sole_enforcer = Some(Core::OpenTofu));
    Verdict(of_opentofu(wrong_type(block, result, Rule::EphemeralInvalid, INVALID_OBJECT)))
        .then(|| null(result, (Rule::EphemeralInvalid, NULL_OBJECT)))
        .then(|| of_opentofu(unknowns(block, result, Rule::EphemeralInvalid, INVALID_OBJECT)))
        .then(|| {
            amended(as_a_plan(), |violation| {
                violation.rule = Rule::EphemeralDiffersFromConfig;
                violation.message = match violation.message.strip_prefix("planned ") {
                    Some(rest) => format!("returned {rest}"),
                    None => violation.message.replace("the plan", "the result"),
                };
            })
        })
        .0
}

fn null(value: &Value, clause: Clause) -> Vec<Violation> {
    Vec::from_iter(value.is_null().then(|| stated(clause, "returned null and no error")))
}

fn stated((rule, core_says): Clause, message: &str) -> Violation {
    Violation { core_says: Some(core_says.to_owned()), ..Violation::new(rule, message) }
}
