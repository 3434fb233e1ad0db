//! Whether a planned state is a faithful reading of the configuration.

use cty::{Step, Type, Value};

use super::Rule;
use super::show::counted;
use super::values::{count, element, instances, is_computed_only, member, nested, same_unrefined};
use super::walk::Walk;
use crate::model::schema::{Attribute, Block, NestedBlock, Nesting};

/// What the prior state, the configuration and the plan have at one place.
pub struct Versions {
    pub prior: Value,
    pub config: Value,
    pub planned: Value,
}

impl Versions {
    fn member(&self, name: &str) -> Self {
        Self {
            prior: member(&self.prior, name),
            config: member(&self.config, name),
            planned: member(&self.planned, name),
        }
    }

    fn element(&self, step: &Step) -> Option<Self> {
        Some(Self {
            prior: element(&self.prior, step).cloned().unwrap_or(Value::Null(Type::Dynamic)),
            config: element(&self.config, step)?.clone(),
            planned: element(&self.planned, step)?.clone(),
        })
    }

    /// Reports that the plan departs from the configuration, showing both.
    fn contrast(&self, walk: &mut Walk, rule: Rule) {
        walk.report(rule, |walk| {
            let (planned, config) = walk.show_both(&self.planned, &self.config);
            format!("planned {planned} where the configuration has {config}")
        });
    }
}

pub fn check_object(walk: &mut Walk, block: &Block, at: &Versions) {
    if !check_presence(walk, at) {
        return;
    }
    for (name, attribute) in &block.attributes {
        let step = Step::Attribute(name.clone());
        walk.within(step, |walk| check_attribute(walk, attribute, &at.member(name)));
    }
    for (name, inner) in &block.blocks {
        let step = Step::Attribute(name.clone());
        walk.within(step, |walk| check_blocks(walk, inner, &at.member(name)));
    }
}

/// Tells whether both sides have something to compare.
fn check_presence(walk: &mut Walk, at: &Versions) -> bool {
    if at.planned.is_null() != at.config.is_null() {
        at.contrast(walk, Rule::PlanPresenceChanged);
    }
    !at.planned.is_null() && !at.config.is_null()
}

fn check_attribute(walk: &mut Walk, attribute: &Attribute, at: &Versions) {
    let configured = !at.config.is_null();
    let acceptable = is_computed_only(attribute)
        || (attribute.computed && !configured)
        || (attribute.write_only && configured && at.planned.is_null())
        || same_unrefined(&at.planned, &at.config)
        || (configured && !at.prior.is_null() && same_unrefined(&at.planned, &at.prior));
    if acceptable {
        return;
    }
    if !configured && !at.planned.is_null() {
        walk.report(Rule::PlanSetsNonComputed, |walk| {
            let planned = walk.show(&at.planned);
            format!("planned {planned} for an attribute that is neither configured nor computed")
        });
    } else if let Some((nesting, block)) = nested(attribute) {
        check_nested_attribute(walk, nesting, block, at);
    } else {
        at.contrast(walk, Rule::PlanDiffersFromConfig);
    }
}

fn check_nested_attribute(walk: &mut Walk, nesting: Nesting, block: &Block, at: &Versions) {
    if !check_presence(walk, at) {
        return;
    }
    if !at.planned.is_known() {
        return at.contrast(walk, Rule::PlanNestedUnknown);
    }
    let count_holds = match nesting {
        Nesting::Single | Nesting::Group => return check_object(walk, block, at),
        Nesting::List | Nesting::Map => {
            at.config.is_known() && count(&at.planned) == count(&at.config)
        }
        Nesting::Set => lengths_overlap(&at.planned, &at.config),
    };
    if !count_holds {
        report_count(walk, Rule::PlanNestedCountChanged, "element", at);
    } else if nesting != Nesting::Set {
        check_keys(walk, Rule::PlanNestedKeysChanged, at);
        for (step, _) in instances(&at.planned) {
            let Some(at) = at.element(&step) else { continue };
            walk.within(step, |walk| match at.planned.is_null() == at.config.is_null() {
                true => check_object(walk, block, &at),
                // Core reads an element's attributes without looking whether it is null.
                false => at.contrast(walk, Rule::ValueCrashesCore),
            });
        }
    }
}

/// Elements that hold unknowns may yet merge, so a set's length is a range.
fn lengths_overlap(a: &Value, b: &Value) -> bool {
    let ((a_least, a_most), (b_least, b_most)) = (a.length_range(), b.length_range());
    a_most.is_none_or(|most| b_least <= most) && b_most.is_none_or(|most| a_least <= most)
}

fn check_blocks(walk: &mut Walk, inner: &NestedBlock, at: &Versions) {
    if at.planned == at.config {
        return;
    }
    if !at.config.is_known() {
        at.contrast(walk, Rule::PlanResolvesUnknownBlock);
    } else if !at.planned.is_known() {
        at.contrast(walk, Rule::PlanBlockUnknown);
    } else if matches!(inner.nesting, Nesting::Single | Nesting::Group) {
        check_object(walk, &inner.block, at);
    } else if at.planned.is_null() {
        at.contrast(walk, Rule::PlanBlockNull);
    } else {
        check_block_collection(walk, inner, at);
    }
}

/// Core can't tell which planned element of a set stands for which block, and compares none.
fn check_block_collection(walk: &mut Walk, inner: &NestedBlock, at: &Versions) {
    let compared = inner.nesting != Nesting::Set;
    let by_labels_alone = inner.nesting == Nesting::Map && matches!(at.planned, Value::Object(_));
    if compared && !by_labels_alone && count(&at.planned) != count(&at.config) {
        return report_count(walk, Rule::PlanBlockCountChanged, "block", at);
    }
    if compared {
        check_keys(walk, Rule::PlanBlockKeysChanged, at);
    }
    for (step, planned) in instances(&at.planned) {
        let versions = at.element(&step);
        walk.within(step, |walk| match versions {
            None if compared => {}
            _ if !planned.is_known() => {
                let message = "planned a whole block as unknown";
                walk.report(Rule::PlanBlockElementUnknown, |_| message.to_owned());
            }
            Some(at) if compared => check_object(walk, &inner.block, &at),
            _ => {}
        });
    }
}

fn report_count(walk: &mut Walk, rule: Rule, noun: &str, at: &Versions) {
    walk.report(rule, |_| {
        let planned = counted(count(&at.planned), noun);
        if at.config.is_known() {
            format!("planned {planned} where the configuration has {}", count(&at.config))
        } else {
            format!("planned {planned} where the configuration is unknown")
        }
    });
}

fn check_keys(walk: &mut Walk, rule: Rule, at: &Versions) {
    let sides = [
        (&at.planned, &at.config, "planned a key that the configuration doesn't have"),
        (&at.config, &at.planned, "left a configured key out of the plan"),
    ];
    for (one, other, message) in sides {
        for (step, _) in instances(one).filter(|(step, _)| element(other, step).is_none()) {
            walk.within(step, |walk| {
                walk.report(rule, |_| message.to_owned());
            });
        }
    }
}
