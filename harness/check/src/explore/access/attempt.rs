//! The ways in that a search starts from, and how each is changed after a trial.

use super::log_ins::LogInDraft;
use super::trial::Trial;
use crate::model::Diagnostic;
use crate::model::schema::Block;
use crate::play::Stage;
use crate::scenario::{Body, Scenario};
use crate::synth::ProviderDraft;

/// What a search is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// Only what the provider insists on. The user's scenarios count on its defaults.
    Plain,
    /// As many types as possible at the API.
    Far,
    /// The same, where the user's settings may already lead to an API that a block of ours would lead away from.
    FarFromSettings,
}

/// One way in, while it is worked on.
#[derive(Clone)]
pub(super) struct Attempt<'s> {
    /// Absent where the user wrote the block.
    pub block: Option<ProviderDraft<'s>>,
    pub log_ins: Option<LogInDraft>,
}

impl Attempt<'_> {
    /// Gives whether there is anything new to try.
    pub fn follow(&mut self, trial: &Trial) -> bool {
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

/// The likeliest first. The last ones refuse log-ins, for a provider that is better off without ours.
pub(super) fn starts<'s>(
    stage: &Stage,
    provider: usize,
    schema: &'s Block,
    aim: Aim,
    examples: &[Body],
) -> Vec<Attempt<'s>> {
    let minimal = ProviderDraft::minimal(schema);
    let (paced, is_sandboxed) = (minimal.clone().paced(0), stage.sandbox.is_complete());
    let mut drafts = paced.furnished();
    let of_examples =
        drafts.iter().take(1).flat_map(|first| examples.iter().map(|it| first.clone().with(it)));
    drafts.splice(drafts.len().min(1)..drafts.len().min(1), Vec::from_iter(of_examples));
    match aim {
        // Outside the sandbox made-up credentials could reach a real API.
        _ if aim == Aim::Plain || !is_sandboxed => drafts = vec![minimal],
        _ if stage.has_real_api => drafts.insert(0, minimal),
        Aim::FarFromSettings => _ = drafts.splice(..0, [paced, minimal]),
        _ => drafts.insert(1, minimal),
    }
    let blocks = match stage.default_block(&stage.providers[provider]) {
        Some(_) => vec![None],
        None => drafts.into_iter().map(Some).collect(),
    };
    // A log-in of ours must not stand in for a server of the user's that is down.
    let is_wanted = stage.api.logs_in(&Scenario::default()).unwrap_or(!stage.has_real_api);
    let may_log_in = is_wanted && is_sandboxed && aim != Aim::Plain;
    let with = blocks.iter().filter(|_| may_log_in).map(|it| (it, Some(LogInDraft::default())));
    let without =
        blocks.iter().take(if may_log_in { 2 } else { blocks.len() }).map(|it| (it, None));
    with.chain(without).map(|(block, log_ins)| Attempt { block: block.clone(), log_ins }).collect()
}
