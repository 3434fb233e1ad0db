//! Goes from one way in to the next, and keeps the one with which most types reach the API.

use std::collections::BTreeSet;

use cty::Type;

use super::log_ins::LogInDraft;
use super::trial::{Trial, probe_targets};
use super::way_in::{Original, WayIn};
use crate::explore::target::Target;
use crate::model::Diagnostic;
use crate::model::schema::Block;
use crate::play::{PlayError, Stage};
use crate::scenario::{ProviderBlock, ProviderName, Scenario};
use crate::synth::{Place, ProviderDraft};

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

/// One way in, while it is worked on.
#[derive(Clone)]
struct Attempt<'s> {
    /// Absent where the user wrote the block.
    block: Option<ProviderDraft<'s>>,
    log_ins: Option<LogInDraft>,
}

impl Attempt<'_> {
    /// Gives whether there is anything new to try.
    fn follow(&mut self, trial: &Trial) -> bool {
        let errors = trial.failure.as_ref().map(|failure| &failure.errors);
        if self.block.as_mut().zip(errors).is_some_and(|(block, errors)| block.set_flag(errors))
            || (self.log_ins.as_mut().zip(trial.refused.as_ref()))
                .is_some_and(|(it, request)| it.answer(request, true))
        {
            return true;
        }
        if let Some(errors) = errors {
            return self.mend(errors);
        }
        match self.log_ins.as_mut().zip(trial.refused_log_in()) {
            Some((log_ins, request)) => log_ins.answer(request, false),
            None => trial.complaints().iter().fold(false, |is_new, errors| {
                (self.block.as_mut().is_some_and(|block| block.set_flag(errors))
                    || self.mend(errors))
                    | is_new
            }),
        }
    }

    fn mend(&mut self, errors: &[Diagnostic]) -> bool {
        let mut reply = self.log_ins.as_mut().and_then(LogInDraft::last_reply);
        errors.iter().any(|error| reply.as_mut().is_some_and(|it| it.correct(&error.to_string())))
            || self.block.as_mut().is_some_and(|block| block.repair(errors))
            || reply.is_some_and(|reply| reply.try_another())
    }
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
    /// Each as its settings.
    tried: BTreeSet<(String, bool)>,
    slow_trials: usize,
    trials_without_gain: usize,
    best: Option<Best<'s>>,
}

/// Leaves what it finds on the stage. `has_aids` says that the user's settings may already lead the
/// provider to an API, which a block of ours would lead it away from.
pub fn find_way_in(stage: &mut Stage, provider: usize, has_aids: bool) -> Result<Found, PlayError> {
    let schema = stage.providers[provider].schema.provider.block.clone();
    // Made-up objects stay away from a server of the user's, and a provider with no settings has no account.
    let may_probe = stage.sandbox.is_complete()
        && !stage.no_apply
        && !stage.has_real_api
        && takes_text(&schema);
    let targets = if may_probe { probe_targets(&stage.providers[provider]) } else { Vec::new() };
    let starts = starts(stage, provider, &schema, has_aids);
    let original = Original::of(stage, provider);
    let mut search = Search {
        stage,
        provider,
        original,
        targets,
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
    search.finish(takes_text(&schema))
}

fn takes_text(schema: &Block) -> bool {
    let is_text = |place: &Place<'_>| place.has_type(&Type::String);
    Place::root(schema).children().iter().any(is_text) || !schema.blocks.is_empty()
}

/// The likeliest first. The last ones refuse log-ins, for a provider that is better off without ours.
fn starts<'s>(
    stage: &Stage,
    provider: usize,
    schema: &'s Block,
    has_aids: bool,
) -> Vec<Attempt<'s>> {
    let minimal = ProviderDraft::minimal(schema);
    let blocks: Vec<Option<ProviderDraft<'s>>> =
        if stage.default_block(&stage.providers[provider]).is_some() {
            vec![None]
        } else if !stage.sandbox.is_complete() {
            // Made-up credentials could reach a real API.
            vec![Some(minimal)]
        } else {
            let mut all = minimal.clone().paced(0).furnished();
            all.insert(usize::from(!has_aids), minimal.clone());
            if has_aids && !stage.has_real_api {
                all.insert(0, minimal.paced(0));
            }
            all.into_iter().map(Some).collect()
        };
    let may_log_in =
        stage.sandbox.is_complete() && stage.api.logs_in(&Scenario::default()) != Some(false);
    let with = blocks.iter().filter(|_| may_log_in).map(|it| (it, Some(LogInDraft::default())));
    let without =
        blocks.iter().take(if may_log_in { 2 } else { blocks.len() }).map(|it| (it, None));
    with.chain(without).map(|(block, log_ins)| Attempt { block: block.clone(), log_ins }).collect()
}

impl<'s> Search<'_, 's> {
    fn way_in(&self, attempt: &Attempt<'_>) -> WayIn {
        let name =
            ProviderName { name: self.stage.providers[self.provider].name.clone(), alias: None };
        WayIn {
            block: attempt.block.as_ref().map(|draft| ProviderBlock { name, body: draft.body() }),
            env: attempt.block.iter().flat_map(|draft| draft.env.clone()).collect(),
            log_ins: attempt.log_ins.as_ref().map(LogInDraft::to_log_ins),
        }
    }

    /// Gives nothing for one that was tried before.
    fn try_out(&mut self, attempt: &Attempt<'_>) -> Result<Option<Trial>, PlayError> {
        let way_in = self.way_in(attempt);
        if !self.tried.insert((way_in.to_settings(), way_in.log_ins.is_some())) {
            return Ok(None);
        }
        way_in.put_on(self.stage, &self.original);
        Trial::of(self.stage, &self.stage.providers[self.provider], &self.targets).map(Some)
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
                Some(best) if best.trial.score() >= trial.score() => {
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

    fn finish(mut self, takes_text: bool) -> Result<Found, PlayError> {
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
        let could_not_look = self.targets.is_empty() && takes_text;
        way_in.log_ins.take_if(|_| !trial.has_met_api && !could_not_look);
        way_in.put_on(self.stage, &self.original);
        if self.stage.warm_up.is_none() {
            self.stage.warm_up = trial.warm_up().cloned();
        }
        Ok(Found { way_in, failure: trial.failure.map(|it| (it.reason, self.tried.len())) })
    }
}
