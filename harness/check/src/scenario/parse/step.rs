//! The steps of a scenario.

use cty::Text;

use super::config::{CONFIG_BLOCKS, Declared};
use super::expect::expect;
use super::fields::{Fields, choice, count, duration, flag, labels, names, string};
use super::{Parsed, address};
use crate::model::{Interrupt, Interruption, Kind, Rpc, Subject};
use crate::scenario::{
    Action, Address, BodyBlock, Expr, ExprKind, FunctionCall, Import, Move, RawBytes, RawRpc,
    SourceError, Span, Step, StoredState, SubjectBlock,
};

pub(super) const STEP_BLOCKS: &[&str] = &[
    "validate", "plan", "apply", "refresh", "destroy", "restart", "import", "move", "state", "rpc",
    "call",
];

pub(super) fn step(mut block: BodyBlock, in_template: bool) -> Parsed<Step> {
    let mut fields = Fields::new(std::mem::take(&mut block.body));
    let subject = fields.block("subject")?.map(subject).transpose()?;
    if let (Some(subject), false) = (&subject, in_template) {
        return Err(SourceError::new("`subject` needs a scenario with `each`", &subject.span)
            .with_help("add `each = \"resource\"`, or another kind, to the scenario"));
    }
    let mut step = Step {
        action: Action::Apply,
        span: block.span.clone(),
        config: Declared::from_blocks(fields.blocks(CONFIG_BLOCKS))?.config,
        subject,
        interrupt: fields.block("interrupt")?.map(interrupt).transpose()?,
        parallelism: fields.read("parallelism", count)?,
        refresh: fields.read("refresh", flag)?,
        on_old_release: fields.read("release", release)? == Some("old"),
        api: fields
            .block("api")?
            .map(|it| super::api::script_of_step(it, in_template))
            .transpose()?,
        expect: fields.block("expect")?.map(expect).transpose()?.unwrap_or_default(),
    };
    if !matches!(&*block.name, "state" | "rpc" | "call") {
        labels(&block, [])?;
    }
    step.action = match &*block.name {
        "validate" => Action::Validate,
        "plan" => Action::Plan,
        "refresh" => Action::Refresh,
        "destroy" => Action::Destroy,
        "restart" => Action::Restart,
        "import" => Action::Import(import(&mut fields)?),
        "move" => Action::Move(movement(&mut fields, in_template)?),
        "state" => state(&block, &mut fields, in_template)?,
        "rpc" => Action::Rpc(rpc(&block, &mut fields)?),
        "call" => Action::Call(call(&block, &mut fields, in_template)?),
        _ => Action::Apply,
    };
    fields.finish().map(|()| step)
}

fn release(expr: &Expr) -> Parsed<&'static str> {
    choice(expr, "release", &["old", "new"], |name| name)
}

fn subject(mut fields: Fields) -> Parsed<SubjectBlock> {
    let subject = SubjectBlock {
        span: fields.rest.span.clone(),
        vary: fields.read("vary", |name| Ok((string(name)?, name.span.clone())))?,
        count: fields.read("count", count)?,
    };
    fields.finish().map(|()| subject)
}

fn rpc_name(expr: &Expr) -> Parsed<Rpc> {
    choice(expr, "call", Rpc::ALL, Rpc::name).map_err(|error| match error.help {
        Some(_) => error,
        None => error.with_help("use its name in protocol 6, such as \"PlanResourceChange\""),
    })
}

fn interrupt(mut fields: Fields) -> Parsed<Interrupt> {
    let during = fields.read("during", rpc_name)?;
    let means = |by: &Expr| choice(by, "interruption", &Interruption::ALL, Interruption::name);
    let by = fields.read("by", means)?;
    let after = fields.read("after", duration)?;
    let nth = fields.read("nth", count)?.unwrap_or(1);
    Ok(Interrupt {
        during: fields.require("during", during)?,
        nth,
        by: fields.require("by", by)?,
        after,
    })
}

/// Refuses a second one of arguments that exclude each other.
fn at_most_one(choices: &[&Option<Expr>], names: &str) -> Parsed<()> {
    choices.iter().copied().flatten().nth(1).map_or(Ok(()), |second| {
        Err(SourceError::new(format!("only one of {names} may be set"), &second.span))
    })
}

fn import(fields: &mut Fields) -> Parsed<Import> {
    let (id, identity, by) = (fields.expr("id"), fields.expr("identity"), fields.expr("by"));
    at_most_one(&[&id, &identity, &by], "`id`, `identity` and `by`")?;
    let by = by.map(|by| choice(&by, "way to import", &["id", "identity"], |name| name));
    Ok(Import {
        to: fields.read("to", address::instance)?,
        id,
        identity,
        by_identity: by.transpose()? == Some("identity"),
        generate_config: fields.flag("generate_config")?,
    })
}

fn movement(fields: &mut Fields, in_template: bool) -> Parsed<Move> {
    let from = fields.read("from", address::instance)?;
    let to = fields.read("to", address::instance)?;
    if !in_template || from.is_some() || to.is_some() {
        fields.require("from", from.as_ref())?;
        fields.require("to", to.as_ref())?;
    }
    Ok(Move { from, to })
}

fn state(block: &BodyBlock, fields: &mut Fields, in_template: bool) -> Parsed<Action> {
    if let Some(file) = fields.read("file", string)? {
        labels(block, [])?;
        let source = block.span.0.as_ref().map(|(source, _)| source);
        return Ok(Action::StateFile(source.map_or(file.as_str().into(), |s| s.resolve(&file))));
    }
    let address = if in_template && block.labels.is_empty() {
        None
    } else {
        let [type_name, name] = names(block, ["type", "name"])?;
        Some(Address { subject: Subject::new(Kind::Resource, type_name), name })
    };
    let state = StoredState {
        address,
        index: fields.expr("index"),
        version: fields.expr("version"),
        attributes: fields.expr("attributes"),
        json: fields.expr("json"),
        flatmap: fields.expr("flatmap"),
        set: fields.expr("set"),
        remove: fields.expr("remove"),
        private: fields.expr("private"),
        identity: fields.expr("identity"),
        identity_version: fields.expr("identity_version"),
        tainted: fields.expr("tainted"),
    };
    let forms = [&state.attributes, &state.json, &state.flatmap];
    at_most_one(&forms, "`attributes`, `json` and `flatmap`")?;
    Ok(Action::State(Box::new(state)))
}

fn rpc(block: &BodyBlock, fields: &mut Fields) -> Parsed<RawRpc> {
    let [name] = labels(block, ["Name"])?;
    let span = block.labels.first().map_or(&block.span, |label| &label.span).clone();
    let rpc = rpc_name(&Expr { kind: ExprKind::Literal(cty::Value::String(name)), span })?;
    let provider = fields.read("provider", address::provider_name)?;
    let arguments = std::mem::take(&mut fields.rest.arguments);
    let mut given = Declared::default();
    let mut claim = |name: &Text, span: &Span| given.claim(format!("the field `{name}`"), span);
    arguments.iter().try_for_each(|argument| claim(&argument.name, &argument.span))?;
    let mut raw = Vec::new();
    for block in fields.blocks(&["raw"]) {
        let [field] = labels(&block, ["field"])?;
        claim(&field, &block.span)?;
        raw.push((field, raw_bytes(Fields::new(block.body))?));
    }
    Ok(RawRpc { rpc, provider, fields: arguments, raw })
}

fn raw_bytes(mut fields: Fields) -> Parsed<RawBytes> {
    let forms = [fields.expr("msgpack"), fields.expr("json"), fields.expr("bytes")];
    fields.finish()?;
    match forms {
        [Some(msgpack), None, None] => hexadecimal(&msgpack).map(RawBytes::Msgpack),
        [None, Some(json), None] => string(&json).map(RawBytes::Json),
        [None, None, Some(bytes)] => hexadecimal(&bytes).map(RawBytes::Bytes),
        _ => Err(SourceError::new("set one of `msgpack`, `json` and `bytes`", &fields.rest.span)),
    }
}

fn hexadecimal(expr: &Expr) -> Parsed<Vec<u8>> {
    hex::decode(string(expr)?.split_whitespace().collect::<String>()).map_err(|_| {
        SourceError::new(
            "expected pairs of hexadecimal digits, such as \"81 a1 61 c0\"",
            &expr.span,
        )
    })
}

fn call(block: &BodyBlock, fields: &mut Fields, in_template: bool) -> Parsed<FunctionCall> {
    let name = if in_template && block.labels.is_empty() {
        None
    } else {
        labels(block, ["function"]).map(|[name]| Some(name))?
    };
    let arguments = match fields.expr("arguments") {
        None => Vec::new(),
        Some(Expr { kind: ExprKind::Tuple(items), .. }) => items,
        Some(other) => return Err(SourceError::new("expected `[first, second]`", &other.span)),
    };
    Ok(FunctionCall { name, provider: fields.read("provider", address::provider_name)?, arguments })
}
