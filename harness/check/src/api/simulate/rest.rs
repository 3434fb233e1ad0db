//! REST: a path names a collection or an object, and the method what to do with it.

use bytes::Bytes;
use http::header::LOCATION;
use http::{HeaderValue, Method, Response};
use serde_json::{Value as Json, json};

use super::turn::Turn;
use super::words::{Fields, is_value, singular, text_of};
use super::world::{Found, Object, World};
use super::{body, fill, unshaped};
use crate::api::exchange::{json_response, response};
use crate::api::shapes::Form;
use crate::api::{ApiRequest, is_write, refusal};
use crate::model::dialect::Layout;
use crate::model::{Operation, pattern};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Read,
    /// To a collection, unless the path names an object.
    Post,
    Put,
    Delete,
}

pub(super) struct Call {
    pub verb: Verb,
    pub path: Vec<String>,
    pub fields: Fields,
    pub query: Fields,
    /// The name that the client chose for a new object, beside its path.
    pub key: Option<String>,
}

impl Call {
    pub fn of(request: &ApiRequest) -> Option<Self> {
        let mut path = Vec::from_iter(request.segments());
        path.iter_mut()
            .for_each(|it| it.truncate(it.strip_suffix(".json").map_or(it.len(), str::len)));
        let query = body::form(body::query(request).filter(|(_, value)| !value.is_empty())).ok()?;
        let verb = match request.method {
            _ if !is_write(request) => Verb::Read,
            Method::POST => Verb::Post,
            Method::DELETE => Verb::Delete,
            _ => Verb::Put,
        };
        Some(Self { verb, path, fields: body::fields(request).ok()?, query, key: None })
    }

    /// The last part of the path that is a word of the API's.
    pub fn collection(&self) -> &str {
        self.path.iter().rfind(|part| !is_value(part)).map_or("", String::as_str)
    }

    /// `/projects/7` says that `project_id` is 7.
    fn context(&self) -> Fields {
        let pairs = self.path.windows(2).filter(|pair| !is_value(&pair[0]) && is_value(&pair[1]));
        let named = pairs
            .flat_map(|pair| ["_id", "_name"].map(|it| (singular(&pair[0]) + it, json!(pair[1]))));
        let mut context = Fields::from_iter(named);
        for (name, value) in self.query.iter().filter(|_| self.verb == Verb::Read) {
            let is_search = pattern!("^(q|query|search|term)$").is_match(name);
            context.insert(if is_search { "name".to_owned() } else { name.clone() }, value.clone());
        }
        context
    }

    /// Those of a filter such as `name eq 'a'`.
    fn conditions(&self) -> Fields {
        let filters = self
            .query
            .iter()
            .filter(|(name, _)| name.ends_with("filter"))
            .filter_map(|(_, it)| it.as_str());
        let found =
            filters.flat_map(|it| pattern!(r#"(\w+) ?(?:eq|==?) ?['"]([^'"]*)"#).captures_iter(it));
        found.map(|it| (it[1].to_owned(), json!(it[2]))).collect()
    }

    fn last_value(&self) -> Option<String> {
        let is_sent = |part: &String| self.fields.values().any(|it| it.as_str() == Some(part));
        self.path.last().filter(|it| is_value(it) || is_sent(it)).cloned()
    }

    fn is_past_first_page(&self) -> bool {
        self.query.iter().any(|(name, value)| {
            let number = text_of(value).and_then(|it| it.parse::<u64>().ok()).unwrap_or(0);
            (name == "page" && number > 1)
                || (pattern!(r"^(offset|first|\$?skip|start(At)?)$").is_match(name) && number > 0)
        })
    }

    /// The object that the whole path names.
    fn target(&self, world: &World) -> Option<usize> {
        let (last, above) = self.path.split_last()?;
        (world
            .position(|it| it.path == self.path && it.key.as_ref().is_some_and(|key| key == last)))
        .or_else(|| {
            world.position(|it| it.path == above && (it.is_called(last) || it.has_value(last)))
        })
        .or_else(|| world.position(|it| it.has_id(last)))
    }

    fn elsewhere(&self, world: &World) -> Option<usize> {
        let last = self
            .path
            .last()
            .filter(|_| !world.parents.contains(&self.path) && !world.is_before_writes())?;
        world.position(|it| it.is_called(last) && !it.path.starts_with(&self.path))
    }

    /// Does what the request asks for.
    pub fn perform(&self, turn: &mut Turn<'_>) -> Found {
        let position = match self.verb {
            Verb::Read if self.is_past_first_page() => return Found::Nothing,
            Verb::Read => return self.read(turn),
            Verb::Delete => Some(self.delete(turn.world)),
            Verb::Post | Verb::Put => {
                self.write(turn.world).map(|it| turn.world.objects[it].clone())
            }
        };
        turn.world.has_written = true;
        position.map_or(Found::Nothing, Found::One)
    }

    fn delete(&self, world: &mut World) -> Object {
        let above = &self.path[..self.path.len().saturating_sub(1)];
        let found = (self.target(world))
            .or_else(|| world.position(|it| it.path == self.path))
            .or_else(|| self.elsewhere(world))
            .or_else(|| world.position(|it| it.path == above));
        match found {
            Some(position) => world.remove(position),
            None if world.is_in(Operation::Delete) => world.remove_all(),
            None => {}
        }
        found.map(|it| world.objects[it].clone()).unwrap_or_default()
    }

    /// Gives nothing for an update that misses its object.
    fn write(&self, world: &mut World) -> Option<usize> {
        let is_creating = world.is_in(Operation::Create);
        let at_path = || world.position(|it| it.path == self.path && !it.is_gone);
        let known = match self.verb {
            Verb::Post if is_creating => self.target(world),
            Verb::Post => self.target(world).or_else(at_path),
            _ => self.target(world).or_else(at_path).or_else(|| self.elsewhere(world)),
        };
        if let Some(position) = known {
            world.objects[position].merge(self.fields.clone());
            return Some(position);
        }
        let above = &self.path[..self.path.len().saturating_sub(1)];
        let is_beside = |it: &Object| it.path == above && it.key.is_none() && !it.is_gone;
        if world.is_in(Operation::Update)
            && self.last_value().is_some()
            && world.objects.iter().any(is_beside)
        {
            return None;
        }
        let (path, key) = (self.path.clone(), self.key.clone().or_else(|| self.last_value()));
        let (context, is_posted) = (self.context(), self.verb == Verb::Post);
        let mut object = Object { path, key, context, is_posted, ..Object::default() };
        object.context.extend(self.query.clone());
        object.merge(self.fields.clone());
        let is_ours = object.key.is_none();
        let position = world.add(object);
        world.created = Some(world.objects[position].serial).filter(|_| is_ours);
        Some(position)
    }

    fn read(&self, turn: &mut Turn<'_>) -> Found {
        let (is_strict, shows_gone) = (turn.manner.is_strict, turn.shows_gone());
        let world = &mut *turn.world;
        let is_shown = |it: &Object| !it.is_gone || shows_gone;
        let seen = |it: &Object| Object {
            context: it.context.clone().into_iter().chain(self.context()).collect(),
            ..it.clone()
        };
        let one = |object: &Object, found: fn(Object) -> Found| {
            if is_shown(object) { found(seen(object)) } else { Found::Nothing }
        };
        if let Some(position) = self.target(world) {
            return one(&world.objects[position], Found::One);
        }
        let is_member = |it: &&Object| {
            it.path == self.path
                || (it.key.is_some() && it.path.split_last().is_some_and(|it| it.1 == self.path))
        };
        let members = Vec::from_iter(world.objects.iter().filter(is_member));
        if !members.is_empty() {
            return Found::Many(members.into_iter().filter(|it| is_shown(it)).map(seen).collect());
        }
        if let Some(position) = self.elsewhere(world) {
            return one(&world.objects[position], Found::One);
        }
        turn.doubts.has_guessed.set(true);
        let is_whole = |it: &Object| {
            let next = self.path.get(it.path.len()).filter(|_| self.path.starts_with(&it.path));
            self.path.iter().any(|part| it.has_id(part))
                || next.is_some_and(|part| it.key.is_some() || it.is_called(part))
        };
        if let Some(position) = world.position(is_whole).filter(|_| !is_strict) {
            return one(&world.objects[position], Found::PartOf);
        }
        let is_parent = world.is_before_writes() || world.parents.contains(&self.path);
        match world.last_written() {
            _ if is_strict && is_parent => Found::Nothing,
            Some(last) if !is_parent => Found::One(seen(&last)),
            None if !is_parent => Found::Nothing,
            last => {
                world.parents.insert(self.path.clone());
                let known = last.into_iter().flat_map(|it| it.context.into_iter().chain(it.fields));
                let context = known
                    .filter(|(name, _)| name != "name" && name != "id")
                    .chain(self.context())
                    .collect();
                let fields = self.fields.clone().into_iter().chain(self.conditions()).collect();
                Found::One(Object { key: self.last_value(), fields, context, ..Object::default() })
            }
        }
    }

    /// Gives nothing for a 404.
    pub fn content(&self, turn: &Turn<'_>, found: &Found) -> Option<Json> {
        let inventor = turn.inventor(self.collection(), self.verb != Verb::Read);
        let shape = turn.manner.shape.as_deref().and_then(|name| turn.shape(name, found.objects()));
        let is_collection = self.verb == Verb::Read
            && self.last_value().is_none()
            && self.collection().ends_with('s');
        let is_map = turn.manner.shape.as_ref().is_some_and(|it| it.starts_with("map["));
        let layout = turn.manner.layout.unwrap_or(match (is_collection, is_map) {
            (true, true) => Layout::Envelopes,
            (true, false) => Layout::List,
            (false, _) => Layout::Object,
        });
        let is_list =
            shape.as_ref().map_or(layout == Layout::List, |it| matches!(it.form, Form::List(_)));
        let objects =
            if is_list && matches!(found, Found::PartOf(_)) { &[] } else { found.objects() };
        match shape {
            Some(shape) => turn.fill(&shape, objects, &inventor, &fill::as_tagged),
            None => unshaped::reply(&inventor, objects, layout, self.collection()),
        }
    }
}

pub(super) fn not_found(request: &ApiRequest) -> Response<Bytes> {
    refusal::absence(request, "NotFound")
}

/// `amend` gets the body before it is sent.
pub(super) fn respond(
    turn: &Turn<'_>,
    call: &Call,
    found: &Found,
    usual: u16,
    amend: impl FnOnce(&mut Json),
) -> Response<Bytes> {
    let status = turn.manner.status.unwrap_or(usual);
    let mut reply = match (turn.probe(status, "application/json"), call.content(turn, found)) {
        _ if status == 204 && !found.objects().is_empty() => response(status, [], ""),
        (Some(probe), _) if status != 204 => probe,
        (_, None) => return not_found(turn.request),
        (_, Some(mut content)) => {
            amend(&mut content);
            json_response(status, &content)
        }
    };
    if let (Some(_), [object]) = (turn.world.created, found.objects()) {
        let id = text_of(&turn.inventor("", true).id(object)).unwrap_or_default();
        let url = turn.request.url.split('?').next().unwrap_or_default().trim_end_matches('/');
        reply
            .headers_mut()
            .extend(HeaderValue::try_from(format!("{url}/{id}")).map(|it| (LOCATION, it)));
    }
    reply
}

/// Whether it is an update whose path ends where the id belongs.
fn lacks_id(turn: &Turn<'_>, call: &Call) -> bool {
    let objects = &turn.world.objects;
    let is_in_body =
        call.fields.values().filter_map(text_of).any(|id| objects.iter().any(|it| it.has_id(&id)));
    let is_for_collection =
        objects.iter().any(|it| it.path == call.path && it.key.is_none() && it.is_posted);
    turn.world.is_in(Operation::Update)
        && call.verb == Verb::Put
        && turn.request.path().ends_with('/')
        && is_for_collection
        && !is_in_body
}

pub(super) fn serve(turn: &mut Turn<'_>) -> Option<Response<Bytes>> {
    let call = Call::of(turn.request)?;
    if lacks_id(turn, &call) {
        return Some(not_found(turn.request));
    }
    let found = call.perform(turn);
    let usual =
        if call.verb == Verb::Post && turn.world.is_in(Operation::Create) { 201 } else { 200 };
    Some(respond(turn, &call, &found, usual, |_| {}))
}
