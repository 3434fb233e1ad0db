//! Write-only attributes, which are null in everything but the configuration.

use cty::{Step, Value};

use super::values::{instances, is_present, member, null_where};
use super::walk::{Walk, amended};
use super::{Rule, Violation};
use crate::model::Core;
use crate::model::schema::{Block, Nesting};

pub fn null_write_only(block: &Block, value: &Value) -> Value {
    null_where(block, value, &|attribute| attribute.write_only)
}

pub fn write_only_returned(block: &Block, value: &Value) -> Vec<Violation> {
    let found = Walk::run(block, "Invalid provider response", |walk| {
        if is_present(value) {
            check_object(walk, block, value, true);
        }
    });
    amended(found, |violation| {
        violation.core_says.take_if(|_| violation.sole_enforcer.is_some());
    })
}

/// OpenTofu looks each such attribute up by its path, and so misses those that no path reaches:
/// in a set, or in a map of blocks that is held as an object.
fn check_object(walk: &mut Walk, block: &Block, object: &Value, reachable: bool) {
    for (name, _) in block.attributes.iter().filter(|(_, attribute)| attribute.write_only) {
        let value = member(object, name);
        if !value.is_null() {
            let what = if value.is_known() { "a value" } else { "an unknown value" };
            walk.within(Step::Attribute(name.clone()), |walk| {
                let message = |_: &Walk| format!("returned {what} for a write-only attribute");
                if let Some(violation) = walk.report(Rule::WriteOnlyReturned, message) {
                    violation.sole_enforcer = (!reachable).then_some(Core::Terraform);
                }
            });
        }
    }
    for (name, value) in object.entries().into_iter().flat_map(|entries| entries.iter()) {
        let attribute = block.attributes.get(name);
        let Some((nesting, inner)) = block.child(name) else { continue };
        if !is_present(value) || attribute.is_some_and(|attribute| attribute.write_only) {
            continue;
        }
        walk.within(Step::Attribute(name.clone()), |walk| {
            if matches!(nesting, Nesting::Single | Nesting::Group) {
                return check_object(walk, inner, value, reachable);
            }
            let reachable = reachable && !matches!(value, Value::Set(..) | Value::Object(_));
            // An unknown block is passed over, but an unknown element of an attribute is not.
            let looked_at = |item: &Value| item.is_known() || (attribute.is_some() && reachable);
            for (step, item) in instances(value).filter(|(_, item)| looked_at(item)) {
                walk.within(step, |walk| check_object(walk, inner, item, reachable));
            }
        });
    }
}
