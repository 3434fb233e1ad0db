//! One fault, as one play showed it. Its text is free of secrets.

use cty::Path;

use super::cause::Cause;
use super::identity::{Identity, Site};
use crate::contract::{Rule, Violation};
use crate::model::{Interrupt, Level, Reach, Rpc, Subject, Trigger, gist};
use crate::plugin::Crash;
use crate::scenario::Span;

#[derive(Clone, Debug)]
pub struct Observation {
    pub violation: Violation,
    pub level: Level,
    pub reach: Reach,
    pub identity: Identity,
    pub cause: Cause,
    pub trigger: Trigger,
    /// Whether its call made requests, and the API answered them as it should.
    pub met_healthy_api: bool,
    /// Whether a log-in reply that we made up may be its cause.
    pub follows_log_in: bool,
    /// Whether the simulator had answered by then.
    pub is_simulated: bool,
    /// Whether the values that it left in the state may be the cause.
    pub rests_on_simulated_state: bool,
    /// As in its breach.
    pub own_stop: Option<Interrupt>,
    pub subject: Subject,
    pub rpc: Option<Rpc>,
    pub crash: Option<Crash>,
    pub requests: Vec<String>,
    pub span: Span,
    /// The index of the step; one past the last for the final clean-up.
    pub step: usize,
    /// Further attributes of the same reply that break the same rule.
    pub other_paths: Vec<Path>,
}

impl Observation {
    /// One that rests on nothing but the provider itself.
    pub fn new(subject: Subject, violation: Violation, crash: Option<Crash>) -> Self {
        let rule = violation.rule;
        let site = match &crash {
            // Where a call is stuck can be chance, and so is no part of an id.
            Some(crash) if rule != Rule::StopIgnored => Site::Frame(crash.cause()),
            _ if violation.legacy => Site::LegacySdk,
            _ => Site::Attribute(subject.clone(), violation.path.without_indexes()),
        };
        Self {
            level: violation.level(),
            reach: Reach::Config,
            identity: Identity { rule, site, claim: None, error: None },
            cause: Cause::of(&violation, crash.as_ref(), |_| false),
            trigger: Trigger::Ordinary,
            met_healthy_api: false,
            follows_log_in: false,
            is_simulated: false,
            rests_on_simulated_state: false,
            own_stop: None,
            violation,
            subject,
            rpc: None,
            crash,
            requests: Vec::new(),
            span: Span::default(),
            step: 0,
            other_paths: Vec::new(),
        }
    }

    pub fn id(&self) -> String {
        self.identity.id(self.reach)
    }

    /// The ids that a baseline of format 1 may have for it. There any request gave the reach `api`.
    pub fn former_ids(&self) -> Vec<String> {
        let by_any_request = self.met_healthy_api.then(|| self.reach.max(Reach::Api));
        let former = self.identity.in_format_1();
        let ids = [Some(self.reach), by_any_request].into_iter().flatten().map(|it| former.id(it));
        let mut ids: Vec<_> = ids.filter(|id| *id != self.id()).collect();
        ids.dedup();
        ids
    }

    /// `file:line` in the provider's code.
    pub fn location(&self) -> Option<&String> {
        self.crash.as_ref()?.location.as_ref()
    }

    /// Whether it is the same fault, in a scenario whose values may be others.
    pub fn is_like(&self, other: &Self) -> bool {
        let key = |seen: &Self| {
            let claim = gist(&seen.violation.message);
            (seen.step, seen.subject.clone(), claim, seen.identity.error.clone())
        };
        self.id() == other.id()
            || (self.violation.rule == other.violation.rule
                && ((self.location().is_some() && self.location() == other.location())
                    || (self.identity.claim.is_some() && key(self) == key(other))))
    }

    /// Takes `next` in, if the same call broke the same rule in another attribute.
    pub(super) fn absorbs(&mut self, next: &Self) -> bool {
        let key = |it: &Self| (it.step, it.rpc, it.violation.rule, it.level, it.subject.clone());
        let (rule, path) = (next.violation.rule, next.violation.path.without_indexes());
        let is_about_value =
            !path.is_root() && rule != Rule::SecretLeaked && !rule.policy().needs_old_release;
        if !is_about_value || key(self) != key(next) {
            return false;
        }
        if self.violation.path.without_indexes() != path && !self.other_paths.contains(&path) {
            self.other_paths.push(path);
            if let Site::Attribute(subject, _) = &self.identity.site {
                self.identity.site = Site::Reply(subject.clone());
            }
            // What also breaks an attribute of the type's own is not only the wrapper's fault.
            if self.cause != next.cause {
                self.cause = Cause::Alone;
            }
        }
        true
    }
}
