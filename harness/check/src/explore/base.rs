//! Finds valid configurations: one for the type, and one for each place that is to be varied.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use cty::{Path, Type, Value};

use super::blanket::Blanket;
use super::blockage::Blockage;
use super::guess::Guess;
use super::input::Input;
use super::played::Played;
use super::runner::Runner;
use super::target::Target;
use super::variation::Variation;
use crate::model::{Diagnostic, Kind, Reached, Rpc};
use crate::play::{PlayError, Pool, Stage, first_planned};
use crate::scenario::Action;
use crate::synth::{Draft, Place, Synth, Vocabulary};

const MAX_BASE_REPAIRS: usize = 60;
const LEAST_BASE_REPAIRS: usize = 3;
/// How often a base that crashes the provider is filled out to get past that.
const MAX_BASE_CRASHES: usize = 2;
const MAX_PLACE_REPAIRS: usize = 8;

/// A type's valid configuration, or the one that came nearest.
pub(super) struct Base<'p> {
    pub draft: Draft,
    /// Has learnt what the provider accepts.
    pub synth: Synth<'p>,
    pub reached: Reached,
    /// The state of its object.
    pub guess: Guess,
    /// No id that we made up goes to a server of the user's.
    pub may_guess: bool,
    /// Whether there was a plan to make the guess from, and the provider hasn't turned it down.
    pub has_sound_guess: bool,
    pub calls_api: bool,
    /// A change of the guess, and an id, that reach the API.
    pub update: Option<Draft>,
    pub import_id: Option<String>,
    /// By template, the replies that take its operation from one request to the next.
    pub leads: BTreeMap<String, Vec<serde_json::Value>>,
    /// For each place that was asked for, a valid configuration that has something there.
    settled: BTreeMap<Path, Option<Draft>>,
    /// The same for each object, with all its attributes set.
    filled: BTreeMap<Path, Option<Draft>>,
    /// The numbers whose bounds the provider was asked for.
    sounded: BTreeSet<Path>,
}

fn probe(
    runner: &mut Runner<'_>,
    pool: &Pool<'_>,
    action: Action,
    draft: &Draft,
    path: Option<&Path>,
) -> Result<Played, PlayError> {
    let name = if matches!(action, Action::Validate) { "validate" } else { "create" };
    let mut input = Input::plain(runner.target, name, [(action, draft.clone())]);
    input.varied = path.cloned();
    input.steps.iter_mut().for_each(|it| it.step.on_old_release = runner.plan.is_of_old_release);
    runner.play(pool, &runner.within_reach(input), "", runner.timing)
}

/// Those that another configuration might avoid.
pub(super) fn errors(target: &Target, played: &Played) -> Vec<Diagnostic> {
    let refusal =
        played.trace.refusal().filter(|it| it.subject == target.subject && it.is_rejection());
    target.locate(refusal.map(|it| it.errors().to_vec()).unwrap_or_default())
}

impl<'p> Base<'p> {
    pub fn find(
        runner: &mut Runner<'p>,
        pool: &Pool<'_>,
        places: &[Place<'_>],
    ) -> Result<Self, PlayError> {
        let target = runner.target;
        let mut synth = Synth::new(&target.block);
        if !runner.plan.is_of_old_release {
            let Stage { words, redactor, .. } = pool.stage;
            synth.vocabulary = Vocabulary::of(words, redactor, &target.subject.name, places);
        }
        Self::repaired(runner, pool, synth)
    }

    /// Repairs a first draft for as long as the provider tells how, and keeps the one that got
    /// furthest with the fewest errors.
    pub fn repaired(
        runner: &mut Runner<'p>,
        pool: &Pool<'_>,
        mut synth: Synth<'p>,
    ) -> Result<Self, PlayError> {
        let target = runner.target;
        let seeded = target.start.as_ref().map(|body| Draft::from_body(body, &target.block));
        let mut draft = seeded.unwrap_or_else(|| synth.minimal());
        let rank = |it: &Played| (it.reached(&target.subject), Reverse(errors(target, it).len()));
        let mut best = (draft.clone(), synth.clone(), None);
        let mut crashes = 0;
        for _ in 0..(MAX_BASE_REPAIRS / runner.weight).max(LEAST_BASE_REPAIRS) {
            let played = probe(runner, pool, Action::Apply, &draft, None)?;
            let (errors, has_crashed) = (errors(target, &played), played.lost_process());
            let is_applied = played.reached(&target.subject) == Reached::Applied;
            if best.2.as_ref().is_none_or(|furthest| rank(&played) > rank(furthest)) {
                best = (draft.clone(), synth.clone(), Some(played));
            }
            crashes += usize::from(has_crashed);
            let is_changed = match () {
                () if is_applied => false,
                () if crashes > MAX_BASE_CRASHES && has_crashed => false,
                () if has_crashed => synth.try_next_word(&mut draft) || synth.fill_out(&mut draft),
                () => synth.repair(&mut draft, &errors, &[]),
            };
            if !is_changed {
                break;
            }
        }
        let (draft, synth, played) = best;
        Self::adopt(runner, pool, draft, synth, played.unwrap_or_default())
    }

    /// For a draft that needs no repair.
    pub fn of(
        runner: &mut Runner<'p>,
        pool: &Pool<'_>,
        draft: Draft,
        synth: Synth<'p>,
    ) -> Result<Self, PlayError> {
        let played = probe(runner, pool, Action::Apply, &draft, None)?;
        Self::adopt(runner, pool, draft, synth, played)
    }

    fn adopt(
        runner: &mut Runner<'p>,
        pool: &Pool<'_>,
        mut draft: Draft,
        synth: Synth<'p>,
        mut played: Played,
    ) -> Result<Self, PlayError> {
        let subject = &runner.target.subject;
        let reached = played.reached(subject);
        let calls_api =
            played.trace.exchanges.iter().any(|it| it.rpc != Some(Rpc::ConfigureProvider));
        runner.note_base(&played, &draft);
        if reached < Reached::Applied {
            let blockage = match runner.only_validates() && played.trace.refusal().is_none() {
                true => Blockage {
                    reason: "the provider could not be configured".to_owned(),
                    advice: None,
                },
                false => Blockage::of(&played.trace),
            };
            runner.tally.blocked.insert(subject.clone(), blockage);
        }
        let errors = errors(runner.target, &played);
        if reached == Reached::None && !errors.is_empty() {
            synth.hide(&mut draft, &errors);
            played = probe(runner, pool, Action::Apply, &draft, None)?;
        }
        runner.calibrate(played.trace.slowest_call(), reached);
        let planned = first_planned(&played.trace.events);
        let guess = Guess::new(&runner.target.block, planned);
        let may_guess = !pool.stage.has_real_api;
        let has_sound_guess = planned.is_some()
            && may_guess
            && (reached < Reached::Applied || calls_api)
            && !runner.plan.is_of_old_release
            && !pool.stage.no_apply;
        Ok(Self {
            draft,
            synth,
            reached,
            guess,
            may_guess,
            has_sound_guess,
            calls_api,
            update: None,
            import_id: None,
            leads: BTreeMap::new(),
            settled: BTreeMap::new(),
            filled: BTreeMap::new(),
            sounded: BTreeSet::new(),
        })
    }

    /// Repairs a draft until validate accepts it, if it ever does.
    pub fn make_valid(
        &mut self,
        runner: &mut Runner<'_>,
        pool: &Pool<'_>,
        mut draft: Draft,
        keep: Option<&Path>,
    ) -> Result<Option<Draft>, PlayError> {
        if runner.target.subject.kind == Kind::Function {
            return Ok(Some(draft));
        }
        let mut refused = None;
        for _ in 0..MAX_PLACE_REPAIRS {
            let played = probe(runner, pool, Action::Validate, &draft, keep)?;
            if played.trace.refusal().is_none() && played.trace.error.is_none() {
                return Ok(Some(draft));
            }
            let (errors, pinned) = (errors(runner.target, &played), keep.map(std::slice::from_ref));
            refused = Some(played);
            if !self.synth.repair(&mut draft, &errors, pinned.unwrap_or_default()) {
                break;
            }
        }
        if let Some((path, played)) = keep.zip(refused) {
            runner.tally.attributes.block(path, Blockage::of(&played.trace).reason);
        }
        Ok(None)
    }

    /// The valid configuration that a variation of the place starts from.
    pub fn start_for(
        &mut self,
        runner: &mut Runner<'_>,
        pool: &Pool<'_>,
        place: &Place<'_>,
        variation: Variation,
    ) -> Result<Option<Draft>, PlayError> {
        if !variation.has_material(&self.synth, place) {
            return Ok(None);
        }
        let Some(mut draft) = self.settle(runner, pool, place)? else { return Ok(None) };
        let (path, is_number) = (&place.path, place.has_type(&Type::Number));
        if variation == Variation::Edge && is_number && self.sounded.insert(path.clone()) {
            for beyond in [i32::MAX, i32::MIN] {
                let mut draft = draft.clone();
                self.synth.set(&mut draft, path, Draft::Leaf(Value::int(beyond.into())));
                // A function has no other way to say what it allows than to be called.
                if runner.target.subject.kind != Kind::Function {
                    let played = probe(runner, pool, Action::Validate, &draft, Some(path))?;
                    self.synth.note_bounds(&errors(runner.target, &played));
                }
            }
        }
        if variation != Variation::FullBlock {
            return Ok(Some(draft));
        }
        if !self.filled.contains_key(path) {
            let filled = match Blanket::Set.apply_in(&self.synth, place, &mut draft) {
                true => self.make_valid(runner, pool, draft, Some(path))?,
                false => None,
            };
            self.filled.insert(path.clone(), filled);
        }
        Ok(self.filled[path].clone())
    }

    /// Of the place's choices. A repair may have built on an example's text, or on what a
    /// diagnostic quoted of the settings.
    pub fn may_hold_secret(&self, runner: &Runner<'_>, stage: &Stage, place: &Place<'_>) -> bool {
        let may_be_of_example = runner.has_users_text && self.synth.is_repaired(place);
        let choices = self.synth.choices(place);
        let mut texts = choices.iter().filter_map(Value::as_str);
        texts.any(|text| may_be_of_example || stage.redactor.conceals(text))
    }

    /// A valid configuration that has something at the place.
    pub fn settle(
        &mut self,
        runner: &mut Runner<'_>,
        pool: &Pool<'_>,
        place: &Place<'_>,
    ) -> Result<Option<Draft>, PlayError> {
        if let Some(known) = self.settled.get(&place.path) {
            return Ok(known.clone());
        }
        let Some((_, above)) = place.path.0.split_last() else {
            return Ok(Some(self.draft.clone()));
        };
        let (parent, _) = self.synth.root.follow(above);
        let settled = match self.settle(runner, pool, &parent)? {
            Some(mut draft) if draft.at(&place.path).is_none() => {
                self.synth.add(&mut draft, place);
                self.make_valid(runner, pool, draft, Some(&place.path))?
            }
            inherited => inherited,
        };
        self.settled.insert(place.path.clone(), settled.clone());
        Ok(settled)
    }
}
