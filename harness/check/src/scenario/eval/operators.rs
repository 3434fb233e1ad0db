//! Unary, binary and conditional operators.

use cty::{Bound, Number, Refinements, Type, Value};

use super::{Evaluated, Evaluator, anything, describe, require, something};
use crate::scenario::{BinaryOperator, Expr, SourceError, Span, UnaryOperator};

pub(super) fn unary(
    evaluator: &mut Evaluator<'_>,
    operator: UnaryOperator,
    operand: &Expr,
) -> Evaluated {
    let ty = if operator == UnaryOperator::Not { Type::Bool } else { Type::Number };
    Ok(match evaluator.typed(operand, &ty, "the operand")? {
        Value::Bool(flag) => Value::Bool(!flag),
        Value::Number(number) => Value::Number(number.neg()),
        _ => something(ty),
    })
}

pub(super) fn binary(
    evaluator: &mut Evaluator<'_>,
    operator: BinaryOperator,
    [left, right]: &[Expr; 2],
    span: &Span,
) -> Evaluated {
    use BinaryOperator::{And, Equal, NotEqual, Or};
    let first = evaluator.value(left)?;
    if matches!(operator, And | Or) {
        let decisive = Value::Bool(operator == Or);
        let first = require(&first, &Type::Bool, "the operand", &left.span)?;
        if first == decisive {
            return Ok(decisive);
        }
        let second = evaluator.typed(right, &Type::Bool, "the operand")?;
        let known = second == decisive || (first.is_known() && second.is_known());
        return Ok(if known { second } else { something(Type::Bool) });
    }
    let second = evaluator.value(right)?;
    if matches!(operator, Equal | NotEqual) {
        let answer = first.equals(&second).map(|same| same == (operator == Equal));
        return Ok(answer.map_or_else(|| something(Type::Bool), Value::Bool));
    }
    let first = require(&first, &Type::Number, "the operand", &left.span)?;
    let second = require(&second, &Type::Number, "the operand", &right.span)?;
    on_numbers(operator, first.as_number().zip(second.as_number()), span)
}

pub(super) fn conditional(
    evaluator: &mut Evaluator<'_>,
    parts: &[Expr; 3],
    span: &Span,
) -> Evaluated {
    let [condition, then, otherwise] = parts;
    let choice = evaluator.typed(condition, &Type::Bool, "the condition")?.as_bool();
    // A branch that isn't taken gives its type to the result, and its errors to nobody.
    let mut branch = |expr: &Expr, taken_if: bool| match choice == Some(taken_if) {
        true => evaluator.value(expr),
        false => Ok(evaluator.attempt(expr)?.unwrap_or_else(|_| anything())),
    };
    let (then, otherwise) = (branch(then, true)?, branch(otherwise, false)?);
    choose(choice, &then, &otherwise).ok_or_else(|| {
        let (first, second) = (describe(&then), describe(&otherwise));
        SourceError::new(format!("the results have no common type: {first} and {second}"), span)
    })
}

fn on_numbers(operator: BinaryOperator, known: Option<(&Number, &Number)>, at: &Span) -> Evaluated {
    let compare = |holds: fn(&Number, &Number) -> bool| {
        Ok(known.map_or_else(|| something(Type::Bool), |(a, b)| Value::Bool(holds(a, b))))
    };
    let compute = match operator {
        BinaryOperator::Less => return compare(Number::lt),
        BinaryOperator::LessOrEqual => return compare(Number::le),
        BinaryOperator::Greater => return compare(Number::gt),
        BinaryOperator::GreaterOrEqual => return compare(Number::ge),
        BinaryOperator::Add => Number::checked_add,
        BinaryOperator::Subtract => Number::checked_sub,
        BinaryOperator::Multiply => Number::checked_mul,
        BinaryOperator::Divide => Number::checked_div,
        _ => Number::checked_rem,
    };
    let Some((a, b)) = known else { return Ok(something(Type::Number)) };
    compute(a, b)
        .map(Value::Number)
        .map_err(|error| SourceError::new(format!("can't compute this: {error}"), at))
}

/// None if the two have no type in common.
fn choose(choice: Option<bool>, then: &Value, otherwise: &Value) -> Option<Value> {
    let untyped_null = Value::Null(Type::Dynamic);
    let ty = match (then.ty(), otherwise.ty()) {
        (_, other) if *then == untyped_null => other,
        (other, _) if *otherwise == untyped_null => other,
        (Type::Dynamic, _) | (_, Type::Dynamic) => Type::Dynamic,
        (first, second) if first == second => first,
        (first, second) => cty::unify(&[first, second])?,
    };
    match choice {
        Some(choice) => cty::convert(if choice { then } else { otherwise }, &ty).ok(),
        None => Some(either(ty, then, otherwise)),
    }
}

/// An unknown value with what holds for both of two values.
fn either(ty: Type, first: &Value, second: &Value) -> Value {
    if first.is_null() && second.is_null() {
        return Value::Null(ty);
    }
    let never_null = |value: &Value| match value {
        Value::Unknown(_, known) => known.as_ref().is_some_and(|known| known.not_null),
        _ => !value.is_null(),
    };
    let not_null = never_null(first) && never_null(second);
    let mut known = Refinements { not_null, ..Refinements::default() };
    if let (Value::Number(a), Value::Number(b)) = (first, second) {
        let bound = |value: &Number| {
            (!value.is_infinite()).then(|| Bound { value: value.clone(), inclusive: true })
        };
        (known.lower, known.upper) = (bound(a.min(b)), bound(a.max(b)));
    } else if not_null && ty.element().is_some() && first.ty() == second.ty() {
        let (a, b) = (first.length_range(), second.length_range());
        known.min_length = a.0.min(b.0);
        known.max_length = a.1.zip(b.1).map(|(a, b)| a.max(b));
    }
    if ty == Type::Dynamic { anything() } else { Value::refined(ty, known) }
}
