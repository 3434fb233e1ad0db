//! Holds a finished step against what its scenario says of it.

use super::observation::Observation;
use crate::api::Exchange;
use crate::model::{Interrupt, Level, Severity};
use crate::play::{
    Event, Finish, Halted, Heard, Mask, Unmet, distinct_errors, first_refusal, heard,
};
use crate::scenario::{Expect, Pattern, Scenario, Span, Step};

/// A step whose action is over.
pub(super) struct FinishedStep<'a> {
    pub scenario: &'a Scenario,
    pub step: &'a Step,
    pub finish: Finish,
    pub events: &'a [Event],
    pub requests: &'a [Exchange],
    /// Whether we have made the API fail, so that an error is the right answer.
    pub is_disturbed: bool,
    pub mask: &'a Mask,
}

fn unmet(span: &Span, claim: String, instead: Option<&str>) -> Unmet {
    Unmet { claim, instead: instead.map(str::to_owned), span: span.clone(), ..Unmet::default() }
}

pub(super) fn reason_of_end(events: &[Event]) -> &str {
    first_refusal(events).map_or("a reply could not be used", |refusal| &refusal.reason)
}

impl FinishedStep<'_> {
    /// `observed` are the step's own observations. Those that it expects are taken out.
    pub fn check(&self, observed: &mut Vec<Observation>) -> Vec<Unmet> {
        let Self { scenario, step, finish, .. } = self;
        let mut all = Vec::new();
        if !scenario.generated {
            all.extend(self.unrecorded_request());
        }
        // A made-up configuration that is rejected makes no requests.
        if !scenario.generated || finish.succeeded {
            all.extend(self.missed_request());
        }
        let before = observed.len();
        for (id, span) in &step.expect.findings {
            if observed.extract_if(.., |it| it.violation.rule.id() == id).count() == 0 {
                all.push(unmet(
                    span,
                    format!("expected the finding `{id}`"),
                    Some("there was none"),
                ));
            }
        }
        all.extend(self.missed_patterns("an error", &step.expect.errors, Severity::Error));
        all.extend(self.missed_patterns("a warning", &step.expect.warnings, Severity::Warning));
        let may_fail = scenario.generated || self.is_disturbed || finish.was_interrupted;
        let is_meant_to_fail =
            step.interrupt.is_some() || !step.expect.errors.is_empty() || observed.len() < before;
        if !may_fail && !is_meant_to_fail {
            all.extend(self.unexplained_errors(observed));
        }
        if finish.succeeded {
            all.extend(self.missed_interrupt());
            all.extend(self.missed_actions());
        }
        // A step that fails must not pass in silence, as it would when it was only too slow.
        let may_end_step = |it: &Observation| {
            let level = if it.is_simulated { it.level } else { it.violation.level() };
            level == Level::Error || it.violation.doubtful
        };
        if !finish.goes_on && !may_fail && all.is_empty() && !observed.iter().any(may_end_step) {
            let claim = format!("the step did not finish: {}", reason_of_end(self.events));
            all.push(unmet(&step.span, claim, None));
        }
        all
    }

    /// The old release's own faults are no findings, but the user's scenario must get through.
    pub fn check_old_release(&self) -> Option<Unmet> {
        let claim =
            format!("the old release did not finish the step: {}", reason_of_end(self.events));
        (!self.finish.goes_on && !self.scenario.generated)
            .then(|| unmet(&self.step.span, claim, None))
    }

    fn unrecorded_request(&self) -> Option<Unmet> {
        let nearest = self.requests.iter().find_map(|it| it.nearest.as_ref())?;
        let claim = "a request matches nothing in the recording; `--record` makes a new one";
        let details = nearest.lines().map(str::to_owned).collect();
        (!self.is_disturbed)
            .then(|| Unmet { details, ..unmet(&self.step.span, claim.into(), None) })
    }

    fn missed_request(&self) -> Option<Unmet> {
        let mut rest = self.requests.iter().map(|exchange| &exchange.request);
        let (pattern, span) = self.step.expect.requests.iter().find(|(pattern, _)| {
            !rest.any(|made| pattern.matches(made.method.as_str(), &self.mask.as_named(&made.url)))
        })?;
        let claim = format!("expected the request `{}`", pattern.text);
        Some(unmet(span, claim, Some("it did not come in its turn")))
    }

    fn missed_patterns(&self, what: &str, patterns: &[Pattern], severity: Severity) -> Vec<Unmet> {
        let got = || heard(self.events).filter(move |it| it.diagnostic.severity == severity);
        let texts = || got().map(|it| self.mask.as_named(&it.diagnostic.to_string()));
        let mut all = Vec::new();
        for Pattern { regex, span } in patterns {
            if texts().any(|text| regex.is_match(&text)) {
                continue;
            }
            let details: Vec<_> = texts().map(|text| format!("got: {text}")).collect();
            let instead = if details.is_empty() { "there was none" } else { "got only others" };
            let claim = format!("expected {what} that matches `{regex}`");
            let miss = Unmet { details, ..unmet(span, claim, Some(instead)) };
            // A miss that is known must not cover another error in its place.
            let errors = distinct_errors(got());
            all.extend(errors.is_empty().then(|| miss.clone()));
            all.extend(errors.into_iter().map(|it| Unmet {
                subject: Some(it.subject.clone()),
                error: Some(it.diagnostic.clone()),
                ..miss.clone()
            }));
        }
        all
    }

    /// A finding in a call accounts for that call's errors, and for no other's.
    fn unexplained_errors(&self, observed: &[Observation]) -> Vec<Unmet> {
        let is_explained = |heard: &Heard| {
            let mut errors = observed.iter().filter(|seen| seen.level == Level::Error);
            errors
                .any(|it| it.rpc.is_none_or(|rpc| rpc == heard.rpc && it.subject == heard.subject))
        };
        let describe = |Heard { subject, rpc, diagnostic: error }: &Heard| {
            let declared =
                self.step.config.objects.iter().find(|it| it.address.subject == *subject);
            let span = match declared {
                Some(object) if error.path.is_root() => object.span.clone(),
                Some(object) => object.body.span_of(&error.path),
                None => self.step.span.clone(),
            };
            Unmet {
                claim: "expected the step to succeed".to_owned(),
                instead: Some(format!("got the error: {}", error.summary)),
                details: error.detail.lines().map(str::to_owned).collect(),
                span,
                subject: Some(subject.clone()),
                rpc: Some(*rpc),
                error: Some(error.clone()),
            }
        };
        let errors = distinct_errors(heard(self.events).filter(|it| !is_explained(it)));
        errors.into_iter().map(describe).collect()
    }

    fn missed_interrupt(&self) -> Option<Unmet> {
        let claim = match self.step.interrupt? {
            Interrupt { during, nth: 1, .. } => {
                format!("the step made no {during} call to interrupt")
            }
            Interrupt { during, nth, .. } => {
                format!("the step made fewer than {nth} {during} calls, so none was interrupted")
            }
        };
        let is_missed = !self.finish.was_interrupted && !self.scenario.generated;
        is_missed.then(|| unmet(&self.step.span, claim, None))
    }

    fn missed_actions(&self) -> Vec<Unmet> {
        let changes = || {
            self.events.iter().filter_map(|event| match event {
                Event::Change(instance, change) => Some((instance, change)),
                _ => None,
            })
        };
        let mut all = Vec::new();
        for (instance, expected, span) in &self.step.expect.actions {
            let planned = changes().find(|(at, _)| *at == instance).map(|(_, change)| change);
            if planned != Some(expected) {
                let claim = format!("expected {} for `{instance}`", expected.name());
                let planned = planned.map_or("nothing for it", |change| change.name());
                all.push(Unmet {
                    details: changes().map(|(at, it)| format!("{at}: {}", it.name())).collect(),
                    subject: Some(instance.address.subject.clone()),
                    ..unmet(span, claim, Some(&format!("the plan has {planned}")))
                });
            }
        }
        all
    }
}

/// Each step that has an `expect` block, and whether play got far enough to check that.
pub(super) fn expect_blocks<'s>(
    scenario: &'s Scenario,
    halt: Option<(usize, &'s Halted)>,
) -> impl Iterator<Item = (usize, bool)> + 's {
    scenario.steps.iter().enumerate().filter_map(move |(index, step)| {
        let Expect { actions, that, errors, warnings, findings, requests } = &step.expect;
        let needs_result = !(actions.is_empty() && that.is_empty() && requests.is_empty());
        let is_empty =
            !needs_result && errors.is_empty() && warnings.is_empty() && findings.is_empty();
        let is_checked = halt.is_none_or(|(last, how)| {
            let has_ended = matches!(how, Halted::Failed | Halted::Withheld);
            index < last || (index == last && !needs_result && has_ended)
        });
        (!is_empty).then_some((index, is_checked))
    })
}
