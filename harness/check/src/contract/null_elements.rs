//! Null elements that OpenTofu trips over while it marks a value's sensitive attributes.

use cty::{Step, Value};

use super::values::{elements, is_present};
use super::walk::Walk;
use super::{Rule, Violation};
use crate::model::schema::{Block, Nesting};

pub fn unmarkable(block: &Block, value: &Value) -> Vec<Violation> {
    Walk::run(block, "", |walk| check_object(walk, block, value))
}

fn check_object(walk: &mut Walk, block: &Block, object: &Value) {
    for (step, value) in elements(object).filter(|(_, value)| is_present(value)) {
        let Step::Attribute(name) = &step else { continue };
        let Some((nesting, inner)) = block.child(name) else { continue };
        let is_attribute = block.attributes.contains_key(name);
        walk.within(step.clone(), |walk| {
            if matches!(nesting, Nesting::Single | Nesting::Group) {
                return check_object(walk, inner, value);
            }
            for (step, item) in elements(value) {
                walk.within(step, |walk| {
                    if is_attribute && item.is_null() && has_sensitive(inner) {
                        let message = "returned a null element beside sensitive attributes";
                        walk.report(Rule::ValueCrashesCore, |_| message.to_owned());
                    }
                    check_object(walk, inner, item);
                });
            }
        });
    }
}

fn has_sensitive(block: &Block) -> bool {
    block.attributes.iter().any(|(name, attribute)| {
        attribute.sensitive || block.child(name).is_some_and(|(_, inner)| has_sensitive(inner))
    })
}
