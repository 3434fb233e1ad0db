//! Numbers.

use cty::{Number, Type, Value};
use num_bigint::BigInt;

use super::Sort::{Any, Num, Str};
use super::{Arguments, Function, Outcome, fault, function};
use crate::scenario::eval::something;

pub(super) const FUNCTIONS: &[Function] = &[
    function("min", &[Num], Num, |args| extreme(args, Ord::min)).variadic(Num),
    function("max", &[Num], Num, |args| extreme(args, Ord::max)).variadic(Num),
    function("abs", &[Num], Num, |args| Ok(Value::Number(args.number(0)?.abs()))),
    function("ceil", &[Num], Num, |args| Ok(Value::Number(args.number(0)?.ceil()))),
    function("floor", &[Num], Num, |args| Ok(Value::Number(args.number(0)?.floor()))),
    function("signum", &[Num], Num, |args| Ok(Value::int(args.integer(0)?.signum()))),
    function("pow", &[Num, Num], Num, |args| on_floats(args, f64::powf)),
    function("log", &[Num, Num], Num, |args| on_floats(args, f64::log)),
    function("parseint", &[Str, Num], Num, parse_integer),
    function("sum", &[Any], Num, sum),
];

/// Reading digits takes quadratic time, and no number may have this many anyway.
const MAX_DIGITS: usize = 50_000;

fn extreme(args: &Arguments, pick: fn(Number, Number) -> Number) -> Outcome {
    let numbers = args.values.iter().filter_map(Value::as_number).cloned();
    Ok(Value::Number(numbers.fold(args.number(0)?.clone(), pick)))
}

/// Core too computes these in floats.
fn on_floats(args: &Arguments, compute: fn(f64, f64) -> f64) -> Outcome {
    let result = compute(args.number(0)?.to_f64(), args.number(1)?.to_f64());
    Ok(Value::Number(Number::from_f64(result).ok_or("the result is not a number")?))
}

fn parse_integer(args: &Arguments) -> Outcome {
    let (text, base) = (args.text(0), args.integer(1)?);
    let base = u8::try_from(base).ok().filter(|base| (2..=62).contains(base));
    let base = base.ok_or_else(|| fault(1, "a base is from 2 to 62"))?;
    let digit = |character: u8| match character {
        b'0'..=b'9' => Some(character - b'0'),
        b'a'..=b'z' => Some(character - b'a' + 10),
        b'A'..=b'Z' => Some(character - b'A' + if base > 36 { 36 } else { 10 }),
        _ => None,
    };
    let sign = if text.starts_with('-') { num_bigint::Sign::Minus } else { num_bigint::Sign::Plus };
    let digits: Option<Vec<u8>> =
        text.strip_prefix(['-', '+']).unwrap_or(text).bytes().map(digit).collect();
    let number = digits
        .filter(|digits| (1..=MAX_DIGITS).contains(&digits.len()))
        .and_then(|digits| BigInt::from_radix_be(sign, &digits, base.into()))
        .and_then(|number| number.to_string().parse().ok());
    number.map(Value::Number).ok_or_else(|| fault(0, format!("this is no integer in base {base}")))
}

fn sum(args: &Arguments) -> Outcome {
    if args.items(0)?.is_empty() {
        return Err(fault(0, "this is empty"));
    } else if !args.are_wholly_known() {
        return Ok(something(Type::Number));
    }
    let mut total = Number::from(0_i64);
    for item in args.items(0)? {
        let Ok(Value::Number(number)) = cty::convert(item, &Type::Number) else {
            return Err(fault(0, "an element is not a number"));
        };
        total = total.checked_add(&number).map_err(|error| error.to_string())?;
    }
    Ok(Value::Number(total))
}
