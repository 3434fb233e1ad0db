//! Whether a type has the shape that a schema asks for.

use crate::error::quoted;
use crate::{Error, Step, Type, Value};

impl Type {
    /// Every place where this type departs from `want`, in which `dynamic` matches anything.
    pub fn conformance(&self, want: &Type) -> Vec<Error> {
        let inside = |step: Step, given: &Type, want: &Type| {
            given.conformance(want).into_iter().map(move |error| error.inside(step.clone()))
        };
        match (self, want) {
            _ if *want == Type::Dynamic || self == want => Vec::new(),
            (Type::Object(given), Type::Object(want)) => {
                let (given, want) = (&given.attributes, &want.attributes);
                let extra = given.keys().filter(|name| !want.contains_key(*name));
                let missing = want.keys().filter(|name| !given.contains_key(*name));
                let mut errors: Vec<Error> = extra
                    .map(|name| format!("unsupported attribute {}", quoted(name)))
                    .chain(
                        missing.map(|name| format!("missing required attribute {}", quoted(name))),
                    )
                    .map(Error::invalid)
                    .collect();
                for (name, want) in want {
                    if let Some(given) = given.get(name) {
                        errors.extend(inside(Step::Attribute(name.clone()), given, want));
                    }
                }
                errors
            }
            (Type::Tuple(given), Type::Tuple(want)) if given.len() != want.len() => {
                let (wanted, got) = (want.len(), given.len());
                vec![Error::invalid(format!("{wanted} elements are required, but got {got}"))]
            }
            (Type::Tuple(given), Type::Tuple(want)) => (given.iter().zip(want.iter()).enumerate())
                .flat_map(|(position, (given, want))| inside(Step::index(position), given, want))
                .collect(),
            // The fault lies with every element, so the step names none.
            (Type::List(given), Type::List(want))
            | (Type::Set(given), Type::Set(want))
            | (Type::Map(given), Type::Map(want)) => {
                inside(Step::SetElement, given, want).collect()
            }
            _ => {
                let (want, given) = (want.friendly_name(), self.friendly_name());
                vec![Error::invalid(format!("{want} required, but received {given}"))]
            }
        }
    }

    /// The name that core's messages use, such as `list of object`.
    pub fn friendly_name(&self) -> String {
        match self {
            Self::List(element) => format!("list of {}", element.friendly_name()),
            Self::Set(element) => format!("set of {}", element.friendly_name()),
            Self::Map(element) => format!("map of {}", element.friendly_name()),
            Self::Tuple(_) => "tuple".into(),
            Self::Object(_) => "object".into(),
            Self::Dynamic => "dynamic".into(),
            _ => self.to_string(),
        }
    }
}

impl Value {
    /// [`Type::conformance`] of this value's type.
    pub fn conformance(&self, want: &Type) -> Vec<Error> {
        if self.has_type(want) { Vec::new() } else { self.ty().conformance(want) }
    }

    /// `self.ty() == *ty`, without building the type.
    pub fn has_type(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Self::Null(own) | Self::Unknown(own, _), _) => own == ty,
            (Self::Bool(_), Type::Bool)
            | (Self::Number(_), Type::Number)
            | (Self::String(_), Type::String) => true,
            (Self::List(own, _), Type::List(element))
            | (Self::Set(own, _), Type::Set(element))
            | (Self::Map(own, _), Type::Map(element)) => own == element,
            (Self::Tuple(items), Type::Tuple(types)) => {
                items.len() == types.len()
                    && items.iter().zip(types.iter()).all(|(item, ty)| item.has_type(ty))
            }
            (Self::Object(entries), Type::Object(object)) => {
                object.optional.is_empty()
                    && entries.len() == object.attributes.len()
                    && (entries.iter().zip(&object.attributes))
                        .all(|((key, item), (name, ty))| key == name && item.has_type(ty))
            }
            _ => false,
        }
    }

    /// This value's type, built from the parts of `likely` wherever they are right.
    fn type_sharing(&self, likely: &Type) -> Type {
        match (self, likely) {
            _ if self.has_type(likely) => likely.clone(),
            (Self::Tuple(items), Type::Tuple(types)) if items.len() == types.len() => {
                Type::tuple(items.iter().zip(types.iter()).map(|(item, ty)| item.type_sharing(ty)))
            }
            (Self::Object(entries), Type::Object(_)) => {
                Type::object(entries.iter().map(|(name, item)| {
                    let likely = likely.attribute(name).unwrap_or(&Type::Dynamic);
                    (name.clone(), item.type_sharing(likely))
                }))
            }
            _ => self.ty(),
        }
    }

    /// Gives an untyped null or unknown a type, and says whether this was one.
    pub(crate) fn adopt(&mut self, ty: &Type) -> bool {
        let (Self::Null(own @ Type::Dynamic) | Self::Unknown(own @ Type::Dynamic, _)) = self else {
            return false;
        };
        *own = ty.clone();
        true
    }
}

/// The element type that a collection of these values has: that of the first one with a type.
pub(crate) fn element_type<'a>(
    mut items: impl Iterator<Item = &'a Value>,
    declared: &Type,
) -> Type {
    let typed = items.find(|item| !item.has_type(&Type::Dynamic));
    typed.map_or(Type::Dynamic, |item| item.type_sharing(declared))
}
