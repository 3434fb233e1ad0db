//! Validates the documentation as a user who copies it would. Nothing in it is made up.

use cty::{Path, Step as PathStep, Type, Value};

use super::example::is_stub;
use super::json_blocks::part_all_blocks;
use super::sample::Sample;
use super::secrets::{self, may_be_secret};
use crate::explore::played::play;
use crate::model::{Subject, pattern};
use crate::play::{PlayError, Pool};
use crate::scenario::{
    Action, Body, Config, Constant, Declaration, Expr, Meta, Scenario, Span, Step, evaluate,
};
use crate::synth::Place;

pub struct Rejection {
    pub subject: Subject,
    pub path: Path,
    pub span: Span,
    pub message: String,
}

/// A validator may look for it, and the reader of an example has files that we lack.
fn may_name_file(place: &Place<'_>, value: &Value) -> bool {
    pattern!(r"(^|_)(path|file|filename|dir|directory)s?$").is_match(&place.name)
        || value.as_str().is_some_and(|text| pattern!(r"^(\.\.?|~)/").is_match(text))
}

/// As core takes what refers to anything. A secret is unknown too, so that no error quotes it.
fn keep_constants(place: Option<&Place<'_>>, body: &mut Body) {
    let child = |name: &cty::Text| place?.child(&PathStep::Attribute(name.clone()));
    let hide = |expr: &mut Expr| expr.kind = Expr::from(Value::unknown(Type::Dynamic)).kind;
    for argument in &mut body.arguments {
        let is_plain = |value: &Value| {
            child(&argument.name)
                .is_some_and(|it| !may_be_secret(&it, value) && !may_name_file(&it, value))
        };
        if !evaluate(&argument.value, &Constant).is_ok_and(|value| is_plain(&value)) {
            hide(&mut argument.value);
        }
    }
    for block in &mut body.blocks {
        block.dynamic.iter_mut().for_each(|dynamic| hide(&mut dynamic.for_each));
        block.labels.iter_mut().filter(|it| it.as_literal().is_none()).for_each(hide);
        keep_constants(
            child(&block.name).map(|it| it.element().unwrap_or(it)).as_ref(),
            &mut block.body,
        );
    }
}

/// Whether the example says that it leaves something out, and the error is about that.
fn is_elided(object: &Declaration, message: &str) -> bool {
    let says_so = pattern!(r"(?i)(#|//).*(\.\.\.|…|other (config|arg|attr|field)|omitted)");
    let is_about_lack =
        pattern!(r"(?i)missing|required|too few|must be (specified|set|configured)|one of `");
    object.span.0.as_ref().is_some_and(|(source, _)| says_so.is_match(&source.text))
        && is_about_lack.is_match(message)
}

fn rejection(pool: &Pool<'_>, object: &Declaration) -> Option<Rejection> {
    let (provider, subject) = (&pool.stage.providers[0], object.address.subject.clone());
    let root = provider.schema.types.get(&subject).map(|it| Place::root(&it.block));
    let is_meant = match &object.meta.provider {
        Some(named) => provider.answers_to(&named.name),
        None => root.is_some() || subject.name.split('_').next() == Some(&provider.name),
    };
    let mut alone =
        Declaration { meta: Meta::default(), ..Some(object).filter(|_| is_meant)?.clone() };
    keep_constants(root.as_ref(), &mut alone.body);
    let config = Config { objects: vec![alone], ..Config::default() };
    let steps = vec![Step { action: Action::Validate, config, ..Step::default() }];
    let scenario = Scenario { generated: true, steps, ..Scenario::default() };
    let trace = play(pool, &scenario, pool.stage.timing).trace;
    let (path, span, message) = match &trace.error {
        Some(PlayError::Source(error)) => {
            let name = error.message.split('`').nth(1).filter(|_| root.is_some());
            let path = Path(name.map(|it| PathStep::Attribute(it.into())).into_iter().collect());
            (path, error.span.clone(), format!("core rejects an example: {error}"))
        }
        _ => {
            let refusal =
                trace.refusal().filter(|it| it.is_rejection() && it.subject == subject)?;
            let error = refusal.errors().first()?;
            let message = format!("the provider rejects an example: {error}");
            (error.path.clone(), object.body.span_of(&error.path), message)
        }
    };
    let (span, message) = (span.or(&object.span).clone(), trace.mask.conceal(&message));
    (!is_elided(object, &message)).then_some(Rejection { subject, path, span, message })
}

/// The first mistake of each block.
pub fn rejections(pool: &Pool<'_>, sample: &Sample) -> Vec<Rejection> {
    let mut all = Vec::new();
    for module in sample.modules() {
        let mut objects = module.config.objects.clone();
        objects.retain(|it| !is_stub(pool.stage, module, it));
        part_all_blocks(pool.stage, &mut objects);
        all.extend(objects.iter().filter_map(|object| rejection(pool, object)));
    }
    let redactor = &secrets::of(pool.stage, &sample.neighbourhood).redactor;
    all.iter_mut().for_each(|it| it.message = redactor.conceal(&it.message));
    all
}
