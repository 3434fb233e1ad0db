//! What was found in a repository.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::explore::{ImportIds, Neighbourhood, Sample};
use crate::scenario::{Address, ProviderBlock, Source};

#[derive(Default)]
pub struct Repository {
    pub files: Vec<PathBuf>,
    /// Those of `.tf` files, which may name the files beside them.
    pub folders: Vec<PathBuf>,
    /// All of the documentation, and the tests that `seeds` names.
    pub samples: Vec<Sample>,
    /// The objects that are played with their types, each after the index of its sample.
    pub seeds: Vec<(usize, Address)>,
    pub providers: Vec<(ProviderBlock, Arc<Neighbourhood>)>,
    /// By the name of the type.
    pub import_ids: BTreeMap<String, ImportIds>,
    pub skipped: Vec<Skipped>,
    /// How many tests have a configuration, and how many have one that we could not put together.
    pub tests: usize,
    pub lost_tests: usize,
}

/// A file, or a part of one, that could not be read.
pub struct Skipped {
    pub remark: String,
    pub(super) is_configuration: bool,
    pub(super) source: Option<Arc<Source>>,
}

impl Skipped {
    /// Only the words of a broken file tell which types it is about. A page or a test may be about none.
    pub fn may_be_about(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let ends_word = |it: char| !it.is_alphanumeric() && it != '_' && it != '-';
        self.is_configuration
            && self.source.as_ref().is_none_or(|source| source.text.split(ends_word).any(is_wanted))
    }
}
