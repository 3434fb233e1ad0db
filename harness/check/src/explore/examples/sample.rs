//! A configuration as a repository has it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::model::Redactor;
use crate::play::FileSecrets;
use crate::scenario::{Config, Module, Reference, Source, parse_module};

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
    /// The `.tf` files beside a page or a test, whose secrets it may repeat.
    pub(super) beside: Option<Arc<Self>>,
    /// The first module that declares each.
    lenders: HashMap<Reference, usize>,
    /// For the release under test, and for the old one.
    pub(super) secrets: [OnceLock<FileSecrets>; 2],
}

impl Neighbourhood {
    fn new(folder: &Path, modules: Vec<Module>, beside: Option<Arc<Self>>) -> Self {
        let declared = |(index, Module { config, .. }): (usize, &Module)| {
            let variables = config.variables.iter().map(|it| Reference::Variable(it.name.clone()));
            let locals = config.locals.iter().map(|it| Reference::Local(it.name.clone()));
            let objects = config.objects.iter().map(|it| Reference::Object(it.address.clone()));
            Vec::from_iter(variables.chain(locals).chain(objects).map(|it| (it, index)))
        };
        let lenders = modules.iter().enumerate().rev().flat_map(declared).collect();
        Self { folder: folder.into(), modules, beside, lenders, secrets: Default::default() }
    }

    pub(super) fn lender_of(&self, reference: &Reference) -> Option<&Config> {
        Some(&self.modules[*self.lenders.get(reference)?].config)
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

/// A neighbourhood as text. To keep every test parsed would take too much memory.
pub struct Unparsed {
    folder: PathBuf,
    pub sources: Vec<Arc<Source>>,
    beside: Option<Arc<Neighbourhood>>,
    pub(super) secrets: [OnceLock<Redactor>; 2],
}

impl Unparsed {
    pub fn new(folder: &Path, sources: &[Arc<Source>], beside: Option<Arc<Neighbourhood>>) -> Self {
        Self { folder: folder.into(), sources: sources.into(), beside, secrets: Default::default() }
    }

    pub fn parse(&self) -> Neighbourhood {
        let modules = self.sources.iter().map(parse_module).collect();
        Neighbourhood::new(&self.folder, modules, self.beside.clone())
    }
}

/// Those of one type.
#[derive(Default)]
pub struct ImportIds {
    pub ids: Vec<String>,
    /// Where they are from, and the type's examples. An id may repeat a secret of any.
    pub(super) origins: Vec<Arc<Unparsed>>,
}

impl ImportIds {
    pub fn check_against(&mut self, origin: &Arc<Unparsed>) {
        if !self.origins.last().is_some_and(|it| Arc::ptr_eq(it, origin)) {
            self.origins.push(origin.clone());
        }
    }
}
