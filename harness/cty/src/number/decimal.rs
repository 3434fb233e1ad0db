//! Finite numbers as decimal digits.

use std::cmp::Ordering;
use std::fmt::{self, Write};

use super::binary::Binary;

/// `0.digits` times ten to the power of `point`. The digits neither start nor end with a zero, so
/// zero has none.
#[derive(Clone, Debug, Default)]
pub(super) struct Decimal {
    pub negative: bool,
    pub digits: String,
    pub point: i64,
    /// Set if the digits are Go's text for this power of two, which can read back one bit lower.
    pub power_of_two: Option<i64>,
}

impl Decimal {
    /// The integer `digits` times ten to the power of `exponent`.
    pub fn new(negative: bool, mut digits: String, exponent: i64) -> Self {
        digits.drain(..digits.len() - digits.trim_start_matches('0').len());
        if digits.is_empty() {
            return Self::default();
        }
        let point = digits.len() as i64 + exponent;
        digits.truncate(digits.trim_end_matches('0').len());
        Self { negative, digits, point, power_of_two: None }
    }

    pub fn integer(negative: bool, size: u64) -> Self {
        Self::new(negative, size.to_string(), 0)
    }

    /// The power of ten that the last digit stands for.
    pub fn exponent(&self) -> i64 {
        self.point - self.digits.len() as i64
    }

    pub fn is_integer(&self) -> bool {
        self.exponent() >= 0
    }

    pub fn to_i64(&self) -> Option<i64> {
        if self.digits.is_empty() {
            return Some(0);
        }
        let scale = 10_u64.checked_pow(self.exponent().try_into().ok()?)?;
        let size = i128::from(self.digits.parse::<u64>().ok()?.checked_mul(scale)?);
        (if self.negative { -size } else { size }).try_into().ok()
    }

    pub fn to_f64(&self) -> f64 {
        let size: f64 = format!("0.{}0e{}", self.digits, self.point).parse().unwrap_or_default();
        if self.negative { -size } else { size }
    }

    /// Whether a float64 holds this fraction's 512-bit value exactly.
    pub fn is_exact_float(&self) -> bool {
        if let (Ok(digits), None) = (self.digits.parse::<u64>(), self.power_of_two) {
            let fives = u32::try_from(-self.exponent()).ok().and_then(|n| 5_u64.checked_pow(n));
            return fives.is_some_and(|fives| digits % fives == 0 && digits / fives < 1 << 53);
        }
        let float = self.to_f64();
        float.is_finite() && Binary::from_float(float) == Binary::from_decimal(self)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let sign = |n: &Self| i8::from(!n.digits.is_empty()) * if n.negative { -1 } else { 1 };
        let sizes = (self.point, &self.digits).cmp(&(other.point, &other.digits));
        sign(self).cmp(&sign(other)).then(if self.negative { sizes.reverse() } else { sizes })
    }

    /// The digit at a position, as a number.
    pub fn digit(&self, position: usize) -> u8 {
        self.digits.as_bytes().get(position).map_or(0, |digit| digit - b'0')
    }

    /// Keeps `count` digits, rounding half to even.
    pub fn round_to(&mut self, count: usize) {
        let is_tie = self.digit(count) == 5 && self.digits.len() == count + 1;
        let up = if is_tie { self.digit(count - 1) % 2 == 1 } else { self.digit(count) >= 5 };
        self.cut_to(count, up);
    }

    /// Keeps `count` digits, rounding away from zero or towards it.
    pub fn cut_to(&mut self, count: usize, away: bool) {
        if count >= self.digits.len() {
            return;
        }
        self.power_of_two = None;
        let dropped = if away { '9' } else { '0' };
        self.digits.truncate(self.digits[..count].trim_end_matches(dropped).len());
        if away {
            let last = self.digits.pop().unwrap_or_else(|| {
                self.point += 1;
                '0'
            });
            self.digits.push(char::from(last as u8 + 1));
        }
    }

    /// As Go's `%g`, for digits already rounded to `precision`.
    pub fn write_general(&self, precision: i64, out: &mut String) {
        let exponent = self.point - 1;
        if (-4..precision).contains(&exponent) {
            let _ = write!(out, "{self}");
            return;
        }
        let sign = if self.negative { "-" } else { "" };
        let (first, rest) = self.digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        let _ = write!(out, "{sign}{first}{point}{rest}e{exponent:+03}");
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let zeros = |count: i64| "0".repeat(count.unsigned_abs() as usize);
        if self.negative {
            f.write_char('-')?;
        }
        if self.digits.is_empty() {
            f.write_char('0')
        } else if self.is_integer() {
            write!(f, "{}{}", self.digits, zeros(self.exponent()))
        } else if self.point <= 0 {
            write!(f, "0.{}{}", zeros(self.point), self.digits)
        } else {
            let (whole, fraction) = self.digits.split_at(self.point as usize);
            write!(f, "{whole}.{fraction}")
        }
    }
}
