//! Takes a resource that can't be created to the API in its other operations: finds a state that
//! the provider accepts, an attribute that it updates in place, and an id that it imports.

use std::collections::{BTreeMap, BTreeSet};

use cty::{Step, Value};

use super::base::Base;
use super::guess::{Guess, OTHER_FORMS};
use super::input::{Content, Input, InputStep};
use super::played::{Played, play};
use super::runner::Runner;
use super::variation::Variation;
use crate::contract::lacks_importer;
use crate::model::Operation;
use crate::play::{Event, PlayError, Pool, Refusal, calls};
use crate::scenario::{self, Action, Import};
use crate::synth::{Place, id_of_many_parts, ids_described_in, usual_ids};

const MAX_IDS: usize = 24;
const MAX_UPDATES: usize = 32;

/// Each crash costs a new process.
const MAX_CRASHES: usize = 3;

fn called_api(played: &Played, operation: impl Fn(Operation) -> bool) -> bool {
    calls(&played.trace.events)
        .any(|call| call.called_api && call.operation.is_some_and(&operation))
}

/// Ids to try, each once: those that the latest error describes, and then the usual ones.
struct Ids {
    tried: BTreeSet<String>,
    crashes: usize,
}

impl Ids {
    fn new() -> Self {
        Self { tried: BTreeSet::new(), crashes: 0 }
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
        // A crash gives no shape, and most come from a part that isn't there.
        let after_crash = played.lost_process().then(id_of_many_parts);
        after_crash
            .into_iter()
            .chain(described)
            .chain(usual_ids())
            .find(|id| !self.tried.contains(id))
    }
}

/// Gives nothing if the provider turns every guess down. What it does with those is no finding.
pub(super) fn accepted_state(
    runner: &mut Runner<'_>,
    base: &Base<'_>,
    pool: &Pool<'_>,
) -> Option<Guess> {
    let (mut guess, mut ids) = (base.guess.clone(), Ids::new());
    let mut forms_tried: BTreeMap<_, usize> = BTreeMap::new();
    while !pool.stage.is_aborted() {
        let mut input = Input::from_guess(runner.target, "stored state", &guess, None);
        let step = scenario::Step { action: Action::Destroy, ..Default::default() };
        input.steps.push(InputStep { step, content: None });
        let played = play(pool, &input.to_scenario(), runner.timing);
        runner.tally.scenarios += 1;
        let is_deleted = |event: &Event| matches!(event, Event::Completed(_, Operation::Delete, _));
        if called_api(&played, |_| true) || played.trace.events.iter().any(is_deleted) {
            return Some(guess);
        }
        let errors = played.trace.refusal().map_or(&[][..], Refusal::errors);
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
            let id = ids.after(sent, &played)?;
            // Only the object's own id is ever made of several.
            let is_simple = !id.contains([':', '/', ',', '|']);
            names.retain(|name| is_simple || name.as_str() == "id");
            ids.tried.insert(id.clone());
            guess
                .attributes
                .extend(names.into_iter().map(|name| (name, Value::string(id.as_str()))));
        }
    }
    None
}

/// Changes one attribute after another, until the update of one reaches the API.
pub(super) fn update(
    runner: &mut Runner<'_>,
    base: &mut Base<'_>,
    pool: &Pool<'_>,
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
            if variation.apply(&base.synth, place, 0, &mut draft).is_none() {
                break;
            }
            let name = format!("update stored state: {}", place.path);
            let mut input = Input::from_guess(runner.target, &name, &base.guess, Some(draft));
            input.varied = Some(place.path.clone());
            let played = runner.play(pool, &input, &format!("{variation:?}"), runner.timing)?;
            if called_api(&played, |it| it == Operation::Update) || played.trace.was_too_slow() {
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

/// Users type an import id, so a crash on any is a finding.
pub(super) fn import(
    runner: &mut Runner<'_>,
    base: &Base<'_>,
    pool: &Pool<'_>,
) -> Result<(), PlayError> {
    let (mut id, mut ids) = (base.guess.id().unwrap_or("example").to_owned(), Ids::new());
    loop {
        let name = format!("import an id: {id}");
        let step = (Action::Import(Import::default()), base.draft.clone());
        let mut input = Input::plain(runner.target, &name, [step]);
        input.steps[0].content = Some(Content::ImportId(base.draft.clone(), id.clone()));
        let played = runner.play(pool, &input, "", runner.timing)?;
        let errors = played.trace.refusal().map_or(&[][..], Refusal::errors);
        let is_over = called_api(&played, |_| true) || errors.iter().any(lacks_importer);
        match ids.after(&id, &played).filter(|_| !is_over && !errors.is_empty()) {
            Some(next) => id = next,
            None => return Ok(()),
        }
    }
}
