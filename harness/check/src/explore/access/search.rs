//! Goes from one way in to the next, and keeps the one with which most types reach the API.

use std::collections::BTreeSet;

use super::attempt::{Aim, Attempt, starts};
use super::log_ins::LogInDraft;
use super::trial::{Trial, probe_targets};
use super::way_in::{Original, WayIn};
use crate::explore::target::Target;
use crate::play::{PlayError, Stage};
use crate::scenario::{Body, ProviderBlock, ProviderName};
use crate::synth::{ProviderDraft, may_have_account};

/// Each trial costs a process.
const MAX_TRIALS: usize = 60;
const MAX_TRIALS_OF_ONE_START: usize = 16;
const MAX_SLOW_TRIALS: usize = 2;
/// Of a provider that is configured, and whose types still complain.
const MAX_TRIALS_WITHOUT_GAIN: usize = 8;

pub struct Found {
    pub way_in: WayIn,
    /// Set if the provider can't be configured: its error, and how many ways were tried.
    pub failure: Option<(String, usize)>,
}

struct Best<'s> {
    attempt: Attempt<'s>,
    trial: Trial,
}

struct Search<'a, 's> {
    stage: &'a mut Stage,
    provider: usize,
    original: Original,
    targets: Vec<Target>,
    may_have_account: bool,
    /// Each by its text.
    tried: BTreeSet<String>,
    slow_trials: usize,
    trials_without_gain: usize,
    best: Option<Best<'s>>,
}

/// Leaves what it finds on the stage, unless the aim is `Plain`.
pub fn find_way_in(
    stage: &mut Stage,
    provider: usize,
    aim: Aim,
    examples: &[Body],
) -> Result<Found, PlayError> {
    let schema = stage.providers[provider].schema.provider.block.clone();
    // Made-up objects stay away from a server of the user's.
    let may_probe =
        aim != Aim::Plain && stage.sandbox.is_complete() && !stage.no_apply && !stage.has_real_api;
    let starts = starts(stage, provider, &schema, aim, examples);
    let mut search = Search {
        targets: if may_probe { probe_targets(&stage.providers[provider]) } else { Vec::new() },
        may_have_account: may_have_account(&schema),
        original: Original::of(stage, provider),
        stage,
        provider,
        tried: BTreeSet::new(),
        slow_trials: 0,
        trials_without_gain: 0,
        best: None,
    };
    for start in starts {
        if search.follow_from(start)? {
            break;
        }
    }
    let found = search.finish()?;
    match aim {
        Aim::Plain => WayIn::default().put_on(search.stage, &search.original),
        _ => found.way_in.put_on(search.stage, &search.original),
    }
    Ok(found)
}

impl<'s> Search<'_, 's> {
    fn way_in(&self, attempt: &Attempt<'_>) -> WayIn {
        let name =
            ProviderName { name: self.stage.providers[self.provider].name.clone(), alias: None };
        let env = attempt.block.iter().flat_map(|draft| draft.env.clone());
        WayIn {
            block: attempt.block.as_ref().map(|draft| ProviderBlock { name, body: draft.body() }),
            env: env.filter(|(name, _)| !self.original.has_variable(name)).collect(),
            log_ins: attempt.log_ins.as_ref().map(LogInDraft::to_log_ins),
        }
    }

    /// Gives nothing for one that was tried before.
    fn try_out(&mut self, attempt: &Attempt<'_>) -> Result<Option<Trial>, PlayError> {
        let way_in = self.way_in(attempt);
        if !self.tried.insert(way_in.to_full_text()) {
            return Ok(None);
        }
        way_in.put_on(self.stage, &self.original);
        let targets =
            if self.may_have_account || !way_in.env.is_empty() { &self.targets[..] } else { &[] };
        Trial::of(self.stage, &self.stage.providers[self.provider], targets).map(Some)
    }

    /// Gives whether the search is over.
    fn follow_from(&mut self, mut attempt: Attempt<'s>) -> Result<bool, PlayError> {
        for _ in 0..MAX_TRIALS_OF_ONE_START {
            let Some(trial) = self.try_out(&attempt)? else { break };
            let tried = attempt.clone();
            let is_content = trial.failure.is_none()
                && trial.refused_log_in().is_none()
                && trial.complaints().is_empty();
            let goes_on = attempt.follow(&trial);
            self.slow_trials +=
                usize::from(trial.failure.as_ref().is_some_and(|it| it.was_too_slow));
            match &self.best {
                Some(best) if best.trial.rank() >= trial.rank() => {
                    self.trials_without_gain +=
                        usize::from(best.trial.score().is_some_and(|it| it.through > 0));
                }
                _ => {
                    (self.best, self.trials_without_gain) =
                        (Some(Best { attempt: tried, trial }), 0)
                }
            }
            let is_spent = self.tried.len() >= MAX_TRIALS
                || self.slow_trials >= MAX_SLOW_TRIALS
                || self.trials_without_gain >= MAX_TRIALS_WITHOUT_GAIN;
            if (is_content && !goes_on) || is_spent {
                return Ok(true);
            }
            if !goes_on {
                break;
            }
        }
        Ok(false)
    }

    fn finish(&mut self) -> Result<Found, PlayError> {
        let Some(Best { mut attempt, trial }) = self.best.take() else {
            return Ok(Found { way_in: WayIn::default(), failure: None });
        };
        let is_paced = attempt.block.as_ref().is_some_and(ProviderDraft::has_retries);
        if is_paced && (trial.retries || self.targets.is_empty()) {
            // It may take 0 for "as often as by default".
            let once =
                Attempt { block: attempt.block.clone().map(|it| it.paced(1)), ..attempt.clone() };
            if self.try_out(&once)?.is_some_and(|other| other.score() >= trial.score()) {
                attempt = once;
            }
        }
        let mut way_in = self.way_in(&attempt);
        // The scenarios of a provider with no sign of an API are kept free of `log_in`.
        way_in.log_ins.take_if(|_| !trial.has_met_api && !self.may_have_account);
        if self.stage.warm_up.is_none() {
            self.stage.warm_up = trial.warm_up().cloned();
        }
        Ok(Found { way_in, failure: trial.failure.map(|it| (it.reason, self.tried.len())) })
    }
}
