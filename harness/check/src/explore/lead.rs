//! Finds the replies that take an operation past the look-ups with which it begins.

use serde_json::Value as Json;

use super::failures::{MAX_LEAD, after_lead};
use super::input::Input;
use super::runner::Runner;
use crate::api::{Exchange, is_write};
use crate::model::script::{Answer, Script};
use crate::play::{Pool, Refusal};
use crate::synth::ReplyDraft;

const MAX_TRIES: usize = 6;

/// `step` is the one whose API is to fail. What the provider does with these replies is no finding.
pub(super) fn find(
    runner: &mut Runner<'_>,
    pool: &Pool<'_>,
    input: &Input,
    step: usize,
) -> Vec<Json> {
    let (mut lead, mut reply) = (Vec::new(), ReplyDraft::of_object());
    for _ in 0..MAX_TRIES {
        let replies = [&lead[..], std::slice::from_ref(&reply.json)].concat();
        let routes = after_lead(&replies, Answer { status: Some(400), ..Answer::default() });
        let mut input = input.clone();
        input.steps[step].step.api = Some(Script { routes, ..Script::default() });
        let played = runner.try_out(pool, &input);
        let is_of_step = |it: &&Exchange| it.step == step && it.is_injected();
        let exchanges = Vec::from_iter(played.trace.exchanges.iter().filter(is_of_step));
        let errors = played.trace.refusal().map_or(&[][..], Refusal::errors);
        let is_same = |one: &Exchange, other: &Exchange| {
            (&one.request.url, &one.request.body, &one.request.method)
                == (&other.request.url, &other.request.body, &other.request.method)
        };
        match exchanges.get(lead.len()..).unwrap_or_default() {
            [answered, next, ..] if !is_write(&answered.request) && !is_same(answered, next) => {
                (lead, reply) = (replies, ReplyDraft::of_object());
                if lead.len() == MAX_LEAD || is_write(&next.request) {
                    break;
                }
            }
            [answered] if !is_write(&answered.request) && !errors.is_empty() => {
                if !errors.iter().any(|it| reply.correct(&it.to_string())) && !reply.try_another() {
                    break;
                }
            }
            _ => break,
        }
    }
    lead
}
