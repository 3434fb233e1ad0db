//! What happens after a scenario's last step.

use std::sync::atomic::Ordering::Relaxed;

use super::player::Player;
use super::pool::lock;
use super::{Flow, state_copy};
use crate::model::Entry;

impl Player<'_> {
    /// Destroys what the steps left in the state.
    pub fn clean_up(&self, went_well: bool) -> Flow {
        let live = self.stage.is_live();
        if live {
            // What was imported or given was there before us, and is not ours to destroy.
            lock(&self.state).retain(|_, stored| stored.history.created);
        }
        let is_in_doubt =
            !went_well || self.scenario.needs_old_release() || self.session.conduct().is_disturbed;
        let is_pointless =
            !live && (self.stage.is_aborted() || (self.scenario.generated && is_in_doubt));
        if lock(&self.state).is_empty() || self.stage.no_apply || is_pointless {
            return Ok(());
        }
        if self.interrupted.swap(false, Relaxed) || self.stage.is_aborted() {
            self.restart();
        }
        self.cleaning_up.store(true, Relaxed);
        self.session.begin_step(self.scenario.steps.len(), Default::default());
        {
            let mut journal = lock(&self.journal);
            if !journal.muted {
                journal.played.entries.push(Entry::Step("clean-up"));
            }
        }
        let config = &self.current_step().map(|step| step.config.clone()).unwrap_or_default();
        let destroyed = self.destroy(config).map(drop);
        self.search_logs(&self.scenario.span);
        if live && destroyed.is_err() {
            self.destroy_what_can_be(config);
            let file = self.state_file();
            lock(&self.journal).played.leftovers = file;
        }
        destroyed
    }

    /// The state as core would save it, unless it is empty.
    pub fn state_file(&self) -> Option<String> {
        let state = lock(&self.state);
        (!state.is_empty()).then(|| state_copy::render(self.stage, &state))
    }
}
