//! What happened while a scenario was played.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use cty::Value;

use super::fresh_names::FreshNames;
use super::secrets::Secrets;
use super::{PlayError, Redactor, Timing};
use crate::api::Exchange;
use crate::contract::{Rule, Violation};
use crate::model::script::Recording;
use crate::model::{Diagnostic, Entry, Level, Reach, Reached, Rpc, Subject};
use crate::plugin::Crash;
use crate::scenario::Span;

/// One sighting of a fault. Sightings with the same cause make one finding.
#[derive(Clone, Debug)]
pub struct Observation {
    pub violation: Violation,
    pub level: Level,
    pub reach: Reach,
    pub subject: Subject,
    pub rpc: Option<Rpc>,
    pub crash: Option<Crash>,
    pub requests: Vec<String>,
    pub span: Span,
    /// The index of the step; one past the last for the final clean-up.
    pub step: usize,
    /// Tells one failed expectation from another. Empty for other rules.
    pub expectation: String,
    /// Where the fault is an error diagnostic, what tells it from another in the same place.
    pub error: Option<String>,
    /// Further attributes of the same reply that break the same rule.
    pub other_paths: Vec<cty::Path>,
}

impl Observation {
    pub fn of_schema(subject: Subject, violation: Violation) -> Self {
        Self {
            level: violation.level(),
            violation,
            reach: Reach::Config,
            subject,
            rpc: Some(Rpc::GetProviderSchema),
            crash: None,
            requests: Vec::new(),
            span: Span::default(),
            step: 0,
            expectation: String::new(),
            error: None,
            other_paths: Vec::new(),
        }
    }
}

/// The call that a scenario did not get past.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub subject: Subject,
    pub rpc: Rpc,
    /// Empty when the call was lost, too slow or withheld, or its reply broke a rule.
    pub errors: Vec<Diagnostic>,
    pub reason: String,
    pub called_api: bool,
    pub over_budget: bool,
}

#[derive(Default)]
pub struct Played {
    pub observations: Vec<Observation>,
    pub entries: Vec<Entry>,
    pub reached: BTreeMap<Subject, Reached>,
    pub refusal: Option<Refusal>,
    /// The first state that the provider planned for a create.
    pub planned: Option<Value>,
    pub slowest_call: Duration,
    pub timing: Timing,
    /// The creates and updates that succeeded.
    pub applies: usize,
    /// The number of steps that were begun.
    pub steps: usize,
    /// Set when a call was not sent because of `--no-apply`.
    pub withheld: bool,
    /// It may have left an object on a real API.
    pub has_leftovers: bool,
    /// The `expect` blocks that were held against a result, as an observation would name them.
    pub checked_expectations: Vec<String>,
    pub exchanges: Vec<Exchange>,
    /// Made if the run records, and every request could be kept.
    pub recording: Option<Recording>,
    /// A call got Stop because the API was silent or kept failing.
    pub stopped_retrying: bool,
    /// Hides the secrets that this scenario met.
    pub redactor: Redactor,
    /// The user's files that functions read, by the paths that those were given.
    pub files: BTreeSet<String>,
    pub error: Option<PlayError>,
}

impl Played {
    pub(super) fn reason_of_end(&self) -> String {
        self.refusal.as_ref().map_or("a reply could not be used", |it| &it.reason).to_owned()
    }
}

pub(super) struct Journal {
    pub played: Played,
    pub secrets: Secrets,
    pub reach: Reach,
    /// The diagnostics of the current step, for `expect`.
    pub diagnostics: Vec<(Subject, Rpc, Diagnostic)>,
    /// After an interrupt, outcomes depend on timing and stay out of the transcript.
    pub muted: bool,
    /// The last object that was worked on: it gets the blame for what no call explains.
    pub last_subject: Option<Subject>,
}

impl Journal {
    pub fn new(redactor: Redactor) -> Self {
        Self {
            played: Played::default(),
            secrets: Secrets::new(redactor),
            reach: Reach::Config,
            diagnostics: Vec::new(),
            muted: false,
            last_subject: None,
        }
    }

    pub fn record(&mut self, entry: Entry) {
        // Core repeats its calls, and so a provider its warnings.
        let is_in_step = |earlier: &&Entry| !matches!(earlier, Entry::Step(_));
        let mut this_step = self.played.entries.iter().rev().take_while(is_in_step);
        if !self.muted && !this_step.any(|earlier| *earlier == entry) {
            self.played.entries.push(entry);
        }
    }

    pub fn widen_reach(&mut self, reach: Reach) {
        self.reach = self.reach.max(reach);
    }

    pub fn note_reached(&mut self, subject: &Subject, reached: Reached) {
        if self.reach == Reach::Config {
            let best = self.played.reached.entry(subject.clone()).or_default();
            *best = reached.max(*best);
        }
    }

    pub fn note_refusal(&mut self, refusal: Refusal) {
        self.played.refusal.get_or_insert(refusal);
    }

    /// Takes the secrets and what is new in each play out of everything that can be shown.
    pub fn finish(self, scratch: &str, names: Option<&FreshNames>) -> Played {
        let Self { mut played, secrets, .. } = self;
        played.observations = super::cause::merge_by_call(played.observations);
        let redactor = &secrets.redactor;
        played.planned =
            played.planned.map(|it| names.map(|names| names.restore(&it)).unwrap_or(it));
        let steady = |text: &str| {
            let text = text.replace(scratch, "<scratch>");
            names.map(|names| text.replace(&names.suffix, "")).unwrap_or(text)
        };
        // Snapshots apply the user's patterns themselves, with a mask of their own.
        let redact = |text: &mut String| *text = redactor.redact(&steady(text));
        let conceal = |text: &mut String| *text = redactor.conceal(&steady(text));
        for entry in &mut played.entries {
            match entry {
                Entry::Step(_) => {}
                Entry::Outcome(text) => redact(text),
                Entry::Diagnostic(_, Diagnostic { summary, detail, path, .. }) => {
                    [summary, detail].into_iter().for_each(redact);
                    for step in &mut path.0 {
                        if let cty::Step::Key(key) = step {
                            *key = redactor.redact(key).into();
                        }
                    }
                }
            }
        }
        for Observation { violation, crash, requests, error, .. } in &mut played.observations {
            conceal(&mut violation.message);
            error.iter_mut().for_each(conceal);
            *error = error.as_deref().map(super::cause::gist);
            requests.iter_mut().for_each(conceal);
            violation.details.iter_mut().chain(&mut violation.core_says).for_each(conceal);
            crash.iter_mut().flat_map(|crash| &mut crash.excerpt).for_each(conceal);
        }
        played.refusal.iter_mut().for_each(|refusal| conceal(&mut refusal.reason));
        match &mut played.error {
            Some(PlayError::Configure { reason, .. }) => conceal(reason),
            Some(PlayError::Source(error)) => {
                conceal(&mut error.message);
                error.conceal(redactor);
            }
            _ => {}
        }
        played.redactor = secrets.redactor;
        played
    }
}

/// Whether a fault counts on made-up input that no configuration produces. There any orderly
/// answer is right, however little sense its values make.
pub(super) fn counts_on_damaged_input(rule: Rule) -> bool {
    matches!(
        rule,
        Rule::ProviderCrashed
            | Rule::ConnectionLost
            | Rule::StopIgnored
            | Rule::MemoryExceeded
            | Rule::DataRace
            | Rule::ProcessLeaked
            | Rule::ValueUndecodable
            | Rule::ValueCrashesCore
            | Rule::IdentityUpgradeInvalid
            | Rule::VanishedNotNoticed
            | Rule::ExpectationFailed
    ) || rule.is_about_releases()
}
