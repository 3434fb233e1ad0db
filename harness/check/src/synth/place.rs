//! The places in a configuration where something can be written.

use std::collections::VecDeque;

use cty::{Path, Step, Text, Type};

use crate::model::schema::{Attribute, Block, NestedBlock, Nesting, Shape};

/// Some schemas are recursive in all but name, with millions of places.
const MAX_PLACES: usize = 2_000;

/// The key of the one element that a generated map has.
pub const MAP_KEY: &str = "key";

/// What fits in a place.
#[derive(Clone, Copy, Debug)]
pub enum Form<'s> {
    Typed(&'s Type),
    Object(&'s Block),
    /// A list, set or map of objects.
    Many(Nesting, &'s Block),
}

#[derive(Clone, Copy, Debug)]
pub enum Role<'s> {
    Root,
    Attribute(&'s Attribute),
    /// All blocks of one name.
    Blocks(&'s NestedBlock),
    /// One of a list, set or map of blocks.
    BlockElement,
    /// An element of a collection or tuple.
    Element,
    /// An attribute of an object type, which can be null but not left out.
    Field,
}

#[derive(Clone, Debug)]
pub struct Place<'s> {
    pub path: Path,
    pub form: Form<'s>,
    pub role: Role<'s>,
    /// The name and the description of the nearest attribute or block.
    pub name: Text,
    pub description: &'s str,
    pub sensitive: bool,
}

fn nested(nesting: Nesting, block: &Block) -> Form<'_> {
    match nesting {
        Nesting::Single | Nesting::Group => Form::Object(block),
        _ => Form::Many(nesting, block),
    }
}

impl<'s> Place<'s> {
    pub fn root(block: &'s Block) -> Self {
        let (form, role) = (Form::Object(block), Role::Root);
        Self {
            path: Path::default(),
            form,
            role,
            name: Text::default(),
            description: "",
            sensitive: false,
        }
    }

    pub fn is_required(&self) -> bool {
        match self.role {
            Role::Attribute(attribute) => attribute.required,
            Role::Blocks(blocks) => blocks.min_items > 0,
            Role::Root | Role::BlockElement | Role::Element | Role::Field => true,
        }
    }

    pub fn is_deprecated(&self) -> bool {
        match self.role {
            Role::Attribute(attribute) => attribute.deprecated,
            Role::Blocks(blocks) => blocks.block.deprecated,
            _ => false,
        }
    }

    pub fn is_keyed(&self) -> bool {
        matches!(self.form, Form::Many(Nesting::Map, _) | Form::Typed(Type::Map(_)))
    }

    pub fn is_collection(&self) -> bool {
        matches!(
            self.form,
            Form::Many(..) | Form::Typed(Type::List(_) | Type::Set(_) | Type::Map(_))
        )
    }

    pub fn has_type(&self, ty: &Type) -> bool {
        matches!(self.form, Form::Typed(own) if own == ty)
    }

    /// The first element of a collection.
    pub fn element(&self) -> Option<Self> {
        let step = if self.is_keyed() { Step::Key(MAP_KEY.into()) } else { Step::Index(0) };
        self.child(&step).filter(|_| self.is_collection())
    }

    pub fn child(&self, step: &Step) -> Option<Self> {
        let inner =
            |form, role| Self { path: self.path.join(step.clone()), form, role, ..self.clone() };
        match (self.form, step) {
            (Form::Object(block), Step::Attribute(name)) => {
                let (form, role, description, sensitive) = match block.attributes.get(name) {
                    Some(attribute) if attribute.is_settable() => {
                        let form = match &attribute.shape {
                            Shape::Plain(ty) => Form::Typed(ty),
                            Shape::Nested(nesting, block) => nested(*nesting, block),
                        };
                        let hidden = attribute.sensitive || attribute.write_only;
                        (form, Role::Attribute(attribute), &attribute.description, hidden)
                    }
                    Some(_) => return None,
                    None => {
                        let blocks = block.blocks.get(name)?;
                        let form = nested(blocks.nesting, &blocks.block);
                        (form, Role::Blocks(blocks), &blocks.block.description, false)
                    }
                };
                let sensitive = sensitive || self.sensitive;
                Some(Self { name: name.clone(), description, sensitive, ..inner(form, role) })
            }
            (Form::Typed(ty), Step::Attribute(name)) => {
                let field = inner(Form::Typed(ty.attribute(name)?), Role::Field);
                Some(Self { name: name.clone(), description: "", ..field })
            }
            (Form::Object(_), _) | (Form::Many(..), Step::Attribute(_)) => None,
            (Form::Many(_, block), _) => {
                let is_block = matches!(self.role, Role::Blocks(_));
                Some(inner(
                    Form::Object(block),
                    if is_block { Role::BlockElement } else { Role::Element },
                ))
            }
            (Form::Typed(Type::Tuple(types)), Step::Index(index)) => {
                Some(inner(Form::Typed(types.get(usize::try_from(*index).ok()?)?), Role::Element))
            }
            (Form::Typed(ty), _) => Some(inner(Form::Typed(ty.element()?), Role::Element)),
        }
    }

    pub fn children(&self) -> Vec<Self> {
        let named = |name: &Text| self.child(&Step::Attribute(name.clone()));
        match self.form {
            Form::Object(block) => {
                block.attributes.keys().chain(block.blocks.keys()).filter_map(named).collect()
            }
            Form::Typed(Type::Object(object)) => {
                object.attributes.keys().filter_map(named).collect()
            }
            Form::Typed(Type::Tuple(types)) => (0..)
                .take(types.len())
                .filter_map(|index| self.child(&Step::Index(index)))
                .collect(),
            _ => self.element().into_iter().collect(),
        }
    }

    /// The place at a path as providers write it: they leave out indexes, add ones that mean
    /// nothing, and stop at sets. Gives the deepest place on the way, and whether it is the end.
    pub fn follow(&self, steps: &[Step]) -> (Self, bool) {
        let mut place = self.clone();
        for step in steps {
            let next = match step {
                Step::Attribute(_) if place.is_collection() => {
                    place.element().and_then(|e| e.child(step))
                }
                Step::Attribute(_) => place.child(step),
                Step::Key(_) if place.is_keyed() => place.child(step),
                Step::Index(0..=64) if !place.is_keyed() => {
                    place.child(step).or(Some(place.clone()))
                }
                _ => place.element(),
            };
            match next {
                Some(next) => place = next,
                None => return (place, false),
            }
        }
        (place, true)
    }
}

/// Every place below the root, the shallow ones first.
pub fn places(block: &Block) -> Vec<Place<'_>> {
    let mut found = Vec::new();
    let mut queue: VecDeque<Place<'_>> = Place::root(block).children().into();
    while let Some(place) = queue.pop_front().filter(|_| found.len() < MAX_PLACES) {
        if found.len() + queue.len() < MAX_PLACES {
            queue.extend(place.children());
        }
        found.push(place);
    }
    found
}
