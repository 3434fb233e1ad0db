//! Faults on a simulated lifecycle that works: a request fails, or a field of a reply is null.

use std::collections::{BTreeSet, VecDeque};

use serde_json::Value as Json;

use super::injection::{name_of, pointer_to};
use super::input::Input;
use crate::api::{Exchange, endpoint_of, plain, singular};
use crate::model::script::{Answer, Disturbance, Edit, Effect, Fault};
use crate::model::{Operation, pattern};
use crate::scenario::Action;
use crate::synth::Place;

/// Of one reply.
const MAX_NULLS: usize = 60;
const MAX_VISITED: usize = 4_000;

/// The first of each endpoint in each operation, with its number.
fn distinct(exchanges: &[Exchange]) -> impl Iterator<Item = (usize, &Exchange)> {
    let mut seen = BTreeSet::new();
    (1..).zip(exchanges).filter(move |(_, it)| {
        it.is_simulated() && seen.insert((it.operation, endpoint_of(&it.request)))
    })
}

fn disturbed(lifecycle: &Input, exchange: &Exchange, disturbance: Disturbance) -> Input {
    let mut input = lifecycle.clone();
    // After a create that failed, the next plan shows what that left.
    let is_followed = disturbance.lasts
        && matches!(input.steps.get(exchange.step + 1), Some(next) if matches!(next.step.action, Action::Plan));
    input.steps.truncate(exchange.step + 1 + usize::from(is_followed));
    input.frame.api.get_or_insert_default().disturbance = Some(disturbance);
    input.frame.name += &format!(": {}", name_in(&input).unwrap_or_default());
    input
}

/// That of the input's outage, which tells it from the lifecycle's others.
pub(super) fn name_in(input: &Input) -> Option<String> {
    let disturbance = input.frame.api.as_ref()?.disturbance.as_ref()?;
    Some(format!("request {}: {}", disturbance.request, name_of(&disturbance.effect)))
}

/// The first request of an operation fails without the simulator too, so those are left out.
pub(super) fn failures(lifecycle: &Input, exchanges: &[Exchange]) -> Vec<Input> {
    let status = |status| Answer { status: Some(status), ..Answer::default() };
    // Some clients take a body that they don't know for the object.
    let not_found = Answer { body: Some(String::new()), ..status(404) };
    let fault = |fault| Answer { fault: Some(fault), ..Answer::default() };
    let is_later = |(number, it): &(usize, &Exchange)| {
        number
            .checked_sub(2)
            .and_then(|at| exchanges.get(at))
            .is_some_and(|last| (last.step, last.operation) == (it.step, it.operation))
    };
    let ways = [
        (status(401), true),
        (fault(Fault::Reset), true),
        (not_found, false),
        (fault(Fault::Silence), false),
    ];
    let cases = ways.into_iter().flat_map(|(answer, lasts)| {
        distinct(exchanges).filter(is_later).map(move |(request, exchange)| {
            disturbed(
                lifecycle,
                exchange,
                Disturbance { request, lasts, effect: Effect::Fail(answer.clone()) },
            )
        })
    });
    cases.collect()
}

/// An API may leave out what a configuration may. It always has an object's id and name.
pub(super) fn nulls(lifecycle: &Input, exchanges: &[Exchange], places: &[Place<'_>]) -> Vec<Input> {
    let word = |name: &str| singular(&plain(name));
    let mut optional =
        BTreeSet::from_iter(places.iter().filter(|it| !it.is_required()).map(|it| word(&it.name)));
    optional.retain(|it| !pattern!("^(id|name|arn|status|state)$").is_match(it));
    let reads = distinct(exchanges)
        .filter(|(_, it)| it.succeeded() && it.operation == Some(Operation::Read))
        .map(|first| last_repeat(exchanges, first));
    let cases = reads.flat_map(|(request, exchange)| {
        let pointers = pointers(&exchange.reply_json().unwrap_or_default(), |name| {
            optional.contains(&word(name))
        });
        pointers.into_iter().map(move |pointer| {
            disturbed(
                lifecycle,
                exchange,
                Disturbance { request, lasts: false, effect: Effect::Change(Edit::Null, pointer) },
            )
        })
    });
    cases.collect()
}

/// A read may first ask whether the object exists, and look only into the reply after that.
fn last_repeat<'a>(
    exchanges: &'a [Exchange],
    first: (usize, &'a Exchange),
) -> (usize, &'a Exchange) {
    let is_of_call =
        |(_, it): &(usize, &Exchange)| (it.step, it.operation) == (first.1.step, first.1.operation);
    let is_repeat = |(_, it): &(usize, &Exchange)| it.summary() == first.1.summary();
    (1..)
        .zip(exchanges)
        .skip(first.0)
        .take_while(is_of_call)
        .filter(is_repeat)
        .last()
        .unwrap_or(first)
}

/// The shallow ones first, and lists last: a client mostly takes a null list for an empty one.
fn pointers(reply: &Json, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut queue, mut found) = (VecDeque::from([(String::new(), reply)]), Vec::new());
    for _ in 0..MAX_VISITED {
        let Some((pointer, value)) = queue.pop_front().filter(|_| found.len() < MAX_NULLS) else {
            break;
        };
        queue.extend(value.get(0).map(|first| (format!("{pointer}/0"), first)));
        for (name, field) in value.as_object().into_iter().flatten().filter(|(_, it)| !it.is_null())
        {
            found.extend(is_wanted(name).then(|| pointer_to(&pointer, name)));
            queue.push_back((pointer_to(&pointer, name), field));
        }
    }
    found.sort_by_key(|it| reply.pointer(it).is_some_and(Json::is_array));
    found.truncate(MAX_NULLS);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_that_a_call_repeats_is_disturbed_the_last_time() {
        let of_step = |(step, request)| Exchange { step, ..Exchange::of(request, 200, "{}") };
        let all = [(0, "GET /a"), (0, "GET /b"), (0, "GET /a"), (1, "GET /a")].map(of_step);
        assert_eq!([1, 2].map(|first| last_repeat(&all, (first, &all[first - 1])).0), [3, 2]);
    }
}
