//! Numbers that compare, print and round as go-cty's 512-bit floats do.

mod arithmetic;
mod binary;
mod decimal;
mod parse;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use binary::Binary;
use decimal::Decimal;

/// A number has at most this many digits before the point, or zeros after it.
const MAX_EXPONENT: i64 = 10_000;
/// Below this, every integer is a float64.
const FLOAT_INTEGERS_END: f64 = (1_u64 << 53) as f64;
const I64_END: f64 = (1_u64 << 63) as f64;

/// A number of up to 512 significant bits, or an infinity. Never NaN. Cheap to clone.
#[derive(Clone)]
pub struct Number(Form);

#[derive(Clone)]
enum Form {
    Int(i64),
    /// Core remembers that a number came as a float: it prints it to 53 bits and sends it back as
    /// one. Infinities and minus zero live here too; small integers never do.
    Float(f64),
    /// The shortest text of a 512-bit float that is no `i64`.
    Decimal(Arc<Decimal>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    #[error("a number is required")]
    Syntax,
    #[error("the number's size is outside 1e-{MAX_EXPONENT} to 1e{MAX_EXPONENT}")]
    OutOfRange,
    #[error("the result is not a number")]
    Undefined,
}

impl Number {
    /// `None` for NaN.
    pub fn from_f64(float: f64) -> Option<Self> {
        (!float.is_nan()).then(|| Self::float(float))
    }

    fn float(float: f64) -> Self {
        let whole = float as i64;
        let is_small_integer =
            float.abs() < FLOAT_INTEGERS_END && (whole as f64).to_bits() == float.to_bits();
        Self(if is_small_integer { Form::Int(whole) } else { Form::Float(float) })
    }

    pub fn infinity(negative: bool) -> Self {
        Self::float(if negative { f64::NEG_INFINITY } else { f64::INFINITY })
    }

    fn from_decimal(decimal: Decimal) -> Self {
        Self(decimal.to_i64().map_or_else(|| Form::Decimal(Arc::new(decimal)), Form::Int))
    }

    fn within_range(decimal: Decimal) -> Result<Self, NumberError> {
        if (decimal.point - 1).abs() > MAX_EXPONENT {
            return Err(NumberError::OutOfRange);
        }
        Ok(Self::from_decimal(decimal))
    }

    /// The number, if it is an integer that fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Form::Int(int) => Some(int),
            Form::Float(float) if float.fract() == 0.0 && (-I64_END..I64_END).contains(&float) => {
                Some(float as i64)
            }
            _ => None,
        }
    }

    /// The nearest float64.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Form::Int(int) => *int as f64,
            Form::Float(float) => *float,
            Form::Decimal(decimal) => decimal.to_f64(),
        }
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Form::Int(_) => true,
            Form::Float(float) => float.fract() == 0.0,
            Form::Decimal(decimal) => decimal.is_integer(),
        }
    }

    pub fn is_infinite(&self) -> bool {
        matches!(self.0, Form::Float(float) if float.is_infinite())
    }

    /// Whether there is a minus sign, as on minus zero.
    fn has_minus(&self) -> bool {
        match &self.0 {
            Form::Int(int) => *int < 0,
            Form::Float(float) => float.is_sign_negative(),
            Form::Decimal(decimal) => decimal.negative,
        }
    }

    /// The number as a float64, if it is no integer and nothing is lost.
    pub(crate) fn as_exact_fraction(&self) -> Option<f64> {
        match &self.0 {
            _ if self.is_integer() => None,
            Form::Decimal(decimal) => decimal.is_exact_float().then(|| decimal.to_f64()),
            _ => Some(self.to_f64()),
        }
    }

    /// How far the decimal point lies from the first digit, which printing must fill.
    pub(crate) fn padding(&self) -> usize {
        match &self.0 {
            Form::Decimal(decimal) => decimal.point.unsigned_abs() as usize,
            _ => 0,
        }
    }

    /// Go's `%.10g`, by which go-cty files a number in a set.
    pub(crate) fn write_ten_digits(&self, out: &mut String) {
        use fmt::Write;
        if self.is_infinite()
            || self.to_i64().is_some_and(|int| int.unsigned_abs() < 10_u64.pow(10))
        {
            let _ = write!(out, "{self}");
            return;
        }
        let mut decimal = self.canonical().into_owned();
        if decimal.digits.len() == 11 && decimal.digits.ends_with('5') {
            // The binary value lies to one side of what looks like a tie.
            decimal = self.binary().exact();
        }
        decimal.round_to(10);
        decimal.write_general(10, out);
    }

    /// The text that decides equality. Not for infinities.
    fn canonical(&self) -> Cow<'_, Decimal> {
        match &self.0 {
            Form::Int(int) => Cow::Owned(Decimal::integer(*int < 0, int.unsigned_abs())),
            Form::Float(_) if self.is_integer() => Cow::Owned(self.binary().shortest()),
            Form::Float(float) => Cow::Owned(binary::shortest_of_float(*float)),
            Form::Decimal(decimal) => Cow::Borrowed(decimal),
        }
    }

    /// Not for infinities.
    fn binary(&self) -> Binary {
        match &self.0 {
            Form::Int(int) => Binary::new(*int < 0, int.unsigned_abs().into(), 0),
            Form::Float(float) => Binary::from_float(*float),
            Form::Decimal(decimal) => Binary::from_decimal(decimal),
        }
    }
}

impl From<i64> for Number {
    fn from(number: i64) -> Self {
        Self(Form::Int(number))
    }
}

impl From<u64> for Number {
    fn from(number: u64) -> Self {
        i64::try_from(number)
            .map_or_else(|_| Self::from_decimal(Decimal::integer(false, number)), Self::from)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Form::Int(a), Form::Int(b)) => a.cmp(b),
            (Form::Decimal(a), Form::Decimal(b)) => a.compare(b),
            // Neighbouring floats can share a text, and then they are equal.
            (Form::Float(a), Form::Float(b)) if a.to_bits().abs_diff(b.to_bits()) != 1 => {
                a.total_cmp(b)
            }
            _ if self.is_infinite() => self.to_f64().total_cmp(&0.0),
            _ if other.is_infinite() => 0_f64.total_cmp(&other.to_f64()),
            (Form::Int(_), Form::Float(_)) | (Form::Float(_), Form::Int(_))
                if self.to_f64() != other.to_f64() =>
            {
                self.to_f64().total_cmp(&other.to_f64())
            }
            _ => self.canonical().compare(&other.canonical()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.to_i64() {
            Some(int) => int.hash(state),
            None if self.is_infinite() => self.has_minus().hash(state),
            None => {
                let decimal = self.canonical();
                (decimal.negative, &decimal.digits, decimal.point).hash(state);
            }
        }
    }
}

/// Plain decimal digits without an exponent, or `+Inf` or `-Inf`.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Int(int) => write!(f, "{int}"),
            Form::Float(f64::INFINITY) => f.write_str("+Inf"),
            Form::Float(f64::NEG_INFINITY) => f.write_str("-Inf"),
            Form::Float(0.0) => f.write_str("-0"),
            Form::Float(float) => binary::shortest_of_float(*float).fmt(f),
            Form::Decimal(decimal) => decimal.fmt(f),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests;
