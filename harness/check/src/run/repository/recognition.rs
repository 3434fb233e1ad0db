//! Tells configurations from other texts.

use crate::model::pattern;

/// Whether a text looks like a configuration that asks something of a provider.
pub fn has_block(text: &str) -> bool {
    let header = pattern!(concat!(
        r#"(?m)^[ \t]*(?:resource|data|ephemeral|action|list|provider)[ \t]+"?[a-z%][^\n=]*\{"#,
        r"|^[ \t]*import[ \t]*\{[ \t\r]*$|=.*provider::[a-z]",
    ));
    header.is_match(text)
}
