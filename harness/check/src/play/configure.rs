//! Finds each object's provider, and a process of it that is ready for calls.

use std::sync::Arc;

use cty::Value;

use super::caller::{Caller, Culprit, Sighting};
use super::phase::{Moment, Phase};
use super::player::Player;
use super::pool::{Process, Role, lock};
use super::resource::Resource;
use super::{Flow, Halt, PlayError, Provider};
use crate::contract::{Rule, Violation};
use crate::model::call::{ConfigureProvider, Encoded, GetProviderSchema};
use crate::model::{Kind, Reached, Subject};
use crate::plugin::Manner;
use crate::scenario::{Body, Declaration, ProviderBlock, ProviderName, SourceError, Span};

/// The release of OpenTofu whose verdicts ours are compared with.
const CORE_VERSION: &str = "1.11.5";

impl<'a> Player<'a> {
    /// The provider that offers the subject, and the name of its configuration.
    pub(super) fn resolve(
        &self,
        subject: &Subject,
        named: Option<&ProviderName>,
        span: &Span,
    ) -> Result<(&'a Provider, ProviderName), SourceError> {
        let chosen = named.map(|named| self.stage.provider_named(&named.name, span)).transpose()?;
        let provider = match chosen {
            Some(provider) if provider.schema.get(subject).is_some() => provider,
            None if subject.kind == Kind::Provider => &self.stage.providers[0],
            _ => self.stage.provider_of(subject, span)?,
        };
        let alias = named.and_then(|named| named.alias.clone());
        Ok((provider, ProviderName { name: provider.name.clone(), alias }))
    }

    /// The block, and whether we made it up.
    fn provider_block(
        &self,
        provider: &Provider,
        name: &ProviderName,
    ) -> Option<(&'a ProviderBlock, bool)> {
        let fits = |block: &&ProviderBlock| {
            block.name.alias == name.alias && provider.answers_to(&block.name.name)
        };
        let own = self.scenario.providers.iter().find(fits);
        let shared = self.stage.blocks.iter().find(|(block, _)| fits(&block));
        // An empty block says nothing, so it doesn't hide the configuration file's.
        match own.filter(|block| shared.is_none() || !block.body.is_empty()) {
            Some(block) => Some((block, self.scenario.generated)),
            None => shared.map(|(block, made_up)| (block, *made_up)),
        }
    }

    pub(super) fn provider_block_of(&self, declaration: &Declaration) -> Option<&'a ProviderBlock> {
        let named = declaration.meta.provider.as_ref();
        let (provider, name) =
            self.resolve(&declaration.address.subject, named, &declaration.span).ok()?;
        Some(self.provider_block(provider, &name)?.0)
    }

    /// A process in this role; one is started and configured if none is warm.
    pub(super) fn process(
        &self,
        provider: &Provider,
        name: &ProviderName,
        config: Option<Value>,
    ) -> Flow<Arc<Process>> {
        let manner = Manner { logs: self.scenario.logs, is_serial: self.is_serial() };
        let role = Role {
            name: name.clone(),
            config,
            manner,
            deferral: self.scenario.deferral,
            is_old_release: self.stage.is_old,
        };
        // Instances that are worked on at once must all get the same process.
        let _starting = lock(&self.starting);
        if let Some(process) = self.pool.warm(&role) {
            return Ok(process);
        }
        let process = Arc::new(self.pool.start(provider, role)?);
        let (diagnostics_before, entries_before) = {
            let journal = lock(&self.journal);
            (journal.diagnostics.len(), journal.played.entries.len())
        };
        let outcome = self.prepare(provider, name, &process);
        let mut journal = lock(&self.journal);
        let Err(halt) = outcome else {
            if self.scenario.generated {
                // Whether a process was warm must not show in a transcript.
                journal.played.entries.truncate(entries_before);
            }
            self.pool.keep(process.clone());
            return Ok(process);
        };
        self.pool.end(process);
        if matches!(halt, Halt::Fatal(_)) || self.was_interrupted() {
            return Err(halt);
        }
        let errors = journal.diagnostics.iter().skip(diagnostics_before);
        let diagnostics: Vec<_> =
            errors.map(|(.., diagnostic)| diagnostic.clone()).filter(|d| d.is_error()).collect();
        let reasons: Vec<String> = diagnostics.iter().map(ToString::to_string).collect();
        let reason = match &journal.played.refusal {
            Some(refusal) if reasons.is_empty() => refusal.reason.clone(),
            _ => reasons.join("\n"),
        };
        Err(PlayError::Configure { provider: name.to_string(), reason, diagnostics }.into())
    }

    fn prepare(&self, provider: &Provider, name: &ProviderName, process: &Arc<Process>) -> Flow {
        let block = self.provider_block(provider, name).map(|(block, _)| block);
        let nowhere = Span::default();
        let culprit = Culprit {
            subject: Subject::new(Kind::Provider, provider.name.clone()),
            span: block.map_or(&nowhere, |block| &block.body.span),
            body: block.map(|block| &block.body),
        };
        let caller = Caller::new(self, provider, process.clone(), culprit);
        if !provider.schema.capabilities.get_provider_schema_optional {
            caller.ask(GetProviderSchema {})?;
        }
        let Some(config) = &process.role.config else { return Ok(()) };
        let schema = &provider.schema.provider.block;
        // The legacy SDK checks all its schemas in this call, which is a third of a large start.
        let config = if self.timing.is_hasty && self.scenario.providers.is_empty() {
            caller.encode(config, schema.ty())?
        } else {
            caller.validate(schema, config)?
        };
        caller.ask(ConfigureProvider {
            terraform_version: CORE_VERSION.to_owned(),
            config,
            capabilities: caller.capabilities(),
        })
    }

    /// Shuts all processes down, as core does between its phases, and judges how they end.
    pub(super) fn restart(&self) {
        for (role, ending) in self.pool.end_where(|_| true) {
            if role.is_old_release {
                continue;
            }
            let subject = Subject::new(Kind::Provider, role.name.name);
            let span = self.step_span();
            let culprit = Culprit { subject, span: &span, body: None };
            if !ending.survivors.is_empty() {
                let message = format!("`{}` outlived Shutdown", ending.survivors.join("`, `"));
                let violation = Violation::new(Rule::ProcessLeaked, message);
                self.observe(&culprit, Sighting::new(violation, None));
            }
            // Core ignores how a process ends, so no user would see a crash here.
            if let Some(crash) = ending.crash {
                let sighting = Sighting::of_crash(Rule::ProviderCrashed, crash, None);
                self.observe(&culprit, Sighting { doubtful: true, ..sighting });
            }
            for race in ending.races {
                self.observe(&culprit, Sighting::of_crash(Rule::DataRace, race, None));
            }
        }
    }
}

impl<'a> Phase<'a> {
    fn provider_config(
        &self,
        provider: &Provider,
        name: &ProviderName,
        span: &Span,
    ) -> Flow<Value> {
        if let Some(config) = lock(&self.provider_configs).get(name) {
            return Ok(config.clone());
        }
        let block = self.player.provider_block(provider, name);
        if block.is_none() && name.alias.is_some() {
            return Err(
                SourceError::new(format!("there is no provider block for `{name}`"), span).into()
            );
        }
        let empty = Body::default();
        let (body, made_up) =
            block.map_or((&empty, true), |(block, made_up)| (&block.body, made_up));
        let subject = Subject::new(Kind::Provider, provider.name.clone());
        let decoded = self.root().decode(&subject, body, &provider.schema.provider.block, made_up);
        let mut last_known = lock(&self.player.last_provider_configs);
        let config = match decoded {
            Ok(config) => config,
            // Objects outlive the blocks that their provider's configuration referred to.
            Err(halt) => last_known.get(name).cloned().ok_or(halt)?,
        };
        if config.is_wholly_known() {
            last_known.insert(name.clone(), config.clone());
        }
        lock(&self.provider_configs).insert(name.clone(), config.clone());
        Ok(config)
    }

    pub fn caller<'c>(
        &'c self,
        culprit: Culprit<'c>,
        named: Option<&ProviderName>,
    ) -> Flow<Caller<'c>> {
        let (provider, name) = self.player.resolve(&culprit.subject, named, culprit.span)?;
        let config = match self.moment {
            Moment::Validate => None,
            _ => Some(self.provider_config(provider, &name, culprit.span)?),
        };
        let process = self.player.process(provider, &name, config)?;
        Ok(Caller::new(self.player, provider, process, culprit))
    }

    pub fn caller_for<'c>(&'c self, declaration: &'c Declaration) -> Flow<Caller<'c>> {
        let subject = declaration.address.subject.clone();
        let culprit = Culprit { subject, span: &declaration.span, body: Some(&declaration.body) };
        self.caller(culprit, declaration.meta.provider.as_ref())
    }

    pub fn resource<'c>(&'c self, caller: Caller<'c>) -> Flow<Resource<'c>> {
        let schema = &caller.provider.schema.types[caller.subject()];
        Ok(Resource { provider_meta: self.provider_meta(&caller)?, schema, caller })
    }

    pub fn provider_meta(&self, caller: &Caller<'_>) -> Flow<Option<Encoded>> {
        let Some(schema) = &caller.provider.schema.provider_meta else { return Ok(None) };
        let mut blocks = self.config.provider_meta.iter();
        let value = match blocks.find(|(name, _)| caller.provider.takes_meta_of(name)) {
            Some((_, body)) => self.root().decode(caller.subject(), body, &schema.block, true)?,
            None => schema.block.null(),
        };
        caller.encode(&value, schema.block.ty()).map(Some)
    }

    /// Lets a step without any objects test the scenario's provider blocks alone.
    pub fn configure_declared_providers(&self) -> Flow {
        for block in &self.player.scenario.providers {
            let provider = self.player.stage.provider_named(&block.name.name, &block.body.span)?;
            let subject = Subject::new(Kind::Provider, provider.name.clone());
            let culprit = Culprit { subject, span: &block.body.span, body: Some(&block.body) };
            let caller = self.caller(culprit, Some(&block.name))?;
            if let Some(config) = &caller.process.role.config {
                caller.reached(Reached::Applied, config);
            }
        }
        Ok(())
    }

    /// Validates the provider blocks that no object has led to.
    pub fn validate_provider_blocks(&self) -> Flow {
        for block in &self.player.scenario.providers {
            let provider = self.player.stage.provider_named(&block.name.name, &block.body.span)?;
            let name = ProviderName { name: provider.name.clone(), ..block.name.clone() };
            self.validate_provider_block(provider, &name)?;
        }
        Ok(())
    }

    pub fn validate_provider_of(&self, declaration: &Declaration) -> Flow {
        let named = declaration.meta.provider.as_ref();
        let (provider, name) =
            self.player.resolve(&declaration.address.subject, named, &declaration.span)?;
        self.validate_provider_block(provider, &name)
    }

    /// Core's validate phase checks each provider block that isn't empty, once and unconfigured.
    fn validate_provider_block(&self, provider: &Provider, name: &ProviderName) -> Flow {
        let Some((block, _)) = self.player.provider_block(provider, name) else { return Ok(()) };
        if block.body.is_empty() || lock(&self.provider_configs).contains_key(name) {
            return Ok(());
        }
        let config = self.provider_config(provider, name, &block.body.span)?;
        let subject = Subject::new(Kind::Provider, provider.name.clone());
        let culprit = Culprit { subject, span: &block.body.span, body: Some(&block.body) };
        self.caller(culprit, Some(name))?.validate(&provider.schema.provider.block, &config)?;
        Ok(())
    }
}
