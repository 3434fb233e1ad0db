//! One worker's scratch folder and warm provider processes.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cty::Value;

use super::stage::{Provider, Stage};
use super::{PlayError, workdir};
use crate::api::StandIn;
use crate::plugin::{Ending, Manner, Plugin};
use crate::sandbox::Scratch;
use crate::scenario::ProviderName;

/// Enough for a few providers and aliases; each further one costs memory.
const MAX_WARM_PROCESSES: usize = 8;

/// What a process has been told. Scenarios that agree on all of it can share one.
#[derive(Clone, PartialEq)]
pub(super) struct Role {
    pub name: ProviderName,
    /// Absent for a process that is never configured, as in core's validate phase.
    pub config: Option<Value>,
    pub is_old_release: bool,
    pub manner: Manner,
    pub deferral: bool,
}

pub(super) struct Process {
    pub role: Role,
    pub plugin: Plugin,
    pub stand_in: Option<StandIn>,
}

impl Process {
    pub fn api_requests(&self) -> u64 {
        self.stand_in.as_ref().map_or(0, StandIn::request_count)
    }
}

pub struct Pool<'s> {
    pub(super) stage: &'s Stage,
    /// The most recently used is last. Dropped before the scratch folder.
    processes: Mutex<Vec<Arc<Process>>>,
    scratch: Scratch,
    work_is_clean: AtomicBool,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'s> Pool<'s> {
    pub fn new(stage: &'s Stage) -> Result<Self, PlayError> {
        let scratch = stage
            .sandbox
            .scratch()
            .map_err(|error| PlayError::Io("cannot make a scratch folder", error))?;
        Ok(Self { stage, processes: Mutex::default(), scratch, work_is_clean: false.into() })
    }

    pub(super) fn work_folder(&self) -> &Path {
        self.scratch.work()
    }

    pub(super) fn scratch_folder(&self) -> &Path {
        self.scratch.root()
    }

    /// Gives a scenario the same files whatever ran before it.
    pub(super) fn prepare_work(&self, beside: Option<&Path>) -> Result<(), PlayError> {
        let was_clean = self.work_is_clean.swap(beside.is_none(), Ordering::Relaxed);
        if self.stage.is_live() || (was_clean && beside.is_none()) {
            return Ok(());
        }
        self.scratch
            .reset_work()
            .and_then(|()| workdir::fill(self.scratch.work(), beside))
            .map_err(|error| PlayError::Io("cannot prepare the scratch folder", error))
    }

    pub(super) fn note_effects(&self) {
        self.work_is_clean.store(false, Ordering::Relaxed);
    }

    pub(super) fn warm(&self, role: &Role) -> Option<Arc<Process>> {
        let mut processes = lock(&self.processes);
        let position = processes.iter().position(|process| process.role == *role)?;
        let process = processes.remove(position);
        if !process.plugin.is_usable() {
            self.stage.add_provider_cpu(process.plugin.cpu_time());
            return None;
        }
        processes.push(process.clone());
        Some(process)
    }

    pub(super) fn start(&self, provider: &Provider, role: Role) -> Result<Process, PlayError> {
        let stand_in = self.stage.authority.clone().map(StandIn::start).transpose();
        let stand_in =
            stand_in.map_err(|error| PlayError::Io("cannot start the stand-in API", error))?;
        let plugin = provider.source.start(
            self.stage,
            &self.scratch,
            &provider.name,
            stand_in.as_ref(),
            role.manner,
            self.start_abort(),
        )?;
        Ok(Process { role, plugin, stand_in })
    }

    /// The clean-up on a real API may need a new process after the first Ctrl-C.
    fn start_abort(&self) -> &AtomicBool {
        if self.stage.has_real_api { &self.stage.abort_clean_up } else { &self.stage.abort }
    }

    pub(super) fn keep(&self, process: Arc<Process>) {
        let mut processes = lock(&self.processes);
        processes.push(process);
        if processes.len() > MAX_WARM_PROCESSES {
            self.end(processes.remove(0));
        }
    }

    pub(super) fn end(&self, process: Arc<Process>) -> Option<Ending> {
        let ending = Arc::into_inner(process)?.plugin.shutdown();
        self.stage.add_provider_cpu(ending.cpu);
        Some(ending)
    }

    /// Shuts down the processes whose role matches, and tells how each ended.
    pub(super) fn end_where(&self, matches: impl Fn(&Role) -> bool) -> Vec<(Role, Ending)> {
        let ended: Vec<_> = lock(&self.processes).extract_if(.., |p| matches(&p.role)).collect();
        ended.into_iter().filter_map(|p| Some((p.role.clone(), self.end(p)?))).collect()
    }

    /// Makes the next scenario run on fresh processes.
    pub fn restart(&self) {
        self.end_where(|_| true);
    }
}

impl Drop for Pool<'_> {
    fn drop(&mut self) {
        self.restart();
    }
}
