//! What the work of one step has at hand.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::error::{Flow, Halt};
use super::event::{Breach, Event};
use super::memory::Memory;
use super::pool::Pool;
use super::recorder::Recorder;
use super::stage::{Provider, Stage};
use super::state::Stored;
use super::terms::{Author, Terms};
use crate::api::Session;
use crate::contract::{Rule, Violation};
use crate::model::{Rpc, Subject};
use crate::scenario::{
    Action, Address, Body, Declaration, ProviderBlock, ProviderName, Scenario, Span, Step,
};

#[derive(Clone, Copy)]
pub(super) struct Player<'a> {
    /// That of the release which plays the step.
    pub stage: &'a Stage,
    pub pool: &'a Pool<'a>,
    pub scenario: &'a Scenario,
    pub terms: Terms,
    pub recorder: &'a Recorder,
    pub memory: &'a Memory,
    pub session: &'a Arc<Session>,
    pub position: Position,
}

/// How far a scenario has got.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// During the clean-up, the last step that was begun.
    pub step: usize,
    pub is_cleaning_up: bool,
    /// From a step on the old release until the new one has been compared with it.
    pub is_upgrading: bool,
    /// No API knows the objects in the state, so they are not read.
    pub is_state_guessed: bool,
}

/// Whom a fault is blamed on, and where the scenario shows it.
#[derive(Clone)]
pub(super) struct Culprit<'a> {
    pub subject: Subject,
    pub span: &'a Span,
    pub body: Option<&'a Body>,
}

impl<'a> Culprit<'a> {
    pub fn declared(declaration: &'a Declaration) -> Self {
        let subject = declaration.address.subject.clone();
        Self { subject, span: &declaration.span, body: Some(&declaration.body) }
    }
}

impl<'a> Player<'a> {
    pub fn current_step(&self) -> Option<&'a Step> {
        self.scenario.steps.get(self.position.step)
    }

    pub fn step_span(&self) -> Span {
        self.current_step().map(|step| step.span.clone()).unwrap_or_default()
    }

    /// The folder of the scenario's file.
    pub fn folder(&self) -> Option<&'a Path> {
        self.scenario.span.folder()
    }

    /// The latest block at this address, up to the current step.
    pub fn last_declaration(&self, address: &Address) -> Option<&'a Declaration> {
        let steps = self.scenario.steps.iter().take(self.position.step + 1).rev();
        steps.flat_map(|step| &step.config.objects).find(|object| object.address == *address)
    }

    pub fn provider_block(
        &self,
        provider: &Provider,
        name: &ProviderName,
    ) -> Option<(&'a ProviderBlock, Author)> {
        let fits = |block: &&ProviderBlock| {
            block.name.alias == name.alias && provider.answers_to(&block.name.name)
        };
        let own = self.scenario.providers.iter().find(fits);
        let shared = self.stage.blocks_for(self.scenario).find(|(block, _)| fits(block));
        // An empty block says nothing, so it doesn't hide the configuration file's.
        match own.filter(|block| shared.is_none() || !block.body.is_empty()) {
            Some(block) => Some((block, self.terms.author)),
            None => shared,
        }
    }

    /// Whether the scenario tests its processes, and so can neither take over nor hand on any.
    pub fn needs_own_processes(&self) -> bool {
        let disturbs = |step: &Step| match &step.action {
            // A call that core never makes can leave a process in a state that core never meets.
            Action::Rpc(_) => !self.terms.has_sound_raw_calls,
            Action::Restart => true,
            _ => step.interrupt.is_some(),
        };
        // Its script also answers what a provider asks while it is configured.
        let Scenario { api, restarts, steps, .. } = self.scenario;
        api.as_ref().is_some_and(|it| !it.is_only_switches())
            || *restarts
            || steps.iter().any(disturbs)
    }

    pub fn is_serial(&self) -> bool {
        !self.stage.is_live() && !self.scenario.steps.iter().any(Step::overlaps)
    }

    pub fn reads(&self, step: &Step) -> bool {
        step.refresh.unwrap_or(true) && !self.position.is_state_guessed
    }

    /// A real object that was there before the run is only ever forgotten.
    pub fn must_keep(&self, stored: &Stored) -> bool {
        self.stage.has_real_api && !stored.history.created
    }

    /// Whether values that we made up reach an API whose objects are the user's.
    pub fn may_hit_users_objects(&self) -> bool {
        self.stage.has_real_api && self.terms.author == Author::Tool
    }

    pub fn abort_flag(&self) -> &'a AtomicBool {
        let must_finish = self.stage.has_real_api && self.position.is_cleaning_up;
        if must_finish { &self.stage.abort_clean_up } else { &self.stage.abort }
    }

    /// A breach that no call's requests bear on.
    pub fn breach(&self, culprit: &Culprit<'_>, violation: Violation, rpc: Option<Rpc>) -> Breach {
        let span = match culprit.body {
            Some(body) if !violation.path.is_root() => body.span_of(&violation.path),
            _ => culprit.span.clone(),
        };
        let so_far = self.session.mark();
        Breach {
            violation,
            subject: culprit.subject.clone(),
            span,
            rpc,
            crash: None,
            error: None,
            requests: so_far..so_far,
            presumes_object: false,
            follows_log_in: false,
            own_stop: None,
        }
    }

    pub fn report(&self, breach: Breach) {
        self.recorder.record(Event::Breach(breach.into()));
    }

    /// Reports each sensitive value that shows in the text.
    pub fn search_for_secrets(&self, text: &str, place: &str, rpc: Rpc, span: &Span) {
        let leaked = self.recorder.secrets().leaked_in(text);
        for (subject, path) in leaked {
            let message = format!("the value of the sensitive attribute {path} shows in {place}");
            let violation = Violation::new(Rule::SecretLeaked, message).at(path);
            self.report(self.breach(&Culprit { subject, span, body: None }, violation, Some(rpc)));
        }
    }

    /// Comes after a step, whose later replies may tell that a value is sensitive.
    pub fn search_logs(&self, span: &Span) {
        for (rpc, text) in self.recorder.take_logs() {
            self.search_for_secrets(&text, "the log", rpc, span);
        }
    }

    /// Maps the items, as many at once as the step asks for. As in core, one that is rejected
    /// holds no other back.
    pub fn in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Flow<R> + Sync,
    ) -> Flow<Vec<R>> {
        let width = self.current_step().and_then(|step| step.parallelism).unwrap_or(1).max(1);
        if width == 1 || items.len() <= 1 {
            return gather(items.iter().map(work));
        }
        self.recorder.record(Event::OverlapBegins);
        let results = gather(items.chunks(width).flat_map(|batch| at_once(batch, &work)));
        self.recorder.record(Event::OverlapEnds);
        results
    }
}

/// Takes results until one is worse than a rejection.
fn gather<R>(results: impl Iterator<Item = Flow<R>>) -> Flow<Vec<R>> {
    let mut taken = Vec::new();
    for result in results {
        match result {
            Ok(_) | Err(Halt::Rejected) => taken.push(result),
            Err(halt) => return Err(halt),
        }
    }
    taken.into_iter().collect()
}

fn at_once<T: Sync, R: Send>(items: &[T], work: &(impl Fn(&T) -> R + Sync)) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|item| scope.spawn(move || work(item))).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}
