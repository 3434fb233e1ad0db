//! How ordinary a configuration is.

use std::collections::BTreeSet;

use cty::{Number, Path, Step, Value};

use crate::model::Trigger;

/// What is odd in a type's configurations so far. It looks at them only when asked.
#[derive(Default)]
pub(super) struct Oddities<'a> {
    unread: Vec<&'a Value>,
    trigger: Trigger,
    /// The attributes and blocks that have held a null element, at any depth.
    with_null: BTreeSet<Step>,
}

impl<'a> Oddities<'a> {
    pub fn add(&mut self, config: &'a Value) {
        self.unread.push(config);
    }

    fn read(&mut self) {
        for config in self.unread.drain(..) {
            config.walk(&mut |path, value| {
                if is_null_element(path, value) {
                    self.with_null.extend(path.0.first().cloned());
                }
                self.trigger = self.trigger.max(trigger_of(path, value));
            });
        }
    }

    pub fn trigger(&mut self) -> Trigger {
        self.read();
        self.trigger
    }

    /// Any null element counts at the root, and for a path that starts inside some collection.
    pub fn has_null_element_at(&mut self, path: &Path) -> bool {
        self.read();
        let name = path.0.first().filter(|step| matches!(step, Step::Attribute(_)));
        name.map_or(!self.with_null.is_empty(), |step| self.with_null.contains(step))
    }
}

fn is_null_element(path: &Path, value: &Value) -> bool {
    value.is_null() && !matches!(path.0.last(), None | Some(Step::Attribute(_)))
}

fn trigger_of(path: &Path, value: &Value) -> Trigger {
    let is_modest = |number: &Number| number.to_i64().is_some_and(|it| u32::try_from(it).is_ok());
    match value {
        _ if is_null_element(path, value) => Trigger::Odd,
        Value::Number(number) if !is_modest(number) => Trigger::Odd,
        Value::Unknown(..) => Trigger::Unusual,
        Value::String(text) if text.is_empty() => Trigger::Unusual,
        _ => Trigger::Ordinary,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cty::Type;

    #[test]
    fn a_path_from_inside_a_list_is_that_of_its_null_element() {
        let config =
            Value::object([("zones", Value::list(Type::String, [Value::Null(Type::String)]))]);
        let mut oddities = Oddities::default();
        oddities.add(&config);
        let firsts =
            [Step::Index(0), Step::Attribute("zones".into()), Step::Attribute("name".into())];
        assert_eq!(
            firsts.map(|it| oddities.has_null_element_at(&Path(vec![it]))),
            [true, true, false]
        );
    }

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
        let triggers = values.map(|value| {
            let config = Value::object([("a", value)]);
            Oddities { unread: vec![&config], ..Oddities::default() }.trigger() as u8
        });
        assert_eq!(triggers, [0, 0, 1, 2, 2, 2]);
    }

    #[test]
    fn a_null_element_is_no_excuse_for_another_attribute() {
        let config = Value::object([("a", Value::list(Type::String, [Value::Null(Type::String)]))]);
        let mut oddities = Oddities { unread: vec![&config], ..Oddities::default() };
        let at = |name: &str| Path(vec![Step::Attribute(name.into())]);
        let paths = [at("a"), Path::default(), at("b")];
        assert_eq!(paths.map(|path| oddities.has_null_element_at(&path)), [true, true, false]);
    }
}
