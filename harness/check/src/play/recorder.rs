//! Takes down a scenario's events and secrets, from any thread.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::event::{Call, Event, Stop};
use super::secrets::Secrets;
use crate::model::{Redactor, Rpc};

/// Why core would start nothing new in this step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Interrupted {
    AsScripted,
    ForRetrying,
}

#[derive(Default)]
pub(super) struct Record {
    pub events: Vec<Event>,
    pub secrets: Secrets,
    pub files: BTreeSet<String>,
    pub largest_value: usize,
    step_start: usize,
    /// How many calls of each kind the step has begun.
    begun: BTreeMap<Rpc, usize>,
    interrupted: Option<Interrupted>,
    /// What the provider logged in each call, until it is searched for secrets.
    logs: Vec<(Rpc, String)>,
}

pub(super) struct Recorder(Mutex<Record>);

impl Recorder {
    pub fn new(redactor: Redactor) -> Self {
        Self(Mutex::new(Record { secrets: Secrets::new(redactor), ..Record::default() }))
    }

    pub fn into_record(self) -> Record {
        self.0.into_inner()
    }

    pub fn record(&self, event: Event) {
        let record = &mut *self.0.lock();
        match event {
            Event::Step(_) | Event::CleanUp => {
                record.step_start = record.events.len();
                record.begun.clear();
            }
            Event::Call(Call { stop: Some(Stop::Futile), .. }) => {
                record.interrupted = Some(Interrupted::ForRetrying);
            }
            _ => {}
        }
        record.events.push(event);
    }

    pub fn note_value(&self, bytes: usize) {
        let largest = &mut self.0.lock().largest_value;
        *largest = bytes.max(*largest);
    }

    pub fn of_scenario<T>(&self, read: impl FnOnce(&[Event]) -> T) -> T {
        read(&self.0.lock().events)
    }

    pub fn of_step<T>(&self, read: impl FnOnce(&[Event]) -> T) -> T {
        let record = self.0.lock();
        read(record.events.get(record.step_start..).unwrap_or_default())
    }

    /// Takes back those of the step's events that match.
    pub fn forget(&self, matches: impl Fn(&Event) -> bool) {
        let record = &mut *self.0.lock();
        let of_step = record.events.split_off(record.step_start);
        record.events.extend(of_step.into_iter().filter(|event| !matches(event)));
    }

    /// Gives the call's number among those of its kind in the step. A call on an object that a
    /// play spares itself is counted too, so that its successors have the same numbers in a replay.
    pub fn count_call(&self, rpc: Rpc) -> usize {
        *self.0.lock().begun.entry(rpc).and_modify(|count| *count += 1).or_insert(1)
    }

    /// Gives whether this is the step's first interrupt.
    pub fn interrupt(&self) -> bool {
        let record = &mut *self.0.lock();
        let is_first = record.interrupted.is_none();
        if is_first {
            record.interrupted = Some(Interrupted::AsScripted);
            record.events.push(Event::Interrupt);
        }
        is_first
    }

    pub fn was_interrupted(&self) -> bool {
        self.0.lock().interrupted.is_some()
    }

    /// Lets calls be sent again, and tells what kept them.
    pub fn resume(&self) -> Option<Interrupted> {
        self.0.lock().interrupted.take()
    }

    /// Nothing else can be recorded while this is held.
    pub fn secrets(&self) -> MappedMutexGuard<'_, Secrets> {
        MutexGuard::map(self.0.lock(), |record| &mut record.secrets)
    }

    pub fn note_file(&self, path: &str) {
        self.0.lock().files.insert(path.to_owned());
    }

    pub fn note_log(&self, rpc: Rpc, text: String) {
        self.0.lock().logs.push((rpc, text));
    }

    pub fn take_logs(&self) -> Vec<(Rpc, String)> {
        std::mem::take(&mut self.0.lock().logs)
    }
}
