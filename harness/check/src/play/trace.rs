//! What happened in one play of a scenario. It holds no verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::error::PlayError;
use super::event::{Event, Refusal, Stop, Why, breaches, calls, first_refusal};
use crate::api::Exchange;
use crate::contract::Rule;
use crate::model::script::Recording;
use crate::model::{Operation, Redactor};

/// Its events and exchanges are as they came, secrets and all. Refusals' reasons and the error
/// have been through `mask`.
#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub exchanges: Vec<Exchange>,
    /// Whether the stand-in answered a log-in, which is none of the exchanges.
    pub has_logged_in: bool,
    /// By step, the most sleep that one call was spared.
    pub skipped: BTreeMap<usize, Duration>,
    pub mask: Mask,
    /// Made if the run records, and every request could be kept.
    pub recording: Option<Recording>,
    /// The user's files that functions read, by the paths that those were given.
    pub files: BTreeSet<String>,
    /// The bytes of the largest value that a provider gave.
    pub largest_value: usize,
    /// It may have left an object on a real API.
    pub has_leftovers: bool,
    pub error: Option<PlayError>,
}

/// Takes the secrets, and what is new in each play, out of text that is to be shown.
#[derive(Default)]
pub struct Mask {
    pub redactor: Redactor,
    /// The path of the scratch folder.
    pub(super) scratch: Option<String>,
    /// The letters that made the names fresh.
    pub(super) suffix: Option<String>,
}

impl Mask {
    /// The text with the names that the scenario has, and its secrets still in it.
    pub fn as_named(&self, text: &str) -> String {
        text.replace(self.suffix.as_deref().unwrap_or_default(), "")
    }

    fn steady(&self, text: &str) -> String {
        let text = self.as_named(text);
        self.scratch.as_ref().map(|path| text.replace(path, "<scratch>")).unwrap_or(text)
    }

    pub fn conceal(&self, text: &str) -> String {
        self.redactor.conceal(&self.steady(text))
    }

    /// Leaves the user's patterns to snapshots, which have a mask of their own for them.
    pub fn redact(&self, text: &str) -> String {
        self.redactor.redact(&self.steady(text))
    }
}

impl Trace {
    pub fn refusal(&self) -> Option<&Refusal> {
        first_refusal(&self.events)
    }

    pub fn has_met_api(&self) -> bool {
        self.has_logged_in || !self.exchanges.is_empty()
    }

    pub fn is_simulated(&self) -> bool {
        self.exchanges.iter().any(Exchange::is_simulated)
    }

    /// Whether a provider crashed or went away, be that a finding or not.
    pub fn has_lost_process(&self) -> bool {
        breaches(&self.events)
            .any(|it| matches!(it.violation.rule, Rule::ProviderCrashed | Rule::ConnectionLost))
    }

    pub fn was_too_slow(&self) -> bool {
        self.refusal().is_some_and(|refusal| refusal.why == Why::TooSlow)
    }

    pub fn was_withheld(&self) -> bool {
        self.events
            .iter()
            .any(|it| matches!(it, Event::Refused(Refusal { why: Why::Withheld, .. })))
    }

    /// Whether a call got Stop because the API was silent or kept failing.
    pub fn stopped_retrying(&self) -> bool {
        calls(&self.events).any(|call| call.stop == Some(Stop::Futile))
    }

    /// Of those that ended by themselves.
    pub fn slowest_call(&self) -> Duration {
        calls(&self.events)
            .filter(|call| call.stop.is_none())
            .map(|call| call.time)
            .max()
            .unwrap_or_default()
    }

    pub fn steps_begun(&self) -> usize {
        self.events.iter().filter(|event| matches!(event, Event::Step(_))).count()
    }

    /// The creates and updates that succeeded.
    pub fn applies(&self) -> usize {
        let is_apply = |event: &&Event| {
            matches!(event, Event::Completed(_, Operation::Create | Operation::Update, _))
        };
        self.events.iter().filter(is_apply).count()
    }
}
