//! The `rpc` step: one call, given field by field.

use cty::Value;

use super::configure;
use super::error::Flow;
use super::event::{Event, Given};
use super::phase::Phase;
use super::player::{Culprit, Player};
use super::scope::Slot;
use super::typist::Typist;
use crate::model::call::{Encoded, Field, Fields, RawCall};
use crate::model::{Kind, Rpc, Subject};
use crate::plugin::{FieldShape, field_kind};
use crate::scenario::{Config, RawBytes, RawRpc, SourceError, Span};

fn kind_of(rpc: Rpc) -> Kind {
    let name = rpc.name();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    match () {
        () if has(&["Provider", "GetMetadata", "GetFunctions", "IdentitySchemas"]) => {
            Kind::Provider
        }
        () if has(&["Data"]) => Kind::Data,
        () if has(&["Ephemeral"]) => Kind::Ephemeral,
        () if has(&["Function"]) => Kind::Function,
        () if has(&["List"]) => Kind::List,
        () if has(&["Action"]) => Kind::Action,
        () if has(&["Resource"]) => Kind::Resource,
        () => Kind::StateStore,
    }
}

pub(super) fn send(player: &Player<'_>, raw: &RawRpc, config: &Config, span: &Span) -> Flow<Value> {
    let phase = Phase::over_state(player, config, &player.memory.state.copy());
    let values =
        raw.fields.iter().map(|field| Ok((field, Slot::root(&phase).evaluate(&field.value)?)));
    let values = values.collect::<Flow<Vec<_>>>()?;
    let naming = ["type_name", "target_type_name", "action_type", "name"];
    let name = values.iter().find(|(field, _)| naming.contains(&field.name.as_str()));
    let subject =
        Subject::new(kind_of(raw.rpc), name.and_then(|(_, name)| name.as_str()).unwrap_or(""));
    // A type that no provider offers is a fair thing to send.
    let is_offered = player.stage.provider_of(&subject, span).is_ok();
    let provider = player.stage.providers[0].subject();
    let blamed = if is_offered { subject.clone() } else { provider };
    let mut caller = configure::caller(
        &phase,
        Culprit { subject: blamed, span, body: None },
        raw.provider.as_ref(),
    )?;
    if subject.kind == Kind::Function {
        caller.culprit.subject = subject.clone();
    }
    let typist = Typist { caller: &caller, subject: &subject, rpc: raw.rpc };
    let mut fields = Fields::new();
    for (field, value) in values.iter().filter(|(field, value)| {
        !value.is_null()
            || field_kind(raw.rpc, &[&field.name])
                .is_none_or(|kind| kind.shape == FieldShape::Value)
    }) {
        let built = typist.field(&[&field.name], value);
        fields.insert(
            field.name.to_string(),
            built.map_err(|why| SourceError::new(why, &field.span))?,
        );
    }
    for (name, bytes) in &raw.raw {
        let field = match bytes.clone() {
            RawBytes::Msgpack(bytes) => {
                Field::Value(Encoded { msgpack: bytes.into(), ..Encoded::default() })
            }
            RawBytes::Json(text) => {
                Field::Value(Encoded { json: text.into(), ..Encoded::default() })
            }
            RawBytes::Bytes(bytes) => Field::Bytes(bytes.into()),
        };
        let is_repeated = field_kind(raw.rpc, &[name]).is_some_and(|kind| kind.repeated);
        fields.insert(
            name.to_string(),
            if is_repeated { Field::Repeated(vec![field]) } else { field },
        );
    }
    player.recorder.record(Event::Given(Given::Foreign));
    let messages = caller.ask(RawCall { rpc: raw.rpc, fields })?;
    let mut replies: Vec<Value> = messages.iter().map(|message| typist.message(message)).collect();
    let is_stream = matches!(raw.rpc, Rpc::ListResource | Rpc::InvokeAction | Rpc::ReadStateBytes);
    Ok(replies.pop_if(|_| !is_stream).unwrap_or_else(|| Value::tuple(replies)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_method_belongs_to_its_kind() {
        let count = |kind| Rpc::ALL.iter().filter(|rpc| kind_of(**rpc) == kind).count();
        assert_eq!(Kind::ALL.map(count), [7, 9, 2, 4, 1, 2, 3, 8]);
    }
}
