//! Core's repair of null and unknown blocks in the result of a read.

use cty::{Text, Value};

use super::values::{map_elements, member};
use crate::model::schema::{Block, NestedBlock, Nesting};

pub fn normalize(block: &Block, value: &Value) -> Value {
    if value.is_null() {
        return block.null();
    }
    let attributes = block.attributes.keys().map(|name| (name.clone(), member(value, name)));
    let blocks = block.blocks.iter();
    let blocks = blocks.map(|(name, inner)| (name.clone(), repair(inner, member(value, name))));
    Value::object(attributes.chain(blocks))
}

fn repair(inner: &NestedBlock, value: Value) -> Value {
    match inner.nesting {
        Nesting::Map => value,
        _ if inner.block.ty().has_dynamic() => value,
        _ if !value.is_known() => stand_in(inner),
        _ if value.is_null() => inner.empty_value(),
        Nesting::Single | Nesting::Group => normalize(&inner.block, &value),
        Nesting::List | Nesting::Set => {
            map_elements(&value, |_, item| normalize(&inner.block, item))
        }
    }
}

/// What replaces unknown blocks: one block, all of whose attributes are unknown.
fn stand_in(inner: &NestedBlock) -> Value {
    let block = &inner.block;
    let object = || {
        let attributes = block.attributes.iter();
        let attributes = attributes.map(|(name, item)| (name.clone(), Value::unknown(item.ty())));
        let blocks = block.blocks.iter().map(|(name, item)| (name.clone(), stand_in(item)));
        Value::object(attributes.chain(blocks))
    };
    match inner.nesting {
        Nesting::Single | Nesting::Group => object(),
        Nesting::List => Value::list(block.ty().clone(), [object()]),
        Nesting::Set => Value::set(block.ty().clone(), [object()]),
        Nesting::Map => Value::map::<Text>(block.ty().clone(), []),
    }
}
