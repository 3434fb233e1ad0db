//! An in-memory REST collection of JSON objects.

use bytes::Bytes;
use http::{Method, Response};
use serde_json::{Map, Value as Json, json};

use super::exchange::{ApiRequest, json_response, response};
use crate::model::script::Store;

/// More than any scenario creates, and an end to a provider that creates without end.
const MAX_STORED_BYTES: usize = 256 << 20;

pub(super) struct Collection {
    store: Store,
    serial: u64,
    bytes_taken: usize,
}

pub fn id_text(id: &Json) -> Option<String> {
    match id {
        Json::String(text) if !text.is_empty() => Some(text.clone()),
        Json::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn problem(status: u16, message: &str) -> Response<Bytes> {
    json_response(status, &json!({ "message": message }))
}

impl Collection {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), serial: 0, bytes_taken: 0 }
    }

    fn position(&self, id: &str) -> Option<usize> {
        let has_id = |object: &Json| id_text(&object[&self.store.id]).as_deref() == Some(id);
        self.store.objects.iter().position(has_id)
    }

    /// Gives nothing for a path that isn't its own, and with a reply the id of what it created.
    pub fn serve(&mut self, request: &ApiRequest) -> Option<(Response<Bytes>, Option<String>)> {
        let mut segments = request.segments();
        let mut own = self.store.path.split('/').filter(|part| !part.is_empty());
        if !own.all(|part| segments.next().as_deref() == Some(part)) {
            return None;
        }
        let id = segments.next();
        if segments.next().is_some() {
            return None;
        }
        let (method, found) = (&request.method, id.as_deref().and_then(|id| self.position(id)));
        let fields = serde_json::from_slice::<Map<String, Json>>(&request.body);
        self.bytes_taken = self.bytes_taken.saturating_add(request.body.len());
        let reply = match (method, id, found, fields) {
            (&Method::GET, None, ..) => json_response(200, &self.store.objects.clone().into()),
            (&Method::GET, _, Some(at), _) => json_response(200, &self.store.objects[at]),
            (&Method::DELETE, _, Some(at), _) => {
                self.store.objects.remove(at);
                response(204, [], "")
            }
            (&Method::GET | &Method::DELETE | &Method::PATCH, Some(_), None, _) => {
                problem(404, "not found")
            }
            _ if self.bytes_taken > MAX_STORED_BYTES => problem(507, "the store is full"),
            (&Method::POST | &Method::PUT | &Method::PATCH, .., Err(_)) => {
                problem(400, "the body must be a JSON object")
            }
            (&Method::POST, id @ None, _, Ok(fields))
            | (&Method::PUT, id @ Some(_), None, Ok(fields)) => {
                return Some(self.create(fields, id));
            }
            (&Method::PUT | &Method::PATCH, _, Some(at), Ok(fields)) => {
                self.update(at, fields, method == Method::PATCH)
            }
            _ => problem(405, "the store has no such operation"),
        };
        Some((reply, None))
    }

    fn create(
        &mut self,
        mut fields: Map<String, Json>,
        in_path: Option<String>,
    ) -> (Response<Bytes>, Option<String>) {
        let given = fields.get(&self.store.id).and_then(id_text);
        let id = in_path.or(given.clone()).unwrap_or_else(|| self.free_id());
        if self.position(&id).is_some() {
            return (problem(409, "an object has this id already"), None);
        }
        if given.as_ref() != Some(&id) {
            let number = id.parse::<u64>().ok().filter(|_| self.store.numeric_ids);
            fields.insert(self.store.id.clone(), number.map_or_else(|| json!(id), Json::from));
        }
        let object = Json::Object(fields);
        let reply = json_response(201, &object);
        self.store.objects.push(object);
        (reply, Some(id))
    }

    fn free_id(&mut self) -> String {
        loop {
            self.serial += 1;
            let id = match self.store.uuid_ids {
                true => format!("00000000-0000-4000-8000-{:012}", self.serial),
                false => self.serial.to_string(),
            };
            if self.position(&id).is_none() {
                return id;
            }
        }
    }

    fn update(&mut self, at: usize, fields: Map<String, Json>, merges: bool) -> Response<Bytes> {
        let object = &mut self.store.objects[at];
        let id = object[&self.store.id].clone();
        let mut updated = object.as_object().filter(|_| merges).cloned().unwrap_or_default();
        for (name, value) in fields {
            match value {
                Json::Null if merges => updated.remove(&name),
                _ => updated.insert(name, value),
            };
        }
        updated.insert(self.store.id.clone(), id);
        *object = Json::Object(updated);
        json_response(200, object)
    }
}
