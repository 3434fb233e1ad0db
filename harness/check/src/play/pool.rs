//! One worker's scratch folder and warm provider processes.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use cty::Value;
use parking_lot::Mutex;

use super::error::{Flow, PlayError};
use super::stage::{Provider, Stage};
use super::workdir::{self, Seal};
use crate::api::StandIn;
use crate::plugin::{Connection, Ending, Manner, Seat, Surroundings};
use crate::sandbox::{Scratch, Trail};
use crate::scenario::ProviderName;

/// Enough for a few providers and aliases; each further one costs memory.
const MAX_WARM_PROCESSES: usize = 8;

/// What a process has been told. Scenarios that agree on all of it can share one.
#[derive(Clone, PartialEq)]
pub struct ProcessKey {
    pub name: ProviderName,
    /// Absent for a process that is never configured, as in core's validate phase.
    pub config: Option<Value>,
    pub is_old_release: bool,
    pub manner: Manner,
    pub deferral: bool,
    pub logs_in: Option<bool>,
}

pub(super) struct Process {
    pub key: ProcessKey,
    pub connection: Box<dyn Connection>,
    pub stand_in: Option<StandIn>,
}

impl Process {
    pub fn api_requests(&self) -> u64 {
        self.stand_in.as_ref().map_or(0, StandIn::request_count)
    }
}

pub struct Pool<'s> {
    pub stage: &'s Stage,
    /// Absent outside the work that is shared among the cores.
    pub(super) seat: Option<Arc<Seat>>,
    /// Absent if no lines are measured.
    pub trail: Option<Arc<Trail>>,
    /// The most recently used is last. Dropped before the scratch folder.
    processes: Mutex<Vec<Arc<Process>>>,
    /// Instances that are worked on at once must all get the same process.
    starting: Mutex<()>,
    scratch: Scratch,
    seal: Mutex<Option<Seal>>,
}

impl<'s> Pool<'s> {
    pub fn new(stage: &'s Stage) -> Result<Self, PlayError> {
        Self::with_seat(stage, None)
    }

    /// An empty one for the same worker.
    pub fn fresh(&self) -> Result<Self, PlayError> {
        Self::with_seat(self.stage, self.seat.clone())
    }

    pub fn with_seat(stage: &'s Stage, seat: Option<Arc<Seat>>) -> Result<Self, PlayError> {
        let scratch = stage
            .sandbox
            .scratch()
            .map_err(|error| PlayError::Io("cannot make a scratch folder", error))?;
        Ok(Self {
            stage,
            seat,
            trail: stage.meter.as_ref().map(|meter| Trail::new(meter.breakpoints.clone())),
            processes: Mutex::default(),
            starting: Mutex::default(),
            scratch,
            seal: Mutex::default(),
        })
    }

    pub(super) fn work_folder(&self) -> &Path {
        self.scratch.work()
    }

    pub(super) fn scratch_folder(&self) -> &Path {
        self.scratch.root()
    }

    /// Gives a scenario the same files whatever ran before it.
    pub(super) fn prepare_work(&self, beside: Option<&Path>) -> Result<(), PlayError> {
        let (work, mut seal) = (self.scratch.work(), self.seal.lock());
        let is_as_wanted = beside.is_none() && seal.is_some() && *seal == Seal::of(work).ok();
        if self.stage.is_live() || is_as_wanted {
            return Ok(());
        }
        *seal = None;
        self.scratch
            .reset_work()
            .and_then(|()| workdir::fill(work, beside))
            .map_err(|error| PlayError::Io("cannot prepare the scratch folder", error))?;
        *seal = beside.is_none().then(|| Seal::put_on(work).ok()).flatten();
        Ok(())
    }

    /// Has the trail tell of these lines at their next hit, and of no others that have been reached.
    pub fn await_lines(&self, lines: &BTreeSet<u32>) {
        let Some(trail) = &self.trail else { return };
        if trail.await_again(lines).is_err() {
            self.restart();
        }
        trail.take();
    }

    pub fn has_warm_process(&self) -> bool {
        self.processes.lock().iter().any(|it| it.key.config.is_some() && it.connection.is_usable())
    }

    /// A new process is kept only if `prepare` succeeds.
    pub(super) fn warm_or_start(
        &self,
        provider: &Provider,
        key: ProcessKey,
        prepare: impl FnOnce(&Arc<Process>) -> Flow,
    ) -> Flow<Arc<Process>> {
        let _starting = self.starting.lock();
        if let Some(process) = self.warm(&key) {
            return Ok(process);
        }
        let process = Arc::new(self.start(provider, key)?);
        if let Err(halt) = prepare(&process) {
            self.end(process);
            return Err(halt);
        }
        let mut processes = self.processes.lock();
        processes.push(process.clone());
        if processes.len() > MAX_WARM_PROCESSES {
            self.end(processes.remove(0));
        }
        Ok(process)
    }

    fn warm(&self, key: &ProcessKey) -> Option<Arc<Process>> {
        let mut processes = self.processes.lock();
        let position = processes.iter().position(|process| process.key == *key)?;
        let process = processes.remove(position);
        if !process.connection.is_usable() {
            self.stage.add_provider_cpu(process.connection.cpu_time());
            return None;
        }
        processes.push(process.clone());
        Some(process)
    }

    fn start(&self, provider: &Provider, key: ProcessKey) -> Result<Process, PlayError> {
        let stage = self.stage;
        let stand_in = stage.authority.clone().map(StandIn::start).transpose();
        let stand_in =
            stand_in.map_err(|error| PlayError::Io("cannot start the stand-in API", error))?;
        let connection = provider.launcher.start(Surroundings {
            sandbox: &stage.sandbox,
            scratch: &self.scratch,
            stand_in: stand_in.as_ref(),
            manner: key.manner,
            trail: self.trail.as_ref(),
            // The clean-up on a real API may need a new process after the first Ctrl-C.
            abort: if stage.has_real_api { &stage.abort_clean_up } else { &stage.abort },
        })?;
        Ok(Process { key, connection, stand_in })
    }

    fn end(&self, process: Arc<Process>) -> Option<(ProcessKey, Ending)> {
        let process = Arc::into_inner(process)?;
        let ending = process.connection.shutdown();
        self.stage.add_provider_cpu(ending.cpu);
        Some((process.key, ending))
    }

    /// Shuts all processes down, and tells how each ended.
    pub fn restart(&self) -> Vec<(ProcessKey, Ending)> {
        let all = std::mem::take(&mut *self.processes.lock());
        all.into_iter().filter_map(|process| self.end(process)).collect()
    }
}

impl Drop for Pool<'_> {
    fn drop(&mut self) {
        self.restart();
    }
}
