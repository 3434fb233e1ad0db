use std::collections::HashSet;

use proptest::prelude::*;
use provider_check_cty::{Type, Value, msgpack};

use crate::generate::{Unknowns, values};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn order_and_repeats_do_not_count((ty, items) in values(Unknowns::Without)) {
        let other = Value::set(ty.clone(), items.iter().rev().chain(&items).cloned());
        prop_assert_eq!(Value::set(ty, items).equals(&other), Some(true));
    }

    #[test]
    fn each_known_element_stays_once((ty, items) in values(Unknowns::Without)) {
        let set = Value::set(ty, items.clone());
        prop_assert_eq!(set.children().count(), set.children().collect::<HashSet<_>>().len());
        for item in &items {
            let equal = set.children().filter(|kept| kept.equals(item) == Some(true));
            prop_assert_eq!(equal.count(), 1);
        }
    }

    #[test]
    fn elements_with_unknowns_never_merge((ty, items) in values(Unknowns::With)) {
        let open = |item: &&Value| !item.is_wholly_known();
        let set = Value::set(ty, items.iter().chain(&items).cloned());
        let given = 2 * items.iter().filter(open).count();
        prop_assert_eq!(set.children().filter(open).count(), given);
    }

    #[test]
    fn a_list_read_as_a_set_is_the_set_of_its_elements((ty, items) in values(Unknowns::With)) {
        let list = Value::list(ty.clone(), items.clone());
        let read = msgpack::decode(&msgpack::encode(&list, &list.ty())?, &Type::set(ty.clone()))?;
        prop_assert_eq!(read.value, Value::set(ty, items));
    }
}
