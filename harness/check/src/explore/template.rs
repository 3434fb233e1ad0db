//! A template, with the variation that each of its steps asks for.

use super::blanket::Blanket;
use super::damage::Damage;
use super::variation::Variation;
use crate::scenario::{Action, Scenario, SourceError, Step};

pub struct Template {
    pub scenario: Scenario,
    pub built_in: bool,
    /// By step.
    pub(super) varies: Vec<Option<Vary>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Vary {
    At(Variation),
    Blanket(Blanket),
    Damage(Damage),
    ImportId,
    /// The update or the import id that was found to reach the API.
    Accepted,
    MoveSource,
}

impl Template {
    pub fn new(scenario: Scenario, built_in: bool) -> Result<Self, SourceError> {
        let varies = scenario.steps.iter().map(vary_of).collect::<Result<_, _>>()?;
        Ok(Self { scenario, built_in, varies })
    }

    /// The one whose places and variants make the template's cases.
    pub(super) fn last_vary(&self) -> Option<Vary> {
        self.varies.iter().flatten().next_back().copied()
    }

    /// Whether it is one of ours that has a sound object in the state, in place of a created one.
    pub(super) fn operates_on_guess(&self) -> bool {
        let steps = &self.scenario.steps;
        let stores_guess =
            |step: &Step| matches!(step.action, Action::State(_)) && step.subject.is_some();
        self.built_in
            && steps.first().is_some_and(stores_guess)
            && self.varies.first() == Some(&None)
    }

    /// Whether any of its steps makes its text of a valid one.
    pub(super) fn rewrites(&self) -> bool {
        self.varies.iter().any(|vary| matches!(vary, Some(Vary::At(it)) if it.rewrites()))
    }

    pub(super) fn needs_accepted(&self) -> bool {
        self.varies.contains(&Some(Vary::Accepted))
    }

    /// The step whose API fails in each way in turn.
    pub(super) fn failing_step(&self) -> Option<usize> {
        self.scenario
            .steps
            .iter()
            .position(|step| step.api.as_ref().is_some_and(|it| it.fails_in_turn))
    }

    /// Whether it is there to send the API an id that we made up. Damaged state isn't.
    pub(super) fn guesses_id(&self) -> bool {
        self.operates_on_guess()
            || self.varies.iter().flatten().any(|it| matches!(it, Vary::ImportId | Vary::Accepted))
    }

    /// Whether later steps build on an object that an apply made.
    pub(super) fn needs_object(&self) -> bool {
        let steps = &self.scenario.steps;
        // The state of an old release can be guessed, as long as only a plan follows.
        let can_be_guessed = self.scenario.needs_old_release() && steps.len() == 2;
        let creates =
            |step: &Step| matches!(step.action, Action::Apply) && step.interrupt.is_none();
        !can_be_guessed && steps.iter().rev().skip(1).any(creates)
    }
}

fn vary_of(step: &Step) -> Result<Option<Vary>, SourceError> {
    let Some(subject) = &step.subject else { return Ok(None) };
    let known: Vec<(&str, Vary)> = match step.action {
        Action::Move(_) => return Ok(Some(Vary::MoveSource)),
        Action::State(_) => Damage::ALL.map(|(damage, name)| (name, Vary::Damage(damage))).into(),
        _ => {
            let at = Variation::ALL.map(|(variation, name)| (name, Vary::At(variation)));
            let blankets = Blanket::ALL.map(|(blanket, name)| (name, Vary::Blanket(blanket)));
            let id = matches!(step.action, Action::Import(_)).then_some(("id", Vary::ImportId));
            at.into_iter().chain(blankets).chain(id).chain([("accepted", Vary::Accepted)]).collect()
        }
    };
    let Some((name, span)) = &subject.vary else { return Ok(None) };
    let names = || known.iter().map(|(name, _)| *name);
    known.iter().find(|(known, _)| known == name).map(|(_, vary)| Some(*vary)).ok_or_else(|| {
        SourceError::new(format!("this step has no variation `{name}`"), span)
            .with_help(format!("it has: {}", names().collect::<Vec<_>>().join(", ")))
            .suggesting(name, names())
    })
}
