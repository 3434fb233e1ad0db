use std::collections::HashSet;

use super::{Number, NumberError};

fn number(text: &str) -> Number {
    text.parse().unwrap()
}

fn float(float: f64) -> Number {
    Number::from_f64(float).unwrap()
}

#[test]
fn reads_go_number_syntax() {
    let cases = [("+1.50", "1.5"), (".5", "0.5"), ("5.", "5"), ("007", "7"), ("1E-3", "0.001")];
    let odd = [("3p-1", "1.5"), ("-0", "-0"), ("-inf", "-Inf"), ("0e999999999999", "0")];
    for (text, shown) in cases.into_iter().chain(odd) {
        assert_eq!(number(text).to_string(), shown);
    }
    for text in ["", ".", "-", "1e", "1_0", "0x1", " 1", "NaN", "INF", "--1", "1é", "1e9999999999"]
    {
        assert_eq!(text.parse::<Number>(), Err(NumberError::Syntax), "{text}");
    }
}

#[test]
fn size_is_limited_far_beyond_float64() {
    assert_eq!(number("1e400").to_string(), format!("1{}", "0".repeat(400)));
    assert!(number("1e10000") > number("1e-10000"));
    for text in ["1e10001", "1e-10001", "1e999999999", "1p999999999"] {
        assert_eq!(text.parse::<Number>(), Err(NumberError::OutOfRange), "{text}");
    }
}

#[test]
fn long_texts_round_to_512_bits() {
    assert_eq!(number(&format!("1.{}1", "0".repeat(160))), number("1"));
    assert_ne!(number(&format!("1.{}1", "0".repeat(150))), number("1"));
    assert_eq!(number(&format!("0.{}", "9".repeat(100_000))).to_i64(), Some(1));
}

#[test]
fn fractions_compare_by_text_and_integers_exactly() {
    let same = [(0.1, "0.1"), (-0.0, "0"), (1e23, "99999999999999991611392"), (3.0, "3.0")];
    for (a, b) in same {
        assert_eq!(HashSet::from([float(a), number(b)]).len(), 1, "{b}");
    }
    assert_ne!(float(0.1_f32.into()), number("0.1"));
    assert_ne!(float(1e23), number("1e23"));
    assert_eq!(Number::from_f64(f64::NAN), None);
}

#[test]
fn every_form_sorts_together() {
    let mut sorted = vec![Number::infinity(true), number("-1e400"), number("-2"), float(-0.5)];
    sorted.extend([
        number("0"),
        number("0.25"),
        float(0.3),
        i64::MAX.into(),
        float(2_f64.powi(63)),
    ]);
    sorted.extend([u64::MAX.into(), Number::infinity(false)]);
    for (i, a) in sorted.iter().enumerate() {
        for (j, b) in sorted.iter().enumerate() {
            assert_eq!(a.cmp(b), i.cmp(&j), "{a} and {b}");
        }
    }
}

#[test]
fn arithmetic_matches_core() {
    assert_eq!(number("0.5").checked_add(&number("0.25")), Ok(number("0.75")));
    assert_eq!(
        Number::from(i64::MIN).checked_div(&number("-1")),
        Ok(number("9223372036854775808"))
    );
    assert_eq!(number("1").checked_sub(&number("2.5")), Ok(number("-1.5")));
    assert_eq!(number("-7.5").checked_rem(&number("2")), Ok(number("-1.5")));
    assert_eq!(number("-1").checked_div(&number("0")), Ok(Number::infinity(true)));
    assert_eq!(number("0").checked_div(&number("0")), Err(NumberError::Undefined));
    assert_eq!(number("inf").checked_sub(&number("inf")), Err(NumberError::Undefined));
    assert_eq!(number("1e9000").checked_mul(&number("1e9000")), Err(NumberError::OutOfRange));
    let third = number("1").checked_div(&number("3")).unwrap().to_string();
    assert!(third.starts_with(&format!("0.{}", "3".repeat(153))), "{third}");
}

#[test]
fn powers_of_two_stay_exact() {
    for power in [307, 389, 465, 505] {
        let tiny = number(&format!("1p-{power}"));
        assert_eq!(tiny.as_exact_fraction(), Some(0.5_f64.powi(power)));
        assert_eq!(tiny.checked_mul(&number(&format!("1p{power}"))), Ok(number("1")));
    }
}

#[test]
fn rounds_to_integers() {
    for (text, floor, ceil) in [("9.5", 9, 10), ("-0.001", -1, 0), ("0.001", 0, 1), ("-4", -4, -4)]
    {
        assert_eq!(
            (number(text).floor(), number(text).ceil()),
            (i64::into(floor), i64::into(ceil))
        );
    }
}
