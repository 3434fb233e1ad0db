use proptest::prelude::*;
use provider_check_cty::{Type, json, msgpack};

use crate::generate::{Unknowns, ty, value};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_type_survives_json(ty in ty()) {
        prop_assert_eq!(Type::from_json(ty.to_json().as_bytes())?, ty);
    }

    #[test]
    fn a_value_survives_msgpack(value in value(Unknowns::With)) {
        for ty in [value.ty(), Type::Dynamic] {
            prop_assert_eq!(&msgpack::decode(&msgpack::encode(&value, &ty)?, &ty)?.value, &value);
        }
    }

    #[test]
    fn a_known_value_survives_json(value in value(Unknowns::Without)) {
        for ty in [value.ty(), Type::Dynamic] {
            prop_assert_eq!(&json::decode(&json::encode(&value, &ty)?, &ty)?.value, &value);
        }
    }

    #[test]
    fn json_refuses_exactly_the_values_with_unknowns(value in value(Unknowns::With)) {
        prop_assert_eq!(json::encode(&value, &value.ty()).is_ok(), value.is_wholly_known());
    }

    #[test]
    fn a_message_that_is_cut_short_is_refused(value in value(Unknowns::With)) {
        let ty = value.ty();
        let bytes = msgpack::encode(&value, &ty)?;
        for length in 0..bytes.len() {
            prop_assert!(msgpack::decode(&bytes[..length], &ty).is_err(), "{length} of {bytes:?}");
        }
    }
}
