//! Function calls, and the functions that need the evaluator itself.

use cty::{Type, Value};

use super::{Evaluated, Evaluator, anything, describe};
use crate::scenario::functions::{self, Fault};
use crate::scenario::{Expr, Source, SourceError, Span, syntax};

const SPECIAL_FORMS: [&str; 3] = ["try", "can", "templatefile"];

/// What reading and parsing even an empty file takes from the budget.
const FILE_COST_BYTES: usize = 16 << 10;

pub(super) fn call(
    evaluator: &mut Evaluator<'_>,
    name: &str,
    written: &[Expr],
    expand_last: bool,
    span: &Span,
) -> Evaluated {
    let name = name.strip_prefix("core::").unwrap_or(name);
    match (name, written) {
        ("try", [_, ..]) if !expand_last => return first_that_works(evaluator, written, span),
        ("can", [only]) if !expand_last => {
            return Ok(match evaluator.attempt(only)? {
                Ok(value) if !value.is_wholly_known() => Value::unknown(Type::Bool),
                result => Value::Bool(result.is_ok()),
            });
        }
        ("try", _) => {
            return Err(SourceError::new("`try` takes one or more expressions", span));
        }
        ("can", _) => return Err(SourceError::new("`can` takes one expression", span)),
        _ => {}
    }
    let mut arguments = evaluator.each(written)?;
    if expand_last && let Some(last) = arguments.pop() {
        match (last.items(), &last) {
            (Some(items), _) => arguments.extend_from_slice(items),
            (_, Value::Unknown(..)) => return Ok(anything()),
            _ => {
                let message = format!("`...` needs a list, and this is {}", describe(&last));
                return Err(SourceError::new(message, span));
            }
        }
    }
    let result = invoke(evaluator, name, arguments.clone(), written, span)?;
    evaluator.scope.note_call(name, &arguments, &result);
    evaluator.weighed(result, span)
}

fn invoke(
    evaluator: &mut Evaluator<'_>,
    name: &str,
    arguments: Vec<Value>,
    at: &[Expr],
    span: &Span,
) -> Evaluated {
    if name == "templatefile" {
        return template_file(evaluator, &arguments, span);
    }
    if let Some((provider, function)) =
        name.strip_prefix("provider::").and_then(|rest| rest.rsplit_once("::"))
    {
        // OpenTofu names an alias as in `provider::aws::west::arn_parse`.
        return (evaluator.scope.call_provider(&provider.replace("::", "."), function, arguments))
            .map_err(|message| SourceError::new(message, span));
    }
    let Some(function) = functions::find(name) else {
        return Err(SourceError::new(format!("there is no function `{name}`"), span)
            .suggesting(name, functions::names().chain(SPECIAL_FORMS)));
    };
    function.call(arguments, evaluator.scope).map_err(|Fault { argument, message }| {
        let written = argument.and_then(|position| at.get(position));
        let span = written.map_or(span, |argument| argument.span.or(span));
        SourceError::new(format!("`{name}`: {message}"), span)
    })
}

fn first_that_works(evaluator: &mut Evaluator<'_>, choices: &[Expr], span: &Span) -> Evaluated {
    let mut failure = SourceError::new("every argument of `try` fails", span);
    for choice in choices {
        match evaluator.attempt(choice)? {
            Ok(value) if value.is_wholly_known() => return Ok(value),
            // It may still fail once it is known.
            Ok(_) => return Ok(anything()),
            Err(error) => failure.help = Some(format!("the last one: {error}")),
        }
    }
    Err(failure)
}

fn template_file(evaluator: &mut Evaluator<'_>, arguments: &[Value], span: &Span) -> Evaluated {
    let fail = |message: &str| SourceError::new(format!("`templatefile`: {message}"), span);
    let (path, variables) = match arguments {
        [Value::String(path), Value::Object(variables) | Value::Map(_, variables)] => {
            (path, variables)
        }
        [path, variables] if !path.is_known() || !variables.is_known() => return Ok(anything()),
        _ => return Err(fail("it takes a path and an object of variables")),
    };
    if evaluator.in_template_file {
        return Err(fail("a template file can't load another"));
    }
    let bytes = evaluator.scope.read_file(path).map_err(|message| fail(&message))?;
    evaluator.spend(bytes.len().saturating_add(FILE_COST_BYTES), span)?;
    let text = String::from_utf8(bytes).map_err(|_| fail("the file is not UTF-8 text"))?;
    let template = syntax::parse_template(&Source::new(path.as_str(), text))?;
    let variables = variables.iter().map(|(name, value)| (name.clone(), value.clone()));
    let outer = std::mem::replace(&mut evaluator.bound, variables.collect());
    evaluator.in_template_file = true;
    let result = evaluator.value(&template);
    (evaluator.bound, evaluator.in_template_file) = (outer, false);
    result
}
