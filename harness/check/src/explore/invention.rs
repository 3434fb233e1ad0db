//! Tells the faults of a provider from those of the state that the simulator left it with.

use std::collections::BTreeMap;

use super::learning::fields_of_schema;
use super::played::Played;
use crate::contract::Rule;
use crate::judge::{Identity, Observation};
use crate::model::dialect::{Detail, Dialect};
use crate::play::Stage;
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
        played.verdict.observations.retain(|seen| !seen.rests_on_simulated_state || is_proven(seen));
    }

    /// Keeps a fault only if it shows again when every made-up value is another, when there are
    /// more of them, and when there are fewer.
    pub fn drop_from(&mut self, played: &mut Played, stage: &Stage, scenario: &Scenario, mut play: impl FnMut(&Scenario) -> Played) {
        let Some(dialect) = scenario.dialect() else { return };
        let mut others: [Option<Played>; 2] = [None, None];
        played.verdict.observations.retain(|seen| {
            let mut shows = |nth: usize, detail| {
                let other = others[nth].get_or_insert_with(|| {
                    let schema = stage.providers.iter().find_map(|it| it.schema.types.get(&seen.subject));
                    let mut dialect = Dialect { detail, other_values: true, ..Dialect::clone(dialect) };
                    dialect.fields.extend(schema.filter(|_| detail == Detail::Full).map(|it| fields_of_schema(&it.block)).unwrap_or_default());
                    play(&scenario.clone().simulating(dialect))
                });
                let repeats = other.verdict.observations.iter().any(|it| fault_of(it) == fault_of(seen));
                // One that ends sooner tells nothing.
                (repeats || other.trace.applies() >= played.trace.applies()).then_some(repeats)
            };
            // No value of ours has all the parts that a real one may have.
            let may_lack_part = seen.crash.as_ref().is_some_and(Crash::is_out_of_range);
            !seen.rests_on_simulated_state
                || *self.0.entry(fault_of(seen)).or_insert_with(|| {
                    !may_lack_part && shows(0, Detail::Full) == Some(true) && shows(1, Detail::Lean) != Some(false)
                })
        });
        without_repeats(&mut played.verdict.observations);
    }
}

/// A read that forgets an attribute also leaves it out of an import, and an update that does leaves a diff.
fn without_repeats(observations: &mut Vec<Observation>) {
    let is_cause = |it: &&Observation| matches!(it.violation.rule, Rule::DriftNotNoticed | Rule::UpdateNotSent);
    let causes = Vec::from_iter(observations.iter().filter(is_cause).map(|it| it.violation.path.clone()));
    observations.retain(|it| !(it.violation.is_echoed && causes.contains(&it.violation.path)));
}
