//! Starts and ends the provider processes of a scenario.

use std::sync::Arc;

use cty::Value;

use super::caller::Caller;
use super::error::{Flow, Halt, PlayError};
use super::event::{Breach, Event, first_refusal, heard};
use super::player::{Culprit, Player};
use super::pool::{Process, ProcessKey};
use super::stage::Provider;
use super::terms::Author;
use crate::contract::{Rule, Violation};
use crate::model::call::{ConfigureProvider, GetProviderSchema};
use crate::model::{Kind, Subject};
use crate::plugin::{Crash, Manner};
use crate::scenario::{ProviderName, Span};

/// The release of OpenTofu whose verdicts ours are compared with.
const CORE_VERSION: &str = "1.11.5";

/// A process with this configuration; one is started if none is warm.
pub(super) fn ready(
    player: &Player<'_>,
    provider: &Provider,
    name: &ProviderName,
    config: Option<Value>,
) -> Flow<Arc<Process>> {
    // The process that gave the schema has shown that TLS works, and Go's SDKs also do without.
    let is_plaintext = player.terms.author == Author::Tool
        && !player.stage.has_real_api
        && provider.shapes.is_of_go();
    let key = ProcessKey {
        name: name.clone(),
        config,
        manner: Manner { logs: player.scenario.logs, is_serial: player.is_serial(), is_plaintext },
        deferral: player.scenario.deferral,
        logs_in: player.stage.api.logs_in(player.scenario),
        is_old_release: player.stage.is_old,
    };
    player.pool.warm_or_start(provider, key, |process| {
        player.recorder.record(Event::ProcessStarts);
        prepare(player, provider, process).map_err(|halt| match halt {
            Halt::Fatal(_) => halt,
            _ if player.recorder.was_interrupted() => halt,
            _ => player.recorder.of_step(|events| not_configured(name, events)).into(),
        })?;
        player.recorder.record(Event::ProcessReady);
        Ok(())
    })
}

fn not_configured(name: &ProviderName, of_step: &[Event]) -> PlayError {
    let events = of_step.rsplit(|it| matches!(it, Event::ProcessStarts)).next().unwrap_or_default();
    let diagnostics: Vec<_> =
        heard(events).map(|it| it.diagnostic.clone()).filter(|it| it.is_error()).collect();
    let reason = match first_refusal(events) {
        Some(refusal) if diagnostics.is_empty() => refusal.reason.clone(),
        _ => diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
    };
    PlayError::Configure { provider: name.to_string(), reason, diagnostics }
}

fn prepare(player: &Player<'_>, provider: &Provider, process: &Arc<Process>) -> Flow {
    let block = player.provider_block(provider, &process.key.name).map(|(block, _)| block);
    let nowhere = Span::default();
    let culprit = Culprit {
        subject: provider.subject(),
        span: block.map_or(&nowhere, |block| &block.body.span),
        body: block.map(|block| &block.body),
    };
    let caller = Caller::new(player, provider, process.clone(), culprit);
    if !provider.schema.capabilities.get_provider_schema_optional {
        caller.ask(GetProviderSchema {})?;
    }
    let Some(config) = &process.key.config else { return Ok(()) };
    let schema = &provider.schema.provider.block;
    // The legacy SDK checks all its schemas in this call, which is a third of a large start.
    let config = if player.terms.timing.is_hasty && player.scenario.providers.is_empty() {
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

/// Shuts all processes down, as core does between its phases, and records how they end.
pub(super) fn restart(player: &Player<'_>) {
    let span = &player.step_span();
    for (key, ending) in player.pool.restart().into_iter().filter(|(key, _)| !key.is_old_release) {
        let culprit =
            Culprit { subject: Subject::new(Kind::Provider, key.name.name), span, body: None };
        let report = |violation, crash: Option<Crash>| {
            player.report(Breach { crash, ..player.breach(&culprit, violation, None) });
        };
        if !ending.survivors.is_empty() {
            let message = format!("`{}` outlived Shutdown", ending.survivors.join("`, `"));
            report(Violation::new(Rule::ProcessLeaked, message), None);
        }
        // Core ignores how a process ends, so no user would see a crash here.
        if let Some(crash) = ending.crash {
            let violation = Violation::new(Rule::ProviderCrashed, crash.message.clone());
            report(Violation { doubtful: true, ..violation }, Some(crash));
        }
        for race in ending.races {
            report(Violation::new(Rule::DataRace, race.message.clone()), Some(race));
        }
    }
}

pub(super) fn end_phase(player: &Player<'_>) {
    if player.scenario.restarts {
        restart(player);
    }
}
