use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL};
use proptest::prelude::*;
use provider_check_cty::{Number, Type, Value, json, msgpack};

use crate::generate::{EDGES, number};

fn parsed(text: &str) -> Number {
    text.parse().expect("the test gives a number")
}

fn sent(number: &Number) -> Number {
    let bytes = msgpack::encode(&Value::Number(number.clone()), &Type::Number).expect("it encodes");
    let value = msgpack::decode(&bytes, &Type::Number).expect("it decodes").value;
    value.as_number().expect("it is a number").clone()
}

#[test]
fn edges_survive_and_stay_apart() {
    for a in EDGES {
        for b in EDGES {
            assert_eq!(sent(&parsed(a)) == parsed(b), a == b, "{a} and {b}");
        }
    }
    assert_eq!(parsed("9223372036854775808").to_i64(), None);
    assert_eq!(Number::from_f64(0.1), Some(parsed("0.1")));
    assert!(parsed("1e400") < Number::infinity(false));
}

#[test]
fn minus_zero_equals_zero_and_keeps_its_sign_only_in_json() {
    let minus_zero = parsed("-0");
    assert_eq!(minus_zero, Number::from(0_i64));
    assert_eq!(sent(&minus_zero).to_string(), "0");
    assert_eq!(json::encode(&Value::Number(minus_zero), &Type::Number).unwrap(), b"-0");
}

/// go-cty sends a float past 2^63 as its shortest text, which here is nearer to another float.
#[test]
fn a_large_power_of_two_loses_its_last_bit_as_in_go() {
    let float = 2_f64.powi(185);
    let back = sent(&Number::from_f64(float).unwrap());
    assert_eq!(back, parsed("4.903985730770844e55"));
    assert_eq!(back.to_f64(), float.next_down());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_number_is_read_back_from_its_text(number in number()) {
        prop_assert_eq!(parsed(&number.to_string()), number);
    }

    #[test]
    fn a_float_keeps_its_bits(float in POSITIVE | NEGATIVE | NORMAL | SUBNORMAL) {
        prop_assume!(float.abs() < 2_f64.powi(63) || float.to_bits() << 12 != 0);
        prop_assert_eq!(sent(&Number::from_f64(float).unwrap()).to_f64(), float);
    }

    #[test]
    fn integers_near_a_power_of_two_stay_exact(bits in 52..66_u32, a in -2..3_i128, b in -2..3_i128) {
        let near = |offset: i128| ((1_i128 << bits) + offset).to_string();
        prop_assert_eq!(sent(&parsed(&near(a))).to_string(), near(a));
        prop_assert_eq!(parsed(&near(a)).cmp(&parsed(&near(b))), a.cmp(&b));
    }

    #[test]
    fn order_is_total_and_agrees_with_equality(a in number(), b in number(), c in number()) {
        prop_assert_eq!(a.cmp(&b), b.cmp(&a).reverse());
        prop_assert_eq!(a.cmp(&b).is_eq(), a == b);
        prop_assert!(!(a <= b && b <= c) || a <= c);
    }
}
