//! The proposed new state: the configuration, with computed values carried over from the prior
//! state.

use cty::{Step, Type, Value};

use super::secrets::{Holds, Place};
use super::set_index::{SetIndex, Shared};
use super::values::{
    element, elements, is_present, map_elements, member, nested, objects, same_unrefined,
};
use crate::model::schema::{Attribute, Block, Nesting};

pub fn proposed_new(block: &Block, prior: &Value, config: &Value) -> Value {
    if prior.is_null() && !config.is_null() {
        merge_block(block, &block.empty_value(), config)
    } else {
        merge_block(block, prior, config)
    }
}

fn merge_block(block: &Block, prior: &Value, config: &Value) -> Value {
    if is_present(config) { merge_members(block, prior, config) } else { prior.clone() }
}

/// Unlike a block, a nested attribute's object stays null, and is spelled out when unknown.
fn merge_object(block: &Block, prior: &Value, config: &Value) -> Value {
    if config.is_null() { config.clone() } else { merge_members(block, prior, config) }
}

fn merge_members(block: &Block, prior: &Value, config: &Value) -> Value {
    let attributes = block.attributes.iter().map(|(name, attribute)| {
        (name.clone(), merge_attribute(attribute, member(prior, name), member(config, name)))
    });
    let blocks = block.blocks.iter().map(|(name, inner)| {
        let (prior, config) = (member(prior, name), member(config, name));
        (name.clone(), merge_nested(inner.nesting, &inner.block, &prior, &config, proposed_new))
    });
    Value::object(attributes.chain(blocks))
}

fn merge_attribute(attribute: &Attribute, prior: Value, config: Value) -> Value {
    if attribute.computed && config.is_null() {
        let was_removed = attribute.optional && holds_configured(attribute, &prior);
        return if was_removed { config } else { prior };
    }
    match nested(attribute) {
        Some((nesting, block)) => merge_nested(nesting, block, &prior, &config, merge_object),
        None => config,
    }
}

/// Whether a nested attribute holds something that only a configuration could have put there.
fn holds_configured(attribute: &Attribute, value: &Value) -> bool {
    let Some((nesting, block)) = nested(attribute) else { return false };
    objects(nesting, value).any(|object| {
        block.attributes.iter().any(|(name, inner)| {
            let value = object.get(name).filter(|value| !value.is_null());
            value.is_some_and(|value| !inner.computed || holds_configured(inner, value))
        })
    })
}

fn merge_nested(
    nesting: Nesting,
    block: &Block,
    prior: &Value,
    config: &Value,
    merge: fn(&Block, &Value, &Value) -> Value,
) -> Value {
    match nesting {
        _ if !config.is_known() => config.clone(),
        Nesting::Single if config.is_null() => config.clone(),
        Nesting::Single | Nesting::Group => merge(block, prior, config),
        Nesting::List | Nesting::Map => {
            map_elements(config, |step, item| match element(prior, step) {
                Some(prior) => merge(block, prior, item),
                None if nesting == Nesting::List && !prior.is_known() => {
                    merge(block, &Value::unknown(block.ty().clone()), item)
                }
                None => item.clone(),
            })
        }
        Nesting::Set => {
            let mut priors = Priors::new(prior.items().unwrap_or_default());
            map_elements(config, |_, item| match priors.take(block, item) {
                Some(prior) => merge(block, prior, item),
                None => merge(block, &block.null(), item),
            })
        }
    }
}

/// The elements of a prior set. Each goes to the first configured element that it could stem from.
struct Priors<'a> {
    unused: Vec<Option<&'a Value>>,
    index: SetIndex,
    /// A null or unknown element matches anything, so the index can't find it.
    wildcards: Vec<usize>,
}

impl<'a> Priors<'a> {
    fn new(items: &'a [Value]) -> Self {
        let wildcards = items.iter().enumerate().filter(|(_, item)| !is_present(item));
        Self {
            unused: items.iter().map(Some).collect(),
            index: SetIndex::new(items, Shared::Attributes),
            wildcards: wildcards.map(|(position, _)| position).collect(),
        }
    }

    fn take(&mut self, block: &Block, config: &Value) -> Option<&'a Value> {
        let fits = |position: &&usize| {
            let prior = self.unused.get(**position).copied().flatten();
            prior.is_some_and(|prior| stems_from(Place::root(block), prior, config))
        };
        let indexed = self.index.candidates(config).iter().find(fits);
        let position = *indexed.into_iter().chain(self.wildcards.iter().find(fits)).min()?;
        self.unused.get_mut(position)?.take()
    }
}

/// Whether all that the prior value has beyond the configuration could have been computed.
///
/// As in core, only the prior value's parts are looked at: a longer list in the configuration, or
/// an object where the prior value has null, is no obstacle.
fn stems_from(place: Place, prior: &Value, config: &Value) -> bool {
    if same_unrefined(prior, config) {
        return true;
    }
    if matches!(
        config,
        Value::Set(..) | Value::Null(Type::Set(_)) | Value::Unknown(Type::Set(_), _)
    ) {
        return false;
    }
    elements(prior).all(|(step, prior)| {
        let Some(config) = counterpart(config, &step) else { return false };
        let attribute = match (place.holds, &step) {
            (Holds::Object(block), Step::Attribute(name)) => block.attributes.get(name),
            _ => None,
        };
        match attribute.filter(|attribute| nested(attribute).is_none()) {
            // Core gives up on a differing set before it asks whether the set is computed.
            Some(plain) => {
                let is_filled_in = plain.computed
                    && matches!(&config, Value::Null(ty) if !matches!(ty, Type::Set(_)));
                is_filled_in || same_unrefined(prior, &config)
            }
            None => stems_from(place.enter(&step), prior, &config),
        }
    })
}

fn counterpart(config: &Value, step: &Step) -> Option<Value> {
    match (config, step) {
        (Value::Unknown(..), Step::Attribute(name)) => Some(member(config, name)),
        (Value::Unknown(ty, _), _) => ty.element().cloned().map(Value::unknown),
        _ => element(config, step).cloned(),
    }
}
