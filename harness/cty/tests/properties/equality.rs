use std::hash::{BuildHasher, RandomState};

use proptest::prelude::*;
use provider_check_cty::Value;

use crate::generate::{Unknowns, ty, value, values};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn known_values_of_one_type_are_equal_when_identical((_, all) in values(Unknowns::Without)) {
        let hasher = RandomState::new();
        for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            prop_assert_eq!(a.equals(b), Some(a == b));
            prop_assert!(a != b || hasher.hash_one(a) == hasher.hash_one(b));
        }
    }

    #[test]
    fn equality_is_symmetric((_, all) in values(Unknowns::With), other in value(Unknowns::With)) {
        for b in all.iter().chain([&other]) {
            prop_assert_eq!(all[0].equals(b), b.equals(&all[0]));
        }
    }

    #[test]
    fn only_a_wholly_known_value_surely_equals_itself(value in value(Unknowns::With)) {
        prop_assert_eq!(value.equals(&value) == Some(true), value.is_wholly_known());
    }

    #[test]
    fn nulls_of_any_types_are_equal(a in ty(), b in ty()) {
        prop_assert_eq!(Value::Null(a).equals(&Value::Null(b)), Some(true));
    }

    #[test]
    fn a_plain_unknown_might_equal_anything_of_its_type(value in value(Unknowns::With)) {
        prop_assert_eq!(Value::unknown(value.ty()).equals(&value), None);
    }
}
