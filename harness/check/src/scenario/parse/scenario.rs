//! Scenario files.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Parsed;
use super::config::Declared;
use super::fields::{Fields, choice, labels};
use super::step::{STEP_BLOCKS, step};
use crate::model::{Kind, Reach};
use crate::scenario::{
    Body, BodyBlock, Config, ExprKind, Known, Reference, Scenario, Scope, Source, SourceError,
    Span, syntax,
};

/// What a file or a scenario hands down to everything in it.
const SHARED_BLOCKS: &[&str] = &["provider", "variable", "locals"];

/// Each step gets its own copy of the shared blocks. This bounds the expressions copied in a file.
const MAX_COPIED_EXPRS: usize = 2_000_000;

pub fn parse_scenarios(source: &Arc<Source>) -> Result<Vec<Scenario>, SourceError> {
    let mut fields = Fields::new(syntax::parse_body(source)?);
    fields.check_format_version()?;
    let mut file = Declared::from_blocks(fields.blocks(SHARED_BLOCKS))?;
    let blocks = fields.blocks(&["scenario"]);
    fields.finish()?;
    let mut copier = Copier { left: MAX_COPIED_EXPRS };
    let mut scenarios = Vec::new();
    for block in blocks {
        let scenario = scenario(block, &file, &mut copier)?;
        file.claim(format!("the scenario {:?}", scenario.name), &scenario.span)?;
        scenarios.push(scenario);
    }
    Ok(scenarios)
}

fn scenario(block: BodyBlock, file: &Declared, copier: &mut Copier) -> Parsed<Scenario> {
    let [name] = labels(&block, ["name"])?;
    let mut fields = Fields::new(block.body);
    let mut scenario = Scenario {
        name: name.to_string(),
        span: block.span,
        each: fields.list("each", |kind| choice(kind, "kind", &Kind::ALL, Kind::name))?,
        sampled: fields.flag("sampled")?,
        generated: fields.flag("generated")?,
        reach: fields.read("reach", |reach| choice(reach, "reach", &Reach::ALL, Reach::name))?,
        logs: fields.flag("logs")?,
        deferral: fields.flag("deferral")?,
        restarts: fields.flag("restarts")?,
        ..Scenario::default()
    };
    let api = fields.block("api")?;
    let mut own = Declared::from_blocks(fields.blocks(SHARED_BLOCKS))?;
    let steps = fields.blocks(STEP_BLOCKS);
    fields.finish()?;
    copier.hand_down_providers(file, &mut own, &scenario.span)?;
    copier.hand_down(&file.config, &mut own.config, &scenario.span)?;
    if let Some(mut api) = api {
        copier.spell_out_locals(&own.config, &mut api.rest)?;
        scenario.api = Some(super::api::script_of_scenario(api)?);
    }
    for mut block in steps {
        for api in block.body.blocks.iter_mut().filter(|it| it.name.as_str() == "api") {
            copier.spell_out_locals(&own.config, &mut api.body)?;
        }
        let mut step = step(block, !scenario.each.is_empty())?;
        copier.hand_down(&own.config, &mut step.config, &step.span)?;
        scenario.steps.push(step);
    }
    Ok(Scenario { providers: own.providers, ..scenario })
}

struct Copier {
    left: usize,
}

impl Copier {
    fn hand_down(&mut self, outer: &Config, inner: &mut Config, span: &Span) -> Parsed<()> {
        let defaults = outer.variables.iter().filter_map(|variable| variable.default.as_ref());
        let mut size = outer.variables.len();
        for expr in defaults.chain(outer.locals.iter().map(|local| &local.value)) {
            expr.visit(&mut |_| size += 1);
        }
        self.spend(size, span)?;
        inherit(&outer.variables, &mut inner.variables, |variable| variable.name.clone());
        inherit(&outer.locals, &mut inner.locals, |local| local.name.clone());
        Ok(())
    }

    /// An `api` block is folded to constants as it is read, so it gets each local's definition.
    fn spell_out_locals(&mut self, config: &Config, body: &mut Body) -> Parsed<()> {
        let known = Known::new(config, &|_| Err("a file can't be read here".to_owned()));
        loop {
            let mut size = 0;
            // One that has no value, as in a circle, is left for its reader to refuse.
            body.visit_exprs_mut(&mut |expr| {
                let Some((root, accesses)) = expr.traversal().filter(|_| size <= self.left) else {
                    return;
                };
                let (local @ Reference::Local(_), rest) = Reference::split(root, accesses) else {
                    return;
                };
                let Some(definition) =
                    known.definition(&local).filter(|_| known.lookup(&local).is_ok())
                else {
                    return;
                };
                definition.visit(&mut |_| size += 1);
                expr.kind = match rest {
                    [] => definition.kind.clone(),
                    _ => ExprKind::Traversal(definition.clone().into(), rest.to_vec()),
                };
            });
            if size == 0 {
                return Ok(());
            }
            self.spend(size, &body.span)?;
        }
    }

    fn hand_down_providers(
        &mut self,
        file: &Declared,
        own: &mut Declared,
        at: &Span,
    ) -> Parsed<()> {
        fn size(body: &Body) -> usize {
            let mut count = 1 + body.blocks.iter().map(|block| size(&block.body)).sum::<usize>();
            let loops = body.blocks.iter().filter_map(|block| block.dynamic.as_ref());
            (body.arguments.iter().map(|argument| &argument.value))
                .chain(loops.map(|dynamic| &dynamic.for_each))
                .for_each(|expr| expr.visit(&mut |_| count += 1));
            count
        }
        self.spend(file.providers.iter().map(|provider| size(&provider.body)).sum(), at)?;
        inherit(&file.providers, &mut own.providers, |provider| provider.name.clone());
        Ok(())
    }

    fn spend(&mut self, size: usize, span: &Span) -> Parsed<()> {
        self.left = self.left.checked_sub(size).ok_or_else(|| {
            SourceError::new("too many steps share too many variables and locals", span)
                .with_help("move them into the steps that use them, or split the file")
        })?;
        Ok(())
    }
}

/// Puts in front the outer items that no inner one replaces.
fn inherit<T: Clone, K: Ord>(outer: &[T], inner: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let replaced: BTreeSet<K> = inner.iter().map(&key).collect();
    inner.splice(0..0, outer.iter().filter(|item| !replaced.contains(&key(item))).cloned());
}
