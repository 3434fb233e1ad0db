//! Function calls, and the functions that need the evaluator itself.

use cty::{Type, Value};

use super::sensitivity::is_sensitive;
use super::{Evaluated, Evaluator, anything, describe};
use crate::scenario::functions::{self, Fault};
use crate::scenario::{Expr, Source, SourceError, Span, syntax};

const SPECIAL_FORMS: [&str; 5] = ["try", "can", "issensitive", "templatefile", "templatestring"];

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
        ("issensitive", [only]) if !expand_last => {
            let is_known = evaluator.value(only)?.is_known();
            return Ok(match is_sensitive(evaluator, only)? {
                false if !is_known => Value::unknown(Type::Bool),
                answer => Value::Bool(answer),
            });
        }
        ("try", _) => {
            return Err(SourceError::new("`try` takes one or more expressions", span));
        }
        ("can" | "issensitive", _) => {
            return Err(SourceError::new(format!("`{name}` takes one expression"), span));
        }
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
    if name == "templatefile" || name == "templatestring" {
        return render(evaluator, name, &arguments, span);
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
    if let effort @ 1.. = functions::effort(name, &arguments) {
        evaluator.spend(effort, span).map_err(|_| {
            SourceError::new(format!("the calls of `{name}` here would take too long"), span)
                .with_help("make fewer of them, or cheaper ones")
        })?;
    }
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

fn render(
    evaluator: &mut Evaluator<'_>,
    name: &str,
    arguments: &[Value],
    span: &Span,
) -> Evaluated {
    let fail = |message: &str| SourceError::new(format!("`{name}`: {message}"), span);
    let (given, variables) = match arguments {
        [Value::String(given), Value::Object(variables) | Value::Map(_, variables)] => {
            (given, variables)
        }
        [given, variables] if !given.is_known() || !variables.is_known() => return Ok(anything()),
        _ => return Err(fail("it takes a string and an object of variables")),
    };
    if evaluator.in_template_file {
        return Err(fail("a template can't load another"));
    }
    let source = if name == "templatefile" {
        let bytes = evaluator.scope.read_file(given).map_err(|message| fail(&message))?;
        let text = String::from_utf8(bytes).map_err(|_| fail("the file is not UTF-8 text"))?;
        Source::new(given.as_str(), text)
    } else {
        Source::new("the template", given.as_str())
    };
    evaluator.spend(source.text.len().saturating_add(FILE_COST_BYTES), span)?;
    // The string may be a secret, so an error must not point into it.
    let at_call =
        |error: SourceError| if name == "templatefile" { error } else { fail(&error.message) };
    let template = syntax::parse_template(&source).map_err(at_call)?;
    let variables = variables.iter().map(|(name, value)| (name.clone(), value.clone()));
    let outer = std::mem::replace(&mut evaluator.bound, variables.collect());
    evaluator.in_template_file = true;
    let result = evaluator.value(&template);
    (evaluator.bound, evaluator.in_template_file) = (outer, false);
    if name == "templatefile" {
        return result;
    }
    super::require(&result.map_err(at_call)?, &Type::String, "the template's result", span)
}
