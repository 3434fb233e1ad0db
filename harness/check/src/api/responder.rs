//! Chooses the reply to a request from one script.

use std::sync::Arc;

use bytes::Bytes;
use http::Response;
use serde_json::Value as Json;

use super::exchange::{ApiRequest, response};
use super::masking::Masker;
use super::recording::Replay;
use super::refusal;
use super::store::Collection;
use crate::model::script::{Answer, Edit, Fault, Recording, Route, Script};

/// A script, and how far a scenario has got in it.
#[derive(Default)]
pub struct Responder {
    /// Each with how often it has answered.
    routes: Vec<(Route, usize)>,
    collections: Vec<Collection>,
    replay: Option<Replay>,
    drift: Option<(String, String)>,
}

pub(super) enum Found {
    Scripted(Answer),
    /// With the id of the object that it created.
    Stored(Response<Bytes>, Option<String>),
    Recorded(Response<Bytes>),
    /// With the recording's nearest request.
    Unrecorded(String),
}

impl Responder {
    pub fn new(script: &Script, recording: Option<Arc<Recording>>) -> Self {
        Self {
            routes: script.routes.iter().map(|route| (route.clone(), 0)).collect(),
            collections: script.stores.iter().map(Collection::new).collect(),
            replay: recording.map(Replay::new),
            drift: script.drift.clone(),
        }
    }

    pub(super) fn drift(&self, reply: &mut Response<Bytes>) {
        let Some((from, to)) = &self.drift else { return };
        if let Ok(pattern) = regex::bytes::Regex::new(&regex::escape(from)) {
            *reply.body_mut() = pattern
                .replace_all(reply.body(), regex::bytes::NoExpand(to.as_bytes()))
                .into_owned()
                .into();
            reply.headers_mut().remove(http::header::CONTENT_LENGTH);
        }
    }

    /// A recording that `is_made_up` has no log-ins.
    pub(super) fn may_answer(&self, request: &ApiRequest, is_made_up: bool) -> bool {
        (self.replay.is_some() && !is_made_up)
            || self.routes.iter().any(|(route, _)| fits(route, request))
    }

    pub(super) fn find(&mut self, request: &ApiRequest, masker: &mut Masker) -> Option<Found> {
        if let Some((route, answered)) = self.routes.iter_mut().find(|(it, _)| fits(it, request)) {
            let answer = route.replies.get(*answered).or(route.replies.last());
            *answered += 1;
            return Some(Found::Scripted(answer.cloned().unwrap_or_default()));
        }
        if let Some((reply, created)) = self.collections.iter_mut().find_map(|it| it.serve(request))
        {
            return Some(Found::Stored(reply, created));
        }
        Some(
            self.replay
                .as_mut()?
                .answer(request, masker)
                .map_or_else(Found::Unrecorded, Found::Recorded),
        )
    }
}

pub(super) fn fits(route: &Route, request: &ApiRequest) -> bool {
    let body_fits = |body: &regex::Regex| body.is_match(&String::from_utf8_lossy(&request.body));
    route.request.matches(request.method.as_str(), &request.url)
        && route.body.as_ref().is_none_or(body_fits)
}

pub(super) fn build(answer: &Answer, request: &ApiRequest) -> Response<Bytes> {
    let status = answer.status.unwrap_or(200);
    let computed = answer.formula.as_ref().map(|it| it.body(&request.to_value())).transpose();
    let computed = match computed {
        Ok(body) => body,
        Err(why) => {
            return response(400, [], format!("provider-check could not make this reply: {why}"));
        }
    };
    let mut reply = match (computed.as_ref().or(answer.body.as_ref()), answer.fault) {
        (Some(body), _) if serde_json::from_str::<Json>(body).is_ok() => {
            response(status, [("content-type", "application/json")], body.clone())
        }
        (Some(body), _) => response(status, [], body.clone()),
        (None, Some(Fault::Truncate)) => response(status, [], r#"{"message":"cut off"}"#),
        (None, _) if status >= 400 => refusal::refuse_with(request, status),
        (None, _) => response(status, [], ""),
    };
    let given = answer.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    reply.headers_mut().extend(response(status, given, "").into_parts().0.headers);
    reply
}

/// Leaves a reply alone that has nothing at the pointer.
pub(super) fn change(reply: &mut Response<Bytes>, edit: Edit, pointer: &str) -> Option<()> {
    let mut json: Json = serde_json::from_slice(reply.body()).ok()?;
    match edit {
        Edit::Null => *json.pointer_mut(pointer)? = Json::Null,
        Edit::Reverse => json.pointer_mut(pointer)?.as_array_mut()?.reverse(),
        Edit::Drop => {
            let (parent, name) = pointer.rsplit_once('/')?;
            let name = name.replace("~1", "/").replace("~0", "~");
            json.pointer_mut(parent)?.as_object_mut()?.remove(&name)?;
        }
    }
    reply.headers_mut().remove(http::header::CONTENT_LENGTH);
    *reply.body_mut() = json.to_string().into();
    Some(())
}
