//! APIs in which a request names an action, such as `CreateItem`, and its fields say on what.

use serde_json::Value as Json;

use super::rest::Verb;
use super::turn::Turn;
use super::words::{Fields, is_naming, plain, singular, text_of};
use super::world::{Found, Object, World};
use crate::model::vendors::VENDORS;
use crate::model::{Operation, pattern};

pub(super) fn verb_of(action: &str) -> Verb {
    match () {
        () if pattern!(&VENDORS.replies.reading_action).is_match(action) => Verb::Read,
        () if pattern!(&VENDORS.replies.creating_action).is_match(action) => Verb::Post,
        () if pattern!(&VENDORS.replies.deleting_action).is_match(action) => Verb::Delete,
        () => Verb::Put,
    }
}

/// The object that the fields name, by its id or else by another of its values.
fn named(world: &World, noun: &str, fields: &Fields) -> Option<usize> {
    let naming = fields.iter().filter(|(name, _)| is_naming(&singular(&plain(name))));
    let values =
        naming.flat_map(|(_, it)| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    let values = Vec::from_iter(values.filter_map(text_of));
    let is_kin = |it: &Object| it.path.first().is_some_and(|own| own == noun);
    (world.position(|it| is_kin(it) && values.iter().any(|value| it.is_called(value))))
        .or_else(|| world.position(is_kin))
        .or_else(|| world.position(|it| values.iter().any(|value| it.has_id(value))))
        .or_else(|| world.position(|it| values.iter().any(|value| it.is_called(value))))
}

/// Gives the action's verb and noun too.
pub(super) fn perform(turn: &mut Turn<'_>, action: &str, fields: Fields) -> (Verb, String, Found) {
    let noun = pattern!("^(Batch|Admin)?[A-Za-z][a-z]*").replace(action, "").into_owned();
    let (verb, kind) = (verb_of(action), singular(&plain(&noun)));
    let found = match verb {
        Verb::Read => read(turn, &kind, fields),
        _ => Found::One(write(turn.world, verb, kind, fields)),
    };
    (verb, noun, found)
}

pub(super) fn read(turn: &mut Turn<'_>, kind: &str, mut fields: Fields) -> Found {
    let position = named(turn.world, kind, &fields);
    turn.doubts.has_guessed.set(position.is_none_or(|it| turn.world.objects[it].path != [kind]));
    let world = &*turn.world;
    let object = match position.map(|it| &world.objects[it]) {
        _ if world.is_before_writes() && turn.manner.is_strict => return Found::Nothing,
        _ if world.is_before_writes() => Some(Object::default()),
        Some(object) => Some(object.clone()).filter(|it| !it.is_gone || turn.shows_gone()),
        None => world.last_written(),
    };
    fields.extend(filters(&fields));
    // The other fields say how to list, and what to include.
    fields.retain(|name, value| {
        is_naming(&singular(&plain(name))) && !matches!(value, Json::Bool(_))
    });
    object.map_or(Found::Nothing, |mut object| {
        for (name, value) in fields {
            let one = value.as_array().and_then(|it| it.first().cloned());
            object
                .fields
                .entry(if one.is_some() { singular(&name) } else { name })
                .or_insert(one.unwrap_or(value));
        }
        Found::One(object)
    })
}

/// What the object must be like to be listed, by the last word of each filter's name.
fn filters(fields: &Fields) -> Fields {
    let all = fields
        .iter()
        .filter(|(name, _)| singular(&plain(name)) == "filter")
        .filter_map(|(_, it)| it.as_array())
        .flatten();
    let pair = |filter: &Json| {
        let value = filter.get("Values").or(filter.get("Value"))?.get(0)?;
        Some((filter["Name"].as_str()?.rsplit('.').next()?.to_owned(), value.clone()))
    };
    all.filter_map(pair).collect()
}

fn write(world: &mut World, verb: Verb, kind: String, fields: Fields) -> Object {
    let is_new = world.is_in(Operation::Create) && (verb == Verb::Post || !world.has_written);
    let known =
        named(world, &kind, &fields).or_else(|| world.position(|_| true)).filter(|_| !is_new);
    let position = known
        .unwrap_or_else(|| world.add(Object { path: vec![kind.clone()], ..Object::default() }));
    world.has_written = true;
    world.created = Some(world.objects[position].serial).filter(|_| is_new && verb == Verb::Post);
    let is_whole = world.is_in(Operation::Delete)
        && world.objects[position].path.first().is_some_and(|own| {
            // A delete may first take parts off, as `DeleteItemPolicy` does before `DeleteItem`.
            kind == *own || !kind.starts_with(own.as_str())
        });
    match verb {
        Verb::Delete if is_whole => world.remove(position),
        Verb::Delete => {}
        _ => world.objects[position].merge(fields),
    }
    world.objects[position].clone()
}
