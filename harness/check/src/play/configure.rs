//! Evaluates provider blocks, and finds each object a process that is configured with its own.

use cty::Value;

use super::caller::Caller;
use super::error::Flow;
use super::event::Event;
use super::phase::{Moment, Phase};
use super::player::Culprit;
use super::processes;
use super::resource::Resource;
use super::scope::Slot;
use super::stage::Provider;
use super::terms::Author;
use crate::model::Reached;
use crate::model::call::Encoded;
use crate::scenario::{Body, Declaration, ProviderName, SourceError, Span};

fn provider_config(
    phase: &Phase<'_>,
    provider: &Provider,
    name: &ProviderName,
    span: &Span,
) -> Flow<Value> {
    if let Some(config) = phase.known().provider_configs.get(name) {
        return Ok(config.clone());
    }
    let block = phase.player.provider_block(provider, name);
    if block.is_none() && name.alias.is_some() {
        return Err(
            SourceError::new(format!("there is no provider block for `{name}`"), span).into()
        );
    }
    let empty = Body::default();
    let (body, author) = block.map_or((&empty, Author::Tool), |(block, by)| (&block.body, by));
    let (subject, schema) = (provider.subject(), &provider.schema.provider.block);
    let decoded = Slot::root(phase).decode(&subject, body, schema, author);
    let key = (phase.player.stage.is_old, name.clone());
    let mut last_known = phase.player.memory.provider_configs.lock();
    let config = match decoded {
        Ok(config) => config,
        // Objects outlive the blocks that their provider's configuration referred to.
        Err(halt) => last_known.get(&key).cloned().ok_or(halt)?,
    };
    if config.is_wholly_known() {
        last_known.insert(key, config.clone());
    }
    phase.known().provider_configs.insert(name.clone(), config.clone());
    phase.player.recorder.record(Event::Config(subject, config.clone()));
    Ok(config)
}

pub(super) fn caller<'c>(
    phase: &Phase<'c>,
    culprit: Culprit<'c>,
    named: Option<&ProviderName>,
) -> Flow<Caller<'c>> {
    let (provider, name) = phase.player.stage.resolve(&culprit.subject, named, culprit.span)?;
    let config = match phase.moment {
        Moment::Validate => None,
        _ => Some(provider_config(phase, provider, &name, culprit.span)?),
    };
    let process = processes::ready(phase.player, provider, &name, config)?;
    Ok(Caller::new(phase.player, provider, process, culprit))
}

pub(super) fn caller_for<'c>(phase: &Phase<'c>, declaration: &'c Declaration) -> Flow<Caller<'c>> {
    caller(phase, Culprit::declared(declaration), declaration.meta.provider.as_ref())
}

pub(super) fn resource<'c>(phase: &Phase<'_>, caller: Caller<'c>) -> Flow<Resource<'c>> {
    let schema = &caller.provider.schema.types[caller.subject()];
    Ok(Resource { provider_meta: provider_meta(phase, &caller)?, schema, caller })
}

pub(super) fn provider_meta(phase: &Phase<'_>, caller: &Caller<'_>) -> Flow<Option<Encoded>> {
    let Some(schema) = &caller.provider.schema.provider_meta else { return Ok(None) };
    let mut blocks = phase.config.provider_meta.iter();
    let value = match blocks.find(|(name, _)| caller.provider.takes_meta_of(name)) {
        Some((_, body)) => {
            Slot::root(phase).decode(caller.subject(), body, &schema.block, Author::Tool)?
        }
        None => schema.block.null(),
    };
    caller.encode(&value, schema.block.ty()).map(Some)
}

/// Lets a step without any objects test the scenario's provider blocks alone.
pub(super) fn declared_providers(phase: &Phase<'_>) -> Flow {
    for block in &phase.player.scenario.providers {
        let provider = phase.player.stage.provider_named(&block.name.name, &block.body.span)?;
        let subject = provider.subject();
        let culprit = Culprit { subject, span: &block.body.span, body: Some(&block.body) };
        let caller = caller(phase, culprit, Some(&block.name))?;
        if let Some(config) = &caller.process.key.config {
            caller.reached(Reached::Applied, config);
        }
    }
    Ok(())
}

/// Validates the provider blocks that no object has led to.
pub(super) fn validate_provider_blocks(phase: &Phase<'_>) -> Flow {
    for block in &phase.player.scenario.providers {
        let provider = phase.player.stage.provider_named(&block.name.name, &block.body.span)?;
        let name = ProviderName { name: provider.name.clone(), ..block.name.clone() };
        validate_provider_block(phase, provider, &name)?;
    }
    Ok(())
}

pub(super) fn validate_provider_of(phase: &Phase<'_>, declaration: &Declaration) -> Flow {
    let named = declaration.meta.provider.as_ref();
    let (provider, name) =
        phase.player.stage.resolve(&declaration.address.subject, named, &declaration.span)?;
    validate_provider_block(phase, provider, &name)
}

/// Core's validate phase checks each provider block that isn't empty, once and unconfigured.
fn validate_provider_block(phase: &Phase<'_>, provider: &Provider, name: &ProviderName) -> Flow {
    let Some((block, _)) = phase.player.provider_block(provider, name) else { return Ok(()) };
    if block.body.is_empty() || phase.known().provider_configs.contains_key(name) {
        return Ok(());
    }
    let config = provider_config(phase, provider, name, &block.body.span)?;
    let subject = provider.subject();
    let culprit = Culprit { subject, span: &block.body.span, body: Some(&block.body) };
    caller(phase, culprit, Some(name))?.validate(&provider.schema.provider.block, &config)?;
    Ok(())
}
