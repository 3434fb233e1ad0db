use proptest::prelude::*;
use provider_check_cty::{Refinements, Type, Value};

use crate::generate::{Unknowns, refinements, value};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn what_is_true_of_a_value_admits_it(value in value(Unknowns::Without)) {
        let known = Refinements {
            not_null: !value.is_null(),
            prefix: value.as_str().unwrap_or("").into(),
            min_length: value.children().count() as u64,
            ..Refinements::default()
        };
        prop_assert!(Value::refined(value.ty(), known).could_become(&value));
    }

    #[test]
    fn only_not_null_rules_out_null(known in refinements()) {
        let admitted = !known.not_null;
        let unknown = Value::refined(Type::String, known);
        prop_assert_eq!(unknown.could_become(&Value::Null(Type::String)), admitted);
    }

    #[test]
    fn a_range_admits_the_numbers_inside_it(known in refinements(), int in -3..5_i64) {
        let number = int.into();
        let below = known.lower.as_ref().is_some_and(|bound| {
            if bound.inclusive { bound.value > number } else { bound.value >= number }
        });
        let above = known.upper.as_ref().is_some_and(|bound| {
            if bound.inclusive { bound.value < number } else { bound.value <= number }
        });
        let unknown = Value::refined(Type::Number, known);
        prop_assert_eq!(unknown.could_become(&Value::int(int)), !below && !above);
    }

    #[test]
    fn lengths_admit_the_lists_between_them(known in refinements(), length in 0..6_u64) {
        let fits = (known.min_length..=known.max_length.unwrap_or(u64::MAX)).contains(&length);
        let list = Value::list(Type::Bool, (0..length).map(|_| Value::Bool(true)));
        prop_assert_eq!(Value::refined(list.ty(), known).could_become(&list), fits);
    }
}
