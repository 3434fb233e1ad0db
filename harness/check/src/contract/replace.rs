//! Which of the paths that a plan marks as forcing replacement really do.

use std::collections::HashSet;

use cty::{Path, Step, Type, Value};

use super::plan::INVALID_PLAN;
use super::secrets::{Holds, Place, public_path};
use super::{Rule, Violation};
use crate::model::schema::Block;

/// The paths at which the value may change, or is write-only. A create has none.
pub fn replace_paths(
    block: &Block,
    prior: &Value,
    planned: &Value,
    paths: &[Path],
) -> Result<Vec<Path>, Violation> {
    if prior.is_null() {
        return Ok(Vec::new());
    }
    let mut counting = Vec::new();
    let mut seen = HashSet::new();
    for path in paths.iter().filter(|path| seen.insert(*path)) {
        let unchanged = match (follow(prior, path), follow(planned, path)) {
            (None, None) => return Err(leads_nowhere(block, path)),
            (Some(before), Some(after)) => before.equals(&after) == Some(true),
            _ => false,
        };
        if !unchanged || is_write_only(block, path) {
            counting.push(path.clone());
        }
    }
    Ok(counting)
}

fn leads_nowhere(block: &Block, path: &Path) -> Violation {
    let message = "required replacement for a path that is in neither the prior state nor the plan";
    Violation {
        core_says: Some(INVALID_PLAN.to_owned()),
        ..Violation::new(Rule::PlanReplacePathMissing, message).at(public_path(block, path))
    }
}

fn is_write_only(block: &Block, path: &Path) -> bool {
    let Some((Step::Attribute(name), parents)) = path.0.split_last() else { return false };
    let Holds::Object(owner) = parents.iter().fold(Place::root(block), Place::enter).holds else {
        return false;
    };
    owner.attributes.get(name).is_some_and(|attribute| attribute.write_only)
}

fn follow(value: &Value, path: &Path) -> Option<Value> {
    path.0.iter().try_fold(value.clone(), |value, step| enter(&value, step))
}

/// Steps as an HCL expression would: attributes and keys are interchangeable, and a key converts
/// between number and string.
fn enter(value: &Value, step: &Step) -> Option<Value> {
    let (name, position) = match step {
        Step::Attribute(name) => (name.to_string(), None),
        Step::Key(key) => (key.to_string(), key.parse::<i64>().ok()),
        Step::Index(index) => (index.to_string(), Some(*index)),
        Step::SetElement => return None,
    };
    let offset = position.and_then(|position| usize::try_from(position).ok());
    match value {
        Value::Object(entries) | Value::Map(_, entries) => entries.get(&name).cloned(),
        Value::List(_, items) | Value::Tuple(items) => items.get(offset?).cloned(),
        Value::Unknown(ty, _) => match ty {
            Type::Dynamic => Some(ty),
            Type::Object(_) => ty.attribute(&name),
            Type::Map(element) => Some(&**element),
            Type::List(element) => position.map(|_| &**element),
            Type::Tuple(elements) => elements.get(offset?),
            _ => None,
        }
        .map(|ty| Value::unknown(ty.clone())),
        _ => None,
    }
}
