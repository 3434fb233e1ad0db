//! The words in a provider's own code. Some are values that nothing else tells of.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

/// Several times what the largest provider has.
const MAX_MENTIONS: usize = 8_000_000;

/// A type's schema and its operations may each have a file.
const FILES_OF_A_TYPE: usize = 2;

/// A word that more files have is the SDK's, or the name of a usual attribute.
const MAX_FILES_OF_A_VALUE: usize = 24;

#[derive(Default)]
pub struct Words {
    /// The files that have each.
    index: HashMap<Arc<str>, Vec<u32>>,
    /// Each file's, in the order of its code.
    files: Vec<Vec<Arc<str>>>,
    mentions: usize,
}

impl Words {
    pub(super) fn add_file(&mut self, mut texts: Vec<String>) {
        texts.truncate(MAX_MENTIONS - self.mentions);
        self.mentions += texts.len();
        let file = self.files.len() as u32;
        let note = |text: String| {
            let entry = self.index.entry(text.into());
            let word = entry.key().clone();
            let files = entry.or_default();
            files.extend((files.last() != Some(&file)).then_some(file));
            word
        };
        let words = texts.into_iter().map(note).collect();
        self.files.push(words);
    }

    /// Those of the files that are most about these names, without the usual ones.
    pub fn around(&self, names: &BTreeSet<&str>) -> Vec<Arc<str>> {
        let mut scores = BTreeMap::<u32, f64>::new();
        for files in names.iter().filter_map(|name| self.index.get(*name)) {
            files.iter().for_each(|it| *scores.entry(*it).or_default() += 1.0 / files.len() as f64);
        }
        let mut ranked = Vec::from_iter(scores);
        ranked.sort_by(|one, other| other.1.total_cmp(&one.1));
        let best = ranked.iter().take(FILES_OF_A_TYPE);
        let is_telling = |word: &&Arc<str>| {
            names.contains(&***word) || self.index[*word].len() <= MAX_FILES_OF_A_VALUE
        };
        best.flat_map(|(file, _)| &self.files[*file as usize]).filter(is_telling).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_gets_the_words_of_the_files_with_its_rarest_names() {
        let mut words = Words::default();
        let mut add = |file: &str| words.add_file(file.split(' ').map(str::to_owned).collect());
        (0..30).for_each(|_| add("name context other"));
        add("name curve context P256");
        add("curve P384");
        let around = words.around(&["name", "curve"].into()).join(" ");
        assert_eq!(around, "name curve P256 curve P384");
    }
}
