//! `api` blocks.

use cty::Value;

use super::writer::Writer;
use crate::model::script::{Answer, Effect, Script};

pub(super) fn script(out: &mut Writer, script: &Script) {
    out.block("api", &[], |out| {
        if let Some(path) = &script.recording {
            out.string("recording", &path.to_string_lossy());
        }
        out.flag("made_up", script.is_made_up);
        script.simulates.iter().for_each(|simulates| out.word("simulate", simulates));
        let dialect = script.dialect.as_ref().and_then(|it| serde_json::to_vec(it).ok());
        if let Some(dialect) = dialect.and_then(|json| cty::json::decode_untyped(&json).ok()) {
            out.expr("dialect", &dialect.into());
        }
        out.flag("inject_faults", script.injects_faults);
        script.log_in.iter().for_each(|log_in| out.word("log_in", log_in));
        if script.fails_in_turn {
            out.string("vary", "failure");
        }
        for route in &script.routes {
            out.block("route", &[&route.request.text], |out| {
                route.body.iter().for_each(|body| out.string("body_matches", body.as_str()));
                route.replies.iter().for_each(|reply| answer(out, reply));
            });
        }
        for store in &script.stores {
            out.block("store", &[&store.path], |out| {
                out.string("id", &store.id);
                out.flag("numeric_ids", store.numeric_ids);
                out.flag("uuid_ids", store.uuid_ids);
                let objects = store
                    .objects
                    .iter()
                    .map(|it| cty::json::decode_untyped(it.to_string().as_bytes()));
                out.list("objects", objects.flatten().map(Into::into));
            });
        }
        if let Some((from, to)) = &script.drift {
            out.block("drift", &[], |out| {
                out.string("from", from);
                out.string("to", to);
            });
        }
        if let Some(disturbance) = &script.disturbance {
            out.block("disturb", &[], |out| {
                out.word("request", disturbance.request);
                out.flag("lasts", disturbance.lasts);
                match &disturbance.effect {
                    Effect::Fail(reply) => answer(out, reply),
                    Effect::Change(edit, pointer) => out.string(edit.name(), pointer),
                }
            });
        }
    });
}

/// Only a value that gives the same bytes back.
fn as_json(body: &str) -> Option<Value> {
    let value =
        cty::json::decode_untyped(body.as_bytes()).ok().filter(|it| it.entries().is_some())?;
    let json: serde_json::Value =
        serde_json::from_slice(&cty::json::encode_untyped(&value).ok()?).ok()?;
    (serde_json::to_string(&json).ok()? == body).then_some(value)
}

fn answer(out: &mut Writer, answer: &Answer) {
    out.block("reply", &[], |out| {
        answer.status.iter().for_each(|status| out.word("status", status));
        if !answer.headers.is_empty() {
            let headers =
                answer.headers.iter().map(|(name, it)| (name.as_str(), Value::string(it.as_str())));
            out.expr("headers", &Value::object(headers).into());
        }
        answer
            .formula
            .iter()
            .map(|it| it.source())
            .for_each(|(name, source)| out.word(name, source));
        match answer
            .body
            .as_deref()
            .filter(|_| answer.formula.is_none())
            .map(|body| (body, as_json(body)))
        {
            Some((_, Some(value))) => out.expr("json", &value.into()),
            Some((body, None)) => out.string("body", body),
            None => {}
        }
        if !answer.delay.is_zero() {
            out.string("delay", &humantime::format_duration(answer.delay).to_string());
        }
        answer.fault.iter().for_each(|fault| out.string("fault", fault.name()));
        out.flag("made_up", answer.made_up);
    });
}
