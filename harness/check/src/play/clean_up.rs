//! What happens after a scenario's last step.

use super::error::Flow;
use super::event::{Breach, Event, Stop, breaches, calls};
use super::memory::Memory;
use super::player::{Player, Position};
use super::state::State;
use super::{destroy, processes, terraform_data};
use crate::api::Responder;
use crate::model::{Level, Rpc};

/// Destroys what the steps left in the state. Also gives whether a real object may be left.
pub(super) fn clean_up(player: &Player<'_>, went_well: bool) -> (Flow, bool) {
    let Player { stage, recorder, memory, .. } = player;
    let is_in_doubt = !went_well
        || !memory.intact.is_empty()
        || player.scenario.needs_old_release()
        || player.session.has_injected();
    let is_off_record = is_in_doubt && !player.terms.records_any_clean_up;
    let mut has_leftovers = stage.has_real_api && keep_only_what_was_created(player);
    let is_pointless = !stage.has_real_api && (is_off_record || stage.is_aborted());
    if memory.state.is_empty() || stage.no_apply || is_pointless {
        return (Ok(()), has_leftovers);
    }
    let was_stopped = recorder.resume().is_some() || (stage.has_real_api && was_too_slow(player));
    if was_stopped || stage.is_aborted() {
        processes::restart(player);
    }
    let position = Position { is_cleaning_up: true, ..player.position };
    let player = &Player { position, ..*player };
    player.session.begin_step(player.scenario.steps.len(), Responder::default());
    recorder.record(Event::CleanUp);
    let config = &player.current_step().map(|step| step.config.clone()).unwrap_or_default();
    let mut flow = destroy::destroy(player, config).map(drop);
    player.search_logs(&player.scenario.span);
    if stage.has_real_api && flow.is_err() {
        recorder.resume();
        destroy::destroy_what_can_be(player, config);
        has_leftovers |= hand_over_leftovers(player);
    }
    if is_off_record {
        recorder.forget(|_| true);
        flow = Ok(());
    }
    (flow, has_leftovers)
}

pub(super) fn was_too_slow(player: &Player<'_>) -> bool {
    player.recorder.of_scenario(|all| calls(all).any(|it| it.stop == Some(Stop::TooSlow)))
}

/// What was imported or given was there before us, and is not ours to destroy. Gives whether a
/// create broke down before it gave any state.
fn keep_only_what_was_created(player: &Player<'_>) -> bool {
    let Memory { state, intact, .. } = player.memory;
    let mut created = state.copy();
    created.retain(|_, stored| stored.history.created);
    state.replace(created);
    for (instance, stored) in intact.replace(State::new()) {
        state.add_beside(instance, "", stored);
    }
    let tracked = state.copy();
    let is_untracked = |breach: &&Breach| {
        // An error diagnostic with no state says that nothing was created.
        let has_broken_down = breach.violation.level() == Level::Error && breach.error.is_none();
        breach.rpc == Some(Rpc::ApplyResourceChange)
            && has_broken_down
            && !tracked.keys().any(|at| at.address.subject == breach.subject)
    };
    let untracked: Vec<_> = player.recorder.of_scenario(|events| {
        breaches(events).filter(is_untracked).map(|it| it.subject.clone()).collect()
    });
    let has_any = !untracked.is_empty();
    player.stage.leftovers.lock().untracked.extend(untracked);
    has_any
}

/// Gives whether there are any.
fn hand_over_leftovers(player: &Player<'_>) -> bool {
    let mut state = player.memory.state.replace(State::new());
    state.retain(|at, _| !terraform_data::is(&at.address.subject));
    let has_any = !state.is_empty();
    player.stage.leftovers.lock().add(state, &player.recorder.secrets().redactor);
    has_any
}
