//! Number text, as Go's `big.ParseFloat` reads it in base ten.

use std::str::FromStr;

use super::binary::Binary;
use super::decimal::Decimal;
use super::{MAX_EXPONENT, Number, NumberError};

/// This many digits always come back unchanged from 512 bits.
const SAFE_DIGITS: usize = 150;
/// Of later digits it only matters that they are there.
const ROUNDED_DIGITS: usize = 2_000;

impl FromStr for Number {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        // Zero takes the long way, which keeps its sign.
        if let Ok(int @ (..=-1 | 1..)) = text.parse::<i64>() {
            return Ok(int.into());
        }
        let negative = text.starts_with('-');
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        if matches!(unsigned, "Inf" | "inf") {
            return Ok(Self::infinity(negative));
        }
        let (whole, rest) = split_digits(unsigned);
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        if whole.is_empty() && fraction.is_empty() {
            return Err(NumberError::Syntax);
        }
        let (tens, twos) = exponents(rest)?;
        let mut decimal =
            Decimal::new(negative, [whole, fraction].concat(), -(fraction.len() as i64));
        if decimal.digits.is_empty() {
            return Ok(Self::float(if negative { -0.0 } else { 0.0 }));
        }
        if i32::try_from(tens + twos).is_err() {
            return Err(NumberError::Syntax);
        }
        decimal.point += tens;
        if decimal.point.abs() > 2 * MAX_EXPONENT || twos.abs() > 4 * MAX_EXPONENT {
            return Err(NumberError::OutOfRange);
        }
        if decimal.digits.len() > ROUNDED_DIGITS {
            decimal.digits.truncate(ROUNDED_DIGITS);
            decimal.digits.push('1');
        }
        if decimal.digits.len() > SAFE_DIGITS || twos != 0 {
            let mut binary = Binary::from_decimal(&decimal);
            binary.exponent += twos;
            decimal = binary.shortest();
            decimal.digits.shrink_to_fit();
        }
        Self::within_range(decimal)
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The powers of ten (`e`) and of two (`p`) that the text after the digits asks for.
fn exponents(text: &str) -> Result<(i64, i64), NumberError> {
    let Some((letter, power)) = text.split_at_checked(1) else {
        return if text.is_empty() { Ok((0, 0)) } else { Err(NumberError::Syntax) };
    };
    match (letter, power.parse()) {
        ("e" | "E", Ok(power)) => Ok((power, 0)),
        ("p" | "P", Ok(power)) => Ok((0, power)),
        _ => Err(NumberError::Syntax),
    }
}
