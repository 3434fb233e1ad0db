//! Goes through a trace, and gives what it shows.

use std::collections::{BTreeMap, BTreeSet};

use cty::Text;

use super::cause::Cause;
use super::evidence::{ApiRole, Evidence};
use super::expectations::{FinishedStep, expect_blocks, reason_of_end};
use super::identity::{Claim, UNCHECKED};
use super::observation::Observation;
use super::progress::{self, Progress};
use super::transcript::Transcriber;
use super::trigger::Oddities;
use crate::api::Exchange;
use crate::contract::{Rule, Violation};
use crate::model::{Entry, Kind, Level, Reach, Subject, Trigger, gist};
use crate::play::{Breach, Event, Finish, Given, Halted, Trace, Unmet, may_hold_replies};
use crate::scenario::{Scenario, Step};

/// How many of a call's requests a finding shows.
const MAX_REQUESTS_SHOWN: usize = 6;

/// What a trace is judged by.
#[derive(Clone, Copy)]
pub struct Policy<'a> {
    /// The one that was played.
    pub scenario: &'a Scenario,
    /// The provider under test, which gets the blame for what no call explains.
    pub provider: &'a Subject,
    pub shared_attributes: &'a BTreeSet<(Kind, Text)>,
}

#[derive(Default)]
pub struct Verdict {
    pub observations: Vec<Observation>,
    /// The material of a snapshot.
    pub entries: Vec<Entry>,
    pub progress: BTreeMap<Subject, Progress>,
    /// The `expect` blocks that were held against a result.
    pub checked: Vec<Claim>,
}

pub fn judge(trace: &Trace, policy: &Policy<'_>) -> Verdict {
    let mut judge = Judge {
        trace,
        policy,
        verdict: Verdict::default(),
        transcriber: Transcriber::new(&trace.mask),
        step: StepStart::default(),
        input: Reach::Config,
        last_subject: policy.provider,
        oddities: BTreeMap::new(),
        shown_requests: BTreeMap::new(),
    };
    trace.events.iter().enumerate().for_each(|(position, event)| judge.follow(position, event));
    judge.finish()
}

/// Where a step began.
#[derive(Clone, Copy, Default)]
struct StepStart {
    index: usize,
    first_event: usize,
    first_observation: usize,
    is_of_old_release: bool,
}

struct Judge<'a> {
    trace: &'a Trace,
    policy: &'a Policy<'a>,
    verdict: Verdict,
    transcriber: Transcriber<'a>,
    step: StepStart,
    /// The reach of the state and the requests so far.
    input: Reach,
    last_subject: &'a Subject,
    oddities: BTreeMap<Subject, Oddities<'a>>,
    /// By their end and number. One call can break a rule at hundreds of attributes.
    shown_requests: BTreeMap<(usize, usize), Vec<String>>,
}

impl<'a> Judge<'a> {
    fn follow(&mut self, position: usize, event: &'a Event) {
        let scenario = self.policy.scenario;
        match event {
            Event::Step(index) => {
                self.begin(*index, position, scenario.steps[*index].on_old_release)
            }
            Event::CleanUp => self.begin(self.step.index + 1, position, false),
            Event::Config(subject, config) => self.oddities_of(subject).add(config),
            Event::Given(Given::GuessedState) => self.input = self.input.max(Reach::OldState),
            Event::Finished(finish) => self.check_step(*finish, position),
            Event::Halted(last, how) => self.check_end(Some((*last, how))),
            _ => {}
        }
        // A generated scenario on the old release is there to see how far that gets.
        if !self.step.is_of_old_release || scenario.generated {
            progress::follow(&mut self.verdict.progress, event, self.input, &self.trace.exchanges);
        }
        if self.step.is_of_old_release {
            return;
        }
        self.transcriber.follow(event, scenario);
        match event {
            Event::Given(given) => self.input = self.input.max(reach_of(*given)),
            Event::Call(call) => self.last_subject = &call.subject,
            Event::Breach(breach) => self.weigh(breach),
            Event::Unmet(unmet) => self.fail(Unmet::clone(unmet), None),
            _ => {}
        }
    }

    fn begin(&mut self, index: usize, first_event: usize, is_of_old_release: bool) {
        let first_observation = self.verdict.observations.len();
        self.step = StepStart { index, first_event, first_observation, is_of_old_release };
    }

    /// Those before the step, and the step's own.
    fn exchanges(&self) -> (&'a [Exchange], &'a [Exchange]) {
        let all = &self.trace.exchanges;
        let so_far = &all[..all.partition_point(|it| it.step <= self.step.index)];
        so_far.split_at(so_far.partition_point(|it| it.step < self.step.index))
    }

    /// Of what is about a whole step, and not about one of its calls.
    fn evidence_of_step(&self) -> Evidence {
        let (earlier, own) = self.exchanges();
        Evidence::new(self.input, &self.trace.exchanges[..earlier.len() + own.len()], &[])
    }

    fn oddities_of(&mut self, subject: &Subject) -> &mut Oddities<'a> {
        self.oddities.entry(subject.clone()).or_default()
    }

    fn weigh(&mut self, breach: &Breach) {
        let scenario = self.policy.scenario;
        if breach.presumes_object && scenario.generated {
            // To find nothing is right for an id that we made up.
            return self.transcriber.outcome("nothing to import");
        }
        let so_far = self.trace.exchanges.get(..breach.requests.end).unwrap_or_default();
        let (earlier, own) = so_far.split_at(breach.requests.start.min(so_far.len()));
        let mut evidence = Evidence::new(self.input, earlier, own);
        if !scenario.generated
            && own.is_empty()
            && !may_hold_replies(&self.trace.events, &breach.subject)
        {
            evidence = evidence.without_simulator();
        }
        evidence.has_null_element =
            self.oddities_of(&breach.subject).has_null_element_at(&breach.violation.path);
        // Among calls that overlap, nothing tells whose a request is.
        let overlaps = scenario.steps.get(self.step.index).is_some_and(Step::overlaps);
        let is_simulated = so_far.iter().any(Exchange::is_simulated);
        let requests = match overlaps {
            true => Vec::new(),
            false if is_simulated => {
                let shown = if own.is_empty() { earlier } else { own };
                let lines = self.shown_requests.entry((so_far.len(), shown.len()));
                lines
                    .or_insert_with(|| last_requests(shown, Exchange::summary_with_contents))
                    .clone()
            }
            false => summaries(own, false),
        };
        self.observe(breach, &evidence, None, requests);
    }

    /// `claim` stands for the one that `unmet` makes.
    fn fail(&mut self, unmet: Unmet, claim: Option<Claim>) {
        let Unmet { claim: text, instead, details, span, subject, rpc, error } = unmet;
        let message = instead.map_or(text.clone(), |instead| format!("{text}, and {instead}"));
        let breach = Breach {
            violation: Violation { details, ..Violation::new(Rule::ExpectationFailed, message) },
            subject: subject.unwrap_or_else(|| self.last_subject.clone()),
            span,
            rpc,
            crash: None,
            error,
            requests: 0..0,
            presumes_object: false,
            follows_log_in: false,
            own_stop: None,
        };
        let (scenario, step) = (self.policy.scenario.name.clone(), self.step.index);
        let claim = claim.unwrap_or(Claim::Made { scenario, step, text });
        let requests = summaries(self.exchanges().1, true);
        self.observe(&breach, &self.evidence_of_step(), Some(claim), requests);
    }

    fn observe(
        &mut self,
        breach: &Breach,
        evidence: &Evidence,
        claim: Option<Claim>,
        requests: Vec<String>,
    ) {
        let Policy { scenario, shared_attributes, .. } = self.policy;
        let Breach { violation, subject, rpc, crash, .. } = breach;
        let Some((reach, level)) = evidence.weigh(violation, scenario) else { return };
        let during = rpc.map(|rpc| format!(" in {rpc}")).unwrap_or_default();
        self.transcriber.outcome(&format!("{}{during}", violation.rule));
        let mask = &self.trace.mask;
        let is_shared = |name: &Text| shared_attributes.contains(&(subject.kind, name.clone()));
        let is_interrupted = scenario.steps.iter().any(|step| step.interrupt.is_some());
        let least = if is_interrupted { Trigger::Unusual } else { Trigger::Ordinary };
        let mut seen = Observation {
            level,
            reach,
            cause: Cause::of(violation, crash.as_ref(), is_shared),
            trigger: self.oddities_of(subject).trigger().max(least),
            met_healthy_api: evidence.api == ApiRole::Healthy && scenario.reach.is_none(),
            follows_log_in: breach.follows_log_in
                && (crash.is_some() || breach.requests.is_empty()),
            is_simulated: evidence.is_simulated(),
            rests_on_simulated_state: claim.is_none()
                && evidence.rests_on_simulated_state(violation),
            own_stop: breach.own_stop,
            rpc: *rpc,
            requests,
            span: breach.span.clone(),
            step: if let Some(Claim::Checked { step, .. }) = claim {
                step
            } else {
                self.step.index
            },
            ..Observation::new(subject.clone(), violation.clone(), crash.clone())
        };
        seen.identity.claim = claim;
        seen.identity.error = (breach.error.as_ref())
            .map(|it| gist(&mask.conceal(&format!("{} {it}", it.path.without_indexes()))));
        let Violation { message, details, core_says, .. } = &mut seen.violation;
        let excerpt = seen.crash.iter_mut().flat_map(|crash| &mut crash.excerpt);
        let texts = details.iter_mut().chain([message]).chain(core_says).chain(&mut seen.requests);
        texts.chain(excerpt).for_each(|text| *text = mask.conceal(text));
        if !self.verdict.observations.last_mut().is_some_and(|last| last.absorbs(&seen)) {
            self.verdict.observations.push(seen);
        }
    }

    fn check_step(&mut self, finish: Finish, position: usize) {
        let scenario = self.policy.scenario;
        let finished = FinishedStep {
            scenario,
            step: &scenario.steps[self.step.index],
            finish,
            events: &self.trace.events[self.step.first_event..position],
            requests: self.exchanges().1,
            is_disturbed: self.evidence_of_step().is_disturbed(),
            mask: &self.trace.mask,
        };
        let mut observed = self.verdict.observations.split_off(self.step.first_observation);
        let unmet = match self.step.is_of_old_release {
            true => Vec::from_iter(finished.check_old_release()),
            false => finished.check(&mut observed),
        };
        self.verdict.observations.append(&mut observed);
        unmet.into_iter().for_each(|unmet| self.fail(unmet, None));
    }

    /// An `expect` block must not pass because the scenario ended before it could be checked.
    fn check_end(&mut self, halt: Option<(usize, &'a Halted)>) {
        let scenario = self.policy.scenario;
        // The name of a template's case goes on with its variation.
        let template = scenario.name.split(": ").next().unwrap_or_default();
        for (step, is_checked) in expect_blocks(scenario, halt) {
            let claim = Claim::Checked { template: template.to_owned(), step };
            if is_checked {
                self.verdict.checked.push(claim);
            } else if let Some(reason) = halt.and_then(|(_, how)| self.unexplained_end(how)) {
                let (text, span) =
                    (format!("{UNCHECKED}: {reason}"), scenario.steps[step].span.clone());
                return self.fail(Unmet { claim: text, span, ..Unmet::default() }, Some(claim));
            }
        }
    }

    /// Why the scenario ended, unless that fails the run anyway or was asked for.
    fn unexplained_end(&self, how: &'a Halted) -> Option<&'a str> {
        let is_generated = self.policy.scenario.generated;
        // An error of a generated case may be ignored or known, and leave no case to be checked.
        let fails =
            !is_generated && self.verdict.observations.iter().any(|it| it.level == Level::Error);
        match how {
            _ if fails || self.evidence_of_step().is_disturbed() => None,
            Halted::Failed => Some(reason_of_end(&self.trace.events[self.step.first_event..])),
            Halted::Mistake(message) if is_generated => Some(message),
            Halted::Mistake(_) | Halted::Withheld | Halted::Broken => None,
        }
    }

    fn finish(mut self) -> Verdict {
        if !self.trace.events.iter().any(|event| matches!(event, Event::Halted(..))) {
            self.check_end(None);
        }
        Verdict { entries: self.transcriber.into_entries(), ..self.verdict }
    }
}

fn reach_of(given: Given) -> Reach {
    match given {
        Given::State => Reach::State,
        Given::OlderState | Given::GuessedState => Reach::OldState,
        Given::Foreign => Reach::Wire,
    }
}

fn summaries(exchanges: &[Exchange], with_rpc: bool) -> Vec<String> {
    last_requests(exchanges, |exchange| match exchange.rpc.filter(|_| with_rpc) {
        Some(rpc) => format!("{} (in {rpc})", exchange.summary()),
        None => exchange.summary(),
    })
}

/// Masking a line is costly, so only those are made that are shown.
fn last_requests(exchanges: &[Exchange], line: impl Fn(&Exchange) -> String) -> Vec<String> {
    let mut lines = Vec::new();
    for line in exchanges.iter().rev().map(line) {
        // How often a client retried before it was stopped is chance.
        if lines.first() != Some(&line) {
            lines.insert(0, line);
        }
        if lines.len() == MAX_REQUESTS_SHOWN {
            break;
        }
    }
    lines
}
