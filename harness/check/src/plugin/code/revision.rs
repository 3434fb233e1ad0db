//! Which functions of a provider differ from those of another build, in their code or in the
//! texts, tables and types that they use.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::layout::Layout;
use super::parts::{Content, Part};
use super::program::DAMAGED;
use crate::sandbox::{Breakpoints, Site};

const OTHER_TOOLCHAIN: &str =
    "the two binaries differ in their dependencies, their release of Go or their build flags";
/// Several times what the largest provider has.
pub(super) const MAX_PARTS: usize = 20_000_000;

/// Functions go by their indexes in the new build.
pub struct Revision {
    pub(super) new: Layout,
    pub(super) changed: BTreeSet<usize>,
}

/// A part of the old build, and what stands in its place in the new one.
type Pair = (Part, Part);

#[derive(Default)]
struct Pairs {
    all: Vec<Pair>,
    numbers: HashMap<Pair, usize>,
    /// For each, those that point to it.
    users: Vec<Vec<u32>>,
}

impl Pairs {
    fn number(&mut self, pair: Pair) -> usize {
        *self.numbers.entry(pair).or_insert_with(|| {
            self.all.push(pair);
            self.users.push(Vec::new());
            self.all.len() - 1
        })
    }
}

/// Gives nothing if they differ.
fn alike(old: &Layout, new: &Layout, pair: Pair) -> Option<(Content, Content)> {
    let contents = |(one, other)| {
        Some((Content::of(old, one), Content::of(new, other)))
            .filter(|(one, other)| one.is_like(other))
    };
    contents(pair).or_else(|| {
        // A number that happens to look like an address cuts an object short, in one build only.
        let (
            Part::Object { address: one, length: None },
            Part::Object { address: other, length: None },
        ) = pair
        else {
            return None;
        };
        let length = Some(old.extent(one).max(new.extent(other)));
        contents((Part::Object { address: one, length }, Part::Object { address: other, length }))
    })
}

fn changed_functions(old: &Layout, new: &Layout) -> Option<BTreeSet<usize>> {
    let open = |layout: &Layout| {
        Vec::from_iter(
            (0..layout.functions.len()).filter(|at| layout.functions[*at].name.is_some()),
        )
    };
    let namesakes = HashMap::<u64, usize>::from_iter(
        open(old).into_iter().map(|at| (old.functions[at].key, at)),
    );
    let (mut pairs, mut changed, mut differing) = (Pairs::default(), BTreeSet::new(), Vec::new());
    for index in open(new) {
        match namesakes.get(&new.functions[index].key) {
            Some(namesake) => _ = pairs.number((Part::Function(*namesake), Part::Function(index))),
            None => _ = changed.insert(index),
        }
    }
    let (mut blanks, mut next) = (HashMap::new(), 0);
    while let Some(pair) = pairs.all.get(next).copied() {
        (next < MAX_PARTS).then_some(())?;
        match (alike(old, new, pair), pair) {
            (None, _) => differing.push(next),
            (Some((one, _)), (Part::Object { address, .. }, Part::Object { address: now, .. }))
                if one.is_blank =>
            {
                // One variable has become two, or two have become one.
                for (side, other) in [((false, address), now), ((true, now), address)] {
                    let (partner, first) = *blanks.entry(side).or_insert((other, next));
                    differing
                        .extend((partner != other).then_some([first, next]).into_iter().flatten());
                }
            }
            (Some((one, other)), _) => {
                let links =
                    one.links.iter().zip(&other.links).map(|(one, other)| (one.to, other.to));
                for link in
                    links.filter(|link| matches!(link, (Part::Object { .. }, Part::Object { .. })))
                {
                    let number = pairs.number(link);
                    pairs.users[number].push(next as u32);
                }
            }
        }
        next += 1;
    }
    while let Some(number) = differing.pop() {
        if let Part::Function(index) = pairs.all[number].1 {
            changed.insert(index);
        }
        differing
            .extend(std::mem::take(&mut pairs.users[number]).into_iter().map(|it| it as usize));
    }
    Some(changed)
}

impl Revision {
    /// Fails with why the two can't be compared.
    pub fn between(old: &Path, new: &Path) -> Result<Self, &'static str> {
        let (old, new) = (Layout::read(old)?, Layout::read(new)?);
        (old.toolchain == new.toolchain).then_some(()).ok_or(OTHER_TOOLCHAIN)?;
        Ok(Self { changed: changed_functions(&old, &new).ok_or(DAMAGED)?, new })
    }

    pub fn is_empty(&self) -> bool {
        self.changed.is_empty()
    }

    /// One at the start of each function that is compared. Its line is the function's index.
    pub fn breakpoints(&self) -> Option<Arc<Breakpoints>> {
        let open = (0..).zip(&self.new.functions).filter(|(_, it)| it.name.is_some());
        let sites = Vec::from_iter(open.map(|(line, it)| Site { address: it.code.start, line }));
        let shift = self.new.image.shift_at(sites.first()?.address)?;
        Some(
            Breakpoints::new(self.new.image.file().try_clone().ok()?, self.new.entry, shift, sites)
                .into(),
        )
    }
}
