//! What happens after a scenario's last step.

use std::sync::atomic::Ordering::Relaxed;

use super::leftovers::insert_beside;
use super::player::Player;
use super::pool::lock;
use super::{Flow, terraform_data};
use crate::model::{Entry, Level, Rpc};

impl Player<'_> {
    /// Destroys what the steps left in the state.
    pub fn clean_up(&self, went_well: bool) -> Flow {
        let is_real = self.stage.has_real_api;
        let was_damaged = !lock(&self.intact).is_empty();
        if is_real {
            self.keep_only_what_was_created();
        }
        let is_in_doubt = !went_well
            || was_damaged
            || self.scenario.needs_old_release()
            || self.session.conduct().is_disturbed;
        let shows_nothing = self.stage.is_aborted() || (self.scenario.generated && is_in_doubt);
        if lock(&self.state).is_empty() || self.stage.no_apply || (shows_nothing && !is_real) {
            return Ok(());
        }
        let was_stopped =
            lock(&self.journal).played.refusal.as_ref().is_some_and(|it| it.over_budget);
        if self.interrupted.swap(false, Relaxed)
            || self.stage.is_aborted()
            || (is_real && was_stopped)
        {
            self.restart();
        }
        self.cleaning_up.store(true, Relaxed);
        self.session.begin_step(self.scenario.steps.len(), Default::default());
        let (observations, refusal) = {
            let mut journal = lock(&self.journal);
            journal.muted |= shows_nothing;
            if !journal.muted {
                journal.played.entries.push(Entry::Step("clean-up"));
            }
            (journal.played.observations.len(), journal.played.refusal.clone())
        };
        let config = &self.current_step().map(|step| step.config.clone()).unwrap_or_default();
        let destroyed = self.destroy(config).map(drop);
        self.search_logs(&self.scenario.span);
        if is_real && destroyed.is_err() {
            self.interrupted.store(false, Relaxed);
            self.destroy_what_can_be(config);
            self.hand_over_leftovers();
        }
        if !(shows_nothing && self.scenario.generated) {
            return destroyed;
        }
        let played = &mut lock(&self.journal).played;
        played.observations.truncate(observations);
        played.refusal = refusal;
        Ok(())
    }

    /// What was imported or given was there before us, and is not ours to destroy.
    fn keep_only_what_was_created(&self) {
        let mut state = lock(&self.state);
        state.retain(|_, stored| stored.history.created);
        for (instance, stored) in std::mem::take(&mut *lock(&self.intact)) {
            insert_beside(&mut state, instance, stored);
        }
        let played = &mut lock(&self.journal).played;
        let broken = played.observations.iter().filter(|seen| {
            let is_tracked = state.keys().any(|at| at.address.subject == seen.subject);
            seen.rpc == Some(Rpc::ApplyResourceChange) && seen.level == Level::Error && !is_tracked
        });
        // An error diagnostic with no state says that nothing was created.
        let untracked: Vec<_> =
            broken.filter(|it| it.error.is_none()).map(|it| it.subject.clone()).collect();
        played.has_leftovers = !untracked.is_empty();
        lock(&self.stage.leftovers).untracked.extend(untracked);
    }

    fn hand_over_leftovers(&self) {
        let mut state = std::mem::take(&mut *lock(&self.state));
        state.retain(|at, _| !terraform_data::is(&at.address.subject));
        let journal = &mut *lock(&self.journal);
        journal.played.has_leftovers |= !state.is_empty();
        lock(&self.stage.leftovers).add(state, &journal.secrets.redactor);
    }
}
