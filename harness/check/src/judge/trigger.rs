//! How ordinary a configuration is.

use cty::{Number, Step, Value};

use crate::model::Trigger;

pub(super) fn has_null_element(config: &Value) -> bool {
    let mut has_one = false;
    config.walk(&mut |path, value| {
        has_one |= value.is_null() && !matches!(path.0.last(), None | Some(Step::Attribute(_)));
    });
    has_one
}

pub(super) fn trigger_of(config: &Value) -> Trigger {
    let mut trigger = if has_null_element(config) { Trigger::Odd } else { Trigger::Ordinary };
    config.walk(&mut |_, value| {
        let is_modest =
            |number: &Number| number.to_i64().is_some_and(|it| u32::try_from(it).is_ok());
        trigger = trigger.max(match value {
            Value::Number(number) if !is_modest(number) => Trigger::Odd,
            Value::Unknown(..) => Trigger::Unusual,
            Value::String(text) if text.is_empty() => Trigger::Unusual,
            _ => Trigger::Ordinary,
        });
    });
    trigger
}

#[cfg(test)]
mod tests {
    use super::*;
    use cty::Type;

    #[test]
    fn a_null_is_odd_only_as_an_element() {
        let null = || Value::Null(Type::String);
        let values = [
            null(),
            Value::int(443),
            Value::unknown(Type::String),
            Value::int(-1),
            Value::set(Type::String, [null()]),
            Value::map(Type::String, [("key", null())]),
        ];
        let triggers = values.map(|value| trigger_of(&Value::object([("a", value)])) as u8);
        assert_eq!(triggers, [0, 0, 1, 2, 2, 2]);
    }
}
