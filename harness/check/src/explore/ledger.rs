//! Notes each case that is played: how far it got, and what it showed.

use cty::Path;

use super::Harvest;
use crate::contract::Rule;
use crate::model::{Cases, Depth, Digest, Rpc};
use crate::play::Played;
use crate::scenario::Scenario;

/// Where a play ended, as a number that grows with its steps, its applies and the call's place
/// in a step. Baselines store it.
pub fn depth_of(played: &Played) -> Depth {
    let call = match &played.refusal {
        None if played.error.is_none() => return Depth::Whole,
        None => 0,
        // A call that was held back comes just before the same call when it is sent.
        Some(refusal) => 2 * place_in_step(refusal.rpc) + u64::from(!played.withheld),
    };
    Depth::Stopped(10_000 * played.steps as u64 + 100 * played.applies.min(99) as u64 + call)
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
    let is_unexpected =
        played.observations.iter().any(|seen| seen.violation.rule == Rule::ExpectationFailed);
    let is_orderly =
        played.refusal.as_ref().is_some_and(|it| !it.errors.is_empty() && !it.called_api);
    is_orderly && !is_unexpected && played.error.is_none() && !played.withheld
}

/// A case that is turned down counts as far as a valid one gets: that is `valid_depth`.
pub fn note_case(
    cases: &mut Cases,
    case: Digest,
    scenario: &Scenario,
    varied: Option<&Path>,
    played: &Played,
    valid_depth: Option<Depth>,
) {
    let depth = depth_of(played);
    let credited = valid_depth.filter(|_| was_turned_down(played));
    cases.note_played(case, credited.map_or(depth, |valid| valid.max(depth)));
    if played.observations.is_empty() {
        return;
    }
    let mut alone = Harvest::default();
    alone.add(scenario, played, varied, true);
    for sighted in alone.sighted.values() {
        let id = sighted.observation.id();
        for place in &sighted.occurrences {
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
