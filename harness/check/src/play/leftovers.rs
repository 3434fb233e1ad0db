//! What a run created on a real API, and could not destroy.

use std::collections::BTreeSet;

use super::state::{State, Stored};
use super::{Redactor, Stage, state_copy};
use crate::model::Subject;
use crate::model::secrets::{Disguise, Likeness};
use crate::scenario::Instance;
use crate::synth::stock_private_key;

#[derive(Default)]
pub struct Leftovers {
    state: State,
    redactor: Redactor,
    /// The types of which a create broke down before it gave any state.
    pub untracked: BTreeSet<Subject>,
}

/// Puts the object at its address, or at the next one like it that is free.
pub(super) fn insert_beside(state: &mut State, mut instance: Instance, stored: Stored) {
    let name = instance.address.name.clone();
    for number in state.len().. {
        if !state.contains_key(&instance) {
            break;
        }
        instance.address.name = format!("{name}_{number}").into();
    }
    state.insert(instance, stored);
}

impl Leftovers {
    pub(super) fn add(&mut self, objects: State, secrets: &Redactor) {
        objects.into_iter().for_each(|(at, stored)| insert_beside(&mut self.state, at, stored));
        let known = std::mem::replace(&mut self.redactor, secrets.clone());
        self.redactor.absorb(&known);
    }

    pub fn count(&self) -> usize {
        self.state.len()
    }

    /// Their state file as it is, and the same without its secrets.
    pub fn state_files(&self, stage: &Stage) -> [String; 2] {
        let mut masked = self.state.clone();
        let mut disguise = Disguise::new(&self.redactor, Likeness::Plain, stock_private_key());
        state_copy::mask(&mut masked, &mut disguise);
        [&self.state, &masked].map(|state| state_copy::render(stage, state))
    }
}
