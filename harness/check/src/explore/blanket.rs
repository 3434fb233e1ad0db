//! The changes that a template's `vary` can make to many places of a configuration at once.

use cty::{Type, Value};

use super::values::HUGE;
use super::variation::blank_of;
use crate::synth::{Draft, Form, Place, Role, Synth};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blanket {
    Set,
    False,
    Empty,
    Huge,
    Unknown,
    OptionalUnknown,
    UnknownBlocks,
    UnknownInBlocks,
    Secrets,
}

impl Blanket {
    pub const ALL: [(Self, &str); 9] = [
        (Self::Set, "all-set"),
        (Self::False, "all-false"),
        (Self::Empty, "all-empty"),
        (Self::Huge, "all-huge-and-unknown"),
        (Self::Unknown, "all-unknown"),
        (Self::OptionalUnknown, "all-optional-unknown"),
        (Self::UnknownBlocks, "all-blocks-unknown"),
        (Self::UnknownInBlocks, "all-unknown-in-blocks"),
        (Self::Secrets, "secrets"),
    ];

    /// Gives whether there is a point in playing the result.
    pub fn apply(self, synth: &Synth<'_>, draft: &mut Draft) -> bool {
        self.apply_in(synth, &synth.root, draft)
    }

    pub fn apply_in(self, synth: &Synth<'_>, object: &Place<'_>, draft: &mut Draft) -> bool {
        let mut is_changed = false;
        for place in self.places(object, draft) {
            let present =
                || draft.at(&place.path).cloned().unwrap_or_else(|| synth.typical(&place, 0));
            let value = match self {
                Self::Set if draft.at(&place.path).is_none() => present(),
                Self::Secrets if place.sensitive => present(),
                Self::False if place.has_type(&Type::Bool) => Draft::Leaf(Value::Bool(false)),
                Self::Unknown | Self::UnknownBlocks | Self::UnknownInBlocks => present().unknown(),
                Self::OptionalUnknown if !place.is_required() => present().unknown(),
                Self::Huge if place.has_type(&Type::Number) => match HUGE.parse() {
                    Ok(number) => Draft::Leaf(Value::Number(number)),
                    Err(_) => continue,
                },
                // The legacy SDK validates nothing in a block that holds an unknown value.
                Self::Huge => present().unknown(),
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

    fn places<'s>(self, root: &Place<'s>, draft: &Draft) -> Vec<Place<'s>> {
        let inside = |object: &Place<'s>, blocks: bool| {
            let children = object.children().into_iter().filter(|place| !place.is_deprecated());
            children.filter(move |place| matches!(place.role, Role::Blocks(_)) == blocks)
        };
        match self {
            Self::Huge => {
                let numbers = in_written_objects(root, draft, &|it| it.has_type(&Type::Number));
                let is_written_text =
                    |it: &Place<'_>| it.has_type(&Type::String) && draft.at(&it.path).is_some();
                let texts = in_written_objects(root, draft, &is_written_text);
                if numbers.is_empty() { numbers } else { [numbers, texts].concat() }
            }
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

/// The wanted places in the objects that the draft has, at any depth.
fn in_written_objects<'s>(
    place: &Place<'s>,
    draft: &Draft,
    is_wanted: &dyn Fn(&Place<'_>) -> bool,
) -> Vec<Place<'s>> {
    if is_wanted(place) {
        return vec![place.clone()];
    }
    let inside = draft.at(&place.path).map(|_| place.children()).unwrap_or_default();
    inside.iter().flat_map(|child| in_written_objects(child, draft, is_wanted)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Kind, Subject};
    use crate::play::testing::stage_with;

    #[test]
    fn huge_numbers_go_into_the_blocks_that_are_there_and_add_none() {
        let stage = stage_with("");
        let thing = Subject::new(Kind::Resource, "specimen_thing");
        let synth = Synth::new(&stage.providers[0].schema.types[&thing].block);
        let mut draft = synth.minimal();
        let paths = |draft: &Draft| {
            Vec::from_iter(
                Blanket::Huge.places(&synth.root, draft).iter().map(|it| it.path.to_string()),
            )
        };
        assert!(!paths(&draft).contains(&"rule[0].port".to_owned()));
        let rule = synth.root.child(&cty::Step::Attribute("rule".into())).unwrap();
        synth.set(&mut draft, &rule.path, synth.typical(&rule, 0));
        assert!(
            ["name", "size", "rule[0].port"]
                .iter()
                .all(|it| paths(&draft).contains(&(*it).to_owned()))
        );
    }
}
