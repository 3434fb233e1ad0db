//! The order in which a configuration's blocks depend on each other.

use std::collections::{BTreeMap, BTreeSet};

use cty::Text;

use super::state::History;
use crate::scenario::{Address, Config, Declaration, Reference, SourceError, Span};

/// Longer chains of locals and blocks than anyone writes, and short enough for the stack.
const MAX_CHAIN: usize = 256;

pub(super) struct Node<'c> {
    pub declaration: &'c Declaration,
    /// The blocks that it refers to, directly or through others.
    pub dependencies: BTreeSet<Address>,
}

impl Node<'_> {
    pub fn history(&self, created: bool) -> History {
        History {
            provider: self.declaration.meta.provider.clone(),
            dependencies: self.dependencies.clone(),
            created,
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Local(Text),
    Object(Address),
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Local(name) => write!(f, "local.{name}"),
            Self::Object(address) => address.fmt(f),
        }
    }
}

type References = Vec<(Reference, Span)>;

/// Gives the references in the provider block that a block uses.
type OfProvider<'f> = &'f dyn Fn(&Declaration) -> References;

struct Sorter<'c, 'f> {
    config: &'c Config,
    /// Absent when references to blocks are not followed.
    of_provider: Option<OfProvider<'f>>,
    done: BTreeMap<Key, BTreeSet<Address>>,
    trail: Vec<Key>,
    order: Vec<Node<'c>>,
}

/// Sorts the blocks so that each follows those that it needs, and otherwise as written.
pub(super) fn sort<'c>(
    config: &'c Config,
    of_provider: OfProvider<'_>,
) -> Result<Vec<Node<'c>>, SourceError> {
    let mut sorter = Sorter::new(config, Some(of_provider));
    for declaration in &config.objects {
        sorter.visit(Key::Object(declaration.address.clone()), &declaration.span)?;
    }
    Ok(sorter.order)
}

/// Finds cycles among the locals, which steps without any blocks evaluate too.
pub(super) fn check_locals(config: &Config) -> Result<(), SourceError> {
    let mut sorter = Sorter::new(config, None);
    for local in &config.locals {
        sorter.visit(Key::Local(local.name.clone()), &local.span)?;
    }
    Ok(())
}

impl<'c, 'f> Sorter<'c, 'f> {
    fn new(config: &'c Config, of_provider: Option<OfProvider<'f>>) -> Self {
        Self { config, of_provider, done: BTreeMap::new(), trail: Vec::new(), order: Vec::new() }
    }

    /// Gives the blocks that whoever refers to `key` comes to depend on.
    fn visit(&mut self, key: Key, from: &Span) -> Result<BTreeSet<Address>, SourceError> {
        if let Some(needed) = self.done.get(&key) {
            return Ok(needed.clone());
        }
        if let Some(start) = self.trail.iter().position(|earlier| *earlier == key) {
            let cycle: Vec<_> =
                self.trail[start..].iter().chain([&key]).map(Key::to_string).collect();
            return Err(SourceError::new(format!("reference cycle: {}", cycle.join(" -> ")), from));
        }
        if self.trail.len() >= MAX_CHAIN {
            let message = format!("references are chained more than {MAX_CHAIN} deep");
            return Err(SourceError::new(message, from));
        }
        let (declaration, references) = self.definition(&key, from)?;
        self.trail.push(key.clone());
        let mut needed = BTreeSet::new();
        for (reference, span) in references {
            match reference {
                Reference::Local(name) => needed.extend(self.visit(Key::Local(name), &span)?),
                Reference::Object(to) if self.of_provider.is_some() => {
                    needed.extend(self.visit(Key::Object(to), &span)?)
                }
                _ => {}
            }
        }
        self.trail.pop();
        if let Some(declaration) = declaration {
            self.order.push(Node { declaration, dependencies: needed.clone() });
            needed.insert(declaration.address.clone());
        }
        self.done.insert(key, needed.clone());
        Ok(needed)
    }

    fn definition(
        &self,
        key: &Key,
        from: &Span,
    ) -> Result<(Option<&'c Declaration>, References), SourceError> {
        let config = self.config;
        let found = match key {
            Key::Local(name) => {
                let local = config.locals.iter().find(|local| local.name == *name);
                local.map(|local| (None, local.value.references()))
            }
            Key::Object(address) => {
                let declaration = config.objects.iter().find(|item| item.address == *address);
                declaration.map(|declaration| {
                    let explicit = declaration.meta.depends_on.iter().cloned();
                    let mut references = declaration.references();
                    references.extend(explicit.map(|(to, span)| (Reference::Object(to), span)));
                    references.extend(self.of_provider.into_iter().flat_map(|of| of(declaration)));
                    (Some(declaration), references)
                })
            }
        };
        found.ok_or_else(|| {
            let locals = config.locals.iter().map(|local| format!("local.{}", local.name));
            let objects = config.objects.iter().map(|item| item.address.to_string());
            let names: Vec<String> = locals.chain(objects).collect();
            SourceError::new(format!("`{key}` is not declared in this step"), from)
                .with_help("each step holds the whole configuration at that moment")
                .suggesting(&key.to_string(), names.iter().map(String::as_str))
        })
    }
}
