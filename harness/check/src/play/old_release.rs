//! Steps on the old release.

use cty::{Type, Value};

use super::error::Flow;
use super::event::{Event, Given, first_planned, first_refusal};
use super::player::{Player, Position};
use super::state::Stored;
use super::{step, terraform_data, upgrade};
use crate::model::call::RawState;
use crate::model::{Kind, Rpc};
use crate::scenario::{Instance, InstanceKey, Step};

/// Plays the step, and moves `position` on to what the new release will find.
pub(super) fn play_on_old(player: &Player<'_>, step: &Step, position: &mut Position) -> Flow {
    let (recorder, state) = (player.recorder, &player.memory.state);
    let old = Player {
        stage: upgrade::old_stage(player, step)?,
        position: Position { is_upgrading: false, ..player.position },
        ..*player
    };
    let mut flow = step::play(&old, step);
    // No process of the new release has been interrupted.
    recorder.resume();
    let guessed = recorder.of_step(|events| {
        let refusal = first_refusal(events).filter(|_| player.terms.guesses_old_state)?;
        let was_refused = refusal.called_api && refusal.rpc == Rpc::ApplyResourceChange;
        guess_state(&old, step, first_planned(events).filter(|_| was_refused)?)
    });
    if let Some((instance, stored)) = guessed {
        if position.step + 1 < player.scenario.steps.len() {
            recorder.forget(|event| matches!(event, Event::Refused(_)));
        }
        recorder.record(Event::Given(Given::GuessedState));
        state.set(&instance, Some(stored));
        (position.is_state_guessed, flow) = (true, Ok(()));
    }
    if player.session.has_simulated() {
        recorder.record(Event::Given(Given::GuessedState));
    }
    // Only the JSON of a state file passes from one release to the next.
    let mut passed = state.copy();
    let foreign = passed.iter_mut().filter(|(at, _)| !terraform_data::is(&at.address.subject));
    foreign.for_each(|(_, stored)| stored.value = None);
    state.replace(passed);
    position.is_upgrading = true;
    flow
}

/// What a create would have stored, had the API not refused it.
fn guess_state(player: &Player<'_>, step: &Step, planned: &Value) -> Option<(Instance, Stored)> {
    let mut objects = step.config.objects.iter();
    let address = objects.find(|it| it.address.subject.kind == Kind::Resource)?.address.clone();
    let schema = player.stage.providers[0].schema.types.get(&address.subject)?;
    let filled = planned.transform(&mut |path, value| match value {
        Value::Unknown(Type::String, _) if path.to_string() == "id" => Value::string("example"),
        Value::Unknown(Type::String, _) => Value::string(""),
        Value::Unknown(Type::Number, _) => Value::int(0),
        Value::Unknown(Type::Bool, _) => Value::Bool(false),
        Value::Unknown(Type::List(ty), _) => Value::list((*ty).clone(), []),
        Value::Unknown(Type::Set(ty), _) => Value::set((*ty).clone(), []),
        Value::Unknown(Type::Map(ty), _) => Value::map::<&str>((*ty).clone(), []),
        other => other,
    });
    let json = cty::json::encode(&filled.unknown_as_null(), schema.block.ty()).ok()?;
    let raw = RawState { json: json.into(), ..RawState::default() };
    let stored = Stored { version: schema.version, raw, ..Stored::default() };
    Some((Instance { address, key: InstanceKey::None }, stored))
}
