//! The functions.

use std::collections::BTreeMap;

use cty::{Type, Value};
use proto::v6::function::{Parameter, Return};
use proto::v6::{DynamicValue, Function, FunctionError, call_function as call, get_functions};

use super::names::{JOIN, SHOUT};
use super::wire;

pub fn describe() -> get_functions::Response {
    let string = || Type::String.to_json().into();
    let parameter =
        |name: &str| Parameter { name: name.into(), r#type: string(), ..Default::default() };
    let function = |summary: &str, first, variadic_parameter| Function {
        summary: summary.into(),
        parameters: vec![parameter(first)],
        variadic_parameter,
        r#return: Some(Return { r#type: string() }),
        ..Default::default()
    };
    let parts = Parameter { allow_null_value: true, ..parameter("parts") };
    let functions = BTreeMap::from([
        (SHOUT.into(), function("Gives the text in capitals.", "text", None)),
        (JOIN.into(), function("Joins the parts that aren't null.", "separator", Some(parts))),
    ]);
    get_functions::Response { functions, diagnostics: Vec::new() }
}

pub fn call(request: &call::Request) -> call::Response {
    let result = evaluate(&request.name, &request.arguments).and_then(|text| {
        wire::encode(&Value::string(text)).map_err(|problem| failure(problem.detail, None))
    });
    match result {
        Ok(result) => call::Response { result, error: None },
        Err(error) => call::Response { result: None, error: Some(error) },
    }
}

fn evaluate(name: &str, arguments: &[DynamicValue]) -> Result<String, FunctionError> {
    let texts: Vec<Option<String>> = (0..).zip(arguments).map(text).collect::<Result<_, _>>()?;
    match (name, texts.as_slice()) {
        (SHOUT, [Some(text)]) => Ok(text.to_uppercase()),
        (JOIN, [Some(separator), parts @ ..]) => {
            Ok(parts.iter().flatten().map(String::as_str).collect::<Vec<_>>().join(separator))
        }
        (SHOUT | JOIN, [None, ..]) => Err(failure("must not be null", Some(0))),
        (SHOUT | JOIN, _) => Err(failure("wrong number of arguments", None)),
        _ => Err(failure(format!("the specimen has no function {name:?}"), None)),
    }
}

fn text((position, argument): (i64, &DynamicValue)) -> Result<Option<String>, FunctionError> {
    match wire::decode(Some(argument), &Type::String) {
        Ok(value) if value.is_known() => Ok(value.as_str().map(str::to_owned)),
        _ => Err(failure("must be a known string", Some(position))),
    }
}

fn failure(text: impl Into<String>, function_argument: Option<i64>) -> FunctionError {
    FunctionError { text: text.into(), function_argument }
}
