//! Adapts a configuration that was made for another schema.

use cty::{Step, Type};

use super::{Draft, Form, Place, Synth};

/// Takes out what the schema lacks, puts a typical value where the type has changed, and adds
/// what is required now. Gives whether anything was changed.
pub fn fit(synth: &Synth<'_>, draft: &mut Draft) -> bool {
    fit_at(synth, &synth.root, draft)
}

fn fit_at(synth: &Synth<'_>, place: &Place<'_>, draft: &mut Draft) -> bool {
    let is_object = matches!(place.form, Form::Object(_) | Form::Typed(Type::Object(_)));
    match (&mut *draft, place.form) {
        (_, Form::Typed(Type::Dynamic)) => false,
        (Draft::Null, _) if !place.path.is_root() => false,
        (Draft::Unknown(inner), _) if !place.path.is_root() => fit_at(synth, place, inner),
        (Draft::Leaf(value), Form::Typed(ty)) if cty::convert(value, ty).is_ok() => false,
        (Draft::Entries(entries), _) if is_object || place.is_keyed() => {
            let mut is_changed = false;
            entries.retain(|name, inner| {
                let step = if is_object { Step::Attribute } else { Step::Key };
                let child = place.child(&step(name.clone()));
                is_changed |= child.as_ref().is_none_or(|child| fit_at(synth, child, inner));
                child.is_some()
            });
            for child in place.children().iter().filter(|it| is_object && it.is_required()) {
                is_changed |= !entries.contains_key(&child.name);
                entries.entry(child.name.clone()).or_insert_with(|| synth.typical(child, 0));
            }
            is_changed
        }
        (Draft::Items(items), _) if !place.is_keyed() && place.child(&Step::Index(0)).is_some() => {
            (0..).zip(items).fold(false, |is_changed, (index, item)| {
                let child = place.child(&Step::Index(index));
                child.is_some_and(|child| fit_at(synth, &child, item)) | is_changed
            })
        }
        _ => {
            *draft = synth.typical(place, 0);
            true
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::schema::{Attribute, Block, Shape};

    fn fitted(json: &str) -> (bool, String) {
        let attribute = |ty, required: bool| Attribute {
            shape: Shape::Plain(ty),
            required,
            optional: !required,
            ..Attribute::default()
        };
        let attributes = [
            ("name".into(), attribute(Type::String, true)),
            ("sizes".into(), attribute(Type::list(Type::Number), false)),
        ];
        let block = Block { attributes: attributes.into(), ..Block::default() };
        let mut draft: Draft = serde_json::from_str(json).unwrap();
        (fit(&Synth::new(&block), &mut draft), serde_json::to_string(&draft).unwrap())
    }

    #[test]
    fn odd_values_of_the_right_type_stay() {
        let text = r#"{"name":null,"sizes":{"unknown()":[null,-1]}}"#;
        assert_eq!(fitted(text), (false, text.to_owned()));
    }

    #[test]
    fn what_the_schema_has_lost_gained_or_changed_is_adapted() {
        for (old, new) in [
            (r#"{"name":"a","gone":1}"#, r#"{"name":"a"}"#),
            ("{}", r#"{"name":"example"}"#),
            ("3", r#"{"name":"example"}"#),
            (r#"{"name":["a"],"sizes":["big",7]}"#, r#"{"name":"example","sizes":[1,7]}"#),
        ] {
            assert_eq!(fitted(old), (true, new.to_owned()));
        }
    }
}
