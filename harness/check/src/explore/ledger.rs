//! Notes each case that is played: how far it got, and what it showed.

use super::candidate::{Candidate, Maker};
use super::played::Played;
use super::tally::Tally;
use crate::contract::Rule;
use crate::model::{Cases, Depth, Digest, Rpc};
use crate::play::Refusal;
use crate::scenario::{Action, Scenario, Step};

/// Where a play ended.
pub fn depth_of(Played { trace, .. }: &Played) -> Depth {
    let call = match trace.refusal() {
        None if trace.error.is_none() => return Depth::Whole,
        None => 0,
        // A call that was held back comes just before the same call when it is sent.
        Some(refusal) => 2 * place_in_step(refusal.rpc) + u64::from(!trace.was_withheld()),
    };
    stopped(trace.steps_begun(), trace.applies(), call)
}

/// Grows with the steps, the applies and the call's place in a step. Baselines store it.
fn stopped(steps: usize, applies: usize, call: u64) -> Depth {
    Depth::Stopped(10_000 * steps as u64 + 100 * applies.min(99) as u64 + call)
}

/// Without applies, stored state is planned unread, and the scenario goes on. This is where.
pub fn first_read(scenario: &Scenario) -> Option<Depth> {
    let gives_state = |step: &Step| matches!(step.action, Action::State(_) | Action::StateFile(_));
    let index = scenario.steps.iter().position(gives_state)?;
    Some(stopped(index + 2, 0, 2 * place_in_step(Rpc::ReadResource)))
}

fn place_in_step(rpc: Rpc) -> u64 {
    match rpc {
        _ if rpc.name().starts_with("Validate") => 1,
        Rpc::ConfigureProvider | Rpc::ConfigureStateStore => 2,
        Rpc::UpgradeResourceState | Rpc::MoveResourceState | Rpc::ImportResourceState => 3,
        Rpc::UpgradeResourceIdentity => 4,
        Rpc::ReadResource => 5,
        Rpc::PlanResourceChange | Rpc::PlanAction => 6,
        _ => 7,
    }
}

/// Whether the provider itself turned the input down, which is how most faults are mended.
fn was_turned_down(played: &Played) -> bool {
    let trace = &played.trace;
    trace.refusal().is_some_and(Refusal::is_rejection)
        && !played.shows(Rule::ExpectationFailed)
        && trace.error.is_none()
        && !trace.was_withheld()
}

/// How far a run can follow a case.
#[derive(Clone, Copy)]
pub struct Horizon {
    /// How far a valid configuration gets. A case that is turned down counts as far as that.
    pub valid: Option<Depth>,
    pub no_apply: bool,
}

pub fn note_case(
    cases: &mut Cases,
    case: Digest,
    scenario: &Scenario,
    maker: Maker<'_>,
    played: &Played,
    horizon: Horizon,
) {
    let limit = first_read(scenario).filter(|_| horizon.no_apply).unwrap_or(Depth::Whole);
    let depth = depth_of(played).min(limit);
    let credited = horizon.valid.filter(|_| was_turned_down(played));
    cases.note_played(case, credited.map_or(depth, |valid| valid.clamp(depth, limit)));
    let mut alone = Tally::default();
    alone.add(scenario, played, maker);
    for Candidate { witness, occurrences, .. } in
        alone.candidates.values().flat_map(|by_reach| by_reach.values())
    {
        let id = witness.observation.id();
        for place in occurrences {
            cases.note_sighting(Digest::of_sighting(&id, place), case, depth);
        }
    }
}

/// The name of the scenario's file, the same in every checkout. Empty if it has none.
pub fn file_of(scenario: &Scenario) -> String {
    scenario.span.0.as_ref().map(|(source, _)| portable_name(&source.path)).unwrap_or_default()
}

/// From the working folder on, or else the last part. No link is followed.
pub fn portable_name(path: &std::path::Path) -> String {
    let whole = std::path::absolute(path).unwrap_or_default();
    let inside = std::env::current_dir().ok().and_then(|here| whole.strip_prefix(here).ok());
    let name = inside.map(std::path::Path::as_os_str).or(whole.file_name());
    name.unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::Why;

    fn stopped_at(rpc: Rpc, withheld: bool) -> Played {
        Played::refused(rpc, if withheld { Why::Withheld } else { Why::Unusable })
    }

    #[test]
    fn a_call_that_was_held_back_refutes_only_what_comes_before_it() {
        let held_back = depth_of(&stopped_at(Rpc::ApplyResourceChange, true));
        assert!(depth_of(&stopped_at(Rpc::PlanResourceChange, false)) < held_back);
        assert!(held_back < depth_of(&stopped_at(Rpc::ApplyResourceChange, false)));
    }

    #[test]
    fn a_read_that_was_left_out_refutes_no_fault_in_it() {
        let step = |action| Step { action, ..Step::default() };
        let steps = vec![step(Action::State(Box::default())), step(Action::Plan)];
        let scenario = Scenario { steps, ..Scenario::default() };
        let (case, sighting) = (Digest::of(&["case"]), Digest::of(&["sighting"]));
        let refutes = |rpc, no_apply| {
            let (mut cases, horizon) = (Cases::default(), Horizon { valid: None, no_apply });
            note_case(&mut cases, case, &scenario, Maker::User, &Played::default(), horizon);
            cases.refute(sighting, case, depth_of(&stopped_at(rpc, false)))
        };
        assert!(refutes(Rpc::ReadResource, false) && refutes(Rpc::UpgradeResourceState, true));
        assert!(!refutes(Rpc::ReadResource, true));
    }
}
