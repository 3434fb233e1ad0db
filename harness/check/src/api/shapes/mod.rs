//! The types of a Go provider, read from its binary. They tell what its client can decode.

mod shape;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

pub use self::shape::{Field, Form, Shape, plain};
use crate::elf::Image;
use crate::elf::descriptor::{Descriptors, Header, read_whole};
use crate::model::vendors::VENDORS;
use crate::model::{pattern, stable_hash};

/// Sections that only a Go program has.
const GO_MARKS: [&[u8]; 2] = [b".go.buildinfo", b".note.go.buildid"];
/// The largest provider has a fifth of this.
const MAX_TYPES: usize = 2_000_000;
const MAX_NAMESAKES: usize = 200;
const MAX_CACHED: usize = 60_000;

/// Has none for a program in another language.
#[derive(Default)]
pub struct Shapes {
    program: Option<PathBuf>,
    is_of_go: OnceLock<bool>,
    index: OnceLock<Option<Index>>,
    cache: Mutex<HashMap<u64, Arc<Shape>>>,
}

struct Index {
    descriptors: Descriptors,
    /// The hash of each name with its type's address, sorted.
    by_name: Vec<(u64, u64)>,
    /// The package and the name of each error that says an object isn't there.
    absences: Vec<(String, String)>,
}

impl Index {
    fn read(program: &Path) -> Option<Self> {
        let mut containers = Vec::new();
        let descriptors = Descriptors::find(program, |address, header| {
            containers
                .extend((header.is_container() && containers.len() < MAX_TYPES).then_some(address));
        })?;
        let mut index = Self { descriptors, by_name: Vec::new(), absences: Vec::new() };
        containers.into_iter().for_each(|address| _ = index.add(address));
        index.by_name.sort_unstable();
        index.absences.sort();
        Some(index)
    }

    fn add(&mut self, address: u64) -> Option<()> {
        let name =
            self.descriptors.name_of(Header(&read_whole(&self.descriptors.image, address)?))?;
        self.by_name.push((stable_hash(&[&name]), address));
        let (_, short) = name
            .split_once('.')
            .filter(|(_, it)| pattern!(&VENDORS.replies.absence_type).is_match(it))?;
        self.absences.push((self.descriptors.package_of(address)?, short.to_owned()));
        Some(())
    }
}

impl Shapes {
    /// Reads nothing until a type is asked for.
    pub fn of(program: Option<&Path>) -> Self {
        Self { program: program.map(Path::to_owned), ..Self::default() }
    }

    /// Takes a second for a large provider, which a request should not have to wait.
    pub fn prepare(&self) {
        self.index();
    }

    pub fn is_of_go(&self) -> bool {
        let is_marked =
            |program| Image::of_sections(program, &GO_MARKS).is_some_and(|it| !it.is_empty());
        *self.is_of_go.get_or_init(|| self.program.as_deref().is_some_and(is_marked))
    }

    fn index(&self) -> Option<&Index> {
        self.index.get_or_init(|| Index::read(self.program.as_ref()?)).as_ref()
    }

    pub(super) fn at(&self, address: u64) -> Arc<Shape> {
        if let Some(known) = self.cache.lock().get(&address) {
            return Arc::clone(known);
        }
        let shape = self.index().and_then(|index| Shape::read(&index.descriptors, address, 0));
        let (shape, mut cache) = (Arc::new(shape.unwrap_or_default()), self.cache.lock());
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(address, Arc::clone(&shape));
        shape
    }

    /// The types that Go prints so. Packages may share a name.
    pub(super) fn named(&self, name: &str) -> Vec<Arc<Shape>> {
        if name.is_empty() {
            return Vec::new();
        }
        let around = |prefix: &str, form: fn(u64) -> Form| {
            let inner = self.addresses(name.strip_prefix(prefix)?.trim_start_matches('*'));
            Some(inner.map(|it| Arc::new(Shape { form: form(it), ..Shape::default() })).collect())
        };
        (around("[]", Form::List).or_else(|| around("map[string]", Form::Map))).unwrap_or_else(
            || self.addresses(name.trim_start_matches('*')).map(|it| self.at(it)).collect(),
        )
    }

    fn addresses(&self, name: &str) -> impl Iterator<Item = u64> + use<'_> {
        let (all, hash) =
            (self.index().map_or(&[][..], |index| &index.by_name), stable_hash(&[name]));
        let from_first = all[all.partition_point(|it| it.0 < hash)..].iter();
        from_first.take_while(move |it| it.0 == hash).take(MAX_NAMESAKES).map(|it| it.1)
    }

    /// The errors for a missing object, in the packages below the one of this name.
    pub(super) fn absences(&self, package: &str) -> Vec<&str> {
        let (all, part) =
            (self.index().map_or(&[][..], |index| &index.absences), format!("/{package}/"));
        all.iter().filter(|(path, _)| path.contains(&part)).map(|(_, name)| name.as_str()).collect()
    }

    /// Shapes without a binary. Each has its position as its address.
    #[cfg(test)]
    pub(super) fn listing(shapes: Vec<Shape>) -> Self {
        let hashes = (0..).zip(&shapes).map(|(address, it)| (stable_hash(&[&it.name]), address));
        let mut by_name = Vec::from_iter(hashes);
        by_name.sort_unstable();
        let descriptors = Descriptors {
            image: Image::of_sections(
                &std::env::current_exe().unwrap(),
                &crate::elf::descriptor::SECTIONS,
            )
            .unwrap(),
            base: 0,
        };
        Self {
            is_of_go: OnceLock::new(),
            program: None,
            index: Some(Index { descriptors, by_name, absences: Vec::new() }).into(),
            cache: Mutex::new((0..).zip(shapes.into_iter().map(Arc::new)).collect()),
        }
    }
}
