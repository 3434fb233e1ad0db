//! The configuration that a plan gets under `ignore_changes`.

use cty::{Path, Step, Text, Type, Value};

use super::values::{common_type, element, is_computed_only, map_elements, null_where};
use crate::model::schema::Block;

/// Puts the prior values at `ignored` into the configuration. `None` stands for `all`.
pub fn apply_ignore_changes(
    block: &Block,
    prior: &Value,
    config: &Value,
    ignored: Option<&[Path]>,
) -> Value {
    match ignored {
        _ if prior.is_null() => config.clone(),
        None => null_where(block, prior, &is_computed_only),
        Some(paths) => {
            let paths = paths.iter().filter(|path| !path.is_root());
            paths.fold(config.clone(), |config, path| restore(prior, &config, &path.0))
        }
    }
}

/// A path that is missing on either side changes nothing, unless only its last key is missing.
fn restore(prior: &Value, config: &Value, steps: &[Step]) -> Value {
    match (steps, config) {
        (_, Value::Unknown(Type::Map(_), _)) => config.clone(),
        ([Step::Key(key)], Value::Map(ty, _) | Value::Null(Type::Map(ty))) => {
            restore_key(prior, config, ty, key)
        }
        // A last key on anything but a map makes core ignore the whole value.
        ([] | [Step::Key(_)], _) => prior.clone(),
        ([step, rest @ ..], _) => map_elements(config, |at, item| match element(prior, at) {
            Some(prior) if at == step => restore(prior, item, rest),
            _ => item.clone(),
        }),
    }
}

fn restore_key(prior: &Value, config: &Value, element_type: &Type, key: &Text) -> Value {
    let others = config.entries().into_iter().flat_map(|entries| entries.iter());
    let entries: Vec<(&Text, &Value)> =
        others.filter(|(name, _)| *name != key).chain(prior.get(key).map(|v| (key, v))).collect();
    let ty = match entries.as_slice() {
        [] if config.is_null() => None,
        [] => Some(element_type.clone()),
        _ => common_type(entries.iter().map(|(_, value)| *value)),
    };
    let entries = entries.into_iter().map(|(name, value)| (name.clone(), value.clone()));
    ty.map_or_else(|| config.clone(), |ty| Value::map(ty, entries))
}
