//! `api` blocks.

use cty::Value;

use super::writer::Writer;
use crate::model::script::{Answer, Effect, Script};

pub(super) fn script(out: &mut Writer, script: &Script) {
    out.block("api", &[], |out| {
        if let Some(path) = &script.recording {
            out.string("recording", &path.to_string_lossy());
        }
        out.flag("inject_faults", script.injects_faults);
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
                let objects = store
                    .objects
                    .iter()
                    .map(|it| cty::json::decode_untyped(it.to_string().as_bytes()));
                out.list("objects", objects.flatten().map(Into::into));
            });
        }
        if let Some(disturbance) = &script.disturbance {
            out.block("disturb", &[], |out| {
                out.word("request", disturbance.request);
                match &disturbance.effect {
                    Effect::Fail(reply) => answer(out, reply),
                    Effect::Change(edit, pointer) => out.string(edit.name(), pointer),
                }
            });
        }
    });
}

fn answer(out: &mut Writer, answer: &Answer) {
    out.block("reply", &[], |out| {
        answer.status.iter().for_each(|status| out.word("status", status));
        if !answer.headers.is_empty() {
            let headers =
                answer.headers.iter().map(|(name, it)| (name.as_str(), Value::string(it.as_str())));
            out.expr("headers", &Value::object(headers).into());
        }
        answer.body.iter().for_each(|body| out.string("body", body));
        if !answer.delay.is_zero() {
            out.string("delay", &humantime::format_duration(answer.delay).to_string());
        }
        answer.fault.iter().for_each(|fault| out.string("fault", fault.name()));
    });
}
