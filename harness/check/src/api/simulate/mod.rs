//! An API that is made up as it is called: it stores what is written, and serves it back.

mod actions;
mod aws;
mod azure;
mod body;
mod fill;
mod google;
mod graphql;
mod invent;
mod kubernetes;
mod rest;
#[cfg(test)]
mod tests;
mod turn;
mod unshaped;
mod words;
mod world;

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use http::{Method, Response};

pub use self::turn::PROBE_HEADER;
use self::turn::{Doubts, Turn};
pub use self::words::{is_value, plain, singular};
use self::world::World;
use super::exchange::{ApiRequest, response};
use super::shapes::Shapes;
use crate::model::Operation;
use crate::model::dialect::Dialect;

/// Marks a reply that may have the fields of another object than the one asked for.
pub const GUESS_HEADER: &str = "x-provider-check-guess";

/// Marks a reply that gives back what was sent, since the client's types don't tell what it wants.
pub const ECHO_HEADER: &str = "x-provider-check-echo";

const MAX_BODY_BYTES: usize = 4 << 20;
/// Of all requests of a scenario.
const MAX_TAKEN_BYTES: usize = 32 << 20;
const MAX_OBJECTS: usize = 999;
/// One call gets so many replies from one endpoint, and so many in all. That ends its polling and paging.
const MAX_REPEATS: usize = 32;
const MAX_REQUESTS: usize = 400;
/// A delete that goes on asking after its writes waits for the object to be gone.
const POLLS_UNTIL_GONE: usize = 3;

pub struct Simulator {
    dialect: Arc<Dialect>,
    world: World,
    /// Of the provider whose call is running.
    shapes: Arc<Shapes>,
    /// In this call, by endpoint.
    requests: BTreeMap<String, usize>,
    taken_bytes: usize,
}

/// What tells an endpoint from the API's others, as in `GET /items/1` or `POST /#CreateItem`.
pub fn endpoint_of(request: &ApiRequest) -> String {
    let switches = body::query(request)
        .filter(|(_, value)| value.is_empty())
        .map(|(name, _)| format!("/?{name}"));
    let action =
        aws::action(request).or_else(|| graphql::action(request)).map(|it| format!("/#{it}"));
    let path = request.path().trim_end_matches('/').replace(':', "/:");
    format!(
        "{} {path}{}",
        request.method,
        String::from_iter(switches.filter(|_| aws::speaks(request)).chain(action))
    )
}

pub fn is_deletion(request: &ApiRequest) -> bool {
    let action = aws::action(request).or_else(|| graphql::action(request));
    request.method == Method::DELETE
        || action.is_some_and(|it| actions::verb_of(&it) == rest::Verb::Delete)
}

impl Simulator {
    pub fn new(dialect: Arc<Dialect>) -> Self {
        Self {
            dialect,
            world: World::default(),
            shapes: Arc::default(),
            requests: BTreeMap::new(),
            taken_bytes: 0,
        }
    }

    pub(super) fn begin_call(&mut self, operation: Option<Operation>, shapes: &Arc<Shapes>) {
        (self.world.operation, self.world.has_written) = (operation, false);
        self.shapes = Arc::clone(shapes);
        self.requests.clear();
    }

    /// Gives nothing for a request that is to be refused, and with a reply the id of what it created.
    pub(super) fn answer(
        &mut self,
        request: &ApiRequest,
    ) -> Option<(Response<Bytes>, Option<String>)> {
        let endpoint = endpoint_of(request);
        let manner = &self.dialect.manner_of(&endpoint);
        let repeats = self.admit(request, endpoint)?;
        let Self { dialect, world, shapes, .. } = self;
        world.created = None;
        let doubts = &Doubts::default();
        let turn = &mut Turn { request, world, dialect, manner, shapes, doubts };
        let is_waiting = repeats > POLLS_UNTIL_GONE || turn.awaited() == Some("");
        if is_waiting && turn.world.has_written && turn.world.is_in(Operation::Delete) {
            turn.world.remove_all();
        }
        let mut reply = match () {
            () if aws::speaks(request) => aws::serve(turn),
            () if azure::speaks(request) => azure::serve(turn),
            () if kubernetes::speaks(request) => kubernetes::serve(turn),
            () if google::speaks(request) => google::serve(turn),
            () if graphql::speaks(request) => graphql::serve(turn),
            () => rest::serve(turn),
        }?;
        let names = dialect
            .headers
            .iter()
            .map(String::as_str)
            .chain(doubts.has_guessed.get().then_some(GUESS_HEADER))
            .chain(doubts.has_echoed.get().then_some(ECHO_HEADER));
        let headers = names.map(|name| (name, "1"));
        reply.headers_mut().extend(response(200, headers, "").into_parts().0.headers);
        let created = turn.world.created.map(|serial| invent::id_digits(dialect, serial));
        Some((reply, created))
    }

    /// Gives how often the call has asked the endpoint, unless a limit is passed.
    fn admit(&mut self, request: &ApiRequest, endpoint: String) -> Option<usize> {
        self.taken_bytes = self.taken_bytes.saturating_add(request.body.len() + request.url.len());
        let has_room = request.body.len() <= MAX_BODY_BYTES
            && self.taken_bytes <= MAX_TAKEN_BYTES
            && self.world.objects.len() < MAX_OBJECTS
            && self.requests.values().sum::<usize>() < MAX_REQUESTS
            && !body::media_type(request).starts_with("application/grpc");
        let repeats = has_room.then(|| self.requests.entry(endpoint).or_default())?;
        *repeats += 1;
        Some(*repeats).filter(|it| *it <= MAX_REPEATS)
    }
}
