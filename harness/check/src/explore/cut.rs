//! The ways to make an input smaller.

use cty::{Number, Path, Step, Text, Value};

use super::input::{Input, InputStep};
use super::values::is_probe;
use crate::scenario::Action;
use crate::synth::{Draft, Place, Synth};

/// Up to this size a number is narrowed down. Greater ones only make a provider slow.
const SMALL_NUMBER: i64 = 1_000;

/// One on a path is made in the configuration of every step.
#[derive(Clone, PartialEq)]
pub(super) enum Cut {
    Step(usize),
    Count,
    Restarts,
    /// All but the required names and this one. Only the latter stays unknown.
    AllBut(Text),
    Remove(Path),
    MakeKnown(Path),
    /// Puts a typical value in place of a null or of this odd one.
    MakeTypical(Path, Option<Value>),
    Replace(Path, Value, Value),
}

impl Cut {
    /// Whether it removes the place, or something that holds it.
    pub fn removes(&self, place: &Path) -> bool {
        matches!(self, Self::Remove(path) if place.0.starts_with(&path.0))
    }

    /// Gives whether anything was there to cut.
    pub fn apply(&self, input: &mut Input) -> bool {
        let block = input.target.block.clone();
        let root = Place::root(&block);
        let mut in_drafts = |change: &dyn Fn(&mut Draft) -> bool| {
            input.drafts_mut().fold(false, |changed, draft| change(draft) | changed)
        };
        match self {
            Self::Remove(path) => in_drafts(&|draft| remove(draft, path)),
            Self::MakeKnown(path) => in_drafts(&|draft| make_known(draft, path)),
            Self::MakeTypical(path, odd) => {
                let typical = Synth::new(&block).typical(&root.follow(&path.0).0, 0);
                in_drafts(&|draft| replace(draft, path, odd.as_ref(), &typical))
            }
            Self::Replace(path, old, new) => {
                in_drafts(&|draft| replace(draft, path, Some(old), &Draft::Leaf(new.clone())))
            }
            Self::AllBut(blamed) => in_drafts(&|draft| {
                let others = root.children().into_iter().filter(|place| place.name != *blamed);
                others.fold(false, |changed, place| match place.is_required() {
                    true => make_known(draft, &place.path) | changed,
                    false => remove(draft, &place.path) | changed,
                })
            }),
            Self::Step(index) => {
                // An import is compared with what the step before it made.
                let is_imported = input
                    .steps
                    .get(index + 1)
                    .is_some_and(|it| matches!(it.step.action, Action::Import(_)));
                let is_spare = input.steps.len() > 1 && *index < input.steps.len() && !is_imported;
                is_spare.then(|| input.steps.remove(*index)).is_some()
            }
            Self::Restarts => std::mem::take(&mut input.frame.restarts),
            Self::Count => input.steps.iter_mut().fold(false, |changed, InputStep { step, .. }| {
                let overlapped = step.parallelism.take().is_some();
                step.subject.iter_mut().filter(|_| overlapped).for_each(|it| it.count = None);
                overlapped | changed
            }),
        }
    }
}

fn remove(draft: &mut Draft, path: &Path) -> bool {
    let Some((last, above)) = path.0.split_last() else { return false };
    match (draft.at_mut(above).map(inside), last) {
        (Some(Draft::Entries(entries)), Step::Attribute(name) | Step::Key(name)) => {
            entries.remove(name).is_some()
        }
        (Some(Draft::Items(items)), Step::Index(index)) => {
            let index =
                usize::try_from(*index).ok().filter(|it| items.len() > 1 && *it < items.len());
            index.map(|index| items.remove(index)).is_some()
        }
        _ => false,
    }
}

/// What an unknown value turns out to be.
fn inside(draft: &mut Draft) -> &mut Draft {
    match draft {
        Draft::Unknown(inner) => inner,
        known => known,
    }
}

fn make_known(draft: &mut Draft, path: &Path) -> bool {
    let Some(place @ Draft::Unknown(_)) = draft.at_mut(&path.0) else { return false };
    *place = inside(place).clone();
    true
}

/// Without an `old` value, replaces a null.
fn replace(draft: &mut Draft, path: &Path, old: Option<&Value>, new: &Draft) -> bool {
    let is_old =
        |it: &&mut Draft| matches!(it, Draft::Null | Draft::Leaf(_)) && it.as_value() == old;
    draft.at_mut(&path.0).map(inside).filter(is_old).map(|it| *it = new.clone()).is_some()
}

/// Each thing that a configuration holds, with its place; the shallow ones first.
fn parts<'d, 's>(draft: &'d Draft, root: Place<'s>) -> Vec<(&'d Draft, Place<'s>)> {
    let mut all = vec![(draft, root)];
    let mut next = 0;
    while let Some((draft, place)) = all.get(next).cloned() {
        let known = if let Draft::Unknown(inner) = draft { inner } else { draft };
        let step_to = |name: &Text| match place.is_keyed() {
            true => Step::Key(name.clone()),
            false => Step::Attribute(name.clone()),
        };
        let children: Vec<_> = match known {
            // To remove the last first leaves the others where they are.
            Draft::Items(items) => items
                .iter()
                .enumerate()
                .rev()
                .map(|(at, it)| (Step::Index(at as i64), it))
                .collect(),
            Draft::Entries(entries) => {
                entries.iter().map(|(name, it)| (step_to(name), it)).collect()
            }
            _ => Vec::new(),
        };
        all.extend(children.into_iter().filter_map(|(step, it)| Some((it, place.child(&step)?))));
        next += 1;
    }
    all.split_off(1)
}

/// Those of `cuts_at` for each part of the input's configurations, each once.
fn at_each_part(input: &Input, cuts_at: impl Fn(&Draft, &Place<'_>) -> Vec<Cut>) -> Vec<Cut> {
    let mut all = Vec::new();
    for draft in input.drafts() {
        for (part, place) in parts(draft, Place::root(&input.target.block)) {
            let new: Vec<_> =
                cuts_at(part, &place).into_iter().filter(|it| !all.contains(it)).collect();
            all.extend(new);
        }
    }
    all
}

/// What can be left out or made known. `blamed` is the finding's path. What holds that goes from
/// the inside out.
pub(super) fn of_structure(input: &Input, blamed: Option<&Path>) -> Vec<Cut> {
    let steps = (0..input.steps.len().saturating_sub(1)).rev().map(Cut::Step);
    let all_but = match blamed.and_then(|path| path.0.first()) {
        Some(Step::Attribute(name)) => Some(Cut::AllBut(name.clone())),
        _ => None,
    };
    let inside = at_each_part(input, |_, place| {
        let may_go = !place.is_required() || matches!(place.path.0.last(), Some(Step::Index(_)));
        let removal = may_go.then(|| Cut::Remove(place.path.clone()));
        removal.into_iter().chain([Cut::MakeKnown(place.path.clone())]).collect()
    });
    // Elements keep their order, since to remove one moves those after it.
    let is_element = |cut: &Cut| matches!(cut, Cut::Remove(Path(steps)) if matches!(steps.last(), Some(Step::Index(_))));
    let (holders, others): (Vec<_>, Vec<_>) = inside
        .into_iter()
        .partition(|cut| blamed.is_some_and(|path| cut.removes(path)) && !is_element(cut));
    let inside = holders.into_iter().rev().chain(others);
    steps.chain([Cut::Count, Cut::Restarts]).chain(all_but).chain(inside).collect()
}

/// For each odd value: a typical one, and for a huge number a small one.
pub(super) fn of_values(input: &Input) -> Vec<Cut> {
    at_each_part(input, |part, Place { path, .. }| match odd_value(part) {
        None => Vec::new(),
        Some(None) => vec![Cut::MakeTypical(path.clone(), None)],
        Some(Some(odd)) => {
            let huge = odd.as_number().filter(|_| extent(odd).is_none());
            let small =
                huge.map(|it| if *it < Number::from(0_i64) { -SMALL_NUMBER } else { SMALL_NUMBER });
            let smaller = small.map(|it| Cut::Replace(path.clone(), odd.clone(), Value::int(it)));
            [Cut::MakeTypical(path.clone(), Some(odd.clone()))].into_iter().chain(smaller).collect()
        }
    })
}

/// The values that are left to be narrowed down, with their paths.
pub(super) fn sized_values(input: &Input) -> Vec<(Path, Value)> {
    let mut all = Vec::new();
    for draft in input.drafts() {
        for (part, place) in parts(draft, Place::root(&input.target.block)) {
            let is_due =
                |it: &&Value| is_probe(it) || extent(it).map(i64::abs) == Some(SMALL_NUMBER);
            let found = part.as_value().filter(is_due).map(|it| (place.path, it.clone()));
            all.extend(found.filter(|it| !all.contains(it)));
        }
    }
    all
}

/// Holds nothing for a null.
fn odd_value(part: &Draft) -> Option<Option<&Value>> {
    match part {
        Draft::Null => Some(None),
        Draft::Leaf(value) if is_probe(value) => Some(Some(value)),
        Draft::Unknown(inner) => odd_value(inner),
        _ => None,
    }
}

/// A small whole number, or the length of a text.
pub(super) fn extent(value: &Value) -> Option<i64> {
    let length = || i64::try_from(value.as_str()?.chars().count()).ok();
    let size = value.as_number().and_then(Number::to_i64).or_else(length)?;
    (-SMALL_NUMBER..=SMALL_NUMBER).contains(&size).then_some(size)
}

pub(super) fn with_extent(value: &Value, size: i64) -> Value {
    match value.as_str() {
        Some(text) => Value::string(String::from_iter(text.chars().zip(0..size).map(|(it, _)| it))),
        None => Value::int(size),
    }
}
