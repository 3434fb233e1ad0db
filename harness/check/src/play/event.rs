//! One thing that happened while a scenario was played.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use cty::{Path, Value};

use crate::contract::Violation;
use crate::model::{Diagnostic, Interrupt, Operation, Reached, Rpc, Subject, gist};
use crate::plugin::Crash;
use crate::scenario::{Change, Instance, Span};

/// Of one step. A provider can send any number.
const MAX_ERRORS: usize = 20;

#[derive(Clone, Debug)]
pub enum Event {
    /// The step of this index began.
    Step(usize),
    /// The destroy after the last step began.
    CleanUp,
    /// The calls up to `ProcessReady`, if that comes, set up a new process.
    ProcessStarts,
    ProcessReady,
    /// The events up to `OverlapEnds` come from several threads, in any order.
    OverlapBegins,
    OverlapEnds,
    /// An object's configuration, or a function's arguments.
    Config(Subject, Value),
    Given(Given),
    /// The step's `interrupt` hits the next call.
    Interrupt,
    Call(Call),
    Heard(Heard),
    /// An error in core's own words.
    CoreError(Heard),
    Breach(Box<Breach>),
    Refused(Refusal),
    /// A wholly known configuration got this far.
    Reached(Subject, Reached),
    /// An operation ran to its result. With the requests of its last call.
    Completed(Subject, Operation, Range<usize>),
    PlannedCreate(Value),
    /// A change of these attributes made the provider plan a replacement.
    ForcedReplacement(Subject, Vec<Path>),
    Change(Instance, Change),
    /// The step's action is over, and its `expect` block is due.
    Finished(Finish),
    Unmet(Box<Unmet>),
    /// No step was played after the one of this index.
    Halted(usize, Halted),
}

/// An input that no configuration produces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    State,
    /// Of an older schema or format.
    OlderState,
    /// What the old release might have stored, had its API worked, or been a real one.
    GuessedState,
    /// Something that core never sends or does.
    Foreign,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub subject: Subject,
    pub rpc: Rpc,
    pub operation: Option<Operation>,
    pub time: Duration,
    pub called_api: bool,
    pub stop: Option<Stop>,
    /// What the provider answered to Stop, if that was an error.
    pub stop_error: Option<String>,
}

/// Why a call got a Stop that the scenario didn't ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    TooSlow,
    /// The API was silent or kept failing.
    Futile,
}

#[derive(Clone, Debug)]
pub struct Heard {
    pub subject: Subject,
    pub rpc: Rpc,
    pub diagnostic: Diagnostic,
}

/// A violation, with where it showed.
#[derive(Clone, Debug)]
pub struct Breach {
    pub violation: Violation,
    pub subject: Subject,
    pub span: Span,
    pub rpc: Option<Rpc>,
    pub crash: Option<Crash>,
    /// The error diagnostic that is the fault.
    pub error: Option<Diagnostic>,
    /// The requests of its call. It ends at the number of requests so far.
    pub requests: Range<usize>,
    /// It is one only if an object exists that the scenario names, and did not create.
    pub presumes_object: bool,
    /// The last reply in its call was one that we made up for a log-in.
    pub follows_log_in: bool,
    /// The Stop that its call got for missing a short time-out, as a scenario would ask for it.
    pub own_stop: Option<Interrupt>,
}

/// A call that an object did not get past.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub subject: Subject,
    pub rpc: Rpc,
    pub why: Why,
    pub reason: String,
    pub called_api: bool,
    pub requests: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Why {
    /// Sorted, since providers list them in any order.
    Errors(Vec<Diagnostic>),
    TooSlow,
    /// `--no-apply` kept it from being sent.
    Withheld,
    /// It was lost, or its reply is of no use.
    Unusable,
}

impl Refusal {
    /// Of a call that made no request.
    pub fn new(subject: Subject, rpc: Rpc, why: Why, reason: String) -> Self {
        Self { subject, rpc, why, reason, called_api: false, requests: 0..0 }
    }

    pub fn errors(&self) -> &[Diagnostic] {
        if let Why::Errors(errors) = &self.why { errors } else { &[] }
    }

    /// Whether the provider itself said no, without asking its API.
    pub fn is_rejection(&self) -> bool {
        !self.errors().is_empty() && !self.called_api
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Finish {
    pub succeeded: bool,
    /// It succeeded, failed as it meant to, or was interrupted.
    pub goes_on: bool,
    pub was_interrupted: bool,
}

/// Something that the scenario says of a step, and that isn't so.
#[derive(Clone, Debug, Default)]
pub struct Unmet {
    pub claim: String,
    /// What happened instead, unless the claim says it.
    pub instead: Option<String>,
    pub details: Vec<String>,
    pub span: Span,
    /// Absent if it is about no object in particular.
    pub subject: Option<Subject>,
    pub rpc: Option<Rpc>,
    /// The error that came in place of what was expected.
    pub error: Option<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halted {
    Failed,
    Withheld,
    /// Core itself refuses the scenario, with this message.
    Mistake(String),
    /// The provider could not be started or configured, or the run was interrupted.
    Broken,
}

/// All diagnostics that a user of core would see.
pub fn heard(events: &[Event]) -> impl Iterator<Item = &Heard> {
    events.iter().filter_map(|event| match event {
        Event::Heard(heard) | Event::CoreError(heard) => Some(heard),
        _ => None,
    })
}

pub fn breaches(events: &[Event]) -> impl Iterator<Item = &Breach> {
    events
        .iter()
        .filter_map(|it| if let Event::Breach(breach) = it { Some(&**breach) } else { None })
}

pub fn calls(events: &[Event]) -> impl Iterator<Item = &Call> {
    events.iter().filter_map(|it| if let Event::Call(call) = it { Some(call) } else { None })
}

/// Whether an API's replies can have got into this type's state, other than by its configuration.
pub fn may_hold_replies(events: &[Event], subject: &Subject) -> bool {
    let mut own = calls(events).filter(|call| call.subject == *subject);
    own.any(|call| call.called_api || call.rpc == Rpc::MoveResourceState)
}

pub fn first_refusal(events: &[Event]) -> Option<&Refusal> {
    events.iter().find_map(|it| if let Event::Refused(refusal) = it { Some(refusal) } else { None })
}

pub fn first_planned(events: &[Event]) -> Option<&Value> {
    events
        .iter()
        .find_map(|it| if let Event::PlannedCreate(value) = it { Some(value) } else { None })
}

/// One error of each kind, whatever the order in which they came.
pub fn distinct_errors<'a>(all: impl Iterator<Item = &'a Heard>) -> Vec<&'a Heard> {
    let mut distinct = BTreeMap::new();
    for heard @ Heard { subject, diagnostic, .. } in all.filter(|it| it.diagnostic.is_error()) {
        let key = (subject, diagnostic.path.without_indexes(), gist(&diagnostic.to_string()));
        distinct.entry(key).or_insert(heard);
    }
    distinct.into_values().take(MAX_ERRORS).collect()
}
