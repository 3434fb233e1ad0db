//! The built-in functions. Each topic lists its own, with the arguments they take.

mod charset;
mod collection;
mod conversion;
mod crypto;
mod datetime;
mod encoding;
mod files;
mod format;
mod hash;
mod network;
mod numeric;
mod object;
mod pattern;
mod sets;
mod text;
mod yaml;
mod yaml_decode;

use cty::{Number, Type, Value};

use super::Scope;
use super::eval::{BUDGET_BYTES, describe, something};

const TOPICS: &[&[Function]] = &[
    charset::FUNCTIONS,
    collection::FUNCTIONS,
    conversion::FUNCTIONS,
    crypto::FUNCTIONS,
    datetime::FUNCTIONS,
    encoding::FUNCTIONS,
    files::FUNCTIONS,
    format::FUNCTIONS,
    hash::FUNCTIONS,
    network::FUNCTIONS,
    numeric::FUNCTIONS,
    object::FUNCTIONS,
    pattern::FUNCTIONS,
    sets::FUNCTIONS,
    text::FUNCTIONS,
    yaml::FUNCTIONS,
    yaml_decode::FUNCTIONS,
];

pub(super) fn find(name: &str) -> Option<&'static Function> {
    TOPICS.iter().copied().flatten().find(|function| function.name == name)
}

pub(super) use crypto::effort;

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    TOPICS.iter().copied().flatten().map(|function| function.name)
}

/// What an argument is converted to, or what a result is known to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Str,
    Num,
    Bool,
    Strings,
    Bools,
    /// Any value but null. It may hold unknowns.
    Any,
    /// Any value, null and unknown too: the function sees to them.
    Raw,
}

impl Sort {
    fn ty(self) -> Type {
        match self {
            Self::Str => Type::String,
            Self::Num => Type::Number,
            Self::Bool => Type::Bool,
            Self::Strings => Type::list(Type::String),
            Self::Bools => Type::list(Type::Bool),
            Self::Any | Self::Raw => Type::Dynamic,
        }
    }
}

pub(super) struct Function {
    name: &'static str,
    parameters: &'static [Sort],
    /// The sort of further arguments, and the most there may be.
    more: (Sort, usize),
    returns: Sort,
    run: fn(&Arguments) -> Outcome,
}

/// Why a call fails, and which argument is to blame.
pub(super) struct Fault {
    pub argument: Option<usize>,
    pub message: String,
}

impl<T: Into<String>> From<T> for Fault {
    fn from(message: T) -> Self {
        Self { argument: None, message: message.into() }
    }
}

fn fault(argument: usize, message: impl Into<String>) -> Fault {
    Fault { argument: Some(argument), message: message.into() }
}

type Outcome = Result<Value, Fault>;

const fn function(
    name: &'static str,
    parameters: &'static [Sort],
    returns: Sort,
    run: fn(&Arguments) -> Outcome,
) -> Function {
    Function { name, parameters, more: (Sort::Raw, 0), returns, run }
}

impl Function {
    const fn variadic(self, sort: Sort) -> Self {
        self.optional(sort, usize::MAX)
    }

    const fn optional(self, sort: Sort, most: usize) -> Self {
        Self { more: (sort, most), ..self }
    }

    /// An unknown argument makes the result unknown, unless it is [`Sort::Raw`].
    pub fn call(&self, mut values: Vec<Value>, scope: &dyn Scope) -> Outcome {
        self.check_count(values.len())?;
        let mut known = true;
        for (position, value) in values.iter_mut().enumerate() {
            let sort = self.parameters.get(position).copied().unwrap_or(self.more.0);
            if sort == Sort::Raw {
                continue;
            }
            if value.is_null() {
                return Err(fault(position, "this argument can't be null"));
            }
            *value = cty::convert(value, &sort.ty()).map_err(|_| {
                fault(position, format!("expected a {}, found {}", sort.ty(), describe(value)))
            })?;
            known &= if sort == Sort::Strings { value.is_wholly_known() } else { value.is_known() };
        }
        if known {
            (self.run)(&Arguments { values, scope })
        } else {
            Ok(something(self.returns.ty()))
        }
    }

    fn check_count(&self, given: usize) -> Result<(), Fault> {
        let (least, more) = (self.parameters.len(), self.more.1);
        if given.checked_sub(least).is_some_and(|extra| extra <= more) {
            return Ok(());
        }
        let wanted = match more {
            0 => least.to_string(),
            usize::MAX => format!("at least {least}"),
            _ => format!("{least} to {}", least + more),
        };
        let noun =
            if least == 1 && matches!(more, 0 | usize::MAX) { "argument" } else { "arguments" };
        Err(format!("expected {wanted} {noun}, found {given}").into())
    }
}

/// Arguments that have been checked against their sorts.
struct Arguments<'a> {
    values: Vec<Value>,
    scope: &'a dyn Scope,
}

impl Arguments<'_> {
    fn get(&self, position: usize) -> &Value {
        self.values.get(position).unwrap_or(&Value::Null(Type::Dynamic))
    }

    fn text(&self, position: usize) -> &str {
        self.get(position).as_str().unwrap_or("")
    }

    fn number(&self, position: usize) -> Result<&Number, Fault> {
        self.get(position).as_number().ok_or_else(|| self.expected(position, "a number"))
    }

    fn integer(&self, position: usize) -> Result<i64, Fault> {
        let whole = Some(self.number(position)?).filter(|number| number.is_integer());
        whole.and_then(Number::to_i64).ok_or_else(|| fault(position, "expected a whole number"))
    }

    fn size(&self, position: usize) -> Result<usize, Fault> {
        usize::try_from(self.integer(position)?)
            .map_err(|_| fault(position, "this can't be negative"))
    }

    fn items(&self, position: usize) -> Result<&[Value], Fault> {
        self.get(position).items().ok_or_else(|| self.expected(position, "a list, set or tuple"))
    }

    /// The elements of an argument that has an order.
    fn sequence(&self, position: usize) -> Result<&[Value], Fault> {
        match self.get(position) {
            Value::List(_, items) | Value::Tuple(items) => Ok(items),
            _ => Err(self.expected(position, "a list or tuple")),
        }
    }

    fn texts(&self, position: usize) -> Result<Vec<&str>, Fault> {
        let texts = self.items(position)?.iter().map(Value::as_str).collect::<Option<_>>();
        texts.ok_or_else(|| fault(position, "an element is null"))
    }

    fn expected(&self, position: usize, wanted: &str) -> Fault {
        fault(position, format!("expected {wanted}, found {}", describe(self.get(position))))
    }

    fn are_wholly_known(&self) -> bool {
        self.values.iter().all(Value::is_wholly_known)
    }
}

fn string(text: impl Into<cty::Text>) -> Outcome {
    Ok(Value::string(text))
}

fn strings<'a>(texts: impl IntoIterator<Item = &'a str>) -> Outcome {
    Ok(Value::list(Type::String, texts.into_iter().map(Value::string)))
}

fn count(count: usize) -> Value {
    Value::Number((count as u64).into())
}

/// Refuses, before it is made, a result of `count` parts of `bytes` each that is too large.
fn reserve(count: usize, bytes: usize) -> Result<(), Fault> {
    if count.saturating_mul(bytes) > BUDGET_BYTES {
        return Err(format!("the result would be larger than {} MiB", BUDGET_BYTES >> 20).into());
    }
    Ok(())
}

/// A result that is unknown in a plan. Afterwards it is always the same, so that runs repeat.
fn at_apply(args: &Arguments, text: &str) -> Outcome {
    if args.scope.planning() { Ok(something(Type::String)) } else { string(text) }
}

/// The values, converted to the one type that they can all have.
fn unified(values: &[Value]) -> Result<(Type, Vec<Value>), Fault> {
    let mismatch = || Fault::from("the arguments have no common type");
    let ty = cty::unify(&values.iter().map(Value::ty).collect::<Vec<_>>()).ok_or_else(mismatch)?;
    let converted = values.iter().map(|value| cty::convert(value, &ty).map_err(|_| mismatch()));
    Ok((ty.clone(), converted.collect::<Result<_, _>>()?))
}
