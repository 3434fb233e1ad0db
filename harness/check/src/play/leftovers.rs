//! What a run created on a real API, and could not destroy.

use std::collections::BTreeSet;

use super::state::{SharedState, State};
use crate::model::{Redactor, Subject};

#[derive(Default)]
pub struct Leftovers {
    pub(super) state: SharedState,
    pub(super) redactor: Redactor,
    /// The types of which a create broke down before it gave any state.
    pub untracked: BTreeSet<Subject>,
}

impl Leftovers {
    pub(super) fn add(&mut self, objects: State, secrets: &Redactor) {
        objects.into_iter().for_each(|(at, stored)| _ = self.state.add_beside(at, "", stored));
        let known = std::mem::replace(&mut self.redactor, secrets.clone());
        self.redactor.absorb(&known);
    }

    pub fn count(&self) -> usize {
        self.state.copy().len()
    }
}
