//! Pours objects into the Go type that a client decodes its reply into.

use std::cell::Cell;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value as Json, json};

use super::invent::Inventor;
use super::unshaped;
use super::words::{self, Fields, plain, singular, text_of};
use super::world::Object;
use crate::api::shapes::{Field, Form, Shape, Shapes};
use crate::model::dialect::{Detail, Dialect};
use crate::model::vendors::VENDORS;

/// Of what is made up, and of what was sent.
const MAX_INVENTED_DEPTH: usize = 4;
const MAX_DEPTH: usize = 32;
/// About how many bytes one reply has room for.
const ROOM: usize = 8 << 20;
/// Some types reach thousands of others. So many nested objects are made up at each depth.
const INVENTED_OBJECTS: [usize; MAX_INVENTED_DEPTH] = [24, 24, 16, 8];
const FIELD_BYTES: usize = 24;

/// Puts a field's value into a reply under the names that the protocol has for it.
pub(super) type Spelling<'a> = &'a dyn Fn(&mut Fields, Spelt<'_>);

pub(super) struct Spelt<'a> {
    pub name: &'a str,
    pub shape: &'a Shape,
    pub value: Json,
    pub depth: usize,
}

pub(super) fn as_tagged(fields: &mut Fields, field: Spelt<'_>) {
    fields.insert(field.name.to_owned(), field.value);
}

pub(super) struct Filler<'a> {
    shapes: &'a Shapes,
    inventor: &'a Inventor<'a>,
    spelling: Spelling<'a>,
    room: Cell<usize>,
    objects_left: [Cell<usize>; MAX_INVENTED_DEPTH],
}

/// What a struct is filled from.
#[derive(Clone, Copy)]
struct Source<'a> {
    /// By `plain` names.
    sent: &'a BTreeMap<String, &'a Json>,
    object: &'a Object,
    /// What a list of the reply's objects holds. Absent inside such an object.
    all: Option<&'a [Object]>,
    depth: usize,
}

fn by_plain_name<'a>(
    fields: impl Iterator<Item = (&'a String, &'a Json)>,
) -> BTreeMap<String, &'a Json> {
    fields.map(|(name, it)| (plain(name), it)).collect()
}

/// A request may wrap its object, as in `{ "item": { .. } }`.
fn known_of(object: &Object) -> BTreeMap<String, &Json> {
    let wrapped =
        object.fields.values().filter_map(Json::as_object).filter(|_| object.fields.len() <= 3);
    by_plain_name(object.context.iter().chain(wrapped.flatten()).chain(&object.fields))
}

fn is_scalar(shape: &Shape) -> bool {
    !matches!(shape.form, Form::List(_) | Form::Map(_) | Form::Struct(_) | Form::Any)
}

impl<'a> Filler<'a> {
    pub fn new(shapes: &'a Shapes, inventor: &'a Inventor<'a>, spelling: Spelling<'a>) -> Self {
        Self {
            shapes,
            inventor,
            spelling,
            room: ROOM.into(),
            objects_left: INVENTED_OBJECTS.map(Cell::new),
        }
    }

    /// Gives nothing if there is no object, and the shape has no list to be empty.
    pub fn reply(&self, shape: &Shape, objects: &[Object]) -> Option<Json> {
        self.all(shape, objects, 0)
    }

    fn all(&self, shape: &Shape, objects: &[Object], depth: usize) -> Option<Json> {
        match (&shape.form, objects.last()) {
            (Form::List(element), _) => {
                Some(self.each(&self.shapes.at(*element), objects, "name", depth).into())
            }
            (Form::Map(element), _) if !self.shapes.at(*element).fields().is_empty() => {
                Some(self.by_name(&self.shapes.at(*element), objects, depth + 1).into())
            }
            (Form::Any, _) if self.inventor.carries_list => {
                Some(self.each(shape, objects, "", depth).into())
            }
            (Form::Struct(_), Some(last)) => Some(self.object(shape, last, Some(objects), 0)),
            (Form::Struct(fields), None) if self.is_envelope(shape) => {
                let (lists, mut reply) = (
                    Vec::from_iter(fields.iter().filter(|it| self.lists_objects(it))),
                    Fields::new(),
                );
                lists.iter().for_each(|it| self.put(&mut reply, it, json!([]), 0));
                (!lists.is_empty()).then(|| reply.into())
            }
            (Form::Map(_) | Form::Any, Some(last)) => self.unshaped(last),
            (_, last) => self.inventor.scalar("id", shape, "", last?).or(Some(json!(true))),
        }
    }

    fn each(&self, element: &Shape, objects: &[Object], field: &str, depth: usize) -> Vec<Json> {
        let one = |object| match element.form {
            Form::Struct(_) => Some(self.object(element, object, None, depth)),
            Form::Map(_) | Form::Any => self.unshaped(object),
            _ if words::is_naming(field) => self.inventor.scalar(field, element, field, object),
            _ => self.inventor.scalar("name", element, "", object),
        };
        objects.iter().filter_map(one).collect()
    }

    fn unshaped(&self, object: &Object) -> Option<Json> {
        let whole =
            Json::from((self.room.get() > 0).then(|| unshaped::object(self.inventor, object))?);
        self.take_room(whole.to_string().len()).then_some(whole)
    }

    /// Some APIs end each key with a slash.
    fn by_name(&self, element: &Shape, objects: &[Object], depth: usize) -> Fields {
        let entries = objects.iter().flat_map(|object| {
            let name = object.key.clone().unwrap_or_else(|| self.inventor.name(object));
            [format!("{name}/"), name].map(|key| (key, self.object(element, object, None, depth)))
        });
        entries.collect()
    }

    fn object(&self, shape: &Shape, object: &Object, all: Option<&[Object]>, depth: usize) -> Json {
        self.structure(shape, Source { sent: &known_of(object), object, all, depth }, true)
    }

    /// Whether the struct only carries the objects, and is none itself.
    fn is_envelope(&self, shape: &Shape) -> bool {
        let tells = |field: &&Field| {
            let name = &field.plain;
            is_scalar(&self.shapes.at(field.shape))
                && !words::is_about_reply(name)
                && !words::is_unwanted(name)
        };
        let telling = Vec::from_iter(shape.fields().iter().filter(tells));
        let has_objects = shape.fields().iter().any(|it| self.is_named_for_objects(it));
        telling.len() <= 1 && (has_objects || telling.iter().all(|it| !words::is_naming(&it.plain)))
    }

    fn is_named_for_objects(&self, field: &Field) -> bool {
        let (name, noun) = (singular(&field.plain), &self.inventor.noun);
        let mut usual = VENDORS.replies.envelopes.iter().chain(&VENDORS.replies.list_envelopes);
        let is_named = !noun.is_empty() && (name.starts_with(noun) || noun.ends_with(&name));
        !is_scalar(&self.shapes.at(field.shape))
            && (is_named || usual.any(|it| singular(it) == name))
    }

    fn lists_objects(&self, field: &Field) -> bool {
        let name = &field.plain;
        matches!(self.shapes.at(field.shape).form, Form::List(_))
            && !words::is_unwanted(name)
            && !name.contains("tag")
    }

    /// `is_object` is false for a part of one.
    fn structure(&self, shape: &Shape, source: Source<'_>, is_object: bool) -> Json {
        let (owner, mut reply) = (plain(shape.short_name()), Fields::new());
        let may_carry = is_object && source.depth < MAX_INVENTED_DEPTH;
        let (is_envelope, omits) =
            (may_carry && self.is_envelope(shape), &self.inventor.dialect.omits);
        for field in shape.fields() {
            let (name, inner) = (&field.plain, self.shapes.at(field.shape));
            let is_omitted = !omits.is_empty()
                && (omits.contains(name) || omits.contains(&plain(inner.short_name())));
            if is_omitted || !self.take_room(FIELD_BYTES) {
                continue;
            }
            let sent = self.sent_for(name, &inner, &owner, source);
            let carries = may_carry
                && !is_scalar(&inner)
                && !words::is_unwanted(name)
                && (is_envelope || self.is_named_for_objects(field));
            let value =
                (carries.then(|| self.carried(shape, field, sent, source, is_envelope)).flatten())
                    .or_else(|| self.converted(sent?, &inner, source))
                    .or_else(|| self.invented(name, &inner, &owner, source));
            value.into_iter().for_each(|value| self.put(&mut reply, field, value, source.depth));
        }
        reply.into()
    }

    /// The objects, in a field of `outer` that may be there to hold them.
    fn carried(
        &self,
        outer: &Shape,
        field: &Field,
        sent: Option<&Json>,
        source: Source<'_>,
        is_envelope: bool,
    ) -> Option<Json> {
        let (name, inner) = (&field.plain, self.shapes.at(field.shape));
        let (all, depth) =
            (source.all.unwrap_or(std::slice::from_ref(source.object)), source.depth + 1);
        let has_identity = outer.fields().iter().any(|it| ["id", "name"].contains(&&*it.plain));
        match (&inner.form, sent) {
            (Form::Map(_) | Form::Any, _)
                if VENDORS.replies.envelopes.contains(name) && !has_identity =>
            {
                self.all(&inner, all, depth)
            }
            (Form::Any, None)
                if VENDORS.replies.list_envelopes.contains(name) && source.depth == 0 =>
            {
                Some(self.each(&inner, all, "", depth).into())
            }
            (Form::Struct(fields), _) if fields.is_empty() => None,
            (Form::Struct(_), Some(Json::Object(fields))) => {
                let mut sent = source.sent.clone();
                sent.remove(name);
                sent.extend(by_plain_name(fields.iter()));
                Some(self.structure(&inner, Source { sent: &sent, depth, ..source }, true))
            }
            // A made-up part must not pass for another object.
            (Form::Struct(_), Some(Json::String(_)) | None)
                if is_envelope || !has_identity || depth == 1 =>
            {
                Some(self.structure(&inner, Source { depth, ..source }, true))
            }
            (Form::List(element), None) if self.lists_objects(field) => {
                let is_for_all = is_envelope
                    || (source.all.is_some() && !has_identity)
                    || singular(name) == self.inventor.noun;
                is_for_all.then(|| {
                    self.each(&self.shapes.at(*element), all, &singular(name), depth).into()
                })
            }
            _ => None,
        }
    }

    fn put(&self, reply: &mut Fields, field: &Field, value: Json, depth: usize) {
        let value =
            if field.is_quoted && !value.is_string() { json!(value.to_string()) } else { value };
        (self.spelling)(
            reply,
            Spelt { name: &field.name, shape: &self.shapes.at(field.shape), value, depth },
        );
    }

    fn take_room(&self, bytes: usize) -> bool {
        self.room.replace(self.room.get().saturating_sub(bytes)) >= bytes
    }

    /// A request and a reply may differ in whether a name starts with the object's, or is in the plural.
    fn sent_for<'s>(
        &self,
        name: &str,
        shape: &Shape,
        owner: &str,
        source: Source<'s>,
    ) -> Option<&'s Json> {
        let noun = &self.inventor.noun;
        let shorter = [noun, owner].map(|it| name.strip_prefix(it).map(str::to_owned));
        let one = matches!(shape.form, Form::List(_)).then(|| singular(name));
        let of_scalar =
            shorter.into_iter().chain([Some(format!("{noun}{name}")), Some(format!("{name}s"))]);
        let others = of_scalar.filter(|_| is_scalar(shape)).chain([one]).flatten();
        let found = [name.to_owned()]
            .into_iter()
            .chain(others)
            .find_map(|it| source.sent.get(&it).copied());
        let is_unset = |it: &Json| *it == json!("") || *it == json!(0);
        // The code that reads a list runs only if that has an element. A play that is to prove a
        // fault keeps what was sent, since the user's empty list may be its cause.
        let Dialect { detail, other_values, .. } = *self.inventor.dialect;
        let is_to_fill = |it: &Json| *it == json!([]) && detail == Detail::Full && !other_values;
        found.filter(|it| {
            !it.is_null()
                && !is_to_fill(it)
                && !((name.ends_with("id") || words::is_status(name)) && is_unset(it))
        })
    }

    fn invented(&self, name: &str, shape: &Shape, owner: &str, source: Source<'_>) -> Option<Json> {
        let (dialect, deeper) =
            (self.inventor.dialect, Source { depth: source.depth + 1, all: None, ..source });
        let may_nest = source.depth < MAX_INVENTED_DEPTH;
        let nested = || {
            let left = self.objects_left.get(source.depth)?;
            left.set(left.get().checked_sub(1)?);
            Some(self.structure(shape, deeper, false))
        };
        let takes_sent = || {
            let names = shape.fields().iter().map(|it| &it.plain);
            names.filter(|it| !words::is_naming(it)).any(|it| source.sent.contains_key(it))
        };
        match &shape.form {
            _ if words::is_unwanted(name) => None,
            _ if dialect.values.contains_key(name) => {
                self.converted(&dialect.values[name], shape, source)
            }
            Form::Struct(fields) if fields.is_empty() || !may_nest => None,
            Form::Struct(_)
                if dialect.detail != Detail::Lean || words::is_status(name) || takes_sent() =>
            {
                nested()
            }
            Form::List(element) if dialect.detail == Detail::Full && may_nest => {
                let element = self.shapes.at(*element);
                Some(Vec::from_iter(self.invented(&singular(name), &element, owner, deeper)).into())
            }
            Form::List(_) if dialect.detail == Detail::Blank && !shape.decodes_itself => {
                Some(json!([]))
            }
            Form::Map(_) if dialect.detail == Detail::Full => Some(json!({})),
            _ => self.inventor.scalar(name, shape, owner, source.object),
        }
    }

    /// What was sent, in the form that the reply has for it.
    fn converted(&self, sent: &Json, shape: &Shape, source: Source<'_>) -> Option<Json> {
        let deeper = Source { depth: source.depth + 1, all: None, ..source };
        let as_it_is = || self.take_room(sent.to_string().len()).then(|| sent.clone());
        let parsed = || serde_json::from_str::<Json>(sent.as_str()?).ok();
        match (&shape.form, sent) {
            _ if source.depth >= MAX_DEPTH => None,
            (Form::Time, _) if *sent == json!("") => None,
            (Form::Any, _) | (Form::Time, Json::String(_) | Json::Number(_)) => as_it_is(),
            // A struct that decodes itself may keep what it has no field for.
            _ if shape.decodes_itself
                && (shape.fields().iter().all(|it| it.name.starts_with(char::is_uppercase))
                    || source.depth > 0 && self.inventor.dialect.detail == Detail::Lean) =>
            {
                as_it_is()
            }
            (Form::List(element), _) => {
                let element = self.shapes.at(*element);
                let items = elements(sent, &element)
                    .iter()
                    .filter_map(|it| self.converted(it, &element, deeper));
                Some(items.collect())
            }
            (_, Json::Array(items)) => self.converted(items.first()?, shape, deeper),
            (Form::Text, Json::String(_))
            | (Form::Bool, Json::Bool(_))
            | (Form::Number, Json::Number(_)) => as_it_is(),
            (Form::Text, Json::Number(_) | Json::Bool(_)) => Some(json!(sent.to_string())),
            (Form::Number, _) => parsed().filter(Json::is_number),
            (Form::Bool, _) => parsed().filter(Json::is_boolean),
            (Form::Bytes, Json::String(text)) if STANDARD.decode(text).is_ok() => as_it_is(),
            (Form::Bytes, Json::String(text)) => {
                self.take_room(text.len()).then(|| json!(STANDARD.encode(text)))
            }
            (Form::Map(element), Json::Object(entries)) => {
                let element = self.shapes.at(*element);
                Some(
                    entries
                        .iter()
                        .filter_map(|(key, it)| {
                            Some((key.clone(), self.converted(it, &element, deeper)?))
                        })
                        .collect(),
                )
            }
            (Form::Struct(_), Json::Object(fields)) => Some(self.structure(
                shape,
                Source { sent: &by_plain_name(fields.iter()), ..deeper },
                false,
            )),
            // A request names what the reply describes.
            (Form::Struct(_), _) => {
                let object = &Object { key: Some(text_of(sent)?), ..Object::default() };
                Some(self.structure(
                    shape,
                    Source { sent: &BTreeMap::new(), object, ..deeper },
                    false,
                ))
            }
            _ => None,
        }
    }
}

/// XML wraps a list's elements in a name of their own, and can't tell one element from a list of it.
fn elements<'j>(sent: &'j Json, element: &Shape) -> &'j [Json] {
    let is_field = |name: &str| element.fields().iter().any(|it| it.plain == plain(name));
    let only = sent.as_object().filter(|it| it.len() == 1).and_then(|it| it.iter().next());
    let is_open = matches!(element.form, Form::Map(_) | Form::Any);
    match only.filter(|(name, _)| !is_field(name) && !is_open).map_or(sent, |(_, inner)| inner) {
        Json::Array(items) => items,
        Json::String(text) if text.is_empty() => &[],
        one => std::slice::from_ref(one),
    }
}
