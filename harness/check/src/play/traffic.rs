//! A scenario's requests to the stand-in API: its session, and what `expect` sees of them.

use std::sync::Arc;

use cty::{Type, Value};

use super::Stage;
use super::player::Player;
use crate::api::{Conduct, Exchange, Masker, Responder, Session, Setup};
use crate::contract::Rule;
use crate::model::script::{Edit, Script};
use crate::scenario::{Scenario, Step};

/// How many of a call's requests a finding shows.
const MAX_SHOWN: usize = 6;

pub(super) fn responder(script: Option<&Script>) -> Responder {
    script.map(|script| Responder::new(script, None)).unwrap_or_default()
}

pub(super) fn open_session(stage: &Stage, scenario: &Scenario) -> Arc<Session> {
    let script = scenario.api.as_ref();
    let file = script.and_then(|script| script.recording.as_ref());
    let recording = file.and_then(|file| stage.api.recordings.get(file)).cloned();
    Arc::new(Session::new(Setup {
        own: script.map(|script| Responder::new(script, recording)).unwrap_or_default(),
        shared: responder(stage.api.shared.as_ref()),
        disturbance: script.and_then(|script| script.disturbance.clone()),
        is_generated: scenario.generated,
        masker: Masker { redactor: stage.redactor.clone() },
        upstream: stage.api.upstream.clone().filter(|_| file.is_some()),
    }))
}

/// The last requests.
pub(super) fn summaries(exchanges: &[Exchange], with_rpc: bool) -> Vec<String> {
    let line = |exchange: &Exchange| match exchange.rpc.filter(|_| with_rpc) {
        Some(rpc) => format!("{} (in {rpc})", exchange.summary()),
        None => exchange.summary(),
    };
    let mut lines: Vec<String> = exchanges.iter().map(line).collect();
    // How often a client retried before it was stopped is chance.
    lines.dedup();
    lines.split_off(lines.len().saturating_sub(MAX_SHOWN))
}

/// Whether a fault counts while the API behaves so. An API that is failed or changed on purpose
/// makes the provider's replies depart from its plans, and that is right.
pub(super) fn counts_under(conduct: Conduct, rule: Rule) -> bool {
    let is_empty_success = conduct.is_made_up && conduct.edit.is_none();
    match rule {
        _ if !conduct.is_disturbed || super::journal::counts_on_damaged_input(rule) => true,
        Rule::ApplyUnknown
        | Rule::ApplyWrongType
        | Rule::ReadWrongType
        | Rule::ReadUnknown
        | Rule::StateUnsaveable => !is_empty_success,
        Rule::ObjectOrphaned => !conduct.is_made_up,
        Rule::PerpetualDiff | Rule::ApplyInconsistent => conduct.edit == Some(Edit::Reverse),
        _ => false,
    }
}

fn value_of(exchange: &Exchange) -> Value {
    let request = &exchange.request;
    let text = |bytes: &[u8]| Value::string(&*String::from_utf8_lossy(bytes));
    let headers =
        request.headers.iter().map(|(name, value)| (name.as_str(), text(value.as_bytes())));
    let status = exchange.status().map(|status| Value::int(status.as_u16().into()));
    Value::object([
        ("method", Value::string(request.method.as_str())),
        ("url", Value::string(request.url.as_str())),
        ("path", Value::string(request.path())),
        ("headers", Value::map(Type::String, headers)),
        ("body", text(&request.body)),
        ("json", cty::json::decode_untyped(&request.body).unwrap_or(Value::Null(Type::Dynamic))),
        ("status", status.unwrap_or(Value::Null(Type::Number))),
        ("rpc", Value::string(exchange.rpc.map_or("", |rpc| rpc.name()))),
    ])
}

impl Player<'_> {
    pub(super) fn requests_of_step(&self) -> Vec<Exchange> {
        self.session.since(self.first_request.load(std::sync::atomic::Ordering::Relaxed))
    }

    /// What `requests` is in an `expect` block.
    pub(super) fn requests_value(&self) -> Value {
        let requests = Value::tuple(self.requests_of_step().iter().map(value_of));
        self.fresh_names.as_ref().map(|names| names.restore(&requests)).unwrap_or(requests)
    }

    pub(super) fn check_recording(&self, step: &Step) {
        let made = self.requests_of_step();
        let unrecorded = made.iter().find_map(|exchange| exchange.nearest.as_ref());
        if let Some(nearest) = unrecorded.filter(|_| !self.session.conduct().is_disturbed) {
            let message = "a request matches nothing in the recording; `--record` makes a new one";
            self.unmet(
                &step.span,
                message.to_owned(),
                nearest.lines().map(str::to_owned).collect(),
                None,
            );
        }
    }

    pub(super) fn check_requests(&self, step: &Step) {
        let made = self.requests_of_step();
        let mut rest = made.iter().map(|exchange| &exchange.request);
        let mut expected = step.expect.requests.iter();
        let missed = expected.find(|(it, _)| {
            !rest.any(|made| it.matches(made.method.as_str(), &self.as_named(&made.url)))
        });
        if let Some((pattern, span)) = missed {
            let message =
                format!("expected the request `{}`, and it did not come in its turn", pattern.text);
            self.unmet(span, message, Vec::new(), None);
        }
    }
}
