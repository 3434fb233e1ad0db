//! A reply for a client whose types tell nothing.

use serde_json::{Value as Json, json};

use super::invent::Inventor;
use super::words::{Fields, plain};
use super::world::Object;
use crate::model::dialect::{Dialect, Layout};
use crate::model::vendors::VENDORS;

/// What was sent, with an id, a name, and the fields that the dialect asks for.
pub(super) fn object(inventor: &Inventor<'_>, object: &Object) -> Fields {
    let dialect = inventor.dialect;
    inventor.doubts.has_echoed.set(true);
    let mut fields = Fields::from_iter(
        dialect.fields.iter().map(|(name, it)| (name.clone(), inventor.in_detail(it))),
    );
    fields.extend([
        ("id".to_owned(), inventor.id(object)),
        ("name".to_owned(), json!(inventor.name(object))),
    ]);
    if dialect.endpoints.values().any(|manner| !manner.awaited.is_empty()) {
        fields.extend(["status", "state"].map(|name| (name.to_owned(), json!(inventor.ready))));
    }
    let is_unset =
        |name: &str, value: &Json| name == "id" && (*value == json!("") || *value == json!(0));
    fields.extend(object.fields.clone().into_iter().filter(|(name, it)| !is_unset(name, it)));
    for (name, _) in dialect.fields.iter().filter(|(name, it)| {
        name.ends_with("_id") && it.is_string() && !object.fields.contains_key(*name)
    }) {
        fields.insert(name.clone(), inventor.id(object));
    }
    // A client may send a list as one text.
    for (name, wanted) in dialect.fields.iter().filter(|(_, it)| it.is_array()) {
        if let Some(text @ Json::String(_)) = fields.get_mut(name) {
            *text = if *text == json!("") { wanted.clone() } else { json!([text]) };
        }
    }
    omit(&mut fields, inventor.dialect);
    fields
}

fn omit(fields: &mut Fields, dialect: &Dialect) {
    fields.retain(|name, _| !dialect.omits.contains(&plain(name)));
    fields.values_mut().filter_map(Json::as_object_mut).for_each(|inner| omit(inner, dialect));
}

/// `collection` is what the path calls all of them. Gives nothing if there is no object, and no list to be empty.
pub(super) fn reply(
    inventor: &Inventor<'_>,
    objects: &[Object],
    layout: Layout,
    collection: &str,
) -> Option<Json> {
    let all = Vec::from_iter(objects.iter().map(|it| object(inventor, it)));
    if layout == Layout::List {
        return Some(json!(all));
    }
    let last = all.last()?;
    let mut whole = last.clone();
    if layout == Layout::Envelopes {
        let singular = super::words::singular(collection);
        let for_one = VENDORS
            .replies
            .envelopes
            .iter()
            .chain([&singular])
            .map(|name| (name.as_str(), json!(last)));
        let of_lists =
            VENDORS.replies.list_envelopes.iter().map(String::as_str).chain([collection]);
        let envelopes = for_one
            .chain(of_lists.map(|name| (name, json!(all))))
            .chain([("success", json!(true))]);
        for (name, value) in
            envelopes.filter(|(name, _)| !inventor.dialect.omits.contains(&plain(name)))
        {
            whole.entry(name).or_insert(value);
        }
    }
    Some(whole.into())
}
