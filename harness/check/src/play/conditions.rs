//! The `that` conditions of an `expect` block, which need the values of their step.

use cty::{Type, Value};

use super::error::{Flow, Halt};
use super::event::{Event, Unmet};
use super::scope::Slot;
use crate::scenario::{Expect, Expr, Reference, print_expr};

pub(super) fn check(expect: &Expect, scope: &Slot<'_>) -> Flow {
    let player = scope.phase.player;
    if let Some(names) = &player.memory.fresh_names {
        scope.phase.known().objects.values_mut().for_each(|it| *it = names.restore(it));
    }
    for condition in &expect.that {
        let verdict = match scope.evaluate_as(condition, &Type::Bool)? {
            Value::Bool(true) => continue,
            Value::Bool(false) => "is false",
            Value::Null(_) => "is null",
            _ => "is not known until the apply",
        };
        let subject =
            condition.references().into_iter().find_map(|(reference, _)| match reference {
                Reference::Object(address) => Some(address.subject),
                _ => None,
            });
        player.recorder.record(Event::Unmet(Box::new(Unmet {
            claim: format!("`{}` {verdict}", print_expr(condition)),
            details: operands(condition, scope),
            span: condition.span.clone(),
            subject,
            ..Unmet::default()
        })));
    }
    Ok(())
}

/// The values of a comparison's sides, unless a sensitive attribute may feed them.
fn operands(condition: &Expr, scope: &Slot<'_>) -> Vec<String> {
    let is_sensitive =
        |text: &str| scope.phase.player.recorder.secrets().names_a_sensitive_attribute(text);
    let shown = condition.operands().into_iter().filter(|side| !side.references().is_empty());
    let describe = |side: &Expr| -> Result<String, Halt> {
        let (text, value) = (print_expr(side), scope.evaluate(side)?);
        let is_plain =
            matches!(value, Value::Bool(_) | Value::Null(_)) || text.starts_with("length(");
        Ok(if is_sensitive(&text) && !is_plain {
            format!("{text} is sensitive")
        } else {
            format!("{text} is {value}")
        })
    };
    shown.filter_map(|side| describe(side).ok()).collect()
}
