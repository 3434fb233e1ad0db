//! The places at which a plan changes a state.

use std::collections::HashSet;

use cty::{Path, Step, Value};

use super::secrets::{Holds, Place, public_path};
use super::show::{show, show_both};
use super::values::{count, element, elements, is_present};
use crate::model::schema::Block;

const MAX_DIFFERENCES: usize = 200;
const ABSENT: &str = "(absent)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub path: Path,
    pub before: String,
    pub after: String,
}

/// The innermost places at which two values are not certainly equal. Secrets are hidden.
pub fn differences(block: &Block, before: &Value, after: &Value) -> Vec<Difference> {
    let mut search = Search { block, path: Path::default(), found: Vec::new() };
    search.compare(Place::root(block), before, after);
    search.found
}

struct Search<'a> {
    block: &'a Block,
    path: Path,
    found: Vec<Difference>,
}

impl Search<'_> {
    fn compare(&mut self, place: Place, before: &Value, after: &Value) {
        if before.equals(after) == Some(true) {
            return;
        }
        let opaque = place.secret && matches!(place.holds, Holds::Data);
        let alike = std::mem::discriminant(before) == std::mem::discriminant(after);
        let found = self.found.len();
        match (before, after) {
            _ if opaque || !alike || !is_present(before) || count(before) + count(after) == 0 => {}
            (Value::Set(_, before), Value::Set(_, after)) => {
                self.compare_sets(place, before, after)
            }
            _ => {
                for (step, item) in elements(before) {
                    self.descend(place, Some(item), element(after, &step), step);
                }
                for (step, item) in elements(after) {
                    if element(before, &step).is_none() {
                        self.descend(place, None, Some(item), step);
                    }
                }
            }
        }
        if self.found.len() == found {
            self.record(show_both(place, before, after));
        }
    }

    /// Elements that are on one side only are paired in order, which is right when few change.
    fn compare_sets(&mut self, place: Place, before: &[Value], after: &[Value]) {
        let (mut removed, mut added) = (only_in(before, after), only_in(after, before));
        loop {
            match (removed.next(), added.next()) {
                (None, None) => return,
                (before, after) => self.descend(place, before, after, Step::SetElement),
            }
        }
    }

    fn descend(&mut self, place: Place, before: Option<&Value>, after: Option<&Value>, step: Step) {
        if self.found.len() >= MAX_DIFFERENCES {
            return;
        }
        let place = place.enter(&step);
        let side = |value: Option<&Value>| value.map_or(ABSENT.to_owned(), |v| show(place, v));
        self.path.0.push(step);
        match (before, after) {
            (Some(before), Some(after)) => self.compare(place, before, after),
            _ => self.record((side(before), side(after))),
        }
        self.path.0.pop();
    }

    fn record(&mut self, (before, after): (String, String)) {
        self.found.push(Difference { path: public_path(self.block, &self.path), before, after });
    }
}

fn only_in<'a>(one: &'a [Value], other: &'a [Value]) -> impl Iterator<Item = &'a Value> {
    let other: HashSet<&Value> = other.iter().collect();
    one.iter().filter(move |item| !other.contains(item))
}
