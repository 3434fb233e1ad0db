//! Azure's resource manager: an object's id is its path, and each write is an operation to poll.

use bytes::Bytes;
use http::Response;
use serde_json::{Value as Json, json};

use super::rest::{self, Call, Verb};
use super::turn::Turn;
use crate::api::ApiRequest;
use crate::api::exchange::{json_response, response};
use crate::model::pattern;

const OPERATION_PATH: &str = "/providers/simulated/operations/1";

pub(super) fn speaks(request: &ApiRequest) -> bool {
    request.url.contains("api-version=")
        && pattern!("(?i)^/+(subscriptions|providers)/").is_match(request.path())
}

pub(super) fn serve(turn: &mut Turn<'_>) -> Option<Response<Bytes>> {
    if turn.request.path() == OPERATION_PATH {
        return Some(json_response(200, &json!({ "status": "Succeeded" })));
    }
    let mut call = Call::of(turn.request)?;
    let id = format!("/{}", call.path.join("/"));
    // Each path alternates between a collection and a name.
    let name = call.path.last().cloned().filter(|_| call.path.len().is_multiple_of(2));
    call.key.clone_from(&name);
    call.query.clear();
    if let Some(name) = name.as_ref().filter(|_| call.verb == Verb::Put) {
        call.fields.extend([("id".to_owned(), json!(id)), ("name".to_owned(), json!(name))]);
    }
    let found = call.perform(turn);
    turn.world.created = None;
    let mut reply = rest::respond(turn, &call, &found, 200, |content| {
        if let Some(fields) = content.as_object_mut().filter(|_| name.is_some()) {
            fields.extend([("id".to_owned(), json!(id)), ("name".to_owned(), json!(name))]);
            fields.insert(
                "location".to_owned(),
                found
                    .objects()
                    .last()
                    .and_then(|it| it.fields.get("location"))
                    .cloned()
                    .unwrap_or(json!("westeurope")),
            );
            let properties = fields.entry("properties").or_insert(json!({})).as_object_mut();
            properties.into_iter().for_each(|it| {
                _ = it.entry("provisioningState").or_insert(Json::from("Succeeded"))
            });
        }
    });
    if call.verb != Verb::Read {
        let url = format!("{}{OPERATION_PATH}?api-version=1", turn.request.origin());
        let headers = [("azure-asyncoperation", url.as_str()), ("retry-after", "0")];
        reply.headers_mut().extend(response(200, headers, "").into_parts().0.headers);
    }
    Some(reply)
}
