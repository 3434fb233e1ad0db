//! Takes a resource that can't be created to the API in its other operations: finds a state that
//! the provider accepts, an attribute that it updates in place, and an id that it imports.

use std::collections::{BTreeMap, BTreeSet};

use cty::{Step, Text, Value};

use super::base::Base;
use super::guess::{Guess, OTHER_FORMS};
use super::input::{Content, Input};
use super::played::Played;
use super::runner::Runner;
use super::target::Target;
use super::variation::Variation;
use crate::contract::lacks_importer;
use crate::model::{Operation, Reach};
use crate::play::{Event, PlayError, Pool, Refusal, calls};
use crate::scenario::{Action, Import};
use crate::synth::{Draft, Place, id_of_many_parts, ids_described_in, ids_like, usual_ids};

const MAX_IDS: usize = 24;
const MAX_UPDATES: usize = 32;

/// Each crash costs a new process.
const MAX_CRASHES: usize = 3;

fn called_api(played: &Played, operation: impl Fn(Operation) -> bool) -> bool {
    calls(&played.trace.events)
        .any(|call| call.called_api && call.operation.is_some_and(&operation))
}

/// Ids to try, each once: those of the examples, those that the latest error describes, and then the usual ones.
struct Ids {
    tried: BTreeSet<String>,
    crashes: usize,
    from_examples: Vec<String>,
    /// What the errors so far describe, the latest's first.
    described: Vec<String>,
}

impl Ids {
    fn new(target: &Target) -> Self {
        let from_examples = target.import_ids.iter().flat_map(|it| ids_like(it)).collect();
        Self { tried: BTreeSet::new(), crashes: 0, from_examples, described: Vec::new() }
    }

    fn after(&mut self, sent: &str, played: &Played) -> Option<String> {
        self.tried.insert(sent.to_owned());
        self.crashes += usize::from(played.lost_process());
        if self.tried.len() >= MAX_IDS || self.crashes >= MAX_CRASHES || played.trace.was_too_slow()
        {
            return None;
        }
        let errors = played.trace.refusal().map_or(&[][..], Refusal::errors);
        let described = errors.iter().flat_map(|error| ids_described_in(&error.to_string(), sent));
        self.described.splice(..0, described);
        // A crash gives no shape, and most come from a part that isn't there.
        let after_crash = played.lost_process().then(id_of_many_parts);
        (self.from_examples.iter().cloned())
            .chain(after_crash)
            .chain(self.described.iter().cloned())
            .chain(usual_ids())
            .find(|id| !self.tried.contains(id))
    }
}

/// Gives nothing if the provider turns every guess down. What it does with those is no finding.
pub(super) fn accepted_state(
    runner: &mut Runner<'_>,
    base: &mut Base<'_>,
    pool: &Pool<'_>,
) -> Option<Guess> {
    let mut guessing = Guessing {
        guess: base.guess.clone(),
        ids: Ids::new(runner.target),
        forms_tried: BTreeMap::new(),
    };
    let mut accepted = None;
    // A delete may look closer at the id than a read does.
    for reads_first in [true, false] {
        loop {
            let mut input = Input::deleting(runner.target, &guessing.guess);
            input.steps.iter_mut().for_each(|it| it.step.refresh = Some(reads_first));
            let played = runner.try_out(pool, &input);
            let is_deleted =
                |event: &Event| matches!(event, Event::Completed(_, Operation::Delete, _));
            let crashes = played.verdict.observations.iter().filter(|it| it.reach == Reach::State);
            runner.crashes_on_guesses.extend(crashes.filter_map(|it| it.location().cloned()));
            base.calls_api |= called_api(&played, |_| true);
            if called_api(&played, |_| true) || played.trace.events.iter().any(is_deleted) {
                accepted = Some(guessing.guess.clone());
                break;
            }
            if pool.stage.is_aborted() || guessing.repair(&played).is_none() {
                return accepted;
            }
        }
    }
    accepted
}

struct Guessing {
    guess: Guess,
    ids: Ids,
    /// By attribute, how many of the other forms.
    forms_tried: BTreeMap<Text, usize>,
}

impl Guessing {
    /// Gives nothing if there is no more to try.
    fn repair(&mut self, played: &Played) -> Option<()> {
        let Self { guess, ids, forms_tried } = self;
        let errors = played.trace.refusal().map_or(&[][..], Refusal::errors);
        // As `deletion_protection` is.
        let is_named = |name: &Text| {
            name.contains('_') && errors.iter().any(|it| it.to_string().contains(name.as_str()))
        };
        let mut guards = guess
            .attributes
            .iter_mut()
            .filter(|(name, it)| **it == Value::Bool(true) && is_named(name));
        if let Some((_, guard)) = guards.next() {
            *guard = Value::Bool(false);
            return Some(());
        }
        let blamed = errors.iter().filter_map(|error| match error.path.0.first()? {
            Step::Attribute(name) if name.as_str() != "id" && guess.may_change(name) => {
                Some(name.clone())
            }
            _ => None,
        });
        let blamed = BTreeSet::from_iter(blamed);
        for name in &blamed {
            let tried = forms_tried.entry(name.clone()).or_default();
            guess.attributes.insert(name.clone(), Value::string(*OTHER_FORMS.get(*tried)?));
            *tried += 1;
        }
        if blamed.is_empty() {
            let mut names = guess.id_names();
            names.retain(|name| !forms_tried.contains_key(name));
            let sent = guess.id().or(guess.attributes[names.first()?].as_str())?;
            let id = ids.after(sent, played)?;
            // Only the object's own id is ever made of several.
            let is_simple = !id.contains([':', '/', ',', '|']);
            names.retain(|name| is_simple || name.as_str() == "id");
            ids.tried.insert(id.clone());
            guess
                .attributes
                .extend(names.into_iter().map(|name| (name, Value::string(id.as_str()))));
        }
        Some(())
    }
}

/// Where an update gets its object from.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Guessed,
    Created,
}

/// Changes one attribute after another, until the update of one reaches the API.
pub(super) fn update(
    runner: &mut Runner<'_>,
    base: &mut Base<'_>,
    pool: &Pool<'_>,
    origin: Origin,
) -> Result<(), PlayError> {
    let mut places = Place::root(&runner.target.block).children();
    places.retain(|place| !["id", "timeouts"].contains(&place.name.as_str()));
    // What is required mostly names the object, and a block is the hardest to get right.
    places.sort_by_key(|place| (place.is_deprecated(), place.is_required(), place.is_collection()));
    let mut tries = 0;
    for place in &places {
        let is_set = base.draft.at(&place.path).is_some();
        for variation in [Variation::Typical, Variation::Other].into_iter().skip(is_set.into()) {
            tries += 1;
            if tries > MAX_UPDATES / runner.weight {
                return Ok(());
            }
            let Some(mut draft) = base.settle(runner, pool, place)? else { break };
            let before = draft.at(&place.path).and_then(Draft::as_value).cloned();
            let is_changed = variation.apply(&base.synth, place, 0, &mut draft).is_some()
                && (variation == Variation::Typical
                    || before.is_none()
                    || before.as_ref() != draft.at(&place.path).and_then(Draft::as_value));
            match before.as_ref().and_then(Value::as_str) {
                _ if is_changed => {}
                // The only id that is known to be valid has a neighbour.
                Some(text) => {
                    base.synth.set(&mut draft, &place.path, Draft::text(&neighbour_of(text)))
                }
                None => break,
            }
            let mut input = match origin {
                Origin::Guessed => {
                    let name = format!("update stored state: {}", place.path);
                    Input::from_guess(runner.target, &name, &base.guess, Some(draft.clone()))
                }
                Origin::Created => {
                    let steps = [&base.draft, &draft].map(|it| (Action::Apply, it.clone()));
                    runner.within_reach(Input::plain(
                        runner.target,
                        &format!("create and update: {}", place.path),
                        steps,
                    ))
                }
            };
            input.varied = Some(place.path.clone());
            let played = runner.play(pool, &input, &format!("{variation:?}"), runner.timing)?;
            base.update = Some(draft).filter(|_| called_api(&played, |it| it == Operation::Update));
            runner.has_working_update = base.update.is_some() && matches!(origin, Origin::Guessed);
            if base.update.is_some() || played.trace.was_too_slow() {
                return Ok(());
            }
            let is_replaced =
                played.trace.events.iter().any(|it| matches!(it, Event::ForcedReplacement(..)));
            if is_replaced || played.lost_process() {
                break;
            }
        }
    }
    Ok(())
}

/// Has the same form, if the text ends in a digit or a letter.
pub(super) fn neighbour_of(text: &str) -> String {
    let mut letters = text.chars();
    let last = if letters.next_back() == Some('2') { '3' } else { '2' };
    format!("{}{last}", letters.as_str())
}

/// Users type an import id, so a crash on any is a finding.
pub(super) fn import(
    runner: &mut Runner<'_>,
    base: &mut Base<'_>,
    pool: &Pool<'_>,
) -> Result<(), PlayError> {
    let mut ids = Ids::new(runner.target);
    let first = ids.from_examples.first().map(String::as_str).or(base.guess.id());
    let mut id = first.unwrap_or("example").to_owned();
    loop {
        let name = format!("import an id: {id}");
        let step = (Action::Import(Import::default()), base.draft.clone());
        let mut input = Input::plain(runner.target, &name, [step]);
        input.steps[0].content = Some(Content::ImportId(base.draft.clone(), id.clone()));
        let played = runner.play(pool, &input, "", runner.timing)?;
        let errors = played.trace.refusal().map_or(&[][..], Refusal::errors);
        base.import_id = Some(id.clone()).filter(|_| called_api(&played, |_| true));
        let is_over = base.import_id.is_some() || errors.iter().any(lacks_importer);
        match ids.after(&id, &played).filter(|_| !is_over && !errors.is_empty()) {
            Some(next) => id = next,
            None => return Ok(()),
        }
    }
}
