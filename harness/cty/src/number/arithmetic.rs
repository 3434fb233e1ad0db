//! Arithmetic, rounded to 512 bits as in core.

use num_bigint::{BigInt, Sign};

use super::binary::Binary;
use super::decimal::Decimal;
use super::{Form, Number, NumberError};

type Outcome = Result<Number, NumberError>;

impl Number {
    pub fn neg(&self) -> Self {
        match &self.0 {
            Form::Int(int @ ..0) => int.unsigned_abs().into(),
            Form::Int(int) => (-int).into(),
            Form::Float(float) => Self::float(-float),
            Form::Decimal(decimal) => {
                Self::from_decimal(Decimal { negative: !decimal.negative, ..(**decimal).clone() })
            }
        }
    }

    pub fn abs(&self) -> Self {
        if self.has_minus() { self.neg() } else { self.clone() }
    }

    pub fn floor(&self) -> Self {
        self.to_integer(self.has_minus())
    }

    pub fn ceil(&self) -> Self {
        self.to_integer(!self.has_minus())
    }

    fn to_integer(&self, away_from_zero: bool) -> Self {
        if self.is_integer() || self.is_infinite() {
            return self.clone();
        }
        let mut decimal = self.canonical().into_owned();
        decimal.point = decimal.point.max(0);
        decimal.cut_to(decimal.point as usize, away_from_zero);
        Self::from_decimal(decimal)
    }

    pub fn checked_add(&self, other: &Self) -> Outcome {
        self.combine(other, i64::checked_add, |a, b| a + b, |a, b| aligned(a, b, |a, b| a + b))
    }

    pub fn checked_sub(&self, other: &Self) -> Outcome {
        self.checked_add(&other.neg())
    }

    pub fn checked_mul(&self, other: &Self) -> Outcome {
        let product = |a: Binary, b: Binary| {
            Binary::new(a.negative != b.negative, a.mantissa * b.mantissa, a.exponent + b.exponent)
        };
        self.combine(other, i64::checked_mul, |a, b| a * b, product)
    }

    /// Dividing by zero gives an infinity, unless the dividend is zero too.
    pub fn checked_div(&self, other: &Self) -> Outcome {
        if other.is_zero() {
            return Self::from_f64(self.outline() / other.outline()).ok_or(NumberError::Undefined);
        }
        let exact = |a: i64, b: i64| a.checked_div(b).filter(|quotient| quotient * b == a);
        let quotient = |a: Binary, b: Binary| {
            let negative = a.negative != b.negative;
            Binary::quotient(negative, &a.mantissa, &b.mantissa, a.exponent - b.exponent)
        };
        self.combine(other, exact, |a, b| a / b, quotient)
    }

    /// The result has the dividend's sign. As in go-cty, `x % 0` is `x`, and with an infinity on
    /// either side the result is the product.
    pub fn checked_rem(&self, other: &Self) -> Outcome {
        if self.is_infinite() || other.is_infinite() {
            return self.checked_mul(other);
        }
        if other.is_zero() {
            return Ok(self.clone());
        }
        if let Some(rest) = self.to_i64().zip(other.to_i64()).and_then(|(a, b)| a.checked_rem(b)) {
            return Ok(rest.into());
        }
        let quotient = self.checked_div(other)?.to_integer(false);
        self.checked_sub(&other.checked_mul(&quotient)?)
    }

    fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// Zeros and infinities as they are, and any other number as its sign.
    fn outline(&self) -> f64 {
        match () {
            () if self.is_infinite() || self.is_zero() => self.to_f64(),
            () if self.has_minus() => -1.0,
            () => 1.0,
        }
    }

    fn combine(
        &self,
        other: &Self,
        small: impl Fn(i64, i64) -> Option<i64>,
        infinite: impl Fn(f64, f64) -> f64,
        general: impl Fn(Binary, Binary) -> Binary,
    ) -> Outcome {
        if let Some(result) = self.to_i64().zip(other.to_i64()).and_then(|(a, b)| small(a, b)) {
            Ok(result.into())
        } else if self.is_infinite() || other.is_infinite() {
            Self::from_f64(infinite(self.outline(), other.outline())).ok_or(NumberError::Undefined)
        } else {
            Self::within_range(general(self.binary(), other.binary()).shortest())
        }
    }
}

/// Works on two numbers as integers that share an exponent.
fn aligned(a: Binary, b: Binary, operation: impl Fn(BigInt, BigInt) -> BigInt) -> Binary {
    let exponent = a.exponent.min(b.exponent);
    let integer = |number: Binary| {
        let sign = if number.negative { Sign::Minus } else { Sign::Plus };
        BigInt::from_biguint(sign, number.mantissa << (number.exponent - exponent))
    };
    let (sign, size) = operation(integer(a), integer(b)).into_parts();
    Binary::new(sign == Sign::Minus, size, exponent)
}
