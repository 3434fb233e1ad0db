//! The names of a type's files.

use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};

use crate::model::{Kind, Subject};

const EXTENSION: &str = ".snap";
/// Leaves room for the kind, a digest and the extension in a file name of 255 bytes.
const LONGEST_NAME: usize = 160;

pub fn of(subject: &Subject) -> String {
    stem(subject) + EXTENSION
}

/// Differs for different subjects, even on a file system that ignores case.
pub fn stem(subject: &Subject) -> String {
    let mut name = String::new();
    for byte in subject.name.bytes() {
        match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' => name.push(byte.into()),
            _ => name.push_str(&format!("%{byte:02x}")),
        }
    }
    if name.len() > LONGEST_NAME {
        name.truncate(LONGEST_NAME);
        name = format!("{name}.{}", digest(&subject.name));
    }
    format!("{}.{name}", subject.kind.name())
}

/// The subject of a name that `of` could have given. Other files are none of our business.
pub fn subject_of(name: &str) -> Option<Subject> {
    let (prefix, encoded) = name.strip_suffix(EXTENSION)?.split_once('.')?;
    let kind = Kind::ALL.into_iter().find(|kind| kind.name() == prefix)?;
    Some(Subject::new(kind, &*percent_decode_str(encoded).decode_utf8_lossy()))
}

/// Stands in for text that is too long to keep.
pub fn digest(text: &str) -> String {
    Sha256::digest(text).iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(type_name: &str) -> String {
        of(&Subject::new(Kind::Resource, type_name))
    }

    #[test]
    fn odd_type_names_give_safe_and_distinct_files() {
        assert_eq!(name("random_id"), "resource.random_id.snap");
        assert_eq!(name("../A\0"), "resource.%2e%2e%2f%41%00.snap");
        let (first, second) = (name(&"é".repeat(500)), name(&"é".repeat(501)));
        assert!(first != second && first.len() <= 255);
        assert_eq!(subject_of(&name("../A")), Some(Subject::new(Kind::Resource, "../A")));
        let is_ours = |name: &str| subject_of(name).is_some();
        assert!(is_ours(&first) && is_ours(&name("")));
        assert!(!is_ours("cli__help.snap") && !is_ours("resource.a.snap.orig"));
    }
}
