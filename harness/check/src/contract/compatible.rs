//! Whether a later value keeps the promises of a plan.

use std::collections::HashMap;

use cty::{Step, Type, Value};

use super::Rule;
use super::set_index::{SetIndex, Shared};
use super::show::{counted, show_type};
use super::values::{count, element, elements, instances, is_present, is_primitive, member};
use super::walk::Walk;
use crate::model::schema::{Block, NestedBlock, Nesting};

/// How many of a set's unmatched elements are looked into, to say what changed in them.
const MAX_EXPLAINED: usize = 8;

/// The two occasions on which a plan is held to its word.
#[derive(Clone, Copy)]
pub enum Outcome {
    FinalPlan,
    Applied,
}

impl Outcome {
    fn report(self, walk: &mut Walk, sides: impl FnOnce(&Walk) -> (String, String)) {
        let (rule, then) = match self {
            Self::FinalPlan => (Rule::FinalPlanInconsistent, "planned"),
            Self::Applied => (Rule::ApplyInconsistent, "returned"),
        };
        walk.report(rule, |walk| match sides(walk) {
            (planned, actual) if planned == actual && walk.is_secret() => {
                format!("planned one sensitive value, but during apply {then} another")
            }
            (planned, actual) => format!("planned {planned}, but during apply {then} {actual}"),
        });
    }

    fn contrast(self, walk: &mut Walk, planned: &Value, actual: &Value) {
        self.report(walk, |walk| walk.show_both(planned, actual));
    }

    fn contrast_counts(self, walk: &mut Walk, noun: &str, planned: usize, actual: usize) {
        self.report(walk, |_| (counted(planned, noun), actual.to_string()));
    }

    pub fn check_object(self, walk: &mut Walk, block: &Block, planned: &Value, actual: &Value) {
        if planned.is_null() != actual.is_null() {
            return self.contrast(walk, planned, actual);
        }
        if planned.is_null() || planned == actual {
            return;
        }
        for name in block.attributes.keys() {
            walk.within(Step::Attribute(name.clone()), |walk| {
                self.check_attribute(walk, &member(planned, name), &member(actual, name));
            });
        }
        for (name, inner) in &block.blocks {
            walk.within(Step::Attribute(name.clone()), |walk| {
                self.check_blocks(walk, inner, &member(planned, name), &member(actual, name));
            });
        }
    }

    fn check_blocks(self, walk: &mut Walk, inner: &NestedBlock, planned: &Value, actual: &Value) {
        let check = |walk: &mut Walk, planned: &Value, actual: &Value| {
            self.check_object(walk, &inner.block, planned, actual);
        };
        match inner.nesting {
            Nesting::Single | Nesting::Group if !planned.is_known() && actual.is_null() => {}
            Nesting::Single | Nesting::Group => check(walk, planned, actual),
            Nesting::Map if matches!(planned, Value::Object(_)) => {
                if actual.is_null() && count(planned) > 0 {
                    let message = "planned labelled blocks, and then turned them all into null";
                    walk.report(Rule::ValueCrashesCore, |_| message.to_owned());
                    return;
                }
                self.check_keyed(walk, planned, actual, &check);
            }
            _ if !is_present(planned) || actual.is_null() => {}
            Nesting::Map if !actual.is_known() => self.contrast(walk, planned, actual),
            _ if !actual.is_known() => {}
            Nesting::Set => self.check_set(walk, planned, actual, &check),
            _ if count(planned) != count(actual) => {
                self.contrast_counts(walk, "block", count(planned), count(actual));
            }
            // Core overlooks a changed label as long as the count holds.
            Nesting::List | Nesting::Map => {
                for (step, planned) in instances(planned) {
                    if let Some(actual) = element(actual, &step) {
                        walk.within(step, |walk| check(walk, planned, actual));
                    }
                }
            }
        }
    }

    fn check_attribute(self, walk: &mut Walk, planned: &Value, actual: &Value) {
        if planned == actual {
            return;
        }
        if actual.ty().conformance(&planned.ty()).is_empty() {
            return self.check_value(walk, planned, actual);
        }
        self.report(walk, |walk| {
            // The type of a dynamic value names its keys.
            if walk.is_secret() {
                return ("a value of one type".to_owned(), "one of another".to_owned());
            }
            let typed = |value: &Value| format!("a value of type {}", show_type(value));
            (typed(planned), typed(actual))
        });
    }

    /// The types are known to agree.
    fn check_value(self, walk: &mut Walk, planned: &Value, actual: &Value) {
        let check = |walk: &mut Walk, planned: &Value, actual: &Value| {
            self.check_value(walk, planned, actual);
        };
        match planned {
            Value::Null(Type::Dynamic) | Value::Unknown(Type::Dynamic, _) => {}
            Value::Unknown(..) if planned.could_become(actual) => {}
            Value::Unknown(..) => self.report(walk, |walk| {
                let actual = format!("{}, which is outside them", walk.show(actual));
                ("an unknown value with refinements".to_owned(), actual)
            }),
            Value::Null(_) if actual.is_null() => {}
            _ if planned.is_null() || !is_present(actual) => self.contrast(walk, planned, actual),
            _ if is_primitive(planned) => {
                if planned.equals(actual) != Some(true) {
                    self.contrast(walk, planned, actual);
                }
            }
            Value::Set(..) => self.check_set(walk, planned, actual, &check),
            _ => self.check_keyed(walk, planned, actual, &check),
        }
    }

    fn check_keyed(self, walk: &mut Walk, planned: &Value, actual: &Value, check: &Check) {
        let nothing = || "no such element".to_owned();
        for (step, planned) in elements(planned) {
            let actual = element(actual, &step);
            walk.within(step, |walk| match actual {
                Some(actual) => check(walk, planned, actual),
                None => self.report(walk, |walk| (walk.show(planned), nothing())),
            });
        }
        for (step, actual) in elements(actual).filter(|(step, _)| element(planned, step).is_none())
        {
            walk.within(step, |walk| self.report(walk, |walk| (nothing(), walk.show(actual))));
        }
    }

    /// Elements may merge as they become known, so they need not match one to one.
    fn check_set(self, walk: &mut Walk, planned: &Value, actual: &Value, check: &Check) {
        let (planned, actual) =
            (planned.items().unwrap_or_default(), actual.items().unwrap_or_default());
        let (lost, mut new) = unmatched(planned, actual, |planned, actual| {
            walk.trial(1, |walk| check(walk, planned, actual)) == 0
        });
        if lost.is_empty() && new.is_empty() {
            if planned.len() < actual.len() {
                self.contrast_counts(walk, "element", planned.len(), actual.len());
            }
            return;
        }
        if walk.is_silent() {
            return self.contrast_counts(walk, "element", planned.len(), actual.len());
        }
        new.truncate(MAX_EXPLAINED);
        for planned in lost.into_iter().take(MAX_EXPLAINED) {
            let distance = |actual| walk.trial(MAX_EXPLAINED, |walk| check(walk, planned, actual));
            let nearest = new.iter().enumerate().min_by_key(|(_, actual)| distance(actual));
            match nearest.map(|(position, _)| position).map(|position| new.remove(position)) {
                Some(actual) => walk.within(Step::SetElement, |walk| check(walk, planned, actual)),
                None => self.report(walk, |walk| {
                    let element = format!("the element {}", walk.show_element(planned));
                    (element, "a set without it".to_owned())
                }),
            }
        }
        for actual in new {
            self.report(walk, |walk| {
                let without = format!("a set without the element {}", walk.show_element(actual));
                (without, "one with it".to_owned())
            });
        }
    }
}

type Check<'a> = dyn Fn(&mut Walk, &Value, &Value) + 'a;

/// The planned and the actual elements that fit none on the other side.
fn unmatched<'a>(
    planned: &'a [Value],
    actual: &'a [Value],
    fits: impl Fn(&Value, &Value) -> bool,
) -> (Vec<&'a Value>, Vec<&'a Value>) {
    let positions: HashMap<&Value, usize> = actual.iter().zip(0..).collect();
    let twins: Vec<Option<usize>> =
        planned.iter().map(|item| positions.get(item).copied()).collect();
    let mut matched = vec![false; actual.len()];
    for &position in twins.iter().flatten() {
        matched[position] = true;
    }
    let mut open = matched.iter().filter(|matched| !**matched).count();
    let mut index = None;
    let mut lost = Vec::new();
    for (item, twin) in planned.iter().zip(twins) {
        let mut found = twin.is_some();
        if found && open == 0 {
            continue;
        }
        let index = index.get_or_insert_with(|| SetIndex::new(actual, Shared::Leaves));
        for &position in index.candidates(item) {
            if found && open == 0 {
                break;
            }
            if !(found && matched[position]) && fits(item, &actual[position]) {
                found = true;
                open -= usize::from(!matched[position]);
                matched[position] = true;
            }
        }
        if !found {
            lost.push(item);
        }
    }
    let new = actual.iter().zip(matched).filter(|(_, matched)| !matched).map(|(item, _)| item);
    (lost, new.collect())
}
