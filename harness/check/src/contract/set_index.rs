//! Narrows down which elements of a set could match a value, so that matching two large sets
//! doesn't try every pair.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use cty::Value;

use super::values::{elements, is_primitive};

/// Which of a value's known primitives any match is sure to share.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shared {
    /// Its own attributes.
    Attributes,
    /// Those in nested objects too, and those directly in lists and maps.
    Leaves,
}

pub struct SetIndex {
    shared: Shared,
    all: Vec<usize>,
    /// Positions by the hash of a primitive and its path. A collision only adds candidates.
    holders: HashMap<u64, Vec<usize>>,
}

impl SetIndex {
    pub fn new(items: &[Value], shared: Shared) -> Self {
        let mut holders: HashMap<u64, Vec<usize>> = HashMap::new();
        for (position, item) in items.iter().enumerate() {
            marks(item, shared, &DefaultHasher::new(), &mut |mark| {
                holders.entry(mark).or_default().push(position);
            });
        }
        Self { shared, all: (0..items.len()).collect(), holders }
    }

    /// The positions worth trying, in ascending order.
    pub fn candidates(&self, wanted: &Value) -> &[usize] {
        let mut fewest = self.all.as_slice();
        marks(wanted, self.shared, &DefaultHasher::new(), &mut |mark| {
            let holders = self.holders.get(&mark).map_or(&[][..], Vec::as_slice);
            if holders.len() < fewest.len() {
                fewest = holders;
            }
        });
        fewest
    }
}

fn marks(value: &Value, shared: Shared, path: &DefaultHasher, found: &mut impl FnMut(u64)) {
    if is_primitive(value) {
        let mut hasher = path.clone();
        value.hash(&mut hasher);
        return found(hasher.finish());
    }
    if matches!(value, Value::Set(..)) {
        return;
    }
    let descends = shared == Shared::Leaves && matches!(value, Value::Object(_));
    for (step, item) in elements(value).filter(|(_, item)| descends || is_primitive(item)) {
        let mut path = path.clone();
        step.hash(&mut path);
        marks(item, shared, &path, found);
    }
}
