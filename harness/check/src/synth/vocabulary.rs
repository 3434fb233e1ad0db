//! The values that only a type's code names, such as an algorithm.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Place;
use crate::plugin::Words;

/// For one attribute.
pub const MAX_WORDS: usize = 12;

#[derive(Clone, Default)]
pub struct Vocabulary {
    /// In the order of the code, each with whether it is a name of the schema's.
    words: Arc<[(Arc<str>, bool)]>,
}

impl Vocabulary {
    pub fn of(words: &Words, type_name: &str, places: &[Place<'_>]) -> Self {
        let names = BTreeSet::from_iter(places.iter().map(|it| it.name.as_str()));
        // A path such as `rule.0.port` is no value either.
        let is_name = |word: &str| {
            word == type_name || word.split('.').next().is_some_and(|it| names.contains(it))
        };
        let marked = words.around(&names).into_iter().map(|it| (it.clone(), is_name(&it)));
        Self { words: marked.collect() }
    }

    /// The nearest to where the code names the attribute come first, and those after it before those before.
    pub fn near(&self, name: &str) -> Vec<&str> {
        let all = || self.words.iter().enumerate();
        let mentions = Vec::from_iter(all().filter(|(_, (it, _))| **it == *name).map(|(at, _)| at));
        let distance = |at: usize| {
            let next = mentions.partition_point(|it| *it < at);
            let after = next.checked_sub(1).map(|last| at - mentions[last]);
            after.into_iter().chain(mentions.get(next).map(|it| 3 * (it - at))).min()
        };
        let values = all().filter(|(_, (_, is_name))| !is_name);
        let mut ranked =
            Vec::from_iter(values.filter_map(|(at, (it, _))| Some((distance(at)?, &**it))));
        ranked.sort_unstable();
        let mut seen = BTreeSet::new();
        ranked.into_iter().map(|(_, it)| it).filter(|it| seen.insert(*it)).take(MAX_WORDS).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_that_follow_an_attribute_come_first() {
        let words = ["far", "name", "before", "curve", "P256", "P384", "P256"];
        let words = words.map(|it| (it.into(), ["name", "curve"].contains(&it))).into();
        let vocabulary = Vocabulary { words };
        assert_eq!(vocabulary.near("curve"), ["P256", "P384", "before", "far"]);
        assert!(vocabulary.near("size").is_empty());
    }
}
