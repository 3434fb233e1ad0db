//! Cuts a scenario down to what it takes to show a finding.

use cty::{Path, Step, Text};

use crate::model::schema::Block;
use crate::scenario::{Action, Body, Expr, ExprKind, Scenario};
use crate::synth::Place;

/// Each try that still crashes the provider costs a new process.
const MAX_TRIES: usize = 60;

/// A name in a body, below the blocks of the names before it.
type Route = Vec<Text>;

#[derive(Clone, PartialEq)]
enum Cut {
    Step(usize),
    Count,
    Restarts,
    /// All but the required names and the blamed one. Only the latter stays unknown.
    AllBut(Vec<Text>, Text),
    Remove(Route),
    MakeKnown(Route),
}

fn bodies(scenario: &mut Scenario) -> impl Iterator<Item = &mut Body> {
    let objects = scenario.steps.iter_mut().flat_map(|step| &mut step.config.objects);
    let subjects = objects.filter(|object| object.address.name.as_str() == "subject");
    subjects
        .map(|object| &mut object.body)
        .chain(scenario.providers.iter_mut().map(|block| &mut block.body))
}

fn names(body: &Body) -> impl Iterator<Item = &Text> {
    let arguments = body.arguments.iter().map(|argument| &argument.name);
    arguments.chain(body.blocks.iter().map(|block| &block.name))
}

fn collect(body: &Body, above: &[Text], cuts: &mut Vec<Cut>) {
    let mut add = |cut| {
        if !cuts.contains(&cut) {
            cuts.push(cut);
        }
    };
    for route in names(body).map(|name| [above, std::slice::from_ref(name)].concat()) {
        add(Cut::Remove(route.clone()));
        add(Cut::MakeKnown(route));
    }
    for block in &body.blocks {
        collect(&block.body, &[above, std::slice::from_ref(&block.name)].concat(), cuts);
    }
}

/// Gives whether anything was there to cut.
fn cut_body(body: &mut Body, route: &[Text], remove: bool) -> bool {
    let Some((name, rest)) = route.split_first() else { return false };
    let blocks = body.blocks.iter_mut().filter(|block| block.name == *name);
    if !rest.is_empty() {
        return blocks
            .fold(false, |changed, block| cut_body(&mut block.body, rest, remove) | changed);
    }
    if remove {
        let before = body.arguments.len() + body.blocks.len();
        body.arguments.retain(|argument| argument.name != *name);
        body.blocks.retain(|block| block.name != *name);
        return body.arguments.len() + body.blocks.len() < before;
    }
    let changed = blocks.fold(false, |changed, block| block.dynamic.take().is_some() | changed);
    let arguments = body.arguments.iter_mut().filter(|argument| argument.name == *name);
    arguments.fold(changed, |changed, argument| make_known(&mut argument.value) | changed)
}

fn make_known(expr: &mut Expr) -> bool {
    let ExprKind::Call { name, arguments, .. } = &mut expr.kind else { return false };
    let Some(inner) = arguments.pop_if(|_| name.as_str() == "unknown") else { return false };
    *expr = inner;
    true
}

fn apply(cut: &Cut, scenario: &mut Scenario) -> bool {
    match cut {
        Cut::Step(index) if scenario.steps.len() > 1 && *index < scenario.steps.len() => {
            scenario.steps.remove(*index);
            true
        }
        Cut::Step(_) => false,
        Cut::Restarts => std::mem::take(&mut scenario.restarts),
        Cut::Count => scenario.steps.iter_mut().filter(|step| step.parallelism.is_some()).fold(
            false,
            |_, step| {
                step.parallelism = None;
                step.config.objects.iter_mut().for_each(|object| object.meta.count = None);
                true
            },
        ),
        Cut::AllBut(required, blamed) => bodies(scenario).fold(false, |changed, body| {
            let others = names(body).filter(|name| *name != blamed).cloned().collect::<Vec<_>>();
            others.into_iter().fold(changed, |changed, name| {
                let is_optional = !required.contains(&name);
                cut_body(body, &[name], is_optional) | changed
            })
        }),
        Cut::Remove(route) => {
            bodies(scenario).fold(false, |changed, body| cut_body(body, route, true) | changed)
        }
        Cut::MakeKnown(route) => {
            bodies(scenario).fold(false, |changed, body| cut_body(body, route, false) | changed)
        }
    }
}

/// `failed_at` is the step that showed the finding; `blamed` is its path, with the subject's
/// schema; `shows` plays a candidate.
pub fn shrink(
    scenario: &Scenario,
    failed_at: usize,
    blamed: Option<(&Path, &Block)>,
    mut shows: impl FnMut(&Scenario) -> bool,
) -> Scenario {
    let mut best = scenario.clone();
    if failed_at >= best.steps.len() && !best.steps.is_empty() {
        // It showed in the clean-up, which a reader should see as a step.
        best.steps.push(crate::scenario::Step {
            action: Action::Destroy,
            refresh: Some(false),
            ..Default::default()
        });
    }
    best.steps.truncate(failed_at + 1);
    let mut cuts: Vec<Cut> =
        (0..failed_at).rev().map(Cut::Step).chain([Cut::Count, Cut::Restarts]).collect();
    if let Some((Some(Step::Attribute(name)), block)) = blamed.map(|(at, it)| (at.0.first(), it)) {
        let required = Place::root(block).children().into_iter().filter(Place::is_required);
        cuts.push(Cut::AllBut(required.map(|place| place.name).collect(), name.clone()));
    }
    bodies(&mut best).for_each(|body| collect(body, &[], &mut cuts));
    let mut tries = 0;
    for cut in cuts {
        let mut candidate = best.clone();
        if tries < MAX_TRIES && apply(&cut, &mut candidate) {
            tries += 1;
            if shows(&candidate) {
                best = candidate;
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Source, parse_scenarios, print_scenario};

    #[test]
    fn only_what_the_finding_needs_is_left() {
        let text = r#"scenario "s" {
          apply {
            resource "a_b" "subject" { idle = 1 }
          }
          apply {
            resource "a_b" "subject" {
              idle = 2
              rule {
                idle    = 3
                culprit = unknown(-1)
              }
            }
          }
          destroy {}
        }"#;
        let scenario = parse_scenarios(&Source::new("s.hcl", text)).unwrap().remove(0);
        let shrunk =
            shrink(&scenario, 1, None, |candidate| print_scenario(candidate).contains("culprit"));
        let printed = print_scenario(&shrunk);
        assert_eq!(shrunk.steps.len(), 1);
        assert!(printed.contains("culprit = -1") && !printed.contains("idle"), "{printed}");
    }
}
