//! Conversions, and functions that change what is known of a value.

use cty::{Type, Value};

use super::Sort::Raw;
use super::{Arguments, Function, Outcome, fault, function};
use crate::scenario::eval::{anything, describe};

pub(super) const FUNCTIONS: &[Function] = &[
    function("tostring", &[Raw], Raw, |args| to(args, Type::String)),
    function("tonumber", &[Raw], Raw, |args| to(args, Type::Number)),
    function("tobool", &[Raw], Raw, |args| to(args, Type::Bool)),
    function("tolist", &[Raw], Raw, |args| to(args, Type::list(Type::Dynamic))),
    function("toset", &[Raw], Raw, |args| to(args, Type::set(Type::Dynamic))),
    function("tomap", &[Raw], Raw, |args| to(args, Type::map(Type::Dynamic))),
    // Core takes these marks off before a provider sees a value, so values here carry none.
    function("sensitive", &[Raw], Raw, unchanged),
    function("nonsensitive", &[Raw], Raw, unchanged),
    function("ephemeralasnull", &[Raw], Raw, unchanged),
    function("unknown", &[Raw], Raw, unknown),
];

fn to(args: &Arguments, ty: Type) -> Outcome {
    let value = args.get(0);
    cty::convert(value, &ty)
        .map_err(|error| fault(0, format!("can't convert {}: {}", describe(value), error.message)))
}

fn unchanged(args: &Arguments) -> Outcome {
    Ok(args.get(0).clone())
}

/// Brackets and null say too little of the type that is meant, so they give none.
fn unknown(args: &Arguments) -> Outcome {
    Ok(match args.get(0) {
        value if !args.scope.planning() => value.clone(),
        Value::Tuple(_) | Value::Object(_) | Value::Null(_) => anything(),
        value => Value::unknown(value.ty()),
    })
}
