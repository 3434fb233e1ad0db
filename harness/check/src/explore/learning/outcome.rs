//! How far a play against the simulator got, and what stopped it.

use std::collections::BTreeSet;

use crate::api::{Exchange, endpoint_of};
use crate::explore::played::Played;
use crate::model::{Diagnostic, Operation};
use crate::play::{Event, Refusal, breaches, first_refusal};

/// Only this much of an error is read.
const MAX_TEXT_CHARS: usize = 6_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Headway {
    pub is_whole: bool,
    /// Those that ran to a result.
    pub operations: usize,
    /// Whether the call that failed got as far as a write, and how many endpoints it asked.
    pub has_written: bool,
    pub endpoints: usize,
}

#[derive(Default)]
pub struct Outcome {
    pub headway: Headway,
    /// The errors or the crash. Empty if a read found the object gone.
    pub text: String,
    pub errors: Vec<Diagnostic>,
    /// Those of the call that failed, or if it made none of the last that did.
    pub exchanges: Vec<Exchange>,
}

/// The position of the first read that took a created object for gone.
fn vanishing(events: &[Event]) -> Option<usize> {
    let is_write = |event: &Event| {
        matches!(event, Event::Completed(_, Operation::Create | Operation::Update, _))
    };
    let written = events.iter().position(is_write)?;
    let is_loss = |at: &usize| {
        let Event::Completed(read, Operation::Read, _) = &events[*at] else { return false };
        let mut next = events[at + 1..].iter().take_while(|it| {
            !matches!(it, Event::Completed(..) | Event::Step(_) | Event::Config(..))
        });
        let was_written = events[..*at].iter().any(|it| {
            is_write(it) && matches!(it, Event::Completed(subject, ..) if subject == read)
        });
        was_written && next.any(|it| matches!(it, Event::PlannedCreate(_)))
    };
    (written..events.len()).find(is_loss)
}

impl Outcome {
    pub fn of(played: &Played) -> Self {
        let (trace, has_crashed) = (&played.trace, played.trace.has_lost_process());
        let events =
            trace.events.split(|it| matches!(it, Event::CleanUp)).next().unwrap_or_default();
        let vanished = vanishing(events);
        let is_halted = events.iter().any(|it| matches!(it, Event::Halted(..)));
        let before = &events[..vanished.unwrap_or(events.len())];
        let operations = before.iter().filter(|it| matches!(it, Event::Completed(..))).count();
        if vanished.is_none() && !is_halted {
            return Self {
                headway: Headway { is_whole: true, operations, ..Headway::default() },
                ..Self::default()
            };
        }
        let last_step = before.rsplit(|it| matches!(it, Event::Step(_))).next().unwrap_or_default();
        let refusal = first_refusal(last_step).filter(|_| vanished.is_none());
        let requests = match (vanished.and_then(|at| events.get(at)), refusal) {
            (Some(Event::Completed(.., requests)), _) | (_, Some(Refusal { requests, .. })) => {
                requests.clone()
            }
            _ => trace.exchanges.len()..trace.exchanges.len(),
        };
        let own = trace.exchanges.get(requests.clone()).unwrap_or_default();
        let earlier = trace.exchanges.get(..requests.start).unwrap_or_default();
        let of_last_call = earlier
            .chunk_by(|one, next| (one.step, one.operation) == (next.step, next.operation))
            .next_back();
        let errors = refusal.map_or(&[][..], Refusal::errors).to_vec();
        let crashes =
            breaches(last_step).filter(|_| has_crashed).map(|it| it.violation.message.clone());
        let texts = Vec::from_iter(
            errors
                .iter()
                .map(ToString::to_string)
                .chain(crashes)
                .chain(refusal.filter(|_| errors.is_empty()).map(|it| it.reason.clone())),
        );
        let endpoints = BTreeSet::from_iter(own.iter().map(|it| endpoint_of(&it.request))).len();
        let has_written = own.iter().any(|it| it.succeeded() && crate::api::is_write(&it.request));
        Self {
            headway: Headway { is_whole: false, operations, has_written, endpoints },
            text: texts.join("\n").chars().take(MAX_TEXT_CHARS).collect(),
            exchanges: if own.is_empty() { of_last_call.unwrap_or_default() } else { own }.to_vec(),
            errors,
        }
    }
}
