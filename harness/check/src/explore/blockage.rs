//! What stopped a scenario, and what the user could do about it.

use crate::api::{Exchange, Provenance};
use crate::contract::internal_error;
use crate::model::Rpc;
use crate::play::{Refusal, Trace, Why};

/// A reason goes on for no more words than this.
const MAX_WORDS: usize = 40;

#[derive(Clone)]
pub struct Blockage {
    pub reason: String,
    pub advice: Option<&'static str>,
}

const OWN_API: &str =
    "give it an API: an `api` block in provider-check.hcl, or your own mock with `--allow-port`";

impl Blockage {
    pub(super) fn simulated() -> Self {
        Self { reason: "its API was simulated".to_owned(), advice: Some(OWN_API) }
    }

    pub fn of(trace: &Trace) -> Self {
        let Some(refusal) = trace.refusal() else {
            let error = trace.error.as_ref().map(ToString::to_string);
            let reason = error.unwrap_or_else(|| "a reply could not be used".to_owned());
            return Self { reason, advice: None };
        };
        let Refusal { rpc, why, reason, requests, .. } = refusal;
        let words = reason.split_whitespace().take(MAX_WORDS).collect::<Vec<_>>().join(" ");
        let plain = format!("{rpc}: {words}");
        let requests = trace.exchanges.get(requests.clone()).unwrap_or_default();
        let (reason, advice) = match (why, requests.last()) {
            (Why::Withheld, _) => (words, "run without `--no-apply`"),
            (Why::TooSlow, _) => (plain, "raise `call_timeout` in provider-check.hcl"),
            (Why::Unusable, _) => (plain, "fix the finding"),
            (Why::Errors(errors), None) if errors.iter().any(|it| internal_error(it).is_some()) => {
                (plain, "fix the finding")
            }
            _ if requests.iter().any(Exchange::is_simulated) => {
                (format!("{rpc} failed against the simulated API: {words}"), OWN_API)
            }
            (_, Some(last)) if last.provenance == Provenance::Refused => {
                (format!("{rpc} called the API, which refused"), OWN_API)
            }
            (_, Some(last)) => (
                format!("{rpc} failed after the API's answer ({}): {words}", last.outcome()),
                "make the `api` block or the recording answer as the real API would",
            ),
            _ if *rpc == Rpc::ConfigureProvider => {
                (plain, "configure the provider in provider-check.hcl")
            }
            _ => (
                plain,
                "give a valid configuration of this type with `--examples` or in a scenario",
            ),
        };
        Self { reason, advice: Some(advice) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Diagnostic, Kind, Subject};
    use crate::play::Event;

    #[test]
    fn only_the_stand_ins_refusal_is_called_one() {
        let reason = |status, provenance| {
            let why = Why::Errors(vec![Diagnostic::error("No id", "")]);
            let subject = Subject::new(Kind::Resource, "example_bucket");
            let refusal = Refusal::new(subject, Rpc::ApplyResourceChange, why, "No id".into());
            let events = vec![Event::Refused(Refusal { requests: 0..1, ..refusal })];
            let exchanges = vec![Exchange::with_status(status, provenance)];
            Blockage::of(&Trace { events, exchanges, ..Trace::default() }).reason
        };
        assert_eq!(
            reason(403, Provenance::Refused),
            "ApplyResourceChange called the API, which refused"
        );
        assert_eq!(
            reason(201, Provenance::Scripted),
            "ApplyResourceChange failed after the API's answer (201): No id"
        );
    }
}
