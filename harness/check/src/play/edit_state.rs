//! The `state` step.

use std::collections::BTreeMap;

use bytes::Bytes;
use cty::{Type, Value};

use super::error::Flow;
use super::event::{Event, Given};
use super::phase::Phase;
use super::player::Player;
use super::scope::Slot;
use super::state::Stored;
use super::terms::Author;
use super::{terraform_data, tfstate};
use crate::model::call::RawState;
use crate::model::schema::{Attribute, Block};
use crate::scenario::{Config, Expr, Instance, InstanceKey, SourceError, Span, StoredState};

fn json_of(value: &Value, span: &Span) -> Flow<Bytes> {
    let json = cty::json::encode_untyped(value);
    json.map(Bytes::from).map_err(|error| SourceError::new(error.to_string(), span).into())
}

fn whole_number(scope: &Slot<'_>, expr: &Expr) -> Flow<i64> {
    let value = scope.evaluate_as(expr, &Type::Number)?;
    let number = value.as_number().and_then(|number| number.to_i64()).filter(|number| *number >= 0);
    number.ok_or_else(|| SourceError::new("a whole number from 0 is required", &expr.span).into())
}

fn has_same_id(was: &Stored, now: &Stored) -> bool {
    let id = |stored: &Stored| {
        let value = cty::json::decode_untyped(&stored.raw.json).ok()?;
        value.get("id").filter(|id| !id.is_null()).cloned()
    };
    let identity = |stored: &Stored| stored.identity.clone().map(|(_, json)| json);
    (was.raw == now.raw || (id(was).is_some() && id(was) == id(now)))
        && identity(was) == identity(now)
}

pub(super) fn edit_state(
    player: &Player<'_>,
    edit: &StoredState,
    config: &Config,
    span: &Span,
) -> Flow {
    let state = player.memory.state.copy();
    let phase = Phase::over_state(player, config, &state);
    let scope = Slot::root(&phase);
    let address = edit.address.clone();
    let address =
        address.ok_or_else(|| SourceError::new("a type and a name are required", span))?;
    let key = match &edit.index {
        None => InstanceKey::None,
        Some(index) => match scope.evaluate(index)? {
            Value::String(key) => InstanceKey::Key(key),
            _ => InstanceKey::Index(usize::try_from(whole_number(&scope, index)?).unwrap_or(0)),
        },
    };
    let instance = Instance { address, key };
    let schema = &player.stage.provider_of(&instance.address.subject, span)?.schema;
    let version = schema.types[&instance.address.subject].version;
    let identity_version =
        schema.identities.get(&instance.address.subject.name).map_or(0, |i| i.version);
    let mut stored = state.get(&instance).cloned().unwrap_or_else(|| Stored {
        version,
        raw: RawState { json: Bytes::from_static(b"{}"), ..RawState::default() },
        ..Stored::default()
    });
    if let Some(raw) = edited_attributes(&scope, edit, &stored.raw, span)? {
        stored = Stored { raw, value: None, ..stored };
    }
    if let Some(version) = &edit.version {
        stored.version = whole_number(&scope, version)?;
    }
    if let Some(private) = &edit.private {
        stored.private = scope.evaluate_text(private)?.to_string().into();
    }
    if let Some(identity) = &edit.identity {
        let value = Some(scope.evaluate(identity)?).filter(|value| !value.is_null());
        let json = value.map(|value| json_of(&value, &identity.span)).transpose()?;
        stored.identity = json.map(|json| (identity_version, json));
    }
    if let Some((expr, (version, _))) = edit.identity_version.as_ref().zip(stored.identity.as_mut())
    {
        *version = whole_number(&scope, expr)?;
    }
    if let Some(tainted) = &edit.tainted {
        stored.tainted = scope.evaluate_as(tainted, &Type::Bool)?.as_bool() == Some(true);
    }
    // Tainting is something that core does itself.
    let is_edited = stored.value.is_none()
        || stored.version != version
        || edit.private.is_some()
        || edit.identity.is_some()
        || edit.identity_version.is_some();
    if is_edited {
        learn_secrets_of(player, &instance, &stored, player.terms.author);
        admit_stored(player, &instance, &stored, span)?;
        let may_name_another = player.terms.author == Author::Tool
            || !state.get(&instance).is_some_and(|was| has_same_id(was, &stored));
        if player.stage.has_real_api && may_name_another && stored.history.created {
            // Damaged state may name any object, so only the intact one may be destroyed.
            stored.history.created = false;
            player.memory.intact.add_beside(instance.clone(), "", state[&instance].clone());
        }
    }
    player.memory.state.set(&instance, Some(stored));
    Ok(())
}

pub(super) fn load_state(player: &Player<'_>, path: &std::path::Path, span: &Span) -> Flow {
    let loaded = tfstate::read(path, |subject| player.stage.plays(subject))
        .map_err(|why| SourceError::new(format!("cannot use {}: {why}", path.display()), span))?;
    loaded.secrets.iter().for_each(|it| player.recorder.secrets().redactor.add_value(it));
    for (instance, stored) in loaded.state {
        // A real file is real even in a scenario whose other values are made up.
        learn_secrets_of(player, &instance, &stored, Author::User);
        admit_stored(player, &instance, &stored, span)?;
        player.memory.state.set(&instance, Some(stored));
    }
    Ok(())
}

/// Notes what it takes to have state that a scenario supplies.
fn admit_stored(player: &Player<'_>, instance: &Instance, stored: &Stored, span: &Span) -> Flow {
    let subject = &instance.address.subject;
    if terraform_data::is(subject) {
        return Ok(());
    }
    let schema = &player.stage.provider_of(subject, span)?.schema;
    let value = cty::json::decode_untyped(&stored.raw.json);
    let is_flatmap = !stored.raw.flatmap.is_empty();
    let identity_versions = stored.identity.as_ref().zip(schema.identities.get(&subject.name));
    let has_old_identity = identity_versions.is_some_and(|((was, _), now)| *was < now.version);
    let given = if value.is_err() && !is_flatmap {
        // Core can't load a state file that isn't JSON, so it never passes that on.
        Given::Foreign
    } else if is_flatmap || has_old_identity || stored.version < schema.types[subject].version {
        Given::OlderState
    } else {
        Given::State
    };
    player.recorder.record(Event::Given(given));
    Ok(())
}

fn learn_secrets_of(player: &Player<'_>, instance: &Instance, stored: &Stored, author: Author) {
    let subject = &instance.address.subject;
    let flat = stored.raw.flatmap.iter();
    let as_object = || Value::object(flat.clone().map(|(k, v)| (&**k, Value::string(&**v))));
    let value = cty::json::decode_untyped(&stored.raw.json).unwrap_or_else(|_| as_object());
    let provider = player.stage.provider_of(subject, &player.scenario.span);
    let block = provider.map_or(&*terraform_data::BLOCK, |it| &it.schema.types[subject].block);
    let secrets = &mut player.recorder.secrets();
    secrets.learn(subject, block, &value, author);
    if author == Author::User {
        secrets.learn_by_names(&value, false);
        let flat = flat.filter(|(key, _)| is_secret_key(block, key));
        flat.for_each(|(_, text)| secrets.redactor.add(text));
    }
}

/// Of a flat state's key, such as `rule.0.password`. `#` and `%` only count elements.
fn is_secret_key(mut block: &Block, key: &str) -> bool {
    !key.ends_with(['#', '%'])
        && key.split('.').any(|name| {
            let is_secret = block.attributes.get(name).is_some_and(Attribute::is_secret);
            block = block.child(name).map_or(block, |(_, inner)| inner);
            is_secret
        })
}

fn edited_attributes(
    scope: &Slot<'_>,
    edit: &StoredState,
    stored: &RawState,
    span: &Span,
) -> Flow<Option<RawState>> {
    if let Some(flatmap) = &edit.flatmap {
        let value = scope.evaluate_as(flatmap, &Type::map(Type::String))?;
        let entries = value.entries().into_iter().flat_map(|entries| entries.iter());
        let flatmap =
            entries.filter_map(|(key, text)| Some((key.to_string(), text.as_str()?.to_owned())));
        return Ok(Some(RawState { json: Bytes::new(), flatmap: flatmap.collect() }));
    }
    let whole = match (&edit.attributes, &edit.json) {
        (Some(attributes), _) => Some(json_of(&scope.evaluate(attributes)?, &attributes.span)?),
        (_, Some(json)) => Some(scope.evaluate_text(json)?.to_string().into()),
        (None, None) => None,
    };
    let raw = |json| RawState { json, flatmap: BTreeMap::new() };
    if edit.set.is_none() && edit.remove.is_none() {
        return Ok(whole.map(raw));
    }
    let document = cty::json::decode_untyped(whole.as_ref().unwrap_or(&stored.json)).ok();
    let entries = document.as_ref().and_then(Value::entries);
    let entries = entries.ok_or_else(|| {
        SourceError::new("`set` and `remove` need a JSON object to work on", span)
    })?;
    let mut attributes: BTreeMap<_, _> =
        entries.iter().map(|(k, v)| (k.clone(), v.clone())).collect();
    if let Some(set) = &edit.set {
        let value = scope.evaluate(set)?;
        let entries =
            value.entries().ok_or_else(|| SourceError::new("an object is required", &set.span))?;
        attributes.extend(entries.iter().map(|(name, value)| (name.clone(), value.clone())));
    }
    if let Some(remove) = &edit.remove {
        let names = scope.evaluate_as(remove, &Type::list(Type::String))?;
        attributes
            .retain(|name, _| !names.children().any(|removed| removed.as_str() == Some(name)));
    }
    Ok(Some(raw(json_of(&Value::object(attributes), span)?)))
}
