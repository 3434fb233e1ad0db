//! A step's `expect` block.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use cty::{Type, Value};

use super::caller::{Culprit, Sighting};
use super::player::Player;
use super::pool::lock;
use super::scope::Slot;
use super::{Flow, Halt, PlayError};
use crate::contract::{Rule, Violation};
use crate::model::{Diagnostic, Kind, Level, Rpc, Severity, Subject};
use crate::scenario::{Change, Expect, Expr, Instance, Pattern, Reference, Span, Step, print_expr};

/// Of one step. A provider can send any number.
const MAX_ERRORS: usize = 20;

pub const UNCHECKED: &str = "the `expect` block was never checked";

type Heard = (Subject, Rpc, Diagnostic);

/// One of each kind, whatever the order in which they came.
pub(super) fn distinct_errors<'a>(errors: impl Iterator<Item = &'a Heard>) -> Vec<&'a Heard> {
    let mut distinct = BTreeMap::new();
    for heard @ (subject, _, error) in errors {
        let key = (subject, error.path.without_indexes(), super::cause::gist(&error.to_string()));
        distinct.entry(key).or_insert(heard);
    }
    distinct.into_values().take(MAX_ERRORS).collect()
}

impl Player<'_> {
    pub(super) fn unmet(
        &self,
        span: &Span,
        message: String,
        details: Vec<String>,
        about: Option<(Subject, Option<Rpc>)>,
    ) {
        let (subject, rpc) = about.unwrap_or_else(|| {
            let last = lock(&self.journal).last_subject.clone();
            (
                last.unwrap_or_else(|| {
                    Subject::new(Kind::Provider, self.stage.providers[0].name.clone())
                }),
                None,
            )
        });
        let culprit = Culprit { subject, span, body: None };
        self.observe(&culprit, self.failure(message, details, rpc));
    }

    fn failure(&self, message: String, details: Vec<String>, rpc: Option<Rpc>) -> Sighting {
        let violation = Violation { details, ..Violation::new(Rule::ExpectationFailed, message) };
        let requests = super::traffic::summaries(&self.requests_of_step(), true);
        Sighting { requests, ..Sighting::new(violation, rpc) }
    }

    /// Checks the diagnostics and findings of a step. Gives whether it failed as it meant to.
    pub(super) fn check_outcome(&self, step: &Step, first_observation: usize) -> bool {
        let expect = &step.expect;
        let diagnostics = std::mem::take(&mut lock(&self.journal).diagnostics);
        let of = |severity| -> Vec<&Heard> {
            diagnostics.iter().filter(|(.., it)| it.severity == severity).collect()
        };
        if !self.scenario.generated {
            self.check_recording(step);
            self.check_requests(step);
        }
        let met_findings = self.check_findings(expect, first_observation);
        // A finding in a call accounts for that call's errors, and for no other's.
        let explained: Vec<_> = lock(&self.journal).played.observations[first_observation..]
            .iter()
            .filter(|seen| seen.level == Level::Error)
            .filter(|seen| seen.violation.rule != Rule::ExpectationFailed)
            .map(|seen| (seen.subject.clone(), seen.rpc))
            .collect();
        let met_errors = self.check_patterns("an error", &expect.errors, &of(Severity::Error));
        self.check_patterns("a warning", &expect.warnings, &of(Severity::Warning));
        let tolerates_errors = self.scenario.generated
            || step.interrupt.is_some()
            || self.expects_trouble()
            || !expect.errors.is_empty()
            || met_findings;
        let is_unexplained = |(subject, rpc, error): &&Heard| {
            let explains = |(at, call): &(Subject, Option<Rpc>)| {
                call.is_none_or(|call| call == *rpc && at == subject)
            };
            error.is_error() && !tolerates_errors && !explained.iter().any(explains)
        };
        for (subject, rpc, error) in distinct_errors(diagnostics.iter().filter(is_unexplained)) {
            let declared =
                step.config.objects.iter().find(|object| object.address.subject == *subject);
            let span = declared.map_or(step.span.clone(), |object| {
                if error.path.is_root() {
                    object.span.clone()
                } else {
                    object.body.span_of(&error.path)
                }
            });
            let message =
                format!("expected the step to succeed, and got the error: {}", error.summary);
            let details = error.detail.lines().map(str::to_owned).collect();
            let sighting = self.failure(message, details, Some(*rpc));
            let culprit = Culprit { subject: subject.clone(), span: &span, body: None };
            self.observe(&culprit, Sighting { error: Some(error.clone()), ..sighting });
        }
        met_errors || met_findings
    }

    /// An `expect` block must not pass because the scenario ended before it could be checked.
    pub(super) fn check_reach_of_expectations(&self, halt: Option<&Halt>) {
        let ended_at = halt.map_or(usize::MAX, |_| self.step.load(Relaxed));
        for (index, step) in self.scenario.steps.iter().enumerate() {
            let Expect { actions, that, errors, warnings, findings, requests } = &step.expect;
            let needs_result = !(actions.is_empty() && that.is_empty() && requests.is_empty());
            if !needs_result && errors.is_empty() && warnings.is_empty() && findings.is_empty() {
                continue;
            }
            // The name of a template's case goes on with its variation.
            let template = self.scenario.name.split(": ").next().unwrap_or_default();
            let expectation = format!(" {template} {index} {UNCHECKED}");
            let is_fatal = matches!(halt, Some(Halt::Fatal(_)));
            if index < ended_at || (index == ended_at && !needs_result && !is_fatal) {
                lock(&self.journal).played.checked_expectations.push(expectation);
            } else if let Some(reason) = halt.and_then(|halt| self.unexplained_end(halt)) {
                let before = lock(&self.journal).played.observations.len();
                self.unmet(&step.span, format!("{UNCHECKED}: {reason}"), Vec::new(), None);
                if let Some(seen) = lock(&self.journal).played.observations.get_mut(before) {
                    (seen.expectation, seen.step) = (expectation, index);
                }
                return;
            }
        }
    }

    /// Why the scenario ended, unless that fails the run anyway or was asked for.
    fn unexplained_end(&self, halt: &Halt) -> Option<String> {
        let played = &lock(&self.journal).played;
        let has_error = played.observations.iter().any(|seen| seen.level == Level::Error);
        // An error of a generated case may be ignored or known, and leave no case to be checked.
        if (has_error && !self.scenario.generated) || self.session.conduct().is_disturbed {
            return None;
        }
        match halt {
            Halt::Fatal(error)
                if self.scenario.generated && matches!(**error, PlayError::Source(_)) =>
            {
                Some(error.to_string())
            }
            Halt::Fatal(_) | Halt::Withheld => None,
            Halt::Rejected | Halt::Lost => Some(played.reason_of_end()),
        }
    }

    /// Whether the API was made to fail or to stay silent, so that an error is the right answer.
    pub(super) fn expects_trouble(&self) -> bool {
        self.session.conduct().is_disturbed || self.was_interrupted()
    }

    fn check_patterns(&self, what: &str, patterns: &[Pattern], got: &[&Heard]) -> bool {
        let texts: Vec<String> =
            got.iter().map(|(.., it)| self.as_named(&it.to_string())).collect();
        let is_met = |pattern: &&Pattern| texts.iter().any(|text| pattern.regex.is_match(text));
        let missed: Vec<_> = patterns.iter().filter(|pattern| !is_met(pattern)).collect();
        let errors = distinct_errors(got.iter().copied().filter(|(.., it)| it.is_error()));
        for pattern in &missed {
            let but = if got.is_empty() { "there was none" } else { "got only others" };
            let message = format!("expected {what} that matches `{}`, and {but}", pattern.regex);
            let details: Vec<_> = texts.iter().map(|text| format!("got: {text}")).collect();
            if errors.is_empty() {
                self.unmet(&pattern.span, message.clone(), details.clone(), None);
            }
            // A miss that is known must not cover another error in its place.
            for (subject, _, error) in &errors {
                let sighting = self.failure(message.clone(), details.clone(), None);
                let culprit = Culprit { subject: subject.clone(), span: &pattern.span, body: None };
                self.observe(&culprit, Sighting { error: Some(error.clone()), ..sighting });
            }
        }
        !patterns.is_empty() && missed.is_empty()
    }

    /// The text with the names that the scenario has.
    pub(super) fn as_named(&self, text: &str) -> String {
        self.fresh_names.as_ref().map_or(text.to_owned(), |names| text.replace(&names.suffix, ""))
    }

    /// Takes the findings that were expected off the record.
    fn check_findings(&self, expect: &Expect, first_observation: usize) -> bool {
        let mut met_any = false;
        for (id, span) in &expect.findings {
            let met = {
                let observations = &mut lock(&self.journal).played.observations;
                let expected =
                    observations.extract_if(first_observation.., |o| o.violation.rule.id() == id);
                expected.count() > 0
            };
            met_any |= met;
            if !met {
                self.unmet(
                    span,
                    format!("expected the finding `{id}`, and there was none"),
                    Vec::new(),
                    None,
                );
            }
        }
        met_any
    }

    pub(super) fn check_actions(&self, expect: &Expect, changes: &BTreeMap<Instance, Change>) {
        for (instance, expected, span) in &expect.actions {
            let planned = changes.get(instance);
            if planned != Some(expected) {
                let planned = planned.map_or("nothing for it", |change| change.name());
                let message = format!(
                    "expected {} for `{instance}`, and the plan has {planned}",
                    expected.name()
                );
                let details = changes.iter().map(|(at, change)| format!("{at}: {}", change.name()));
                self.unmet(
                    span,
                    message,
                    details.collect(),
                    Some((instance.address.subject.clone(), None)),
                );
            }
        }
    }

    pub(super) fn check_values(&self, expect: &Expect, scope: &Slot<'_>) -> Flow {
        if let Some(names) = &self.fresh_names {
            lock(&scope.phase.objects).values_mut().for_each(|it| *it = names.restore(it));
        }
        for condition in &expect.that {
            let verdict = match scope.evaluate_as(condition, &Type::Bool)? {
                Value::Bool(true) => continue,
                Value::Bool(false) => "is false",
                Value::Null(_) => "is null",
                _ => "is not known until the apply",
            };
            let subject =
                condition.references().into_iter().find_map(|(reference, _)| match reference {
                    Reference::Object(address) => Some((address.subject, None)),
                    _ => None,
                });
            let message = format!("`{}` {verdict}", print_expr(condition));
            self.unmet(&condition.span, message, self.operands(condition, scope), subject);
        }
        Ok(())
    }

    /// The values of a comparison's sides, unless a sensitive attribute may feed them.
    fn operands(&self, condition: &Expr, scope: &Slot<'_>) -> Vec<String> {
        let journal_has =
            |text: &str| lock(&self.journal).secrets.names_a_sensitive_attribute(text);
        let shown = condition.operands().into_iter().filter(|side| !side.references().is_empty());
        let describe = |side: &Expr| -> Result<String, Halt> {
            let (text, value) = (print_expr(side), scope.evaluate(side)?);
            let is_plain =
                matches!(value, Value::Bool(_) | Value::Null(_)) || text.starts_with("length(");
            Ok(if journal_has(&text) && !is_plain {
                format!("{text} is sensitive")
            } else {
                format!("{text} is {value}")
            })
        };
        shown.filter_map(|side| describe(side).ok()).collect()
    }
}
