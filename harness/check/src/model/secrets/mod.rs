//! What a secret looks like, and how it is kept out of text and values.

mod disguise;
mod escapes;
mod redactor;
pub mod signs;

pub use disguise::{Disguise, Likeness, STAND_IN};
pub use redactor::{MASK, MIN_DISTINCT_LENGTH, Redactor, distinct_strings, splice};

fn constant(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the patterns are constant and tested")
}
