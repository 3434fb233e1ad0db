//! Plays a whole scenario.

use std::sync::Arc;

use super::error::{Flow, Halt, PlayError};
use super::event::{Event, Halted, calls};
use super::file_secrets::secrets_of_file;
use super::fresh_names::FreshNames;
use super::memory::Memory;
use super::player::{Player, Position};
use super::pool::Pool;
use super::recorder::{Record, Recorder};
use super::stage::Stage;
use super::terms::{Author, Terms};
use super::trace::{Mask, Trace};
use super::{clean_up, old_release, processes, state_copy, step, written};
use crate::api::{Session, Setup, Simulator};
use crate::model::Redactor;
use crate::model::secrets::Disguise;
use crate::scenario::{Action, Scenario, Step};

/// Plays one scenario. What it leaves in the state is destroyed.
pub fn play_scenario(pool: &Pool<'_>, scenario: &Scenario, terms: Terms) -> Trace {
    pool.seat.iter().for_each(|seat| seat.await_turn());
    let applies = scenario.steps.iter().any(|step| matches!(step.action, Action::Apply));
    let is_real = pool.stage.has_real_api && pool.stage.api.upstream.is_none();
    if terms.fresh_names && is_real && applies {
        let names = FreshNames::new();
        let (trace, memory) = play_with(pool, scenario, terms, Some(names));
        let rejects_names = trace.refusal().zip(memory.fresh_names).is_some_and(|(it, names)| {
            let is_about_a_name = |error| names.may_have_caused(&it.subject, error);
            !it.rpc.has_effects() && it.errors().iter().any(is_about_a_name)
        });
        if !rejects_names {
            return trace;
        }
    }
    play_with(pool, scenario, terms, None).0
}

/// What the scenario's leading `state` steps describe, with a disguise if there is one.
pub fn starting_state(
    pool: &Pool<'_>,
    scenario: &Scenario,
    disguise: Option<&mut Disguise<'_>>,
) -> Option<String> {
    let (stage, memory) = (pool.stage, &Memory::default());
    let terms = Terms::as_written(stage.timing);
    let (recorder, session) =
        (&Recorder::new(Redactor::default()), &open_session(stage, scenario, terms));
    let position = Position::default();
    let player = Player { stage, pool, scenario, terms, recorder, memory, session, position };
    let gives_state = |step: &&Step| matches!(step.action, Action::State(_) | Action::StateFile(_));
    let mut steps = scenario.steps.iter().take_while(gives_state);
    steps.try_for_each(|step| step::play(&player, step)).ok()?;
    let mut state = memory.state.copy();
    disguise.into_iter().for_each(|disguise| state_copy::mask(&mut state, disguise));
    (!state.is_empty()).then(|| state_copy::render(stage, &state))
}

fn open_session(stage: &Stage, scenario: &Scenario, terms: Terms) -> Arc<Session> {
    let script = scenario.api.as_ref();
    let file = script.and_then(|script| script.recording.as_ref());
    let logs_in = stage.api.logs_in(scenario);
    let has_own_block = scenario.providers.iter().any(|block| !block.body.is_empty());
    let has_plain_block =
        stage.is_plain(scenario) && stage.plain_blocks.len() == stage.providers.len();
    let must_log_in = stage.api.made_up_block_logs_in && !has_own_block && !has_plain_block;
    if scenario.dialect().is_some() {
        let old = stage.old.iter().flat_map(|it| &it.providers);
        stage.providers.iter().chain(old).for_each(|it| it.shapes.prepare());
    }
    Arc::new(Session::new(Setup {
        log_ins: logs_in.unwrap_or(must_log_in).then(|| stage.api.log_ins.clone()),
        logs_in_only_to_configure: logs_in.is_none(),
        simulator: scenario.dialect().filter(|_| !stage.has_real_api).cloned().map(Simulator::new),
        steps_inject: terms.author == Author::Tool,
        masker: written::masker_for(stage, script),
        upstream: stage.api.upstream.clone().filter(|_| file.is_some()),
        ..stage.api.setup_for(script)
    }))
}

fn known_secrets(stage: &Stage, scenario: &Scenario, terms: Terms) -> Redactor {
    let mut redactor = secrets_of_file(stage, &scenario.span).redactor.clone();
    written::written_secrets(stage, scenario, false, &mut redactor);
    if terms.author == Author::User {
        written::learn_from_settings(stage, &scenario.span, &mut redactor);
    }
    redactor
}

fn play_with(
    pool: &Pool<'_>,
    scenario: &Scenario,
    terms: Terms,
    fresh_names: Option<FreshNames>,
) -> (Trace, Memory) {
    let stage = pool.stage;
    let memory = Memory { fresh_names, ..Memory::default() };
    let recorder = Recorder::new(known_secrets(stage, scenario, terms));
    let session = &open_session(stage, scenario, terms);
    let position = Position::default();
    let (flow, has_leftovers) = play_steps(Player {
        stage,
        pool,
        scenario,
        terms,
        recorder: &recorder,
        memory: &memory,
        session,
        position,
    });
    session.close();
    let Record { events, secrets, files, largest_value, .. } = recorder.into_record();
    let mut redactor = secrets.redactor;
    session.share_secrets(&mut redactor);
    let scratch = pool.scratch_folder().to_string_lossy().into_owned();
    let suffix = memory.fresh_names.as_ref().map(|names| names.suffix.clone());
    let mut trace = Trace {
        events,
        exchanges: session.since(0),
        has_logged_in: session.has_logged_in(),
        skipped: session.skipped(),
        mask: Mask { redactor, scratch: Some(scratch), suffix },
        recording: stage.api.upstream.as_ref().and_then(|_| session.recording()),
        files,
        largest_value,
        has_leftovers,
        error: if let Err(Halt::Fatal(error)) = flow { Some(*error) } else { None },
    };
    tidy(&mut trace, memory.fresh_names.as_ref());
    (trace, memory)
}

/// Also gives whether an object may be left on a real API.
fn play_steps(mut player: Player<'_>) -> (Flow, bool) {
    let own_processes = player.needs_own_processes();
    if own_processes {
        player.pool.restart();
    }
    let beside = player.folder().filter(|_| player.terms.author == Author::User);
    let prepared = player.pool.prepare_work(beside).map_err(Halt::from);
    let flow = prepared.and_then(|()| {
        player.scenario.steps.iter().enumerate().try_for_each(|(index, step)| {
            player.position.step = index;
            if step.on_old_release {
                return old_release::play_on_old(&{ player }, step, &mut player.position);
            }
            let flow = step::play(&player, step);
            let compares = matches!(step.action, Action::Validate | Action::Plan | Action::Apply);
            player.position.is_upgrading &= !compares;
            flow
        })
    });
    if let Err(halt) = &flow {
        player.recorder.record(Event::Halted(player.position.step, halted(halt)));
    }
    let (cleaned, has_leftovers) = clean_up::clean_up(&player, flow.is_ok());
    // Stop ends the context that the legacy SDK gave to configure, for good. Whoever plays in
    // haste has a quicker way to tell.
    let was_stopped = clean_up::was_too_slow(&player)
        || (!player.terms.timing.gives_up_on_sleeper
            && player.recorder.of_scenario(|all| calls(all).any(|it| it.stop.is_some())));
    if own_processes || was_stopped {
        processes::restart(&player);
    }
    (flow.and(cleaned), has_leftovers)
}

fn halted(halt: &Halt) -> Halted {
    match halt {
        Halt::Rejected | Halt::Lost => Halted::Failed,
        Halt::Withheld => Halted::Withheld,
        Halt::Fatal(error) => match &**error {
            PlayError::Source(mistake) => Halted::Mistake(mistake.to_string()),
            _ => Halted::Broken,
        },
    }
}

/// Masks what others show as it is, and gives planned objects the names that the scenario has.
fn tidy(Trace { events, mask, error, .. }: &mut Trace, names: Option<&FreshNames>) {
    for event in events {
        match (event, names) {
            (Event::Refused(refusal), _) => refusal.reason = mask.conceal(&refusal.reason),
            (Event::PlannedCreate(value), Some(names)) => *value = names.restore(value),
            _ => {}
        }
    }
    match error {
        Some(PlayError::Configure { reason, .. }) => *reason = mask.conceal(reason),
        Some(PlayError::Source(error)) => {
            error.message = mask.conceal(&error.message);
            error.conceal(&mask.redactor);
        }
        _ => {}
    }
}
