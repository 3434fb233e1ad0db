//! In a `.tf.json` file a block looks like an argument.

use crate::model::schema::{Block, Nesting};
use crate::play::Stage;
use crate::scenario::{Argument, Body, BodyBlock, Declaration, Dynamic, Expr, ExprKind};

/// Gives the blocks of its objects the form that they have in the native syntax.
pub(super) fn part_all_blocks(stage: &Stage, objects: &mut [Declaration]) {
    for object in objects {
        let mut schemas =
            stage.providers.iter().filter_map(|it| it.schema.get(&object.address.subject));
        schemas.next().into_iter().for_each(|schema| part_blocks(&mut object.body, &schema.block));
    }
}

fn members(object: &Expr) -> Vec<Argument> {
    let ExprKind::Object(entries) = &object.kind else { return Vec::new() };
    let member = |(key, value): &(Expr, Expr)| {
        let name = key.as_literal()?.as_str().filter(|name| *name != "//")?.into();
        Some(Argument { name, span: value.span.clone(), value: value.clone() })
    };
    entries.iter().filter_map(member).collect()
}

/// A list stands for several blocks.
fn objects(value: &Expr) -> impl Iterator<Item = &Expr> {
    let all =
        if let ExprKind::Tuple(items) = &value.kind { items } else { std::slice::from_ref(value) };
    all.iter().filter(|it| matches!(it.kind, ExprKind::Object(_)))
}

pub(super) fn part_blocks(body: &mut Body, schema: &Block) {
    let is_json = body.span.0.as_ref().is_some_and(|(source, _)| source.is_json());
    for argument in std::mem::take(&mut body.arguments) {
        if !is_json {
            body.arguments.push(argument);
        } else if argument.name.as_str() == "dynamic" {
            let named = objects(&argument.value).flat_map(members);
            named.for_each(|it| {
                body.blocks.extend(objects(&it.value).filter_map(|one| dynamic(&it, one, schema)))
            });
        } else if let Some(nested) = schema.blocks.get(&argument.name) {
            for object in objects(&argument.value) {
                if nested.nesting != Nesting::Map {
                    body.blocks.push(block(&argument, object, &nested.block));
                    continue;
                }
                body.blocks.extend(members(object).into_iter().map(|keyed| BodyBlock {
                    labels: vec![cty::Value::String(keyed.name).into()],
                    ..block(&argument, &keyed.value, &nested.block)
                }));
            }
        } else {
            body.arguments.push(argument);
        }
    }
}

fn block(named: &Argument, object: &Expr, schema: &Block) -> BodyBlock {
    let span = object.span.clone();
    let mut body = Body { span: span.clone(), arguments: members(object), blocks: Vec::new() };
    part_blocks(&mut body, schema);
    BodyBlock { name: named.name.clone(), span, body, ..BodyBlock::default() }
}

fn dynamic(named: &Argument, object: &Expr, schema: &Block) -> Option<BodyBlock> {
    let parts = Body { arguments: members(object), ..Body::default() };
    let iterator = parts.argument("iterator").and_then(|it| it.value.as_literal()?.as_str());
    let iterator = iterator.map_or(named.name.clone(), Into::into);
    let dynamic = Some(Dynamic { for_each: parts.argument("for_each")?.value.clone(), iterator });
    let content = objects(&parts.argument("content")?.value).next()?;
    Some(BodyBlock { dynamic, ..block(named, content, &schema.blocks.get(&named.name)?.block) })
}
