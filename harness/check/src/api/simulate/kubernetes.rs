//! Kubernetes: discovery, and objects that are served back as they came, in JSON or in protobuf.

use bytes::Bytes;
use http::{Method, Response};
use prost::Message;
use serde_json::{Value as Json, json};

use super::turn::Turn;
use super::words::{Fields, singular};
use super::world::Object;
use super::{body, rest};
use crate::api::ApiRequest;
use crate::api::exchange::{json_response, response};
use crate::model::pattern;
use crate::model::vendors::VENDORS;

const MAGIC: &[u8] = b"k8s\0";

#[derive(Message)]
struct Envelope {
    #[prost(message, optional, tag = "2")]
    object: Option<AnyObject>,
}

#[derive(Message)]
struct AnyObject {
    #[prost(message, optional, tag = "1")]
    metadata: Option<Metadata>,
}

#[derive(Message)]
struct Metadata {
    #[prost(string, tag = "1")]
    name: String,
}

pub(super) fn speaks(request: &ApiRequest) -> bool {
    let paths = pattern!(
        r"^/(apis?|api/v1|apis/[^/]+/v\d.*|api/v1/(namespaces|nodes|persistentvolumes)(/.*)?|openapi/v[23])/?$"
    );
    request.header("accept").contains("vnd.kubernetes") || paths.is_match(request.path())
}

fn kinds_of(version: &str) -> impl Iterator<Item = &'static String> {
    VENDORS.replies.cluster_kinds.get(version).into_iter().flatten()
}

fn discovery(path: &[&str]) -> Option<Json> {
    let group = |version: &String| {
        let (name, short) = version.split_once('/')?;
        let only = json!({ "groupVersion": version, "version": short });
        Some(json!({ "name": name, "versions": [only], "preferredVersion": only }))
    };
    let resource = |kind: &String| {
        let (name, verbs) =
            (kind.trim_start_matches('/'), ["create", "delete", "get", "list", "patch", "update"]);
        json!({ "name": name.to_lowercase() + "s", "kind": name, "namespaced": name == kind, "verbs": verbs })
    };
    Some(match path {
        ["api"] => json!({ "kind": "APIVersions", "versions": ["v1"] }),
        ["apis"] => {
            json!({ "kind": "APIGroupList", "apiVersion": "v1", "groups": Vec::from_iter(VENDORS.replies.cluster_kinds.keys().filter_map(group)) })
        }
        ["api", _] | ["apis", _, _] => {
            let version = path[1..].join("/");
            json!({ "kind": "APIResourceList", "resources": Vec::from_iter(kinds_of(&version).map(resource)), "groupVersion": version })
        }
        ["openapi", "v3"] => json!({ "paths": {} }),
        _ => return None,
    })
}

pub(super) fn serve(turn: &mut Turn<'_>) -> Option<Response<Bytes>> {
    let (request, whole) = (turn.request, Vec::from_iter(turn.request.segments()));
    let parts = Vec::from_iter(whole.iter().map(String::as_str));
    if let Some(found) = discovery(&parts) {
        return Some(json_response(200, &found));
    }
    let (version, rest) = match &parts[..] {
        ["api", version, rest @ ..] => ((*version).to_owned(), rest),
        ["apis", group, version, rest @ ..] => (format!("{group}/{version}"), rest),
        // An empty document in protobuf.
        ["openapi", ..] => {
            return Some(response(200, [("content-type", "application/octet-stream")], ""));
        }
        _ => return None,
    };
    let (namespace, rest) = match rest {
        ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (Some(*namespace), rest),
        _ => (None, rest),
    };
    let collection = whole[..=whole.len() - rest.len().max(1)].to_vec();
    let kind = kinds_of(&version)
        .map(|it| it.trim_start_matches('/'))
        .find(|it| it.eq_ignore_ascii_case(&singular(rest.first().unwrap_or(&""))));
    let is_member = |it: &Object| it.path == collection;
    let name = match (rest.get(1), &request.method) {
        (Some(name), _) => (*name).to_owned(),
        (None, &Method::POST) => name_in(request)?,
        (None, _) => {
            let members = turn
                .world
                .objects
                .iter()
                .filter(|it| is_member(it) && !it.is_gone && it.raw.is_none());
            let items = Vec::from_iter(members.map(|it| &it.fields));
            let mut list = json!({ "metadata": {}, "items": items });
            kind.into_iter().for_each(|kind| {
                (list["kind"], list["apiVersion"]) = (json!(format!("{kind}List")), json!(version))
            });
            return Some(json_response(200, &list));
        }
    };
    if name.is_empty() {
        let status = json!({ "kind": "Status", "apiVersion": "v1", "status": "Failure", "message": "`metadata.name` is required" });
        return Some(json_response(422, &status));
    }
    let blank = json!({ "metadata": { "name": name, "namespace": namespace } });
    let mut blank = Object {
        path: collection.clone(),
        key: Some(name),
        fields: blank.as_object()?.clone(),
        ..Object::default()
    };
    blank.fields.extend(kind.into_iter().flat_map(|it| {
        [("kind".to_owned(), json!(it)), ("apiVersion".to_owned(), json!(version))]
    }));
    let known = turn.world.position(|it| is_member(it) && it.key == blank.key);
    let object = match (known, &request.method) {
        (Some(position), _)
            if turn.world.objects[position].is_gone && request.method != Method::POST =>
        {
            None
        }
        (Some(position), &Method::GET) => Some(turn.world.objects[position].clone()),
        (None, &Method::GET) => Some(blank).filter(|_| !turn.manner.is_strict),
        (_, &Method::DELETE) => {
            known.into_iter().for_each(|position| turn.world.remove(position));
            return Some(json_response(
                200,
                &json!({ "kind": "Status", "apiVersion": "v1", "status": "Success" }),
            ));
        }
        _ => Some(write(turn, known, blank)?),
    };
    Some(match object {
        None => rest::not_found(request),
        Some(Object { raw: Some((body, media_type)), .. }) => {
            response(200, [("content-type", media_type.as_str())], body)
        }
        Some(object) => json_response(200, &object.fields.into()),
    })
}

fn name_in(request: &ApiRequest) -> Option<String> {
    Some(match request.body.strip_prefix(MAGIC) {
        Some(encoded) => Envelope::decode(encoded).ok()?.object?.metadata?.name,
        None => {
            let fields = Json::from(body::fields(request).ok()?);
            fields["metadata"]["name"].as_str().unwrap_or_default().to_owned()
        }
    })
}

fn write(turn: &mut Turn<'_>, known: Option<usize>, blank: Object) -> Option<Object> {
    let (request, world) = (turn.request, &mut *turn.world);
    let is_protobuf = request.body.starts_with(MAGIC);
    // Only a merge patch is applied.
    let is_readable = !is_protobuf && !body::media_type(request).contains("json-patch");
    let fields = if is_readable { body::fields(request).ok()? } else { Fields::new() };
    let position = known.unwrap_or_else(|| world.add(blank));
    let object = &mut world.objects[position];
    object.merge(fields);
    if is_protobuf {
        object.raw = Some((request.body.clone(), body::media_type(request).to_owned()));
    }
    world.has_written = true;
    Some(object.clone())
}
