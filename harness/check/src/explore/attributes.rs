//! How far each attribute and block of one type got.

use std::collections::BTreeMap;

use cty::{Path, Step};

use super::played::Played;
use crate::model::{Reached, Subject};
use crate::scenario::{Body, Scenario};
use crate::synth::{Place, Role};

#[derive(Clone, Default)]
pub struct Attributes {
    /// How many can be written, as far as they are explored.
    pub total: usize,
    /// Those that were written, by path without indexes, with why validation never passed.
    pub tried: BTreeMap<Path, (Reached, Option<String>)>,
}

impl Attributes {
    pub(super) fn of(places: &[Place<'_>]) -> Self {
        let is_named =
            |place: &&Place<'_>| matches!(place.role, Role::Attribute(_) | Role::Blocks(_));
        Self { total: places.iter().filter(is_named).count(), tried: BTreeMap::new() }
    }

    /// Only a scenario of one step tells how far its configuration got.
    pub(super) fn note(&mut self, subject: &Subject, scenario: &Scenario, played: &Played) {
        let [step] = scenario.steps.as_slice() else { return };
        let reached = played.reached(subject);
        for object in step.config.objects.iter().filter(|it| it.address.subject == *subject) {
            self.note_body(&object.body, &Path::default(), reached);
        }
    }

    fn note_body(&mut self, body: &Body, above: &Path, reached: Reached) {
        let arguments = body.arguments.iter().map(|argument| (&argument.name, None));
        let blocks = body.blocks.iter().map(|block| (&block.name, Some(&block.body)));
        for (name, inner) in arguments.chain(blocks) {
            let path = above.join(Step::Attribute(name.clone()));
            if let Some(inner) = inner {
                self.note_body(inner, &path, reached);
            }
            self.raise(path, reached, None);
        }
    }

    pub(super) fn block(&mut self, path: &Path, reason: String) {
        // The legacy SDK calls every `id` optional, and accepts none.
        if path.0 != [Step::Attribute("id".into())] {
            self.raise(path.without_indexes(), Reached::None, Some(reason));
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.total = self.total.max(other.total);
        for (path, (reached, reason)) in &other.tried {
            self.raise(path.clone(), *reached, reason.clone());
        }
    }

    fn raise(&mut self, path: Path, reached: Reached, reason: Option<String>) {
        let (best, known_reason) = self.tried.entry(path).or_default();
        *best = reached.max(*best);
        *known_reason = known_reason.take().or(reason).filter(|_| *best == Reached::None);
    }
}
