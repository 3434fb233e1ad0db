//! Finds valid configurations: one for the type, and one for each place that is to be varied.

use cty::Path;

use super::budget::lost_process;
use super::case::{Case, Filling, template};
use super::chance::mishandled;
use super::explorer::Explorer;
use super::ledger::depth_of;
use crate::model::{Kind, Reached, Rpc};
use crate::play::{PlayError, Played, Pool, Refusal, play};
use crate::scenario::Action;
use crate::synth::{Draft, Place, Synth};

const MAX_BASE_REPAIRS: usize = 60;
const LEAST_BASE_REPAIRS: usize = 3;
/// How often a base that crashes the provider is filled out to get past that.
const MAX_BASE_CRASHES: usize = 2;
const MAX_PLACE_REPAIRS: usize = 8;

/// How far a configuration got, and with how few errors.
type Progress = (Reached, std::cmp::Reverse<usize>);

impl Explorer<'_> {
    fn probe(
        &mut self,
        pool: &Pool<'_>,
        action: Action,
        draft: &Draft,
        path: Option<&Path>,
    ) -> Result<Played, PlayError> {
        let name = if matches!(action, Action::Validate) { "validate" } else { "create" };
        let fill = |_: usize, _: &_| Some(Filling::Config(draft.clone()));
        let mut probe = template(name, [action]);
        probe.steps.iter_mut().for_each(|step| step.on_old_release = self.plan.is_of_old_release);
        let scenario = self.target.instantiate(&probe, "", fill).unwrap_or_default();
        self.play(pool, &Case { scenario, path: path.cloned() }, "")
    }

    fn errors(&self, played: &Played) -> Vec<crate::model::Diagnostic> {
        let is_ours =
            |refusal: &&Refusal| refusal.subject == self.target.subject && !refusal.called_api;
        let errors = played.refusal.as_ref().filter(is_ours).map(|refusal| refusal.errors.clone());
        self.target.locate(errors.unwrap_or_default())
    }

    /// Repairs the base for as long as the provider tells how, and keeps the one that got furthest.
    pub(super) fn find_base(&mut self, pool: &Pool<'_>, weight: usize) -> Result<(), PlayError> {
        let subject = &self.target.subject;
        let mut draft = self.base.clone();
        let mut best: Option<(Progress, Draft, Synth<'_>, Played)> = None;
        let mut crashes = 0;
        for _ in 0..(MAX_BASE_REPAIRS / weight).max(LEAST_BASE_REPAIRS) {
            let played = self.probe(pool, Action::Apply, &draft, None)?;
            let errors = self.errors(&played);
            let reached = played.reached.get(subject).copied().unwrap_or_default();
            let progress = (reached, std::cmp::Reverse(errors.len()));
            let has_crashed = lost_process(&played);
            if best.as_ref().is_none_or(|(furthest, ..)| progress > *furthest) {
                best = Some((progress, draft.clone(), self.synth.clone(), played));
            }
            crashes += usize::from(has_crashed);
            let is_changed = match () {
                () if reached == Reached::Applied => false,
                () if has_crashed => crashes <= MAX_BASE_CRASHES && self.synth.fill_out(&mut draft),
                () => self.synth.repair(&mut draft, &errors, &[]),
            };
            if !is_changed {
                break;
            }
        }
        let Some(((reached, _), base, synth, mut played)) = best else { return Ok(()) };
        (self.base, self.synth, self.reached) = (base, synth, reached);
        self.base_depth = Some(depth_of(&played));
        self.is_base_mishandled = mishandled(&played).is_some();
        self.calls_api = !played.exchanges.is_empty();
        self.is_slow = played.refusal.as_ref().is_some_and(|refusal| refusal.over_budget);
        if reached < Reached::Applied {
            self.harvest.blocked.insert(subject.clone(), blockage(&played));
        }
        let errors = self.errors(&played);
        if reached == Reached::None && !errors.is_empty() {
            self.synth.hide(&mut self.base, &errors);
            played = self.probe(pool, Action::Apply, &self.base.clone(), None)?;
        }
        self.calibrate(played.slowest_call);
        self.planned = played.planned;
        Ok(())
    }

    /// Stop ends the context of some providers for good. For most it doesn't, and to ask is much
    /// quicker than a new process.
    pub(super) fn recover_from_stop(&mut self, pool: &Pool<'_>) {
        let fill = |_: usize, _: &_| Some(Filling::Config(self.base.clone()));
        let scenario = self.target.instantiate(&template("create", [Action::Apply]), "", fill);
        let played = play(pool, &scenario.unwrap_or_default(), self.timing);
        if played.exchanges.is_empty() || !played.observations.iter().all(|it| it.violation.legacy)
        {
            pool.restart();
        }
    }

    /// Repairs a draft until validate accepts it, if it ever does.
    pub(super) fn make_valid(
        &mut self,
        pool: &Pool<'_>,
        mut draft: Draft,
        keep: Option<&Path>,
    ) -> Result<Option<Draft>, PlayError> {
        if self.target.subject.kind == Kind::Function {
            return Ok(Some(draft));
        }
        let mut refused = None;
        for _ in 0..MAX_PLACE_REPAIRS {
            let played = self.probe(pool, Action::Validate, &draft, keep)?;
            if played.refusal.is_none() && played.error.is_none() {
                return Ok(Some(draft));
            }
            let (errors, pinned) = (self.errors(&played), keep.map(std::slice::from_ref));
            refused = Some(played);
            if !self.synth.repair(&mut draft, &errors, pinned.unwrap_or_default()) {
                break;
            }
        }
        if let Some((path, played)) = keep.zip(refused) {
            self.harvest.attributes.block(path, blockage(&played).0);
        }
        Ok(None)
    }

    /// A valid configuration that has something at the place.
    pub(super) fn settle(
        &mut self,
        pool: &Pool<'_>,
        place: &Place<'_>,
    ) -> Result<Option<Draft>, PlayError> {
        if let Some(known) = self.settled.get(&place.path) {
            return Ok(known.clone());
        }
        let Some((_, above)) = place.path.0.split_last() else {
            return Ok(Some(self.base.clone()));
        };
        let (parent, _) = self.synth.root.follow(above);
        let settled = match self.settle(pool, &parent)? {
            Some(mut draft) if draft.at(&place.path).is_none() => {
                self.synth.set(&mut draft, &place.path, self.synth.typical(place, 0));
                self.make_valid(pool, draft, Some(&place.path))?
            }
            inherited => inherited,
        };
        self.settled.insert(place.path.clone(), settled.clone());
        Ok(settled)
    }
}

/// What stopped the scenario, and what the user could do about it.
pub fn blockage(played: &Played) -> (String, Option<String>) {
    const EXAMPLE: &str =
        "give a valid configuration of this type with `--examples` or in a scenario";
    let Some(refusal) = &played.refusal else {
        let error = played.error.as_ref().map(ToString::to_string);
        return (error.unwrap_or_else(|| "a reply could not be used".to_owned()), None);
    };
    if refusal.called_api && !refusal.errors.is_empty() {
        let advice = "give it an API: an `api` block in provider-check.hcl, or your own mock with `--allow-port`";
        return (format!("{} called the API, which refused", refusal.rpc), Some(advice.to_owned()));
    }
    let advice = match () {
        () if played.withheld => "run without `--no-apply`",
        () if refusal.over_budget => "raise `call_timeout` in provider-check.hcl",
        () if refusal.errors.is_empty() => "fix the finding",
        () if refusal.rpc == Rpc::ConfigureProvider => {
            "configure the provider in provider-check.hcl"
        }
        () => EXAMPLE,
    };
    let words: Vec<&str> = refusal.reason.split_whitespace().take(40).collect();
    let reason = if played.withheld {
        words.join(" ")
    } else {
        format!("{}: {}", refusal.rpc, words.join(" "))
    };
    (reason, Some(advice.to_owned()))
}
