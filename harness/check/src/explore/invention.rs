//! Tells the faults of a provider from those of the state that the simulator left it with.

use std::collections::{BTreeMap, BTreeSet};

use super::learning::fields_of_schema;
use super::played::Played;
use crate::api::Exchange;
use crate::contract::Rule;
use crate::judge::{Identity, Observation};
use crate::model::Level;
use crate::model::dialect::{Detail, Dialect};
use crate::play::{Event, Stage};
use crate::plugin::Crash;
use crate::scenario::Scenario;

type Fault = (Identity, Option<String>);

fn fault_of(seen: &Observation) -> Fault {
    (seen.identity.clone(), seen.location().cloned())
}

/// What is known of each fault that showed on simulated state: whether it is the provider's.
#[derive(Default)]
pub struct Inventions(BTreeMap<Fault, bool>);

impl Inventions {
    /// A type that fails in its plainest lifecycle has seldom been released.
    pub(super) fn note_plainest(&mut self, played: &Played) {
        let suspects = played.verdict.observations.iter().filter(|it| it.rests_on_simulated_state);
        self.0.extend(suspects.map(|seen| (fault_of(seen), false)));
    }

    /// For another play of a case that `drop_from` has seen.
    pub(super) fn drop_unproven(&self, played: &mut Played) {
        let is_proven = |seen: &Observation| self.0.get(&fault_of(seen)) == Some(&true);
        played
            .verdict
            .observations
            .retain(|seen| !seen.rests_on_simulated_state || is_proven(seen));
    }

    /// Keeps a fault only if it shows again when every made-up value is another, when there are
    /// more of them, and when there are fewer.
    pub fn drop_from(
        &mut self,
        played: &mut Played,
        stage: &Stage,
        scenario: &Scenario,
        mut play: impl FnMut(&Scenario) -> Played,
    ) {
        let Some(dialect) = scenario.dialect() else { return };
        let mut others: [Option<Played>; 2] = [None, None];
        let has_failed = |it: &Played| it.trace.exchanges.iter().any(Exchange::is_injected);
        // A step of the user's that breaks off must fail the run, whatever the cause.
        let halted_at = played
            .trace
            .events
            .iter()
            .find_map(|it| if let Event::Halted(step, _) = it { Some(*step) } else { None });
        let (applies, is_disturbed) = (played.trace.applies(), has_failed(played));
        played.verdict.observations.retain(|seen| {
            // Gives nothing for a play that ends sooner.
            let mut shows = |nth: usize, detail| {
                let other = others[nth].get_or_insert_with(|| {
                    let schema =
                        stage.providers.iter().find_map(|it| it.schema.types.get(&seen.subject));
                    let mut dialect =
                        Dialect { detail, other_values: true, ..Dialect::clone(dialect) };
                    dialect.fields.extend(
                        schema
                            .filter(|_| detail == Detail::Full)
                            .map(|it| fields_of_schema(&it.block))
                            .unwrap_or_default(),
                    );
                    play(&scenario.clone().simulating(dialect))
                });
                let repeats =
                    other.verdict.observations.iter().any(|it| fault_of(it) == fault_of(seen));
                (repeats || (other.trace.applies() >= applies && has_failed(other) == is_disturbed))
                    .then_some(repeats)
            };
            let follows_failure = is_disturbed && seen.is_simulated && seen.level == Level::Error;
            match self.0.get(&fault_of(seen)) {
                _ if !scenario.generated && halted_at == Some(seen.step) => true,
                // The way out of a failure may use a field that the replies before it lacked.
                _ if follows_failure && seen.violation.rule == Rule::ProviderCrashed => {
                    shows(0, Detail::Full) != Some(false)
                }
                _ if !seen.rests_on_simulated_state => true,
                Some(known) => *known,
                None if seen.crash.as_ref().is_some_and(may_lack_part) => false,
                None => {
                    let is_proven = shows(0, Detail::Full)
                        .map(|repeats| repeats && shows(1, Detail::Lean) != Some(false));
                    self.0.extend(is_proven.map(|it| (fault_of(seen), it)));
                    is_proven == Some(true)
                }
            }
        });
        without_repeats(&mut played.verdict.observations);
    }
}

/// No list, text or map of ours has all the parts that a real one may have.
fn may_lack_part(crash: &Crash) -> bool {
    crash.is_out_of_range() || crash.message.contains("interface {} is nil")
}

/// A value that is lost on its way shows under several rules. The first is nearest to the cause.
fn without_repeats(observations: &mut Vec<Observation>) {
    let is_cause = |it: &&Observation| {
        matches!(it.violation.rule, Rule::DriftNotNoticed | Rule::UpdateNotSent)
    };
    let mut known = BTreeSet::from_iter(
        observations.iter().filter(is_cause).map(|it| it.violation.path.clone()),
    );
    observations.retain(|it| !it.violation.is_echoed || known.insert(it.violation.path.clone()));
}
