//! State as a file that goes with a reproducer.

use std::path::Path;

use bytes::Bytes;
use serde_json::Value as Json;

use super::leftovers::Leftovers;
use super::stage::Stage;
use super::state::State;
use super::tfstate;
use crate::model::Subject;
use crate::model::secrets::{Disguise, Likeness};
use crate::scenario::{InstanceKey, Span};
use crate::synth::stock_private_key;

/// Their state file as it is, and the same without its secrets.
pub fn leftover_files(stage: &Stage, leftovers: &Leftovers) -> [String; 2] {
    let (whole, mut masked) = (leftovers.state.copy(), leftovers.state.copy());
    mask(
        &mut masked,
        &mut Disguise::new(&leftovers.redactor, Likeness::Plain, stock_private_key()),
    );
    [whole, masked].map(|state| render(stage, &state))
}

/// Only the objects that the run can play, and none of the outputs.
pub fn copy_of_state_file(
    stage: &Stage,
    file: &Path,
    disguise: &mut Disguise<'_>,
) -> Option<String> {
    let mut state = tfstate::read(file, |subject| stage.plays(subject)).ok()?.state;
    mask(&mut state, disguise);
    Some(render(stage, &state))
}

pub(super) fn render(stage: &Stage, state: &State) -> String {
    tfstate::render(state, |subject: &Subject| {
        let provider = stage.provider_of(subject, &Span::default());
        provider.map_or("hashicorp/terraform".to_owned(), |provider| provider.address.clone())
    })
}

pub(super) fn mask(state: &mut State, disguise: &mut Disguise<'_>) {
    for (mut instance, mut stored) in std::mem::take(state) {
        if let InstanceKey::Key(key) = &mut instance.key {
            *key = disguise.text(key).into();
        }
        for json in stored.identity.iter_mut().map(|(_, json)| json).chain([&mut stored.raw.json]) {
            let Ok(given) = serde_json::from_slice::<Json>(json) else { continue };
            let mut masked = given.clone();
            disguise.json(&mut masked);
            if masked != given {
                *json = masked.to_string().into();
            }
        }
        let flat =
            stored.raw.flatmap.iter().map(|(key, it)| (disguise.key(key), disguise.text(it)));
        stored.raw.flatmap = flat.collect();
        if !serde_json::from_slice(&stored.private).is_ok_and(|json| has_only_numbers(&json)) {
            stored.private = Bytes::new();
        }
        state.insert(instance, stored);
    }
}

/// No schema says what private bytes hold. The legacy SDK keeps time-outs and a version there.
fn has_only_numbers(json: &Json) -> bool {
    match json {
        Json::String(text) => text.len() <= 2 && text.bytes().all(|byte| byte.is_ascii_digit()),
        Json::Array(items) => items.iter().all(has_only_numbers),
        Json::Object(fields) => fields.values().all(has_only_numbers),
        _ => true,
    }
}
