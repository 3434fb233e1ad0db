//! Calls of provider functions.

use cty::{Type, Value};

use super::caller::Caller;
use super::error::{Flow, Halt};
use super::event::Event;
use super::player::{Culprit, Player};
use super::processes;
use super::stage::Provider;
use crate::contract::{self, Rule, Violation};
use crate::model::call::{CallFunction, Encoded};
use crate::model::schema::Function;
use crate::model::{Kind, Operation, Rpc, Subject};
use crate::scenario::{ProviderName, SourceError, Span};

const RPC: Rpc = Rpc::CallFunction;

fn find_function<'a>(
    player: &Player<'a>,
    provider: Option<&str>,
    name: &str,
    span: &Span,
) -> Result<(&'a Provider, &'a Function), SourceError> {
    let provider = match provider {
        // An alias makes no difference to a process that isn't configured.
        Some(named) => {
            player.stage.provider_named(named.split('.').next().unwrap_or(named), span)?
        }
        None => &player.stage.providers[0],
    };
    let functions = &provider.schema.functions;
    let function = functions.get(name).ok_or_else(|| {
        SourceError::new(format!("provider `{}` has no function `{name}`", provider.name), span)
            .suggesting(name, functions.keys().map(|known| known.as_str()))
    })?;
    Ok((provider, function))
}

/// Calls twice, on a process that isn't configured: Terraform relies on both.
pub(super) fn call(
    player: &Player<'_>,
    provider: Option<&str>,
    name: &str,
    arguments: Vec<Value>,
    span: &Span,
) -> Flow<Value> {
    let (provider, function) = find_function(player, provider, name, span)?;
    let subject = Subject::new(Kind::Function, name);
    // An argument is no element of a collection, null or not.
    let given = arguments.iter().enumerate().map(|(at, it)| (at.to_string(), it.clone()));
    player.recorder.record(Event::Config(subject.clone(), Value::object(given)));
    let Some(arguments) = encode_arguments(function, arguments, span)? else {
        return Ok(Value::unknown(function.returns.clone()));
    };
    let unaliased = ProviderName { name: provider.name.clone(), alias: None };
    let culprit = Culprit { subject, span, body: None };
    let caller = Caller::new(
        player,
        provider,
        processes::ready(player, provider, &unaliased, None)?,
        culprit,
    );
    let call = CallFunction { name: name.into(), arguments };
    let result =
        decode_result(&caller, &caller.perform(Operation::Call, call.clone())?, &function.returns)?;
    if !player.recorder.was_interrupted() {
        let again = decode_result(&caller, &caller.ask(call)?, &function.returns)?;
        if result.equals(&again) == Some(false) {
            let message = "gave two different results for the same arguments";
            caller.enforce(RPC, [Violation::new(Rule::FunctionImpure, message)])?;
        }
    }
    if result.is_wholly_known() {
        caller.completed(Operation::Call);
    }
    Ok(result)
}

fn decode_result(caller: &Caller<'_>, encoded: &Encoded, ty: &Type) -> Flow<Value> {
    let (value, violations) = contract::decode(encoded, ty).map_err(|violation| -> Halt {
        let rule = match violation.rule {
            Rule::ValueUndecodable => Rule::FunctionWrongType,
            other => other,
        };
        caller.condemn(RPC, Violation::new(rule, violation.message).at(violation.path))
    })?;
    caller.enforce(RPC, violations)?;
    Ok(value)
}

/// Gives nothing when core would not make the call, because of an unknown argument.
fn encode_arguments(
    function: &Function,
    arguments: Vec<Value>,
    span: &Span,
) -> Result<Option<Vec<Encoded>>, SourceError> {
    let (given, fixed) = (arguments.len(), function.parameters.len());
    if given < fixed || (given > fixed && function.variadic.is_none()) {
        let message = format!("the function takes {fixed} argument(s), and got {given}");
        return Err(SourceError::new(message, span));
    }
    let parameters = function.parameters.iter().chain(function.variadic.iter().cycle());
    let mut encoded = Vec::new();
    for (parameter, argument) in parameters.zip(arguments) {
        let refuse = |why: &dyn std::fmt::Display| {
            SourceError::new(format!("argument `{}`: {why}", parameter.name), span)
        };
        let value = cty::convert(&argument, &parameter.ty).map_err(|error| refuse(&error))?;
        if value.is_null() && !parameter.allow_null {
            return Err(refuse(&"must not be null"));
        }
        if !value.is_wholly_known() && !parameter.allow_unknown {
            return Ok(None);
        }
        encoded.push(contract::encode(&value, &parameter.ty).map_err(|error| refuse(&error))?);
    }
    Ok(Some(encoded))
}
