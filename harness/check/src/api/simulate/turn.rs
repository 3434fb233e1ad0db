//! One request, with all that it takes to answer it.

use std::cell::Cell;
use std::sync::Arc;

use bytes::Bytes;
use http::Response;
use serde_json::Value as Json;

use super::fill::{Filler, Spelling};
use super::invent::Inventor;
use super::words::{plain, singular};
use super::world::{Object, World};
use crate::api::ApiRequest;
use crate::api::exchange::response;
use crate::api::shapes::{Form, Shape, Shapes};
use crate::model::Operation;
use crate::model::dialect::{Dialect, Layout, Manner};
use crate::model::vendors::VENDORS;

/// Marks a reply that is only there to make the client name its type.
pub const PROBE_HEADER: &str = "x-provider-check-probe";

/// Why a reply may be unlike the real API's.
#[derive(Default)]
pub(super) struct Doubts {
    /// The request named no object that was written, and got what seemed likeliest.
    pub has_guessed: Cell<bool>,
    /// An object went into the reply as it was sent.
    pub has_echoed: Cell<bool>,
}

pub(super) struct Turn<'a> {
    pub request: &'a ApiRequest,
    pub world: &'a mut World,
    pub dialect: &'a Dialect,
    pub manner: &'a Manner,
    pub shapes: &'a Shapes,
    pub doubts: &'a Doubts,
}

impl<'a> Turn<'a> {
    /// The status that the running operation waits for, if that is known.
    pub fn awaited(&self) -> Option<&'a str> {
        let own = self.world.operation.and_then(|it| self.manner.awaited.get(&it));
        own.map(String::as_str)
    }

    /// Whether a deleted object is still shown, with a status that says so.
    pub fn shows_gone(&self) -> bool {
        self.world.is_in(Operation::Delete) && self.awaited().is_some_and(|it| !it.is_empty())
    }

    pub fn inventor(&self, noun: &str, is_write: bool) -> Inventor<'a> {
        let mut of_create = [self.manner].into_iter().chain(self.dialect.endpoints.values());
        let of_create = of_create
            .find_map(|it| it.awaited.get(&Operation::Create))
            .or(VENDORS.replies.ready.first());
        let may_use = |it: &&str| {
            !it.is_empty() && (self.world.has_written || !self.world.is_in(Operation::Delete))
        };
        Inventor {
            dialect: self.dialect,
            ready: self
                .awaited()
                .filter(may_use)
                .or(of_create.map(String::as_str))
                .unwrap_or_default(),
            noun: singular(&plain(noun)),
            id_prefix: String::new(),
            counts_seconds: false,
            carries_list: self.manner.layout == Some(Layout::List),
            gives_every_id: is_write,
            doubts: self.doubts,
        }
    }

    /// A reply that the client can't decode, if one is due.
    pub fn probe(&self, status: u16, media_type: &str) -> Option<Response<Bytes>> {
        let body = if media_type.contains("xml") { "<a></b>" } else { "true" };
        let is_due = self.dialect.probes && self.manner.shape.is_none();
        is_due.then(|| response(status, [("content-type", media_type), (PROBE_HEADER, "1")], body))
    }

    /// Of the types with this name, the one that has most of what was sent.
    pub fn shape(&self, name: &str, objects: &[Object]) -> Option<Arc<Shape>> {
        let sent = Vec::from_iter(
            objects.last().iter().flat_map(|it| it.fields.keys()).map(|it| plain(it)),
        );
        let fit = |shape: &Arc<Shape>| {
            let inner = if let Form::List(element) = shape.form {
                self.shapes.at(element)
            } else {
                shape.clone()
            };
            (
                inner.fields().iter().filter(|it| sent.contains(&it.plain)).count(),
                inner.fields().len(),
            )
        };
        self.shapes.named(name).into_iter().max_by_key(fit)
    }

    pub fn fill(
        &self,
        shape: &Shape,
        objects: &[Object],
        inventor: &Inventor<'_>,
        spelling: Spelling<'_>,
    ) -> Option<Json> {
        Filler::new(self.shapes, inventor, spelling).reply(shape, objects)
    }
}
