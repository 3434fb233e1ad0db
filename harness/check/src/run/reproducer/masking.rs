//! A scenario with a stand-in for each of its secrets.

use cty::Value;
use regex::Regex;
use serde_json::Value as Json;

use crate::model::script::{Answer, Effect, RequestPattern, Script};
use crate::model::secrets::{Disguise, signs, splice};
use crate::play::{Stage, mask_expressions, secrets_of_file};
use crate::scenario::{Action, Expect, Instance, InstanceKey, Pattern, RawBytes, Scenario, Step};

pub(super) fn mask(
    scenario: &mut Scenario,
    stage: &Stage,
    whole_providers: bool,
    disguise: &mut Disguise<'_>,
) {
    let of_file = secrets_of_file(stage, &scenario.span);
    mask_expressions(stage, scenario, &of_file.places, whole_providers, disguise);
    scenario.name = disguise.text(&scenario.name);
    scenario.api.iter_mut().for_each(|it| script(it, disguise));
    scenario.steps.iter_mut().for_each(|it| step(it, disguise));
}

/// The parts of a step that are no expressions.
fn step(step: &mut Step, disguise: &mut Disguise<'_>) {
    step.api.iter_mut().for_each(|it| script(it, disguise));
    let Expect { actions, errors, warnings, requests, .. } = &mut step.expect;
    for Pattern { regex, .. } in errors.iter_mut().chain(warnings) {
        pattern(regex, disguise);
    }
    requests.iter_mut().for_each(|(it, _)| request(it, disguise));
    let mut instances: Vec<&mut Instance> = actions.iter_mut().map(|(at, ..)| at).collect();
    match &mut step.action {
        Action::Import(import) => instances.extend(&mut import.to),
        Action::Move(moved) => instances.extend(moved.from.iter_mut().chain(&mut moved.to)),
        Action::Rpc(call) => call.raw.iter_mut().for_each(|(_, bytes)| raw(bytes, disguise)),
        _ => {}
    }
    for instance in instances {
        if let InstanceKey::Key(key) = &mut instance.key {
            *key = disguise.text(key).into();
        }
    }
}

fn raw(raw: &mut RawBytes, disguise: &mut Disguise<'_>) {
    match raw {
        RawBytes::Json(text) => *text = disguise.document(text),
        RawBytes::Msgpack(bytes) | RawBytes::Bytes(bytes) => *bytes = disguise.bytes(bytes),
    }
}

fn pattern(regex: &mut Regex, disguise: &mut Disguise<'_>) {
    // A stand-in may break a group. The empty pattern then matches all that this did.
    if let Ok(masked) = Regex::new(&disguise.text(regex.as_str())).or_else(|_| Regex::new("")) {
        *regex = masked;
    }
}

fn request(request: &mut RequestPattern, disguise: &mut Disguise<'_>) {
    let masked = RequestPattern::new(&disguise.document(&request.text));
    if let Some(masked) = masked.or_else(|| RequestPattern::new("*")) {
        *request = masked;
    }
}

fn script(script: &mut Script, disguise: &mut Disguise<'_>) {
    for route in &mut script.routes {
        request(&mut route.request, disguise);
        route.body.iter_mut().for_each(|body| pattern(body, disguise));
        route.replies.iter_mut().for_each(|reply| answer(reply, disguise));
    }
    for store in &mut script.stores {
        store.path = disguise.text(&store.path);
        store.objects.iter_mut().for_each(|object| disguise.api_json(object));
    }
    script.drift = script.drift.take().map(|(from, to)| (disguise.text(&from), disguise.text(&to)));
    // Its paths are those of the requests. One that no longer parses is learnt anew.
    let dialect = script.dialect.as_ref().and_then(|it| serde_json::to_string(it).ok());
    script.dialect = dialect.and_then(|text| serde_json::from_str(&disguise.text(&text)).ok());
    if let Some(Effect::Fail(reply)) = script.disturbance.as_mut().map(|it| &mut it.effect) {
        answer(reply, disguise);
    }
}

fn answer(answer: &mut Answer, disguise: &mut Disguise<'_>) {
    for (name, value) in &mut answer.headers {
        *value = match signs::secret_of_header(name, value) {
            Some(secret) => {
                let masked = splice(value, vec![secret], |secret| disguise.secret(secret));
                disguise.text(&masked)
            }
            None => disguise.document(value),
        };
    }
    answer.body.iter_mut().for_each(|text| body(text, disguise));
    let mut mask = |value: &Value, is_secret| match value.as_str() {
        _ if is_secret => disguise.secret_value(value),
        Some(text) => Value::string(disguise.document(text)),
        None => disguise.value(value),
    };
    answer.formula = answer.formula.as_ref().map(|formula| formula.with_constants(&mut mask));
}

fn body(text: &mut String, disguise: &mut Disguise<'_>) {
    let Ok(given @ (Json::Object(_) | Json::Array(_))) = serde_json::from_str(text) else {
        *text = disguise.document(text);
        return;
    };
    let mut masked = given.clone();
    disguise.api_json(&mut masked);
    // A finding may depend on the very bytes.
    *text = if masked == given { disguise.text(text) } else { masked.to_string() };
}
