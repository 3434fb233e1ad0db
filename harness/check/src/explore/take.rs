//! One play of a scenario for a snapshot, with all that it takes to play it again.

use cty::Path;

use super::ledger::first_read;
use super::played::{Played, play};
use crate::api::{Exchange, Provenance};
use crate::model::{Entry, Rpc, Transcript};
use crate::play::{Event, PlayError, Pool, Timing};
use crate::scenario::{Action, Change, Scenario};

/// What a snapshot keeps of a play.
pub enum View {
    /// Of a scenario of the user's.
    Whole,
    /// The same, but for the errors that our own replies cause.
    Example,
    /// That a variation plans a create goes without saying.
    Checks {
        is_base: bool,
    },
    /// What a change of this place is planned as.
    Change(Path),
    Effects,
}

pub struct Take {
    pub transcript: Transcript,
    scenario: Scenario,
    view: View,
    timing: Timing,
    /// Each play of it may leave an object on a real API.
    has_leftovers: bool,
}

fn is_ours(exchange: &Exchange) -> bool {
    matches!(
        exchange.provenance,
        Provenance::Refused | Provenance::Simulated | Provenance::Injected(_)
    )
}

/// The state is a guess, so a replacement for another attribute's sake tells nothing.
fn change_at(place: &Path, played: &Played) -> Option<Change> {
    let is_about_place = |path: &Path| {
        path.without_indexes().0.iter().zip(&place.0).all(|(one, other)| one == other)
    };
    let forces = |event: &Event| matches!(event, Event::ForcedReplacement(_, paths) if paths.iter().any(is_about_place));
    played.trace.events.iter().find_map(|event| match event {
        Event::Change(_, Change::Replace) if !played.trace.events.iter().any(forces) => {
            Some(Change::Update)
        }
        Event::Change(_, change) => Some(*change),
        _ => None,
    })
}

impl View {
    fn of(&self, played: &Played) -> Vec<Entry> {
        let ours = Vec::from_iter(
            played.trace.exchanges.iter().filter(|it| is_ours(it)).filter_map(|it| it.rpc),
        );
        let mut entries = played.verdict.entries.clone();
        entries.retain(|entry| {
            let rpc = match entry {
                Entry::Step(_) => return true,
                Entry::Diagnostic(rpc, _) => Some(*rpc),
                Entry::Outcome(text) => {
                    Rpc::ALL.iter().copied().find(|it| text.ends_with(it.name()))
                }
            };
            match (self, rpc) {
                (Self::Whole, _) | (Self::Example | Self::Checks { is_base: true }, None) => true,
                (_, None) => false,
                (_, Some(rpc)) if ours.contains(&rpc) => false,
                (Self::Example, _) => true,
                (_, Some(rpc)) => rpc.has_effects() == matches!(self, Self::Effects),
            }
        });
        if let Self::Change(place) = self {
            entries.extend(change_at(place, played).map(|it| Entry::Outcome(it.name().to_owned())));
        }
        entries
    }
}

impl Take {
    pub fn new(scenario: Scenario, view: View, played: &Played, no_apply: bool) -> Self {
        // An object in the state is neither read nor destroyed without applies.
        let creates = scenario.steps.iter().any(|step| matches!(step.action, Action::Apply));
        let has_state =
            first_read(&scenario).is_some() || (creates && played.trace.refusal().is_none());
        let transcript = Transcript {
            scenario: scenario.name.clone(),
            built_in: !matches!(view, View::Whole | View::Example),
            is_cut_short: played.trace.was_withheld() || (no_apply && has_state),
            entries: view.of(played),
        };
        let (timing, has_leftovers) = (played.timing, played.trace.has_leftovers);
        Self { transcript, scenario, view, timing, has_leftovers }
    }

    /// Gives nothing if the run was interrupted, or a replay would do harm.
    pub fn replay(&self, pool: &Pool<'_>) -> Option<Transcript> {
        if self.has_leftovers {
            return None;
        }
        let played = play(pool, &self.scenario, self.timing);
        if played.trace.stopped_retrying() {
            pool.restart();
        }
        let again = Transcript { entries: self.view.of(&played), ..self.transcript.clone() };
        (!matches!(played.trace.error, Some(PlayError::Aborted))).then_some(again)
    }
}
