//! The systematic stage: each template, at each place that its variation fits.

use std::collections::BTreeSet;

use cty::Text;

use super::base::Base;
use super::budget::Sort;
use super::build::{IMPORT_IDS, MAX_MOVE_SOURCES};
use super::failures::FAILURES;
use super::runner::Runner;
use super::template::{Template, Vary};
use crate::model::{Reached, stable_hash};
use crate::scenario::Action;
use crate::synth::{Form, Place};

/// Bounds the variants of damage that one type is tried with.
const MAX_DAMAGES: usize = 64;

/// One case of the sweep, not yet built.
#[derive(Clone, Copy)]
pub(super) struct SweepCase {
    pub template: usize,
    pub place: Option<usize>,
    pub variant: usize,
    pub sort: Sort,
    /// Whether it is played whatever the budget.
    pub is_due: bool,
}

/// Each template's cases, in the order in which a budget is best spent on them.
pub(super) fn all_cases(
    runner: &Runner<'_>,
    base: &Base<'_>,
    places: &[Place<'_>],
    plays_sampled: bool,
) -> Vec<Vec<SweepCase>> {
    let seeds: Vec<_> = places.iter().map(|it| runner.seed_for(&[&it.path.to_string()])).collect();
    let traits = Vec::from_iter(seeds.into_iter().zip(repeats(places)));
    let is_played = |(_, template): &(usize, &Template)| {
        is_worth_playing(runner, base, template) && (plays_sampled || !template.scenario.sampled)
    };
    let cases_of = |(index, template): (usize, &Template)| {
        let sort = match Vec::from_iter(template.varies.iter().flatten())[..] {
            _ if fails_api(template) => Sort::Failure,
            _ if template.operates_on_guess() => Sort::Update,
            _ if template.needs_object() && base.reached == Reached::Simulated => Sort::Update,
            [Vary::At(only)] if only.is_for_each_block() => Sort::Block,
            _ => Sort::Value,
        };
        let is_fixed = matches!(template.last_vary(), None | Some(Vary::Accepted));
        // What `--type` adds must not take from the rest.
        let is_due =
            (is_fixed && sort != Sort::Failure) || !template.built_in || template.scenario.sampled;
        let case = |(place, variant)| SweepCase { template: index, place, variant, sort, is_due };
        slots(template, places, &traits).into_iter().map(case).collect()
    };
    runner.plan.templates.iter().enumerate().filter(is_played).map(cases_of).collect()
}

/// An interrupt's script only holds the request, so that the call is still running.
fn fails_api(template: &Template) -> bool {
    template.scenario.steps.iter().any(|step| step.api.is_some() && step.interrupt.is_none())
}

fn is_worth_playing(runner: &Runner<'_>, base: &Base<'_>, template: &Template) -> bool {
    let (scenario, plan, kind) = (&template.scenario, runner.plan, runner.target.subject.kind);
    let has_only_configurations = scenario.steps.iter().all(|step| {
        matches!(step.action, Action::Validate | Action::Plan | Action::Apply)
            && step.interrupt.is_none()
    });
    let is_pointless = match template.operates_on_guess() {
        true => !base.has_sound_guess || (base.reached == Reached::Applied && !fails_api(template)),
        false => template.needs_object() && base.reached < Reached::Simulated,
    };
    scenario.each.contains(&kind)
        && scenario.needs_old_release() == plan.is_of_old_release
        && (base.calls_api || !fails_api(template))
        && (has_only_configurations || !runner.only_validates())
        && !(template.built_in && (is_pointless || (template.guesses_id() && !base.may_guess)))
}

/// The places and variants that a template is played with. `traits` has each place's
/// seed, so that a new attribute leaves the order of the others as it is, and whether it is a repeat.
fn slots(
    template: &Template,
    places: &[Place<'_>],
    traits: &[(u64, bool)],
) -> Vec<(Option<usize>, usize)> {
    let variants = |count: usize| (0..count).map(|variant| (None, variant)).collect();
    match template.last_vary() {
        _ if template.failing_step().is_some() => return variants(FAILURES.len()),
        None | Some(Vary::Accepted | Vary::Blanket(_)) => return variants(1),
        Some(Vary::ImportId) => return variants(IMPORT_IDS.len()),
        Some(Vary::MoveSource) => return variants(MAX_MOVE_SOURCES),
        Some(Vary::Damage(_)) => return variants(MAX_DAMAGES),
        Some(Vary::At(_)) => {}
    }
    let own_seed = stable_hash(&[&template.scenario.name]);
    let mut slots = Vec::new();
    for (index, (place, &(seed, is_repeat))) in places.iter().zip(traits).enumerate() {
        let count_at =
            |vary: &Vary| if let Vary::At(it) = vary { Some(it.count(place)) } else { None };
        let counts: Vec<_> = template.varies.iter().flatten().filter_map(count_at).collect();
        let count = counts.last().filter(|_| !counts.contains(&0)).copied().unwrap_or(0);
        let depth = place.path.without_indexes().0.len().div_ceil(2);
        let mut random = fastrand::Rng::with_seed(own_seed ^ seed);
        slots.extend((0..count).map(|variant| (variant, is_repeat, depth, random.u64(..), index)));
    }
    // Every place gets its first variant before any gets its second; shallow ones lead. A block that
    // stands in many places is mostly handled by one function, so its repeats come last.
    slots.sort_unstable();
    slots.into_iter().map(|(variant, .., index)| (Some(index), variant)).collect()
}

/// For each place, whether it is a nested object like an earlier one.
fn repeats(places: &[Place<'_>]) -> Vec<bool> {
    let mut seen = BTreeSet::new();
    places.iter().map(|it| outline(it).is_some_and(|it| !seen.insert(it))).collect()
}

/// The name of a nested object, and those of its parts.
fn outline(place: &Place<'_>) -> Option<Vec<Text>> {
    let Form::Object(block) = place.form else { return None };
    let parts = block.attributes.keys().chain(block.blocks.keys());
    Some([&place.name].into_iter().chain(parts).cloned().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::schema::{Block, NestedBlock, Nesting};

    fn holding(names: &[&str], inner: &Block) -> Block {
        let (nesting, block) = (Nesting::Single, inner.clone().into());
        let nested = NestedBlock { nesting, block, min_items: 0, max_items: 0 };
        let blocks = names.iter().map(|name| ((*name).into(), nested.clone())).collect();
        Block { blocks, ..Block::default() }
    }

    #[test]
    fn a_block_is_a_repeat_from_its_second_place_on() {
        let block = holding(&["left", "right"], &holding(&["style"], &Block::default()));
        let places = crate::synth::places(&block);
        let repeated = places.iter().zip(repeats(&places)).filter(|(_, is_repeat)| *is_repeat);
        assert_eq!(Vec::from_iter(repeated.map(|(it, _)| it.path.to_string())), ["right.style"]);
    }
}
