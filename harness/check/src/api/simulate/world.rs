//! The objects that a scenario has written.

use std::collections::BTreeSet;

use bytes::Bytes;
use serde_json::Value as Json;

use super::invent;
use super::words::{Fields, is_naming, plain, text_of};
use crate::model::Operation;

#[derive(Clone, Default)]
pub(super) struct Object {
    /// From 1. That of an object which was only made up is 0.
    pub serial: u32,
    /// Where it was written to.
    pub path: Vec<String>,
    /// What its path calls it, if the client chose that.
    pub key: Option<String>,
    pub fields: Fields,
    /// What the paths and queries of its requests said of it.
    pub context: Fields,
    /// The body and its media type, if that is served back as it came.
    pub raw: Option<(Bytes, String)>,
    /// Only then is its path that of a collection.
    pub is_posted: bool,
    pub is_gone: bool,
}

/// What a request finds.
pub(super) enum Found {
    Nothing,
    One(Object),
    Many(Vec<Object>),
    /// The request is for some part of this object that was never written.
    PartOf(Object),
}

#[derive(Default)]
pub(super) struct World {
    pub objects: Vec<Object>,
    /// What was asked for before anything was written. It was there before, and stays.
    pub parents: BTreeSet<Vec<String>>,
    /// Of the call that is running.
    pub operation: Option<Operation>,
    pub has_written: bool,
    /// The serial of the object that the last request created, with an id of ours.
    pub created: Option<u32>,
    /// Whether the API's fields start with a small letter, once a request has shown that.
    pub is_camel_case: Option<bool>,
}

impl Object {
    pub fn has_id(&self, text: &str) -> bool {
        invent::is_id_of(self.serial, text)
    }

    pub fn is_called(&self, text: &str) -> bool {
        let wrapped = self
            .fields
            .values()
            .filter_map(Json::as_object)
            .filter(|_| self.fields.len() == 1)
            .flatten();
        let mut naming =
            self.fields.iter().chain(wrapped).filter(|(name, _)| is_naming(&plain(name)));
        self.has_id(text)
            || self.key.as_deref() == Some(text)
            || naming.any(|(_, it)| text_of(it).as_deref() == Some(text))
    }

    pub fn has_value(&self, text: &str) -> bool {
        self.fields.values().any(|it| text_of(it).is_some_and(|it| it.eq_ignore_ascii_case(text)))
    }

    /// As a merge patch does.
    pub fn merge(&mut self, fields: Fields) {
        merge(&mut self.fields, fields);
        self.is_gone = false;
    }
}

fn merge(into: &mut Fields, fields: Fields) {
    for (name, new) in fields {
        match (into.get_mut(&name), new) {
            (Some(Json::Object(old)), Json::Object(new)) if !new.is_empty() => merge(old, new),
            (_, Json::Null) => _ = into.remove(&name),
            (_, new) => _ = into.insert(name, new),
        }
    }
}

impl Found {
    pub fn objects(&self) -> &[Object] {
        match self {
            Self::Nothing => &[],
            Self::One(object) | Self::PartOf(object) => std::slice::from_ref(object),
            Self::Many(objects) => objects,
        }
    }
}

impl World {
    pub fn is_in(&self, operation: Operation) -> bool {
        self.operation == Some(operation)
    }

    pub fn add(&mut self, object: Object) -> usize {
        let serial = u32::try_from(self.objects.len() + 1).unwrap_or(u32::MAX);
        self.objects.push(Object { serial, ..object });
        self.objects.len() - 1
    }

    /// The newest that fits. One that is gone counts only if no other does.
    pub fn position(&self, fits: impl Fn(&Object) -> bool) -> Option<usize> {
        let alive = self.objects.iter().rposition(|it| !it.is_gone && fits(it));
        alive.or_else(|| self.objects.iter().rposition(fits))
    }

    /// Whether a request that names nothing we have is for something that was there before.
    pub fn is_before_writes(&self) -> bool {
        self.objects.is_empty() || (self.is_in(Operation::Create) && !self.has_written)
    }

    /// The first object that is left, with what later writes said. Gives nothing once all are gone.
    pub fn last_written(&self) -> Option<Object> {
        let mut alive = self.objects.iter().filter(|it| !it.is_gone);
        let mut whole = alive.next()?.clone();
        for later in alive {
            whole.context.extend(later.fields.clone());
        }
        Some(whole)
    }

    /// Its parts go with it.
    pub fn remove(&mut self, position: usize) {
        let gone = self.objects[position].clone();
        for object in &mut self.objects[position..] {
            let is_below =
                object.path.len() > gone.path.len() && object.path.starts_with(&gone.path);
            let is_part =
                is_below && (gone.key.is_some() || gone.is_called(&object.path[gone.path.len()]));
            object.is_gone |= object.serial == gone.serial
                || is_part
                || object.path.iter().any(|it| gone.has_id(it));
        }
    }

    pub fn remove_all(&mut self) {
        self.objects.iter_mut().for_each(|it| it.is_gone = true);
    }
}
