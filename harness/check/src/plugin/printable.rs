//! Makes a provider's output fit to quote.

/// One line of at most `limit` characters that can't steer a terminal.
pub fn printable(text: &str, limit: usize) -> String {
    let mut characters = text.trim().chars();
    let mut line: String = characters.by_ref().take(limit).map(harmless).collect();
    if characters.next().is_some() {
        line.push_str("...");
    }
    line
}

fn harmless(character: char) -> char {
    match character {
        _ if character.is_whitespace() => ' ',
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        // These reorder the text around them.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_go_and_long_text_is_cut() {
        assert_eq!(printable(" a\x1b[2J\nb ", 20), "a\u{fffd}[2J b");
        assert_eq!(printable("ééééé", 3), "ééé...");
    }
}
