//! Faults on a working API: each request of a scenario fails in turn, and each reply is changed.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::api::Exchange;
use crate::model::script::{Answer, Disturbance, Edit, Effect, Fault, Script};
use crate::scenario::{Expect, Scenario};

/// How many ways one reply is changed in, and how many disturbances one scenario gets.
const MAX_CHANGES: usize = 40;
pub const MAX_DISTURBANCES: usize = 2_000;

/// The scenario once for each disturbance of the requests that it made when left alone.
pub fn disturbed<'a>(
    scenario: &'a Scenario,
    exchanges: &'a [Exchange],
) -> impl Iterator<Item = Scenario> + 'a {
    let mut seen = BTreeSet::new();
    // A poll or a refresh that comes again takes the same path through the provider.
    let mut is_new = move |it: &Exchange| {
        let reply = it.reply.as_ref().map(|reply| reply.body().clone());
        seen.insert((it.rpc, it.summary(), it.request.body.clone(), reply))
    };
    let requests = (1..).zip(exchanges).filter(move |(_, exchange)| is_new(exchange));
    requests.flat_map(move |(request, exchange)| {
        let effects = failures().into_iter().chain(changes(exchange));
        effects.map(move |effect| {
            with(scenario, exchange, Disturbance { request, lasts: false, effect })
        })
    })
}

fn failures() -> Vec<Effect> {
    let statuses = [500, 404].map(|status| Answer { status: Some(status), ..Answer::default() });
    let faults = Fault::ALL.map(|fault| Answer { fault: Some(fault), ..Answer::default() });
    statuses.into_iter().chain(faults).map(Effect::Fail).collect()
}

/// The shallow fields first.
fn changes(exchange: &Exchange) -> Vec<Effect> {
    let Some(json) = exchange.reply_json().filter(|_| exchange.succeeded()) else {
        return Vec::new();
    };
    let mut queue = std::collections::VecDeque::from([(String::new(), &json)]);
    let mut effects = Vec::new();
    while let Some((pointer, value)) = queue.pop_front().filter(|_| effects.len() < MAX_CHANGES) {
        match value {
            Json::Array(items) => {
                effects.extend(
                    (items.len() > 1).then(|| Effect::Change(Edit::Reverse, pointer.clone())),
                );
                queue.extend(items.first().map(|item| (format!("{pointer}/0"), item)));
            }
            Json::Object(fields) => {
                for (name, field) in
                    fields.iter().filter(|(_, field)| !field.is_null()).take(MAX_CHANGES)
                {
                    let pointer = pointer_to(&pointer, name);
                    effects.extend(
                        [Edit::Drop, Edit::Null].map(|edit| Effect::Change(edit, pointer.clone())),
                    );
                    queue.push_back((pointer, field));
                }
            }
            _ => {}
        }
    }
    effects.truncate(MAX_CHANGES);
    effects
}

pub(super) fn pointer_to(parent: &str, name: &str) -> String {
    format!("{parent}/{}", name.replace('~', "~0").replace('/', "~1"))
}

pub(super) fn name_of(effect: &Effect) -> String {
    match effect {
        Effect::Fail(Answer { fault: Some(fault), .. }) => fault.name().to_owned(),
        Effect::Fail(answer) => answer.status.unwrap_or_default().to_string(),
        Effect::Change(edit, pointer) => format!("{} {pointer}", edit.name()),
    }
}

fn with(scenario: &Scenario, exchange: &Exchange, disturbance: Disturbance) -> Scenario {
    let what = name_of(&disturbance.effect);
    let mut scenario = scenario.clone();
    scenario.name = format!("{}: request {}: {what}", scenario.name, disturbance.request);
    let script = scenario.api.take().unwrap_or_default();
    scenario.api = Some(Script { disturbance: Some(disturbance), injects_faults: false, ..script });
    // What was expected of a working API no longer holds.
    scenario.steps.iter_mut().skip(exchange.step).for_each(|step| step.expect = Expect::default());
    scenario
}
