//! Calls that report no error, though their requests failed.

use cty::Value;

use crate::api::{Exchange, is_write, may_be_log_in};
use crate::contract::{Rule, Violation};
use crate::model::Operation;
use crate::model::script::Fault;

/// An apply that reported success.
pub(super) struct Applied<'a> {
    pub operation: Operation,
    pub prior: &'a Value,
    pub planned: &'a Value,
    pub has_warning: bool,
}

fn status(exchange: &Exchange) -> Option<u16> {
    exchange.status().map(|status| status.as_u16())
}

fn says_gone(exchange: &Exchange) -> bool {
    matches!(status(exchange), Some(404 | 410))
}

/// Some APIs answer so for an object that doesn't exist, or a change that is already made.
fn is_ambiguous(exchange: &Exchange) -> bool {
    matches!(status(exchange), Some(400 | 403))
}

fn is_outage(exchange: &Exchange) -> bool {
    matches!(status(exchange), Some(401 | 500..))
}

/// What the provider made of such a reply may be why it was right to go on.
fn has_made_up_success(exchanges: &[Exchange]) -> bool {
    exchanges.iter().any(Exchange::is_invented)
}

fn is_token_request(exchange: &Exchange) -> bool {
    exchange.reply_json().is_some_and(|reply| reply.get("access_token").is_some())
}

fn texts(value: &Value) -> Vec<&str> {
    value.as_str().into_iter().chain(value.children().flat_map(texts)).collect()
}

impl Applied<'_> {
    /// In doubt, a reply shows it.
    fn is_shown_by(&self, exchange: &Exchange) -> bool {
        let Some(reply) = exchange.reply.as_ref().filter(|_| exchange.succeeded()) else {
            return self.operation == Operation::Delete && says_gone(exchange);
        };
        let body = String::from_utf8_lossy(reply.body());
        if self.operation == Operation::Delete {
            let id = self.prior.get("id").and_then(Value::as_str);
            return !id.is_some_and(|id| body.contains(&format!("\"{id}\"")));
        }
        let (before, mut new) = (texts(self.prior), texts(self.planned));
        new.retain(|text| !text.is_empty() && !before.contains(text));
        !exchange.is_injected() && (new.is_empty() || new.iter().any(|text| body.contains(text)))
    }

    pub fn swallowed_error(&self, exchanges: &[Exchange]) -> Option<Violation> {
        let (before, rest) =
            exchanges.split_at(exchanges.iter().position(|it| is_write(&it.request))?);
        let (writes, reads): (Vec<_>, Vec<_>) = rest.iter().partition(|it| is_write(&it.request));
        let all_failed = writes.iter().all(|it| is_outage(it) || is_ambiguous(it));
        // What may be a query may also have been the write that worked.
        let may_have_written = exchanges.iter().any(|it| {
            it.succeeded()
                && !it.request.method.is_safe()
                && !it.is_injected()
                && !is_token_request(it)
        });
        if !all_failed || reads.iter().any(|it| self.is_shown_by(it)) {
            return None;
        }
        let (last, operation) = (writes.last()?, self.operation.name());
        let message = format!(
            "the API answered {} to the {operation}'s {}, and the provider reported success",
            last.outcome(),
            last.request.method
        );
        let doubtful = self.has_warning
            || may_have_written
            // A create may adopt what it then finds.
            || has_made_up_success(if self.operation == Operation::Create { exchanges } else { before })
            || writes.iter().any(|it| is_ambiguous(it));
        Some(Violation { doubtful, ..Violation::new(Rule::ErrorSwallowed, message) })
    }
}

/// For a read that removed its object and reported no error.
pub(super) fn dropped_object(exchanges: &[Exchange], has_warning: bool) -> Option<Violation> {
    let last = exchanges.last().filter(|_| !exchanges.iter().any(says_gone))?;
    let is_reset = last.fault == Some(Fault::Reset);
    let has_failed = is_outage(last) || is_ambiguous(last) || is_reset || status(last) == Some(429);
    let what = match is_reset {
        true => "reset the connection".to_owned(),
        false => format!("answered {}", last.outcome()),
    };
    let message = format!("the API {what}, and the read removed the object from the state");
    // An earlier reply may have said that it is gone, as a list without it does.
    let doubtful = has_warning
        || is_ambiguous(last)
        || exchanges.iter().any(|it| it.succeeded() && !may_be_log_in(&it.request));
    has_failed.then(|| Violation { doubtful, ..Violation::new(Rule::ObjectDropped, message) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Level::{self, Error, Warning};

    fn exchanges(all: &[(&str, u16, &str)]) -> Vec<Exchange> {
        all.iter().map(|(line, status, reply)| Exchange::of(line, *status, reply)).collect()
    }

    fn swallowed(operation: Operation, all: &[(&str, u16, &str)]) -> Option<Level> {
        let named =
            |name| Value::object([("id", Value::string("7")), ("name", Value::string(name))]);
        let (prior, planned) = (&named("old"), &named("new"));
        let applied = Applied { operation, prior, planned, has_warning: false };
        applied.swallowed_error(&exchanges(all)).map(|it| it.level())
    }

    #[test]
    fn an_error_is_swallowed_if_every_write_failed() {
        let delete = |all: &[_]| swallowed(Operation::Delete, all);
        let with = |status| delete(&[("DELETE /a/7", status, "")]);
        assert_eq!([401, 503, 400, 403].map(with), [Error, Error, Warning, Warning].map(Some));
        assert_eq!([204, 404, 409].map(with), [None; 3]);
        assert_eq!(delete(&[("DELETE /a/7", 500, ""), ("DELETE /a/7", 204, "")]), None);
        assert_eq!(delete(&[("GET /a/7", 500, ""), ("POST /a/search", 500, "")]), None);
    }

    #[test]
    fn a_later_reply_may_show_the_wanted_result() {
        let then = |operation, status, reply| {
            swallowed(operation, &[("PUT /a/7", 500, ""), ("GET /a/7", status, reply)])
        };
        assert_eq!(then(Operation::Update, 200, r#"{"name":"new"}"#), None);
        assert_eq!(then(Operation::Update, 200, r#"{"name":"old"}"#), Some(Error));
        assert_eq!(then(Operation::Delete, 404, ""), None);
        assert_eq!(then(Operation::Delete, 200, r#"{"id":"7"}"#), Some(Error));
    }

    #[test]
    fn an_object_is_dropped_unless_the_api_said_that_it_is_gone() {
        let level = |all: &[_], warns| dropped_object(&exchanges(all), warns).map(|it| it.level());
        let with = |status| level(&[("GET /a/7", status, "")], false);
        assert_eq!([401, 429, 500, 403].map(with), [Error, Error, Error, Warning].map(Some));
        assert_eq!([200, 404, 410].map(with), [None; 3]);
        assert_eq!(level(&[("GET /a/7", 500, "")], true), Some(Warning));
        assert_eq!(level(&[("GET /a/7", 404, ""), ("GET /a", 500, "")], false), None);
    }
}
