//! Calls of provider functions.

use cty::{Type, Value};

use super::caller::{Caller, Culprit};
use super::player::Player;
use super::pool::lock;
use super::{Flow, Halt, Provider};
use crate::contract::{self, Rule, Violation};
use crate::model::call::{CallFunction, Encoded};
use crate::model::schema::Function;
use crate::model::{Kind, Reached, Rpc, Subject};
use crate::scenario::{ProviderName, SourceError, Span};

const RPC: Rpc = Rpc::CallFunction;

impl<'a> Player<'a> {
    fn find_function(
        &self,
        provider: Option<&str>,
        name: &str,
        span: &Span,
    ) -> Result<(&'a Provider, &'a Function), SourceError> {
        let provider = match provider {
            // An alias makes no difference to a process that isn't configured.
            Some(named) => {
                self.stage.provider_named(named.split('.').next().unwrap_or(named), span)?
            }
            None => &self.stage.providers[0],
        };
        let functions = &provider.schema.functions;
        let function = functions.get(name).ok_or_else(|| {
            SourceError::new(format!("provider `{}` has no function `{name}`", provider.name), span)
                .suggesting(name, functions.keys().map(|known| known.as_str()))
        })?;
        Ok((provider, function))
    }

    /// Calls twice, on a process that isn't configured: Terraform relies on both.
    pub(super) fn call_function(
        &self,
        provider: Option<&str>,
        name: &str,
        arguments: Vec<Value>,
        span: &Span,
    ) -> Flow<Value> {
        let (provider, function) = self.find_function(provider, name, span)?;
        let Some(arguments) = encode_arguments(function, arguments, span)? else {
            return Ok(Value::unknown(function.returns.clone()));
        };
        let role = ProviderName { name: provider.name.clone(), alias: None };
        let culprit = Culprit { subject: Subject::new(Kind::Function, name), span, body: None };
        let caller = Caller::new(self, provider, self.process(provider, &role, None)?, culprit);
        let call = CallFunction { name: name.into(), arguments };
        let result = decode_result(&caller, &caller.ask(call.clone())?, &function.returns)?;
        if !self.was_interrupted() {
            let again = decode_result(&caller, &caller.ask(call)?, &function.returns)?;
            if result.equals(&again) == Some(false) {
                let message = "gave two different results for the same arguments";
                caller.judge(RPC, [Violation::new(Rule::FunctionImpure, message)])?;
            }
        }
        if result.is_wholly_known() {
            lock(&self.journal).note_reached(caller.subject(), Reached::Applied);
        }
        Ok(result)
    }
}

fn decode_result(caller: &Caller<'_>, encoded: &Encoded, ty: &Type) -> Flow<Value> {
    let (value, violations) = contract::decode(encoded, ty).map_err(|violation| -> Halt {
        let rule = match violation.rule {
            Rule::ValueUndecodable => Rule::FunctionWrongType,
            other => other,
        };
        caller.condemn(RPC, Violation::new(rule, violation.message).at(violation.path))
    })?;
    caller.judge(RPC, violations)?;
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
