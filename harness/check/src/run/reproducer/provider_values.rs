//! Keeps the values of the user's `provider` blocks out of a reproducer.

use cty::{Step, Text, Value};

use crate::model::script::STAND_IN_URL;
use crate::play::{Stage, locate_file, read_small_file};
use crate::scenario::{
    Access, Body, Config, Expr, ExprKind, Known, ProviderBlock, Reference, Scenario, Span, decode,
};

const SETTINGS: &str = "settings";

/// Calls the visitor with each value that is no mere list, object or unknown of further ones, and
/// with the names that lead to it.
fn each_value(body: &mut Body, names: &mut Vec<Text>, visit: &mut dyn FnMut(&[Text], &mut Expr)) {
    fn inside(expr: &mut Expr, names: &[Text], visit: &mut dyn FnMut(&[Text], &mut Expr)) {
        match &mut expr.kind {
            ExprKind::Tuple(items) => items.iter_mut().for_each(|it| inside(it, names, visit)),
            ExprKind::Object(all) => all.iter_mut().for_each(|(_, it)| inside(it, names, visit)),
            ExprKind::Call { name, arguments, .. } if name.as_str() == "unknown" => {
                arguments.iter_mut().for_each(|it| inside(it, names, visit));
            }
            _ => visit(names, expr),
        }
    }
    for argument in &mut body.arguments {
        inside(
            &mut argument.value,
            &[&names[..], std::slice::from_ref(&argument.name)].concat(),
            visit,
        );
    }
    for block in &mut body.blocks {
        names.push(block.name.clone());
        block.dynamic.iter_mut().for_each(|it| inside(&mut it.for_each, names, visit));
        each_value(&mut block.body, names, visit);
        names.pop();
    }
}

/// A generated block for the provider starts as a copy of the settings'. It refers to that instead.
pub(super) fn refer_to_settings(scenario: &mut Scenario, stage: &Stage) {
    let provider = &stage.providers[0];
    let Some(block) = stage.default_block(provider).filter(|it| it.body.span.0.is_some()) else {
        return;
    };
    let read = |path: &str| {
        read_small_file(&locate_file(stage, &Span::default(), path).ok_or("there is no such file")?)
    };
    let nothing = Config::default();
    let known = Known::new(&nothing, &read);
    let Ok(given) = decode(&block.body, &provider.schema.provider.block, &known) else { return };
    let mut refer = |names: &[Text], expr: &mut Expr| {
        let Some((value, name)) = known.value(expr).zip(names.first()) else { return };
        let start = Expr::path(SETTINGS, &[name]);
        if let Some(reference) = given.get(name).and_then(|given| find(given, start, &value)) {
            *expr = reference;
        }
    };
    for block in scenario.providers.iter_mut().filter(|block| block.body.span.0.is_none()) {
        each_value(&mut block.body, &mut Vec::new(), &mut refer);
    }
}

/// The expression for a part of `given` that equals `wanted`. `at` is the one for all of it.
fn find(given: &Value, at: Expr, wanted: &Value) -> Option<Expr> {
    let is_public =
        |it: &Value| it.is_null() || it.as_bool().is_some() || it.as_str() == Some(STAND_IN_URL);
    if !is_public(wanted) && cty::convert(wanted, &given.ty()).is_ok_and(|it| it == *given) {
        return Some(at);
    }
    let at = if matches!(given, Value::Set(..)) { Expr::call("tolist", vec![at]) } else { at };
    (0..).zip(given.steps()).find_map(|(position, (step, part))| {
        let access = match step {
            Step::Attribute(name) | Step::Key(name) => Access::Attribute(name),
            _ => Access::Index(Value::int(position).into()),
        };
        let (base, accesses) = match at.kind.clone() {
            ExprKind::Traversal(base, accesses) => (base, [accesses, vec![access]].concat()),
            other => (Box::new(other.into()), vec![access]),
        };
        find(part, ExprKind::Traversal(base, accesses).into(), wanted)
    })
}

/// Puts a variable in place of each text or number that the user gave.
pub(super) fn withhold<'a>(blocks: impl Iterator<Item = &'a mut ProviderBlock>) {
    let mut variables: Vec<String> = Vec::new();
    let mut replace = |names: &[Text], expr: &mut Expr| {
        let mut is_given = false;
        expr.visit(&mut |part| {
            let is_value = |it: &Value| !it.is_null() && it.as_bool().is_none();
            is_given |= expr.span.0.is_some() && part.as_literal().is_some_and(is_value);
        });
        let settings = Reference::Name(SETTINGS.into());
        if is_given || expr.references().iter().any(|(reference, _)| *reference == settings) {
            let stem =
                names.iter().fold("provider".to_owned(), |stem, name| format!("{stem}_{name}"));
            let numbered = (2..).map(|number| format!("{stem}_{number}"));
            let name =
                [stem.clone()].into_iter().chain(numbered).find(|it| !variables.contains(it));
            let name = name.unwrap_or(stem);
            *expr = Expr::path("var", &[&name]);
            variables.push(name);
        }
    };
    blocks.for_each(|block| each_value(&mut block.body, &mut Vec::new(), &mut replace));
}
