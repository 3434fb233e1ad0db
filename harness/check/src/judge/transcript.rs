//! Writes down what a scenario came to, without all that depends on timing.

use crate::model::{Diagnostic, Entry};
use crate::play::{Call, Event, Heard, Mask, Stop};
use crate::scenario::Scenario;

pub(super) struct Transcriber<'a> {
    mask: &'a Mask,
    entries: Vec<Entry>,
    /// From an interrupt on, outcomes depend on timing.
    is_muted: bool,
    process_start: usize,
    overlap_start: usize,
}

impl<'a> Transcriber<'a> {
    pub fn new(mask: &'a Mask) -> Self {
        Self { mask, entries: Vec::new(), is_muted: false, process_start: 0, overlap_start: 0 }
    }

    pub fn into_entries(self) -> Vec<Entry> {
        self.entries
    }

    pub fn outcome(&mut self, text: &str) {
        self.write(Entry::Outcome(self.mask.redact(text)));
    }

    /// Breaches are left to whoever weighs them.
    pub fn follow(&mut self, event: &Event, scenario: &Scenario) {
        match event {
            Event::Step(index) => {
                let step = &scenario.steps[*index];
                self.write(Entry::Step(step.action.keyword()));
                // Whether a provider that retries had to be stopped depends on timing.
                self.is_muted |= scenario.generated && step.api.is_some();
            }
            Event::CleanUp => self.write(Entry::Step("clean-up")),
            Event::Interrupt => self.is_muted = true,
            Event::Call(call) => self.call(call),
            Event::Heard(heard) => self.write(Entry::Diagnostic(heard.rpc, self.masked(heard))),
            Event::Change(instance, change) => {
                self.outcome(&format!("{instance}: {}", change.name()))
            }
            Event::ProcessStarts => self.process_start = self.entries.len(),
            // Whether a process was warm must not show.
            Event::ProcessReady if scenario.generated => self.entries.truncate(self.process_start),
            Event::OverlapBegins => self.overlap_start = self.entries.len(),
            Event::OverlapEnds => {
                let overlapping = self.entries.get_mut(self.overlap_start..).unwrap_or_default();
                overlapping.sort_by_cached_key(|entry| format!("{entry:?}"));
            }
            _ => {}
        }
    }

    fn call(&mut self, call: &Call) {
        if call.stop == Some(Stop::TooSlow) {
            self.outcome(&format!("too slow in {}", call.rpc));
        }
        self.is_muted |= call.stop.is_some();
        if let Some(error) = &call.stop_error {
            self.outcome(&format!("Stop failed: {error}"));
        }
    }

    fn masked(&self, Heard { diagnostic, .. }: &Heard) -> Diagnostic {
        let mut path = diagnostic.path.clone();
        for step in &mut path.0 {
            if let cty::Step::Key(key) = step {
                *key = self.mask.redactor.redact(key).into();
            }
        }
        let [summary, detail] =
            [&diagnostic.summary, &diagnostic.detail].map(|text| self.mask.redact(text));
        Diagnostic { severity: diagnostic.severity, summary, detail, path }
    }

    fn write(&mut self, entry: Entry) {
        // Core repeats its calls, and so a provider its warnings.
        let mut of_step = self.entries.iter().rev().take_while(|it| !matches!(it, Entry::Step(_)));
        if !self.is_muted && !of_step.any(|earlier| *earlier == entry) {
            self.entries.push(entry);
        }
    }
}
