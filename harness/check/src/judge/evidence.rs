//! What a fault rests on, and what follows from that: whether it counts, its reach and its level.

use crate::api::{Exchange, Provenance};
use crate::contract::{Counts, IfSimulated, InGenerated, Rule, RulePolicy, Violation};
use crate::model::script::Edit;
use crate::model::{Level, Reach, Rpc};
use crate::scenario::Scenario;

/// The API's part in a fault, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ApiRole {
    None,
    /// The user scripted, recorded or runs it, and it worked.
    Healthy,
    /// It failed, as any API can.
    Failing,
    /// It gave a success that we emptied or changed, and that no real API need ever send.
    Unlikely,
}

#[derive(Clone, Debug)]
pub struct Evidence {
    /// What it takes to have the state and the requests that were played.
    pub input: Reach,
    pub api: ApiRole,
    /// What we have done to the API so far.
    injected: Vec<Injection>,
    /// Whether an API of the user's has answered in any step so far.
    has_met_users_api: bool,
    has_own_failure: bool,
    simulation: Simulation,
    /// Whether a configuration had a null element where the violation is.
    pub has_null_element: bool,
}

/// How near to the fault the simulator's replies are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Simulation {
    None,
    /// Only earlier calls got any, and left them in the state.
    InState,
    /// The call got some, and after them a failure or a change that we injected.
    BeforeInjection,
    /// The call got some, and its last reply is none that we injected.
    InCall,
}

impl Simulation {
    fn of(earlier: &[Exchange], own: &[Exchange]) -> Self {
        // To be told that a name is free is to be told nothing that we made up.
        if !earlier.iter().chain(own).any(|it| it.is_simulated() && it.succeeded()) {
            return Self::None;
        }
        match own.last() {
            None => Self::InState,
            Some(last) if last.is_injected() => Self::BeforeInjection,
            Some(_) if own.iter().any(Exchange::is_simulated) => Self::InCall,
            Some(_) => Self::InState,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Injection {
    Failure,
    EmptySuccess,
    Change(Edit),
}

fn injection_of(exchange: &Exchange) -> Option<Injection> {
    let Provenance::Injected(edit) = exchange.provenance else { return None };
    // No API redirects for ever.
    let is_redirect = exchange.status().is_some_and(|status| status.is_redirection());
    let whole = if exchange.succeeded() || is_redirect {
        Injection::EmptySuccess
    } else {
        Injection::Failure
    };
    Some(edit.map_or(whole, Injection::Change))
}

/// A 404 that the provider went on from is how a working API says that a name is free.
fn is_failure(exchange: &Exchange, is_last: bool) -> bool {
    match exchange.status().map(|status| status.as_u16()) {
        _ if exchange.provenance == Provenance::Refused => true,
        Some(404) => is_last,
        Some(status) => status >= 400,
        None => true,
    }
}

impl Evidence {
    /// `own` are the exchanges of the call at fault. Of the `earlier` ones only those count that
    /// we injected, since what they did to the state outlasts their call.
    pub fn new(input: Reach, earlier: &[Exchange], own: &[Exchange]) -> Self {
        let injected: Vec<_> = earlier.iter().chain(own).filter_map(injection_of).collect();
        let has_own_failure =
            (1..).zip(own).any(|(nth, it)| it.is_injected() || is_failure(it, nth == own.len()));
        let api = match () {
            () if injected.iter().any(|it| *it != Injection::Failure) => ApiRole::Unlikely,
            () if !injected.is_empty() => ApiRole::Failing,
            () if has_own_failure => ApiRole::Failing,
            () if own.is_empty() => ApiRole::None,
            () => ApiRole::Healthy,
        };
        // Only a new process is configured, and that must not matter.
        let is_users = |it: &Exchange| {
            it.succeeded() && !it.is_invented() && it.rpc != Some(Rpc::ConfigureProvider)
        };
        let has_met_users_api = earlier.iter().chain(own).any(is_users);
        let simulation = Simulation::of(earlier, own);
        Self {
            input,
            api,
            injected,
            has_met_users_api,
            has_own_failure,
            simulation,
            has_null_element: false,
        }
    }

    /// For an object that has all its values from its configuration.
    pub fn without_simulator(self) -> Self {
        Self { simulation: Simulation::None, ..self }
    }

    pub fn is_disturbed(&self) -> bool {
        !self.injected.is_empty()
    }

    pub fn is_simulated(&self) -> bool {
        self.simulation != Simulation::None
    }

    /// Whether the violation may come from the values that the simulator left in the state.
    pub fn rests_on_simulated_state(&self, violation: &Violation) -> bool {
        let is_about_any_state = match violation.rule.policy().if_simulated {
            IfSimulated::BeforeReplies => self.simulation == Simulation::InState,
            IfSimulated::IfItRepeats => true,
            _ => false,
        };
        is_about_any_state && !self.is_disturbed()
    }

    /// The highest level that the simulator's part allows, or nothing if the violation describes the simulator.
    fn allowed_by_simulation(&self, violation: &Violation) -> Option<Level> {
        let RulePolicy { counts, if_simulated, .. } = violation.rule.policy();
        let is_about_failures =
            matches!(counts, Counts::Always | Counts::OnFailureAlone | Counts::UnderFailures);
        match (self.simulation, if_simulated) {
            (Simulation::None, _) | (_, IfSimulated::Always | IfSimulated::IfItRepeats) => {
                Some(Level::Error)
            }
            (_, IfSimulated::Never) => None,
            (_, IfSimulated::WhenEchoed) => violation.is_echoed.then_some(Level::Warning),
            (Simulation::InState, _) if !self.is_disturbed() => Some(Level::Error),
            _ if !self.is_disturbed() => None,
            _ if self.is_aftermath(violation) => Some(Level::Error),
            _ if !is_about_failures => None,
            // The failure may have led the provider to a reply that it was never meant to like.
            (Simulation::InCall | Simulation::InState, _) if counts == Counts::Always => {
                Some(Level::Warning)
            }
            _ => Some(Level::Error),
        }
    }

    /// Whether the SDK is misused in a later call, because of what an outage left in the state.
    fn is_aftermath(&self, violation: &Violation) -> bool {
        let has_failed =
            self.is_disturbed() && self.injected.iter().all(|it| *it == Injection::Failure);
        violation.misuse.is_some() && has_failed && !self.has_own_failure
    }

    fn counts(&self, rule: Rule, reach: Reach, scenario: &Scenario) -> bool {
        let all_are = |allowed: fn(&Injection) -> bool| self.injected.iter().all(allowed);
        let is_damaged = scenario.generated && self.input != Reach::Config;
        match rule.policy().counts {
            Counts::Always | Counts::OnFailureAlone => true,
            Counts::OnConfiguration => reach == Reach::Config && !self.is_disturbed(),
            _ if is_damaged => false,
            Counts::UnlessReplyIsEmpty => all_are(|it| *it != Injection::EmptySuccess),
            Counts::UnderFailures => all_are(|it| *it == Injection::Failure),
            Counts::UnderReordering => all_are(|it| *it == Injection::Change(Edit::Reverse)),
            Counts::WithHealthyApi => !self.is_disturbed(),
            Counts::OnCoresRequests => !self.is_disturbed() && reach != Reach::Wire,
        }
    }

    /// The reach and the level of a violation, or nothing if it is no fault here.
    pub fn weigh(&self, violation: &Violation, scenario: &Scenario) -> Option<(Reach, Level)> {
        let (by_api, allowed_by_api) = match self.api {
            ApiRole::None | ApiRole::Healthy => (Reach::Config, Level::Error),
            ApiRole::Failing => (Reach::Api, Level::Error),
            ApiRole::Unlikely => (Reach::Api, Level::Warning),
        };
        let (rule, policy) = (violation.rule, violation.rule.policy());
        // A write that misses its object fails because of the provider.
        let by_api =
            if policy.if_simulated == IfSimulated::IfItRepeats { Reach::Config } else { by_api };
        let reach = scenario.reach.unwrap_or(self.input.max(by_api));
        if rule == Rule::ExpectationFailed {
            // What the user asked for has failed, however unlikely the input.
            return Some((reach, Level::Error));
        }
        let has_working_api = self.is_simulated() || self.has_met_users_api;
        let counts =
            self.counts(rule, reach, scenario) || (has_working_api && self.is_aftermath(violation));
        if !counts || (violation.doubtful && !policy.warns_in_doubt) {
            return None;
        }
        let allowed_by_values = match policy.in_generated {
            _ if !scenario.generated => Level::Error,
            InGenerated::Same => Level::Error,
            InGenerated::WarningWithoutApi if self.has_met_users_api => Level::Error,
            InGenerated::WarningWithoutApi | InGenerated::Warning => Level::Warning,
            InGenerated::Nothing => return None,
        };
        // A user who writes one has shown that users do.
        let is_provoked = self.has_null_element && violation.misuse.is_some() && scenario.generated;
        let ceilings = [
            reach.highest_level(),
            if policy.counts == Counts::OnFailureAlone { Level::Error } else { allowed_by_api },
            allowed_by_values,
            self.allowed_by_simulation(violation)?,
            if is_provoked { Level::Warning } else { Level::Error },
        ];
        Some((reach, ceilings.into_iter().fold(violation.level(), Level::min)))
    }
}

/// What became of a finding when it was tried again.
#[derive(Clone, Copy, Default)]
pub struct Retrial {
    pub is_flaky: bool,
    /// The real CLI played it without a fault.
    pub is_refuted: bool,
    /// A log-in reply that we made up, or a sleep that we skipped, may be its cause.
    pub rests_on_our_doing: bool,
}

/// The level in the report. `chosen` is the one that the settings give the rule.
pub fn reported_level(observed: Level, chosen: Option<Level>, retrial: Retrial) -> Level {
    let is_in_doubt = retrial.is_flaky || retrial.is_refuted || retrial.rests_on_our_doing;
    if is_in_doubt { Level::Warning } else { chosen.unwrap_or(observed) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Provenance::{Injected, Real, Recorded, Refused, Scripted, Simulated};

    type Replies<'a> = &'a [(u16, Provenance)];

    fn weighed(rule: Rule, earlier: Replies<'_>, own: Replies<'_>) -> Option<(Reach, Level)> {
        let [earlier, own] = [earlier, own].map(|all| {
            Vec::from_iter(all.iter().map(|(status, from)| Exchange::with_status(*status, *from)))
        });
        let scenario = Scenario { generated: true, ..Scenario::default() };
        Evidence::new(Reach::Config, &earlier, &own).weigh(&Violation::new(rule, ""), &scenario)
    }

    #[test]
    fn a_crash_is_weighed_by_the_replies_in_its_call() {
        let crash = |own| weighed(Rule::ProviderCrashed, &[], own).unwrap();
        let healthy: [Replies<'_>; 5] = [
            &[],
            &[(201, Scripted)],
            &[(200, Recorded)],
            &[(200, Real)],
            &[(404, Scripted), (201, Scripted)],
        ];
        assert_eq!(healthy.map(crash), [(Reach::Config, Level::Error); 5]);
        let failing: [Replies<'_>; 4] = [
            &[(403, Refused)],
            &[(404, Scripted)],
            &[(500, Scripted), (200, Scripted)],
            &[(429, Injected(None))],
        ];
        assert_eq!(failing.map(crash), [(Reach::Api, Level::Error); 4]);
        let unlikely: [Replies<'_>; 3] = [
            &[(200, Injected(None))],
            &[(302, Injected(None))],
            &[(200, Injected(Some(Edit::Drop)))],
        ];
        assert_eq!(unlikely.map(crash), [(Reach::Api, Level::Warning); 3]);
    }

    #[test]
    fn of_earlier_calls_only_what_we_injected_counts() {
        let crash = |earlier| weighed(Rule::ProviderCrashed, earlier, &[]).unwrap();
        assert_eq!(crash(&[(403, Refused), (500, Scripted)]), (Reach::Config, Level::Error));
        assert_eq!(crash(&[(500, Injected(None))]), (Reach::Api, Level::Error));
    }

    #[test]
    fn a_rule_counts_under_what_its_definition_says() {
        let counts = |rule| {
            let all: [Replies<'_>; 5] = [
                &[(201, Scripted)],
                &[(403, Refused)],
                &[(500, Injected(None))],
                &[(200, Injected(Some(Edit::Reverse)))],
                &[(200, Injected(None))],
            ];
            all.map(|own| u8::from(weighed(rule, &[], own).is_some()))
        };
        assert_eq!(counts(Rule::InternalError), [1, 0, 0, 0, 0]);
        assert_eq!(counts(Rule::ApplyNull), [1, 1, 0, 0, 0]);
        assert_eq!(counts(Rule::ObjectOrphaned), [1, 1, 1, 0, 0]);
        assert_eq!(counts(Rule::ApplyInconsistent), [1, 1, 0, 1, 0]);
        assert_eq!(counts(Rule::ApplyUnknown), [1, 1, 1, 1, 0]);
        assert_eq!(counts(Rule::MoveUnsupported), [0; 5]);
    }

    #[test]
    fn a_perpetual_diff_on_made_up_values_is_an_error_only_with_the_users_api() {
        let level = |earlier| weighed(Rule::PerpetualDiff, earlier, &[]).unwrap().1;
        assert_eq!([level(&[]), level(&[(201, Scripted)])], [Level::Warning, Level::Error]);
    }

    #[test]
    fn nothing_that_rests_on_a_simulated_value_is_an_error() {
        let (made_up, failure) = ((200, Simulated), (401, Injected(None)));
        let crash =
            |earlier: Replies<'_>, own: Replies<'_>| weighed(Rule::ProviderCrashed, earlier, own);
        assert_eq!(crash(&[], &[made_up]), None);
        assert_eq!(crash(&[made_up], &[(404, Simulated)]), None);
        assert_eq!(crash(&[made_up], &[]), Some((Reach::Config, Level::Error)));
        assert_eq!(crash(&[], &[made_up, failure]), Some((Reach::Api, Level::Error)));
        assert_eq!(crash(&[], &[failure, made_up]), Some((Reach::Api, Level::Warning)));
        assert_eq!(
            crash(&[made_up], &[(200, Injected(Some(Edit::Null)))]),
            Some((Reach::Api, Level::Warning))
        );
        for rule in
            [Rule::PerpetualDiff, Rule::ApplyInconsistent, Rule::ImportDiff, Rule::ApplyUnknown]
        {
            assert_eq!(weighed(rule, &[made_up], &[]), None, "{rule}");
        }
    }

    #[test]
    fn a_misuse_after_an_outage_counts_on_any_api_that_worked() {
        let misuse = Violation { misuse: Some(""), ..Violation::new(Rule::InternalError, "") };
        let weighed = |first| {
            let earlier =
                [first, (500, Injected(None))].map(|(it, by)| Exchange::with_status(it, by));
            Evidence::new(Reach::Config, &earlier, &[]).weigh(&misuse, &Scenario::default())
        };
        let working = [Simulated, Recorded, Scripted].map(|from| weighed((201, from)));
        assert_eq!(working, [Some((Reach::Api, Level::Error)); 3]);
        assert_eq!(weighed((403, Refused)), None);
    }

    #[test]
    fn a_setting_changes_no_finding_that_is_in_doubt() {
        let flaky = Retrial { is_flaky: true, ..Retrial::default() };
        let level = |retrial| reported_level(Level::Warning, Some(Level::Error), retrial);
        assert_eq!([Retrial::default(), flaky].map(level), [Level::Error, Level::Warning]);
    }
}
