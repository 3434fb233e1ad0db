//! Keeps known secrets out of text.

use std::collections::BTreeSet;

use cty::Value;

pub const MASK: &str = "(sensitive)";

/// A shorter string turns up in unrelated text by chance.
pub const MIN_DISTINCT_LENGTH: usize = 8;

/// Replaces known secrets in text.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    secrets: BTreeSet<String>,
}

impl Redactor {
    pub fn add(&mut self, secret: &str) {
        if secret.trim().is_empty() {
            return;
        }
        // Providers quote values with %q or as JSON, and we show long text line by line.
        let quoted = serde_json::Value::from(secret).to_string();
        self.secrets.insert(quoted[1..quoted.len() - 1].to_owned());
        let lines = secret.lines().map(str::trim).filter(|line| line.len() >= 16);
        self.secrets.extend(lines.map(str::to_owned));
        self.secrets.insert(secret.to_owned());
    }

    /// Adds every string and number inside the value.
    pub fn add_value(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add(text),
            Value::Number(number) => self.add(&number.to_string()),
            _ => value.children().for_each(|child| self.add_value(child)),
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.secrets.extend(other.secrets.iter().cloned());
    }

    pub fn hides(&self, text: &str) -> bool {
        self.secrets.contains(text)
    }

    pub fn redact(&self, text: &str) -> String {
        let mut present: Vec<&String> =
            self.secrets.iter().filter(|secret| text.contains(secret.as_str())).collect();
        present.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        present.into_iter().fold(text.to_owned(), |text, secret| mask(&text, secret))
    }
}

/// A short secret is masked only where it stands alone, or it would shred other words.
fn mask(text: &str, secret: &str) -> String {
    let mut masked = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        let in_word = text[..start].ends_with(char::is_alphanumeric)
            || text[end..].starts_with(char::is_alphanumeric);
        if secret.len() >= MIN_DISTINCT_LENGTH || !in_word {
            masked.push_str(&text[copied..start]);
            masked.push_str(MASK);
            copied = end;
        }
    }
    masked + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(secret: &str, text: &str) -> String {
        let mut redactor = Redactor::default();
        redactor.add(secret);
        redactor.redact(text)
    }

    #[test]
    fn a_long_secret_is_masked_even_inside_a_word() {
        assert_eq!(redacted("hunter2hunter2", "xhunter2hunter2y"), "x(sensitive)y");
    }

    #[test]
    fn a_short_secret_is_masked_only_where_it_stands_alone() {
        assert_eq!(redacted("id", "invalid id: id"), "invalid (sensitive): (sensitive)");
    }

    #[test]
    fn a_quoted_secret_is_masked() {
        assert_eq!(redacted("pass\"word\n1", r#"got "pass\"word\n1""#), r#"got "(sensitive)""#);
    }
}
