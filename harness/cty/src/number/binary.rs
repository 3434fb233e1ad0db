//! Binary floats of 512 bits: the slow, exact road between texts.

use num_bigint::BigUint;
use num_traits::{Pow, Zero};

use super::decimal::Decimal;

const PRECISION: u64 = 512;
const FLOAT_PRECISION: u64 = 53;

/// `mantissa` times two to the power of `exponent`. The mantissa is odd, or all is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Binary {
    pub negative: bool,
    pub mantissa: BigUint,
    pub exponent: i64,
}

impl Binary {
    /// Rounds to 512 bits, half to even.
    pub fn new(negative: bool, mut mantissa: BigUint, mut exponent: i64) -> Self {
        let excess = mantissa.bits().saturating_sub(PRECISION);
        if excess > 0 {
            let is_tie = mantissa.trailing_zeros() == Some(excess - 1);
            let up = mantissa.bit(if is_tie { excess } else { excess - 1 });
            mantissa = (mantissa >> excess) + u8::from(up);
            exponent += excess as i64;
        }
        let Some(zeros) = mantissa.trailing_zeros() else { return Self::default() };
        Self { negative, mantissa: mantissa >> zeros, exponent: exponent + zeros as i64 }
    }

    /// The rounded quotient, times two to the power of `exponent`. The divisor is not zero.
    pub fn quotient(negative: bool, dividend: &BigUint, divisor: &BigUint, exponent: i64) -> Self {
        let shift = (PRECISION + 2 + divisor.bits()).saturating_sub(dividend.bits());
        let dividend = dividend << shift;
        let whole = &dividend / divisor;
        // One more bit tells a remainder from a tie.
        let has_remainder = &whole * divisor != dividend;
        Self::new(negative, (whole << 1_u8) + u8::from(has_remainder), exponent - shift as i64 - 1)
    }

    pub fn from_decimal(decimal: &Decimal) -> Self {
        if let Some(exponent) = decimal.power_of_two {
            return Self::new(decimal.negative, 1_u8.into(), exponent);
        }
        let digits: BigUint = decimal.digits.parse().unwrap_or_default();
        let exponent = decimal.exponent();
        let fives = power_of_five(exponent);
        if exponent >= 0 {
            Self::new(decimal.negative, digits * fives, exponent)
        } else {
            Self::quotient(decimal.negative, &digits, &fives, exponent)
        }
    }

    pub fn from_float(float: f64) -> Self {
        let (mantissa, exponent) = split(float);
        Self::new(float < 0.0, mantissa.into(), exponent)
    }

    pub fn exact(&self) -> Decimal {
        expand(self.negative, &self.mantissa, self.exponent)
    }

    pub fn shortest(&self) -> Decimal {
        let power_of_two = (self.mantissa.bits() == 1).then_some(self.exponent);
        Decimal { power_of_two, ..self.shortest_at(PRECISION) }
    }

    /// The fewest digits that stay within half a unit of the last of `precision` bits. Like Go's
    /// `big.Float`, it takes the gap below a power of two to be as wide as the gap above.
    fn shortest_at(&self, precision: u64) -> Decimal {
        let mut decimal = self.exact();
        if self.mantissa.is_zero() {
            return decimal;
        }
        let shift = precision + 1 - self.mantissa.bits();
        let halves = &self.mantissa << shift;
        let neighbour = |halves: BigUint| expand(false, &halves, self.exponent - shift as i64);
        let (low, high) = (neighbour(&halves - 1_u8), neighbour(&halves + 1_u8));
        let ends_count = !halves.bit(1);
        for count in 1..=decimal.digits.len() {
            let [below, own, above] = [&low, &decimal, &high].map(|number| number.digit(count - 1));
            let may_drop = below != own || (ends_count && low.digits.len() == count);
            let may_raise =
                own != above && (ends_count || own + 1 < above || high.digits.len() > count);
            match (may_drop, may_raise) {
                (false, false) => continue,
                (true, true) => decimal.round_to(count),
                _ => decimal.cut_to(count, may_raise),
            }
            break;
        }
        decimal
    }
}

/// The text that Go's `big.Float` gives a finite float64.
pub(super) fn shortest_of_float(float: f64) -> Decimal {
    let (mantissa, exponent) = split(float);
    if float.is_normal() && float.fract() != 0.0 {
        let text = format!("{:e}", float.abs());
        let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
        let digits = digits.replace('.', "");
        // Rust and Go part ways only on 16 digits or more, at a power of two or on an exact tie.
        let may_tie = exponent + i64::from(mantissa.trailing_zeros()) >= -26;
        if digits.len() <= 15 || !(may_tie || mantissa.is_power_of_two()) {
            let point = power.parse::<i64>().unwrap_or_default() + 1;
            return Decimal { negative: float < 0.0, digits, point, power_of_two: None };
        }
    }
    Binary::from_float(float).shortest_at(FLOAT_PRECISION)
}

/// The mantissa and exponent of a finite float's size.
fn split(float: f64) -> (u64, i64) {
    let bits = float.abs().to_bits();
    let fraction = bits & ((1 << 52) - 1);
    match (bits >> 52) as i64 {
        0 => (fraction, -1074),
        biased => (fraction | 1 << 52, biased - 1075),
    }
}

fn power_of_five(exponent: i64) -> BigUint {
    Pow::pow(BigUint::from(5_u8), exponent.unsigned_abs())
}

fn expand(negative: bool, mantissa: &BigUint, exponent: i64) -> Decimal {
    if exponent >= 0 {
        Decimal::new(negative, (mantissa << exponent).to_string(), 0)
    } else {
        Decimal::new(negative, (mantissa * power_of_five(exponent)).to_string(), exponent)
    }
}
