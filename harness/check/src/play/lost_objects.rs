//! Objects that the state and the API disagree about, as far as a call's requests tell.

use cty::Value;
use http::{Method, StatusCode};

use super::markers::mentions;
use crate::api::{Exchange, id_text, is_deletion, is_write};
use crate::contract::{Rule, Violation};
use crate::model::{Diagnostic, vendors};

fn names(exchange: &Exchange, id: &str) -> bool {
    exchange.request.segments().any(|segment| segment == id)
}

/// The simulator's ids are like nothing else, so they can be looked for anywhere.
fn simulated_id(exchange: &Exchange, later: &[Exchange]) -> Option<String> {
    let id = exchange.created.as_ref()?;
    later.iter().any(|it| mentions(it, id)).then(|| id.clone())
}

/// A reply's `id`, which may be wrapped in one object, as in `{ "data": { "id": 1 } }`.
fn id_in(exchange: &Exchange) -> Option<String> {
    let json = exchange.reply_json()?;
    let wrapped = || json.as_object().filter(|it| it.len() == 1)?.values().next()?.get("id");
    id_text(json.get("id").or_else(wrapped)?)
}

fn quoted(error: &Diagnostic) -> String {
    format!("the provider's error: {error}")
}

/// For a create that failed with `error` and returned no state.
pub(super) fn orphan(exchanges: &[Exchange], error: &Diagnostic) -> Option<Violation> {
    let met_outage =
        |it: &Exchange| it.fault.is_some() || it.status().is_some_and(|it| it.is_server_error());
    exchanges.iter().enumerate().find_map(|(position, exchange)| {
        let later = &exchanges[position + 1..];
        let may_create = [Method::POST, Method::PUT].contains(&exchange.request.method);
        // A login answers with an id too, but nobody goes on to ask for it.
        let is_used = |id: &String| may_create && later.iter().any(|it| names(it, id));
        // A store makes its reply up, so a provider that got no further may be right to reject it.
        let was_accepted = |id: &String| is_used(id) || later.iter().any(met_outage);
        let from_store = exchange.created.clone().filter(was_accepted);
        let id = match exchange.is_simulated() {
            true => simulated_id(exchange, later)?,
            false => from_store.or_else(|| id_in(exchange).filter(is_used))?,
        };
        let is_taken_back = later.iter().any(|it| is_deletion(&it.request));
        let message = "was told the new object's id, then failed and returned no state";
        let details = vec![format!("the API created the object {id:?}"), quoted(error)];
        let failed_in_read =
            later.last().is_some_and(|it| !it.succeeded() && (names(it, &id) || mentions(it, &id)))
                && !later.iter().any(|it| is_write(&it.request));
        (exchange.succeeded() && !is_taken_back).then(|| Violation {
            details,
            failed_in_read,
            ..Violation::new(Rule::ObjectOrphaned, message)
        })
    })
}

/// For a read of `state` that failed with `error`, or kept the object.
pub(super) fn vanished(
    exchanges: &[Exchange],
    state: &Value,
    error: Option<&Diagnostic>,
) -> Option<Violation> {
    let mut about_object = exchanges.iter().filter(|it| it.request.method == Method::GET);
    let first = about_object.next()?;
    let last_segment = first.request.segments().last()?;
    let mut texts = state.children().filter_map(Value::as_str);
    let is_its_own = texts.any(|text| text.rsplit(['/', ':']).next() == Some(&last_segment));
    // Some APIs tell by an error code, which a bare status lacks.
    let signature = first.request.headers.get(http::header::AUTHORIZATION);
    let goes_by_status = !signature.is_some_and(|it| vendors::tells_by_error_code(it.as_bytes()));
    let is_gone =
        first.status() == Some(StatusCode::NOT_FOUND) && !about_object.any(Exchange::succeeded);
    let what = if error.is_some() { "failed" } else { "kept it in the state" };
    let message = format!("the API answered 404 for the object, and the read {what}");
    let details = Vec::from_iter(error.map(quoted));
    (is_its_own && goes_by_status && is_gone)
        .then(|| Violation { details, ..Violation::new(Rule::VanishedNotNoticed, message) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orphans_share_a_habit_only_if_a_read_of_the_new_object_failed() {
        let has_habit = |next, status| {
            let create = Exchange::of("POST /items", 201, r#"{"id":"a"}"#);
            let all = [create, Exchange::of(next, status, "")];
            orphan(&all, &Diagnostic::error("failed", "")).unwrap().failed_in_read
        };
        assert!(has_habit("GET /items/a", 500));
        assert!(!has_habit("GET /items/a", 200));
        assert!(!has_habit("PUT /items/a/tags", 500));
    }
}
