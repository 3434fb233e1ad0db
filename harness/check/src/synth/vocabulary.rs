//! The values that only a type's code names, such as an algorithm.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Place;
use crate::model::Redactor;
use crate::plugin::Words;

/// For one attribute.
pub const MAX_WORDS: usize = 12;

#[derive(Clone, Default)]
pub struct Vocabulary {
    /// In the order of the code, each with whether it is a name of the schema's.
    words: Arc<[(Arc<str>, bool)]>,
}

/// A word goes into reports and the corpus, and a build may have a key of its makers in it.
fn may_be_token(word: &str) -> bool {
    let is_random = |part: &str| {
        part.len() >= 20 || (part.len() >= 12 && part.contains(|it: char| it.is_ascii_digit()))
    };
    word.split(|it: char| !it.is_ascii_alphanumeric()).any(is_random)
}

impl Vocabulary {
    pub fn of(words: &Words, redactor: &Redactor, type_name: &str, places: &[Place<'_>]) -> Self {
        let names = BTreeSet::from_iter(places.iter().map(|it| it.name.as_str()));
        // A path such as `rule.0.port` is no value either.
        let is_name = |word: &str| {
            word == type_name || word.split('.').next().is_some_and(|it| names.contains(it))
        };
        let marked = words.around(&names).into_iter().map(|it| (it.clone(), is_name(&it)));
        let may_show = |word: &str| !may_be_token(word) && !redactor.conceals(word);
        Self { words: marked.filter(|(word, is_name)| *is_name || may_show(word)).collect() }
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
    fn a_key_is_no_word_and_a_cipher_suite_is_one() {
        let keys =
            ["KEYIDEXAMPLEEXAMPLEX", "pre_q7Lm2Xw9Rt4Zb", "a1b2c3d4-1234-4123-8123-0a1b2c3d4e5f"];
        assert_eq!(keys.map(may_be_token), [true; 3]);
        let words = ["ECDHE-RSA-AES128-GCM-SHA256", "ed25519", "ForbidConcurrent"];
        assert_eq!(words.map(may_be_token), [false; 3]);
    }

    #[test]
    fn the_words_that_follow_an_attribute_come_first() {
        let words = ["far", "name", "before", "curve", "P256", "P384", "P256"];
        let words = words.map(|it| (it.into(), ["name", "curve"].contains(&it))).into();
        let vocabulary = Vocabulary { words };
        assert_eq!(vocabulary.near("curve"), ["P256", "P384", "before", "far"]);
        assert!(vocabulary.near("size").is_empty());
    }
}
