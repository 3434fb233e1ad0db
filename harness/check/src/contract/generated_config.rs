//! The configuration that core writes for an imported object.

use cty::Value;

use super::values::{is_computed_only, map_members, map_objects};
use crate::model::schema::{Attribute, Block};

/// The state without what can't or shouldn't be written: computed-only, deprecated and sensitive
/// attributes, deprecated blocks, and the `id` that SDKv2 adds to every schema.
pub fn generated_config(block: &Block, state: &Value) -> Value {
    if state.is_null() || !state.is_known() {
        return block.empty_value();
    }
    writable(block, &state.unknown_as_null())
}

fn writable(block: &Block, object: &Value) -> Value {
    map_members(object, |name, value| {
        if block.attributes.get(name).is_some_and(|attribute| is_left_out(name, attribute)) {
            return Value::Null(value.ty());
        }
        match (block.blocks.get(name), block.child(name)) {
            (Some(inner), _) if inner.block.deprecated || value.is_null() => inner.empty_value(),
            (_, Some((nesting, inner))) => {
                map_objects(nesting, value, |item| writable(inner, item))
            }
            (_, None) => value.clone(),
        }
    })
}

fn is_left_out(name: &str, attribute: &Attribute) -> bool {
    is_computed_only(attribute)
        || attribute.deprecated
        || attribute.sensitive
        || (name == "id" && attribute.computed)
}
