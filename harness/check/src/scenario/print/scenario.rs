//! A scenario as a file.

use cty::Value;

use super::literal::quote;
use super::writer::Writer;
use crate::scenario::{
    Action, Expect, Expr, ExprKind, Instance, InstanceKey, RawBytes, RawRpc, Scenario, Step,
    StoredState,
};

/// A whole file, which parses back to the same scenario.
pub fn print_scenario(scenario: &Scenario) -> String {
    Writer::text(0, |out| {
        scenario.providers.iter().for_each(|provider| out.provider(provider));
        out.block("scenario", &[&scenario.name], |out| {
            match scenario.each.as_slice() {
                [kind] => out.string("each", kind.name()),
                kinds => out
                    .list("each", kinds.iter().map(|kind| cty::Value::string(kind.name()).into())),
            }
            out.flag("sampled", scenario.sampled);
            out.flag("generated", scenario.generated);
            scenario.reach.iter().for_each(|reach| out.string("reach", reach.name()));
            out.flag("logs", scenario.logs);
            out.flag("deferral", scenario.deferral);
            out.flag("restarts", scenario.restarts);
            scenario.api.iter().for_each(|script| super::api::script(out, script));
            scenario.steps.iter().for_each(|each| step(out, each));
        });
    })
}

fn labels(action: &Action) -> Vec<&str> {
    match action {
        Action::State(state) => {
            state.address.iter().flat_map(|at| [&*at.subject.name, &*at.name]).collect()
        }
        Action::Rpc(call) => vec![call.rpc.name()],
        Action::Call(call) => call.name.as_deref().into_iter().collect(),
        _ => Vec::new(),
    }
}

fn step(out: &mut Writer, step: &Step) {
    out.block(step.action.keyword(), &labels(&step.action), |out| {
        step.parallelism.iter().for_each(|count| out.word("parallelism", count));
        step.refresh.iter().for_each(|refresh| out.word("refresh", refresh));
        if step.on_old_release {
            out.string("release", "old");
        }
        action(out, &step.action);
        if let Some(subject) = &step.subject {
            out.block("subject", &[], |out| {
                subject.vary.iter().for_each(|(name, _)| out.string("vary", name));
                subject.count.iter().for_each(|count| out.word("count", count));
            });
        }
        out.config(&step.config);
        step.api.iter().for_each(|script| super::api::script(out, script));
        if let Some(interrupt) = &step.interrupt {
            out.block("interrupt", &[], |out| {
                out.string("during", interrupt.during.name());
                if interrupt.nth > 1 {
                    out.word("nth", interrupt.nth);
                }
                out.string("by", interrupt.by.name());
                if let Some(after) = interrupt.after {
                    out.string("after", &humantime::format_duration(after).to_string());
                }
            });
        }
        if !Writer::text(0, |probe| expect(probe, &step.expect)).is_empty() {
            out.block("expect", &[], |out| expect(out, &step.expect));
        }
    });
}

fn instance(instance: &Instance) -> String {
    match &instance.key {
        InstanceKey::Key(key) => format!("{}[{}]", instance.address, quote(key)),
        _ => instance.to_string(),
    }
}

fn action(out: &mut Writer, action: &Action) {
    match action {
        Action::Import(import) => {
            import.to.iter().for_each(|to| out.word("to", instance(to)));
            out.optional("id", &import.id);
            out.optional("identity", &import.identity);
            if import.by_identity && import.id.is_none() && import.identity.is_none() {
                out.string("by", "identity");
            }
            out.flag("generate_config", import.generate_config);
        }
        Action::Move(movement) => {
            movement.from.iter().for_each(|from| out.word("from", instance(from)));
            movement.to.iter().for_each(|to| out.word("to", instance(to)));
        }
        Action::State(state) => stored_state(out, state),
        Action::StateFile(path) => out.string("file", &path.to_string_lossy()),
        Action::Rpc(call) => rpc(out, call),
        Action::Call(call) => {
            call.provider.iter().for_each(|provider| out.word("provider", provider));
            out.list("arguments", call.arguments.iter().cloned());
        }
        _ => {}
    }
}

fn stored_state(out: &mut Writer, state: &StoredState) {
    out.optional("index", &state.index);
    out.optional("version", &state.version);
    out.optional("attributes", &state.attributes);
    out.optional("json", &state.json);
    out.optional("flatmap", &state.flatmap);
    out.optional("set", &state.set);
    out.optional("remove", &state.remove);
    out.optional("private", &state.private);
    out.optional("identity", &state.identity);
    out.optional("identity_version", &state.identity_version);
    out.optional("tainted", &state.tainted);
}

fn rpc(out: &mut Writer, call: &RawRpc) {
    call.provider.iter().for_each(|provider| out.word("provider", provider));
    call.fields.iter().for_each(|field| out.expr(&field.name, &field.value));
    for (field, bytes) in &call.raw {
        out.block("raw", &[field], |out| match bytes {
            RawBytes::Msgpack(bytes) => out.string("msgpack", &hex::encode(bytes)),
            RawBytes::Json(text) => out.string("json", text),
            RawBytes::Bytes(bytes) => out.string("bytes", &hex::encode(bytes)),
        });
    }
}

fn expect(out: &mut Writer, expect: &Expect) {
    let text = |text: &str| Expr::from(Value::string(text));
    if !expect.actions.is_empty() {
        let actions = expect.actions.iter();
        let entries = actions.map(|(at, change, _)| (text(&instance(at)), text(change.name())));
        out.expr("actions", &ExprKind::Object(entries.collect()).into());
    }
    out.list("that", expect.that.iter().cloned());
    out.list("requests", expect.requests.iter().map(|(pattern, _)| text(&pattern.text)));
    let errors = expect.errors.iter().map(|pattern| pattern.regex.as_str()).collect();
    let warnings = expect.warnings.iter().map(|pattern| pattern.regex.as_str()).collect();
    let findings: Vec<&str> = expect.findings.iter().map(|(id, _)| id.as_str()).collect();
    for (name, texts) in [("error", errors), ("warning", warnings), ("finding", findings)] {
        match texts.as_slice() {
            [only] => out.string(name, only),
            _ => out.list(name, texts.into_iter().map(text)),
        }
    }
}
