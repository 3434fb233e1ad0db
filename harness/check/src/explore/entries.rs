//! Calls each type once, and sees which of the provider's functions that enters.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::guess::Guess;
use super::input::{Input, InputStep};
use super::played::terms_for;
use super::target::Target;
use crate::model::{Kind, Rpc};
use crate::play::{Event, Pool, Stage, Terms, Timing, play_scenario};
use crate::plugin::Entered;
use crate::sandbox::{Breakpoints, Trail};
use crate::scenario::{Action, RawRpc, Scenario, Step};
use crate::synth::Synth;

struct Tracer<'s> {
    pool: Pool<'s>,
    trail: Arc<Trail>,
}

fn raw(rpc: Rpc) -> Action {
    Action::Rpc(RawRpc { rpc, provider: None, fields: Vec::new(), raw: Vec::new() })
}

/// To be tried in turn, since the legacy SDK runs a type's own code only in its operations. Nothing
/// that we make up goes to a real API.
fn calls_to(stage: &Stage, target: &Arc<Target>) -> Vec<Input> {
    let plain = |action| Input::plain(target, "", [(action, Synth::new(&target.block).minimal())]);
    match target.subject.kind {
        Kind::Function => vec![plain(Action::Apply)],
        _ if stage.has_real_api || stage.no_apply => vec![plain(Action::Validate)],
        Kind::Resource => {
            let mut read = Input::from_guess(target, "", &Guess::new(&target.block, None), None);
            let step = Step { action: Action::Refresh, ..Step::default() };
            read.steps.push(InputStep { step, content: None });
            vec![read, plain(Action::Apply)]
        }
        Kind::Data => vec![plain(raw(Rpc::ReadDataSource))],
        _ => vec![plain(Action::Validate)],
    }
}

impl Tracer<'_> {
    /// Also gives whether it took a new process.
    fn entered_in(&self, scenario: &Scenario) -> Option<(BTreeSet<u32>, bool)> {
        let timing = Timing { is_hasty: true, gives_up_on_sleeper: true, ..self.pool.stage.timing };
        let terms = Terms { has_sound_raw_calls: true, ..terms_for(scenario, timing) };
        let trace = play_scenario(&self.pool, scenario, terms);
        let entered = self.trail.take();
        if self.trail.plant_again(&entered).is_err() {
            self.pool.restart();
        }
        let is_new = trace.events.iter().any(|it| matches!(it, Event::ProcessStarts));
        (!self.pool.stage.is_aborted()).then_some((entered, is_new))
    }

    fn entered_by(&self, action: Action) -> Option<BTreeSet<u32>> {
        let (api, steps) =
            (self.pool.stage.api.generated_script(), vec![Step { action, ..Step::default() }]);
        Some(self.entered_in(&Scenario { generated: true, api, steps, ..Scenario::default() })?.0)
    }
}

/// `breakpoints` has one for each function.
pub fn entered(stage: &Stage, breakpoints: Arc<Breakpoints>) -> Option<Entered> {
    let (all, trail) = ((0..breakpoints.lines() as u32).collect(), Trail::new(breakpoints));
    trail.await_again(&all).ok()?;
    let mut pool = Pool::new(stage).ok()?;
    pool.trail = Some(trail.clone());
    let (tracer, provider) = (Tracer { pool, trail }, &stage.providers[0]);
    let mut entered =
        Entered { at_start: tracer.entered_by(Action::Validate)?, ..Entered::default() };
    entered.in_configure = &tracer.entered_by(Action::Plan)? - &entered.at_start;
    entered.at_start.extend(tracer.entered_by(raw(Rpc::GetProviderSchema))?);
    let mut kinds = BTreeSet::new();
    for target in Target::all(&provider.name, &provider.schema)
        .into_iter()
        .filter(|it| it.subject.kind != Kind::Provider)
    {
        let target = Arc::new(Target { api: stage.api.generated_script(), ..target });
        for scenario in calls_to(stage, &target).iter().map(Input::to_scenario) {
            // The first call of its kind in a process also sets up all other types.
            let (own, is_new) =
                match (tracer.entered_in(&scenario)?, kinds.insert(target.subject.kind)) {
                    ((_, true), _) | (_, true) => tracer.entered_in(&scenario)?,
                    (first, _) => first,
                };
            if !is_new && !own.is_empty() {
                entered.by_type.insert(target.subject.clone(), own);
                break;
            }
        }
    }
    tracer.trail.breakpoints.trouble().is_none().then_some(entered)
}
