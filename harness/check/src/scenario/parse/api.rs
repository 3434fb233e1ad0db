//! `api` blocks.

use std::sync::Arc;

use serde_json::Value as Json;

use super::Parsed;
use super::fields::{
    Fields, choice, count, duration, entries, flag, labels, regex, string, whole_number,
};
use crate::model::dialect::Dialect;
use crate::model::script::{
    Answer, Disturbance, Edit, Effect, Fault, Formula, RequestPattern, Route, Script, Store,
};
use crate::scenario::formula::{BodyFormula, uses_request};
use crate::scenario::secrets::marked_in;
use crate::scenario::{BodyBlock, Constant, Expr, SourceError, Span, evaluate};

pub(super) fn script_of_settings(mut fields: Fields) -> Parsed<Script> {
    let (log_in, simulates) = (fields.read("log_in", flag)?, fields.read("simulate", flag)?);
    let script = Script { log_in, simulates, ..answers(&mut fields)? };
    fields.finish().map(|()| script)
}

pub(super) fn script_of_step(mut fields: Fields, in_template: bool) -> Parsed<Script> {
    let script = answers(&mut fields)?;
    let vary = |name: &Expr| match in_template {
        true => choice(name, "variation", &["failure"], |name| name),
        false => Err(SourceError::new("only a template can vary its replies", &name.span)
            .with_help("give the scenario `each`, or set `inject_faults` in its `api` block")),
    };
    let fails_in_turn = fields.read("vary", vary)?.is_some();
    let drift = fields.block("drift")?.map(drift).transpose()?;
    fields.finish().map(|()| Script { fails_in_turn, drift, ..script })
}

/// Only a whole scenario has a count of requests, and can be recorded.
pub(super) fn script_of_scenario(mut fields: Fields) -> Parsed<Script> {
    let source = fields.rest.span.0.as_ref().map(|(source, _)| source.clone());
    let file = fields.read("recording", string)?;
    let answers = answers(&mut fields)?;
    let script = Script {
        recording: file.map(|file| source.map_or(file.as_str().into(), |it| it.resolve(&file))),
        log_in: fields.read("log_in", flag)?,
        is_made_up: fields.flag("made_up")?,
        simulates: fields.read("simulate", flag)?,
        dialect: fields.read("dialect", dialect)?.map(Into::into),
        injects_faults: fields.flag("inject_faults")?,
        disturbance: fields.block("disturb")?.map(disturbance).transpose()?,
        ..answers
    };
    fields.finish()?;
    let needs = |name: &str, other: &str| {
        Err(SourceError::new(format!("`{name}` has no effect without {other}"), &fields.rest.span))
    };
    match script {
        Script { is_made_up: true, recording: None, .. } => needs("made_up", "`recording`"),
        Script { dialect: Some(_), simulates: None | Some(false), .. } => {
            needs("dialect", "`simulate = true`")
        }
        _ => Ok(script),
    }
}

fn dialect(expr: &Expr) -> Parsed<Dialect> {
    serde_json::from_value(json(expr)?).map_err(|why| {
        SourceError::new(format!("this is no dialect: {why}"), &expr.span)
            .with_help("leave it out, and it is learnt anew")
    })
}

fn drift(mut fields: Fields) -> Parsed<(String, String)> {
    let (from, to) =
        (fields.read("from", string)?.filter(|it| !it.is_empty()), fields.read("to", string)?);
    Ok((fields.require("from", from)?, fields.require("to", to)?))
}

fn answers(fields: &mut Fields) -> Parsed<Script> {
    Ok(Script {
        marked: marked_in(&fields.rest),
        routes: fields.blocks(&["route"]).into_iter().map(route).collect::<Parsed<_>>()?,
        stores: fields.blocks(&["store"]).into_iter().map(store).collect::<Parsed<_>>()?,
        ..Script::default()
    })
}

pub(super) fn request_pattern(text: &str, span: &Span) -> Parsed<RequestPattern> {
    RequestPattern::new(text).ok_or_else(|| {
        SourceError::new(format!("{text:?} describes no request"), span)
            .with_help("write it like \"GET /objects/*\", \"https://example.test/*\" or \"*\"")
    })
}

fn route(block: BodyBlock) -> Parsed<Route> {
    let [pattern] = labels(&block, ["METHOD /path"])?;
    let request = request_pattern(&pattern, &block.span)?;
    let mut fields = Fields::new(block.body);
    let body = fields.read("body_matches", regex)?;
    let reply =
        |block: BodyBlock| labels(&block, []).and_then(|[]| answer(Fields::new(block.body)));
    let replies: Vec<_> =
        fields.blocks(&["reply"]).into_iter().map(reply).collect::<Parsed<_>>()?;
    fields.require("reply", replies.first())?;
    Ok(Route { request, body, replies })
}

fn answer(mut fields: Fields) -> Parsed<Answer> {
    let status = |expr: &Expr| {
        let status = u16::try_from(whole_number(expr)?).ok().filter(|it| (200..600).contains(it));
        status.ok_or_else(|| SourceError::new("expected a status from 200 to 599", &expr.span))
    };
    let header = |name: &Expr, value: &Expr| Ok((string(name)?, string(value)?));
    let given = [fields.expr("body"), fields.expr("json")];
    let is_json = given[1].is_some();
    let (body, formula) = match given {
        [None, None] => (None, None),
        [Some(expr), None] | [None, Some(expr)] if uses_request(&expr) => {
            let formula = BodyFormula { is_json, expr };
            (Some(formula.outline()?), Some(Arc::new(formula) as Arc<dyn Formula>))
        }
        [Some(text), None] => (Some(string(&text)?), None),
        [None, Some(value)] => (Some(json(&value)?.to_string()), None),
        [Some(_), Some(_)] => {
            return Err(SourceError::new(
                "only one of `body` and `json` may be set",
                &fields.rest.span,
            ));
        }
    };
    let answer = Answer {
        status: fields.read("status", status)?,
        headers: fields.read("headers", |all| entries(all, header))?.unwrap_or_default(),
        body,
        formula,
        delay: fields.read("delay", duration)?.unwrap_or_default(),
        fault: fields.read("fault", |it| choice(it, "fault", &Fault::ALL, Fault::name))?,
        made_up: fields.flag("made_up")?,
    };
    fields.finish().map(|()| answer)
}

fn json(expr: &Expr) -> Parsed<Json> {
    let refuse =
        |why: String| SourceError::new(format!("this is no JSON value: {why}"), &expr.span);
    let encoded = cty::json::encode_untyped(&evaluate(expr, &Constant)?);
    serde_json::from_slice(&encoded.map_err(|why| refuse(why.to_string()))?)
        .map_err(|why| refuse(why.to_string()))
}

fn store(block: BodyBlock) -> Parsed<Store> {
    let [path] = labels(&block, ["/path"])?;
    let mut fields = Fields::new(block.body);
    let id = fields.read("id", string)?.unwrap_or_else(|| "id".to_owned());
    let objects = |expr: &Expr| match json(expr)? {
        Json::Array(objects) if objects.iter().all(|object| !object[&id].is_null()) => Ok(objects),
        _ => Err(SourceError::new(format!("expected a list of objects with `{id}`"), &expr.span)),
    };
    let objects = fields.read("objects", objects)?.unwrap_or_default();
    let (numeric_ids, uuid_ids) = (fields.flag("numeric_ids")?, fields.flag("uuid_ids")?);
    if numeric_ids && uuid_ids {
        return Err(SourceError::new(
            "only one of `numeric_ids` and `uuid_ids` may be set",
            &fields.rest.span,
        ));
    }
    let store = Store { path: path.to_string(), numeric_ids, uuid_ids, objects, id };
    fields.finish().map(|()| store)
}

fn disturbance(mut fields: Fields) -> Parsed<Disturbance> {
    let (request, lasts) = (fields.read("request", count)?, fields.flag("lasts")?);
    let mut effects =
        Vec::from_iter(fields.block("reply")?.map(answer).transpose()?.map(Effect::Fail));
    for edit in Edit::ALL {
        effects
            .extend(fields.read(edit.name(), string)?.map(|pointer| Effect::Change(edit, pointer)));
    }
    let request = fields.require("request", request)?;
    match <[Effect; 1]>::try_from(effects) {
        Ok([effect]) => Ok(Disturbance { request, lasts, effect }),
        Err(_) => Err(SourceError::new(
            "set one of `reply`, `drop`, `null` and `reverse`",
            &fields.rest.span,
        )),
    }
}
