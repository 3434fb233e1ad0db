//! Google's APIs: an object's name is its path, a method may follow a colon, and a write gives an operation.

use bytes::Bytes;
use http::Response;
use serde_json::{Value as Json, json};

use super::rest::{self, Call, Verb};
use super::turn::Turn;
use super::words::{lower_first, text_of};
use super::world::{Found, Object};
use crate::api::ApiRequest;
use crate::model::dialect::{Dialect, IdForm};
use crate::model::pattern;

pub(super) fn speaks(request: &ApiRequest) -> bool {
    request.origin().contains(".googleapis.") || request.headers.contains_key("x-goog-api-client")
}

/// `getPolicy` and `setPolicy` read and write a part of the object.
fn as_part(call: &mut Call) -> Option<()> {
    let last = call.path.last()?.clone();
    let found = pattern!("^(?:(.*):)?(get|set)([A-Z][A-Za-z]*)$").captures(&last)?;
    call.path.pop();
    call.path.extend(found.get(1).map(|it| it.as_str().to_owned()));
    // Its own mark keeps it from being taken for a member of its parent.
    call.path.push(format!(":{}", lower_first(&found[3])));
    call.verb = if &found[2] == "get" { Verb::Read } else { Verb::Put };
    call.fields = call
        .fields
        .values()
        .find_map(Json::as_object)
        .cloned()
        .unwrap_or(std::mem::take(&mut call.fields));
    Some(())
}

/// The path from the version on.
fn full_name(path: &[String]) -> String {
    let version = path.iter().position(|it| pattern!(r"^v\d").is_match(it));
    path[version.map_or(0, |it| it + 1)..].join("/")
}

pub(super) fn serve(turn: &mut Turn<'_>) -> Option<Response<Bytes>> {
    let mut call = Call::of(turn.request)?;
    let is_part = as_part(&mut call).is_some();
    if let Some((object, _)) =
        call.path.last().and_then(|it| it.rsplit_once(':')).filter(|_| !is_part)
    {
        *call.path.last_mut()? = object.to_owned();
    }
    let chosen = call
        .query
        .iter()
        .find(|(name, _)| pattern!("(Id|_id)$").is_match(name) && *name != "requestId");
    call.key = chosen.and_then(|(_, id)| text_of(id)).filter(|_| call.verb == Verb::Post);
    let mut found = call.perform(turn);
    // Its ids are numbers in quotes.
    let dialect = &Dialect {
        ids: if turn.dialect.ids == IdForm::Uuid { IdForm::Digits } else { turn.dialect.ids },
        ..turn.dialect.clone()
    };
    let turn = &Turn { dialect, world: turn.world, ..*turn };
    let objects = match &mut found {
        Found::Nothing => &mut [],
        Found::One(object) | Found::PartOf(object) => std::slice::from_mut(object),
        Found::Many(objects) => &mut objects[..],
    };
    for object in objects.iter_mut().filter(|_| !is_part) {
        name(turn, &call, object);
    }
    Some(rest::respond(turn, &call, &found, 200, |content| {
        if let Some(fields) =
            content.as_object_mut().filter(|_| call.verb != Verb::Read && !is_part)
        {
            let whole = found
                .objects()
                .last()
                .map(|it| super::unshaped::object(&turn.inventor("", true), it));
            fields
                .extend([("done".to_owned(), json!(true)), ("response".to_owned(), json!(whole))]);
            fields.insert("status".to_owned(), json!("DONE"));
        }
    }))
}

/// Gives the object its name, unless the client did, and its URL.
fn name(turn: &Turn<'_>, call: &Call, object: &mut Object) {
    let mut path = if object.serial == 0 { call.path.clone() } else { object.path.clone() };
    if object.serial != 0 && (object.key.is_none() || object.key.as_ref() != path.last()) {
        let given = object
            .fields
            .get("name")
            .or_else(|| object.fields.values().find_map(|it| it.get("name")))
            .and_then(text_of)
            .and_then(|it| Some(it.rsplit('/').next()?.to_owned()));
        path.extend(
            object.key.clone().or(given).or_else(|| text_of(&turn.inventor("", true).id(object))),
        );
    }
    object.fields.entry("name").or_insert(json!(full_name(&path)));
    object.fields.entry("selfLink").or_insert(json!(format!(
        "{}/{}",
        turn.request.origin(),
        path.join("/")
    )));
}
