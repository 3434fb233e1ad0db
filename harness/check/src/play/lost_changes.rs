//! Changes that don't get from the configuration to the API, or from the API to the plan.

use cty::{Type, Value};

use super::markers::{Marker, came_back, markers, mentions, sent_as};
use crate::api::{Exchange, is_write};
use crate::contract::{Rule, Violation};
use crate::model::schema::Block;
use crate::model::{Diagnostic, Operation};

pub(super) struct Update<'a> {
    pub block: &'a Block,
    pub prior: &'a Value,
    pub config: &'a Value,
    /// The exchanges before its call, and those in it.
    pub earlier: &'a [Exchange],
    pub own: &'a [Exchange],
}

impl Update<'_> {
    /// For one that succeeded.
    pub fn unsent(&self) -> Vec<Violation> {
        let before = markers(self.block, self.prior);
        let was_sent = |new: &Marker<'_>| {
            let old = before
                .iter()
                .find(|old| old.path == new.path && !old.text.eq_ignore_ascii_case(new.text));
            old.is_some_and(|old| !sent_as(self.earlier, &[Operation::Create], old.text).is_empty())
        };
        // What may be a query may also have been the write.
        let is_sent = |new: &Marker<'_>| {
            self.own.iter().any(|it| !it.request.method.is_safe() && mentions(it, new.text))
        };
        let is_lost = |new: &Marker<'_>| {
            was_sent(new) && !is_sent(new) && before.iter().all(|old| old.text != new.text)
        };
        let violation = |Marker { path, .. }| {
            let message =
                format!("the update of {path} succeeded, and no write carried its new value");
            let remark = "the update sent nothing, so the requests shown are earlier ones";
            let details = Vec::from_iter(self.own.is_empty().then(|| remark.to_owned()));
            Violation { details, ..Violation::new(Rule::UpdateNotSent, message).at(path) }
        };
        markers(self.block, self.config).into_iter().filter(is_lost).map(violation).collect()
    }

    /// For one that failed.
    pub fn out_of_reach(&self, error: &Diagnostic) -> Option<Violation> {
        let is_created = self
            .earlier
            .iter()
            .any(|it| it.is_simulated() && it.operation == Some(Operation::Create));
        let misses = |it: &Exchange| it.is_simulated() && is_write(&it.request) && !it.succeeded();
        let message = match self.own.is_empty() {
            true => "the update failed before it sent a request",
            false => "the update failed, and its write did not name the object",
        };
        let details = vec![format!("the provider's error: {error}")];
        (is_created && asks_for_change(self.config, self.prior) && self.own.iter().all(misses))
            .then(|| Violation { details, ..Violation::new(Rule::UpdateImpossible, message) })
    }
}

/// An update that only takes values away may be undoing what the simulator made up.
fn asks_for_change(config: &Value, prior: &Value) -> bool {
    if let Some(entries) = config.entries() {
        let absent = &Value::Null(Type::Dynamic);
        entries.iter().any(|(name, it)| asks_for_change(it, prior.get(name).unwrap_or(absent)))
    } else if let Some(items) = config.items() {
        items.iter().any(|it| prior.children().all(|old| asks_for_change(it, old)))
    } else {
        !config.is_null() && config != prior
    }
}

/// For an empty plan, in a step whose replies had `to` in place of `from`. `own` are that step's exchanges.
pub(super) fn unnoticed_drift(
    block: &Block,
    config: &Value,
    (from, to): &(String, String),
    earlier: &[Exchange],
    own: &[Exchange],
) -> Option<Violation> {
    let Marker { path, .. } = markers(block, config).into_iter().find(|it| it.text == from)?;
    let places = sent_as(earlier, &[Operation::Create], from);
    // An object that is asked for by the value can't have another.
    let is_key = own.iter().any(|it| mentions(it, from));
    let message = format!("the API gave another value for {path}, and the plan is empty");
    (!is_key && came_back(own, &places, to))
        .then(|| Violation::new(Rule::DriftNotNoticed, message).at(path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Provenance;

    fn simulated(operation: Operation, line: &str, status: u16) -> [Exchange; 1] {
        let (provenance, operation) = (Provenance::Simulated, Some(operation));
        [Exchange { provenance, operation, ..Exchange::of(line, status, "{}") }]
    }

    #[test]
    fn an_update_that_only_undoes_what_the_api_added_is_not_called_impossible() {
        let with_rules = |rules: &[&str]| {
            let rules = Value::list(Type::String, rules.iter().map(|it| Value::string(*it)));
            Value::object([("rules", rules)])
        };
        let is_impossible = |rules: &[&str]| {
            let earlier = &simulated(Operation::Create, "POST /items", 201);
            let own = &simulated(Operation::Update, "PUT /items/", 404);
            let (prior, config) = (&with_rules(&["a", "made up"]), &with_rules(rules));
            let update = Update { block: &Block::default(), prior, config, earlier, own };
            update.out_of_reach(&Diagnostic::error("Not found", "")).is_some()
        };
        assert_eq!([&[][..], &["a"], &["b"]].map(is_impossible), [false, false, true]);
    }
}
