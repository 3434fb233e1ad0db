//! Reads a text file of the user's, as any editor saves it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

#[derive(Debug, thiserror::Error)]
pub enum TextError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is over {} MiB", .limit >> 20)]
    TooLarge { limit: u64 },
    /// With the text before the first bad byte.
    #[error("line {} is neither UTF-8 nor UTF-16 text", .0.matches('\n').count() + 1)]
    Undecodable(String),
}

/// Reads UTF-8, or the encoding that a byte order mark names. The limit is in bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String, TextError> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(TextError::TooLarge { limit });
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let readable = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            Err(TextError::Undecodable(readable.to_owned()))
        }
    }
}
