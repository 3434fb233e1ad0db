//! What stays the same in an error from one input or run to the next.

use std::sync::LazyLock;

use regex::Regex;

/// Further on, an error tends to quote a whole reply.
const MAX_GIST_WORDS: usize = 24;

/// Leaves out quoted values, numbers and ids.
pub fn gist(text: &str) -> String {
    static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#""(?:[^"\\]|\\.)*"|\B'[^']*'\B|\((?:sensitive|redacted)\)|\S*[0-9/]\S*"#;
        Regex::new(pattern).expect("the pattern is constant and tested")
    });
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i)(?:status|code|http|error|response)\W{1,3}([45][0-9][0-9])\b";
        Regex::new(pattern).expect("the pattern is constant and tested")
    });
    let words = VOLATILE.replace_all(text, " ");
    let words = words.split(|c: char| !c.is_alphabetic() && c != '_').filter(|it| !it.is_empty());
    let statuses = STATUS.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()));
    statuses.take(1).chain(words.take(MAX_GIST_WORDS)).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gist_tells_errors_apart_but_not_their_values() {
        let error = |id, status| {
            gist(&format!("can't read \"{id}\" at /a/{id} (req-{id}7): status {status}"))
        };
        assert_eq!(error("a", 404), "404 can t read at status");
        assert_eq!(error("a", 404), error("b", 404));
        assert_ne!(error("a", 404), error("a", 500));
    }
}
