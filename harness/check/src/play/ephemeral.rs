//! Ephemeral resources, which stay open until their phase ends.

use std::time::{Duration, Instant};

use cty::Value;

use super::caller::Caller;
use super::configure;
use super::error::Flow;
use super::phase::{OpenEphemeral, Phase};
use super::player::Culprit;
use super::proposal::not_read_yet;
use crate::contract::{self, Rule, Violation};
use crate::model::call::{CloseEphemeralResource, OpenEphemeralResource, RenewEphemeralResource};
use crate::model::schema::Block;
use crate::model::{Operation, Rpc};
use crate::scenario::Declaration;

/// How long OpenTofu waits for an ephemeral resource to close.
const CLOSE_DEADLINE: Duration = Duration::from_secs(10);

pub(super) fn open(
    phase: &Phase<'_>,
    declaration: &Declaration,
    block: &Block,
    config: &Value,
) -> Flow<Value> {
    const RPC: Rpc = Rpc::OpenEphemeralResource;
    let caller = configure::caller_for(phase, declaration)?;
    let encoded = caller.validate(block, config)?;
    if !config.is_wholly_known() {
        return Ok(not_read_yet(block, config));
    }
    let type_name = caller.subject().name.clone();
    let opened = caller.perform(
        Operation::Open,
        OpenEphemeralResource {
            type_name: type_name.clone(),
            config: encoded,
            capabilities: caller.capabilities(),
        },
    )?;
    if opened.deferred.is_some() {
        if caller.capabilities().deferral_allowed {
            return Ok(not_read_yet(block, config));
        }
        // Terraform checks every other reply for this.
        let message = "deferred the opening, though the request did not allow that";
        let violation = Violation::new(Rule::DeferralNotAllowed, message);
        caller.enforce(RPC, [Violation { doubtful: true, ..violation }])?;
    }
    let mut private = opened.lease.private;
    // One renewal stands for a run that lasts until the lease ends.
    let renewed = opened
        .lease
        .renew_at
        .map(|_| caller.ask(RenewEphemeralResource { type_name, private: private.clone() }));
    if let Some(Ok(lease)) = &renewed {
        private = lease.private.clone();
    }
    phase.known().open_ephemerals.push(OpenEphemeral {
        subject: caller.subject().clone(),
        span: declaration.span.clone(),
        process: caller.process.clone(),
        private,
    });
    renewed.transpose()?;
    let result = caller.decode_object(RPC, &opened.result, block)?;
    caller.enforce(RPC, contract::check_ephemeral(block, config, &result))?;
    caller.completed(Operation::Open);
    Ok(result)
}

pub(super) fn close_all(phase: &Phase<'_>) -> Flow {
    let open = std::mem::take(&mut phase.known().open_ephemerals);
    let mut flow = Ok(());
    for OpenEphemeral { subject, span, process, private } in open.into_iter().rev() {
        if !process.connection.is_usable() {
            continue;
        }
        let provider = phase.player.stage.provider_named(&process.key.name.name, &span)?;
        let type_name = subject.name.clone();
        let culprit = Culprit { subject, span: &span, body: None };
        let caller = Caller::new(phase.player, provider, process, culprit);
        let started = Instant::now();
        flow = flow.and(caller.ask(CloseEphemeralResource { type_name, private }));
        if started.elapsed() >= CLOSE_DEADLINE && !phase.player.recorder.was_interrupted() {
            let message = format!("had not answered Close after {CLOSE_DEADLINE:?}");
            let violation = Violation::new(Rule::EphemeralCloseSlow, message);
            flow = flow.and(caller.enforce(Rpc::CloseEphemeralResource, [violation]));
        }
    }
    flow
}
