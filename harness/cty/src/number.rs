//! Exact numbers.

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(i64);

impl From<i64> for Number {
    fn from(number: i64) -> Self {
        Self(number)
    }
}
