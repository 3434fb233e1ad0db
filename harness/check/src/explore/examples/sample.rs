//! A configuration as a repository has it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::play::SecretPlaces;
use crate::scenario::Module;

/// With a number, it stands for what only running a test would tell. It is valid in a name too.
pub const HOLE: &str = "madeup";

/// What it means if a sample is not valid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Authority {
    /// Users copy it.
    Documentation,
    /// Nothing, as in a guide to an upgrade.
    Aside,
    /// Perhaps only that we filled its holes badly.
    Test,
}

/// The files of a folder, the blocks of a page, or the steps of a test.
pub struct Neighbourhood {
    pub folder: PathBuf,
    pub modules: Vec<Module>,
    /// For the release under test, and for the old one.
    pub(super) secrets: [OnceLock<SecretPlaces>; 2],
}

impl Neighbourhood {
    pub fn new(folder: &Path, modules: Vec<Module>) -> Self {
        Self { folder: folder.into(), modules, secrets: Default::default() }
    }
}

#[derive(Clone)]
pub struct Sample {
    pub name: String,
    pub authority: Authority,
    pub neighbourhood: Arc<Neighbourhood>,
    /// Of the neighbourhood's modules.
    pub steps: Range<usize>,
}

impl Sample {
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.neighbourhood.modules[self.steps.clone()].iter()
    }
}
