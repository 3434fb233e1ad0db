//! The parts of a value that must not be shown.

use cty::{Path, Step};

use crate::model::schema::{Attribute, Block, Nesting};

/// What the schema says of some place in a value.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub holds: Holds<'a>,
    /// It lies in a sensitive or write-only attribute.
    pub secret: bool,
}

#[derive(Clone, Copy)]
pub enum Holds<'a> {
    Object(&'a Block),
    Objects(&'a Block),
    /// A plain attribute's value, or a part of one.
    Data,
}

impl<'a> Place<'a> {
    pub fn root(block: &'a Block) -> Self {
        Self { holds: Holds::Object(block), secret: false }
    }

    pub fn of(block: &'a Block, path: &Path) -> Self {
        path.0.iter().fold(Self::root(block), Self::enter)
    }

    pub fn enter(self, step: &Step) -> Self {
        match (self.holds, step) {
            (Holds::Object(block), Step::Attribute(name) | Step::Key(name)) => Self {
                holds: match block.child(name) {
                    Some((Nesting::Single | Nesting::Group, inner)) => Holds::Object(inner),
                    Some((_, inner)) => Holds::Objects(inner),
                    None => Holds::Data,
                },
                secret: self.secret || block.attributes.get(name).is_some_and(Attribute::is_secret),
            },
            // The value doesn't fit its schema, so there is no telling what lies here.
            (Holds::Object(_), _) => Self { holds: Holds::Data, secret: true },
            (Holds::Objects(block), _) => Self { holds: Holds::Object(block), ..self },
            (Holds::Data, _) => self,
        }
    }
}

/// A path without the keys inside secret attributes, which are part of the secret.
pub fn public_path(block: &Block, path: &Path) -> Path {
    let mut place = Place::root(block);
    let mut public = Vec::new();
    for step in &path.0 {
        match (place.secret, place.holds, step) {
            (true, Holds::Data, _) => break,
            (true, Holds::Objects(_), Step::Key(_) | Step::Attribute(_)) => {
                public.push(Step::SetElement);
            }
            _ => public.push(step.clone()),
        }
        place = place.enter(step);
    }
    Path(public)
}
