//! A secret that never enters a scenario can't show in any output.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use cty::{Step as PathStep, Value};

use super::adapt::disguise;
use super::context::borrow;
use super::json_blocks::{part_all_blocks, part_blocks};
use super::sample::{HOLE, ImportIds, Neighbourhood};
use crate::model::secrets::signs::is_secret_name;
use crate::model::{Redactor, pattern};
use crate::play::{FileSecrets, SecretPlaces, Stage, mask_expressions, written_secrets};
use crate::scenario::{
    Body, Constant, Module, ProviderBlock, Scenario, Source, Step, evaluate, print_expr,
};
use crate::synth::{Draft, Place, leads_elsewhere};

/// Each costs a process.
const MAX_PROVIDER_BLOCKS: usize = 6;

fn holder(folder: &Path, step: Step) -> Scenario {
    Scenario {
        span: Source::new(folder.join("example.tf"), "").span(0..0),
        steps: vec![step],
        ..Scenario::default()
    }
}

fn parted(stage: &Stage, block: &ProviderBlock) -> ProviderBlock {
    let mut block = block.clone();
    if let Some(provider) = stage.providers.iter().find(|it| it.answers_to(&block.name.name)) {
        part_blocks(&mut block.body, &provider.schema.provider.block);
    }
    block
}

/// Of all its modules, with the blocks that are never played.
pub(super) fn of<'n>(stage: &Stage, around: &'n Neighbourhood) -> &'n FileSecrets {
    around.secrets[usize::from(stage.is_old)].get_or_init(|| {
        let (mut places, mut found) = (SecretPlaces::default(), Redactor::default());
        for Module { config: own, providers, .. } in &around.modules {
            let of_objects = own.objects.iter().flat_map(|object| object.references());
            let of_providers = providers.iter().flat_map(|block| block.body.references());
            let of_locals = own.locals.iter().flat_map(|local| local.value.references());
            let (wanted, mut config) =
                (of_objects.chain(of_providers).chain(of_locals).collect(), own.clone());
            borrow(&mut config, wanted, own, &|it| around.lender_of(it));
            part_all_blocks(stage, &mut config.objects);
            let step = Step { config, ..Step::default() };
            let providers = providers.iter().map(|block| parted(stage, block)).collect();
            let whole = Scenario { providers, ..holder(&around.folder, step) };
            places.add(written_secrets(stage, &whole, false, &mut found));
        }
        // As a password these are still replaced, but elsewhere they are ordinary words.
        let dummy = pattern!("(?i)^(password|secret|token|example|changeme|test)$");
        let beside = around.beside.as_ref().map(|it| of(stage, it).redactor.clone());
        let mut redactor = beside.unwrap_or_default();
        redactor.absorb(&found.without(|it| dummy.is_match(it)));
        FileSecrets { redactor, places }
    })
}

pub(super) fn replace(stage: &Stage, around: &Neighbourhood, step: &mut Step) {
    let (FileSecrets { redactor, places }, mut holder) =
        (of(stage, around), holder(&around.folder, std::mem::take(step)));
    mask_expressions(stage, &mut holder, places, false, &mut disguise(redactor));
    *step = holder.steps.remove(0);
}

/// By its place, a name inside it, or its look.
pub(super) fn may_be_secret(place: &Place<'_>, value: &Value) -> bool {
    let inner = |(step, part): (PathStep, &Value)| {
        let is_named = matches!(&step, PathStep::Attribute(name) if is_secret_name(name));
        is_named || may_be_secret(&place.child(&step).unwrap_or(place.clone()), part)
    };
    let entries = value.entries().into_iter().flat_map(|it| it.iter());
    let entries = entries.map(|(name, part)| (PathStep::Attribute(name.clone()), part));
    let items = value.items().into_iter().flatten().map(|part| (PathStep::Index(0), part));
    let mut redactor = Redactor::default();
    value.as_str().into_iter().for_each(|text| redactor.learn_from_setting(text));
    place.sensitive
        || is_secret_name(&place.name)
        || value.as_str().is_some_and(|text| redactor.conceals(text))
        || entries.chain(items).any(inner)
}

fn keep_settings(place: &Place<'_>, body: &mut Body, secrets: &FileSecrets) {
    let child = |name: &cty::Text| {
        place.child(&PathStep::Attribute(name.clone())).filter(|it| !leads_elsewhere(it))
    };
    body.arguments.retain_mut(|argument| {
        let mut has_secret = false;
        argument.value.visit(&mut |part| has_secret |= secrets.places.at(&part.span).is_some());
        let value = evaluate(&argument.value, &Constant).ok().filter(|it| {
            let text = it.to_string();
            !has_secret && !text.contains(HOLE) && !secrets.redactor.conceals(&text)
        });
        let kept = value.zip(child(&argument.name)).filter(|(it, place)| !may_be_secret(place, it));
        kept.map(|(value, _)| argument.value = Draft::from_value(&value).to_expr()).is_some()
    });
    body.blocks.retain_mut(|block| {
        let inner = child(&block.name).filter(|_| block.dynamic.is_none());
        inner
            .map(|it| keep_settings(&it.element().unwrap_or(it), &mut block.body, secrets))
            .is_some()
    });
}

/// What the examples' `provider` blocks set, without credentials, endpoints and look-ups. There are
/// none where a setting could lead the user's own credentials astray.
pub fn provider_settings(
    stage: &Stage,
    index: usize,
    blocks: &[(ProviderBlock, Arc<Neighbourhood>)],
) -> Vec<Body> {
    let (provider, is_safe) =
        (&stage.providers[index], stage.sandbox.is_complete() && !stage.has_real_api);
    let (schema, mut seen) = (&provider.schema.provider.block, BTreeSet::new());
    let own = blocks.iter().filter(|(it, _)| is_safe && provider.answers_to(&it.name.name));
    let settings = own.map(|(block, around)| {
        let mut body = parted(stage, block).body;
        keep_settings(&Place::root(schema), &mut body, of(stage, around));
        body
    });
    let text = |body: &Body| print_expr(&Draft::from_body(body, schema).to_expr());
    settings
        .filter(|it| !it.is_empty() && seen.insert(text(it)))
        .take(MAX_PROVIDER_BLOCKS)
        .collect()
}

/// Those that have no secret, with their holes filled.
pub fn import_ids(stage: &Stage, ImportIds { ids, origins }: &ImportIds) -> Vec<String> {
    let redactors = origins.iter().map(|origin| {
        let secrets = &origin.secrets[usize::from(stage.is_old)];
        secrets.get_or_init(|| of(stage, &origin.parse()).redactor.clone())
    });
    let has_secret =
        |id: &str| stage.redactor.conceals(id) || redactors.clone().any(|it| it.conceals(id));
    ids.iter().filter(|id| !has_secret(id)).map(|id| id.replace(HOLE, "example")).collect()
}
