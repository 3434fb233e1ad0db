//! The changes that a template's `vary` can make to many places of a configuration at once.

use cty::{Type, Value};

use super::variation::blank_of;
use crate::synth::{Draft, Form, Place, Role, Synth};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blanket {
    Set,
    False,
    Empty,
    Unknown,
    OptionalUnknown,
    UnknownBlocks,
    UnknownInBlocks,
    Secrets,
}

impl Blanket {
    pub const ALL: [(Self, &str); 8] = [
        (Self::Set, "all-set"),
        (Self::False, "all-false"),
        (Self::Empty, "all-empty"),
        (Self::Unknown, "all-unknown"),
        (Self::OptionalUnknown, "all-optional-unknown"),
        (Self::UnknownBlocks, "all-blocks-unknown"),
        (Self::UnknownInBlocks, "all-unknown-in-blocks"),
        (Self::Secrets, "secrets"),
    ];

    /// Gives whether there is a point in playing the result.
    pub fn apply(self, synth: &Synth<'_>, draft: &mut Draft) -> bool {
        let mut is_changed = false;
        for place in self.places(&synth.root) {
            let present =
                || draft.at(&place.path).cloned().unwrap_or_else(|| synth.typical(&place, 0));
            let value = match self {
                Self::Set if draft.at(&place.path).is_none() => present(),
                Self::Secrets if place.sensitive => present(),
                Self::False if place.has_type(&Type::Bool) => Draft::Leaf(Value::Bool(false)),
                Self::Unknown | Self::UnknownBlocks | Self::UnknownInBlocks => present().unknown(),
                Self::OptionalUnknown if !place.is_required() => present().unknown(),
                Self::Empty => match blank_of(&place).filter(|_| !place.is_required()) {
                    Some(blank) => blank,
                    None => continue,
                },
                Self::Set | Self::Secrets | Self::False | Self::OptionalUnknown => continue,
            };
            synth.set(draft, &place.path, value);
            is_changed = true;
        }
        // A provider's own secrets can leak in any call.
        is_changed || self == Self::Secrets
    }

    fn places<'s>(self, root: &Place<'s>) -> Vec<Place<'s>> {
        let inside = |object: &Place<'s>, blocks: bool| {
            let children = object.children().into_iter().filter(|place| !place.is_deprecated());
            children.filter(move |place| matches!(place.role, Role::Blocks(_)) == blocks)
        };
        match self {
            Self::UnknownBlocks => inside(root, true).collect(),
            Self::UnknownInBlocks => {
                let objects = inside(root, true).filter_map(|blocks| match blocks.form {
                    Form::Object(_) => Some(blocks),
                    _ => blocks.element(),
                });
                objects.flat_map(|object| inside(&object, false)).collect()
            }
            _ => inside(root, false).collect(),
        }
    }
}
