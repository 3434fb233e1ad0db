//! Outside text, made fit for a terminal, an editor or a diff.

/// Whether a character can move the cursor, break or reorder a line, or hide.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}'
                | '\u{200b}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}'
                | '\u{feff}'
                | '\u{e0000}'..='\u{e007f}'
        )
}

/// One line, with whatever is unprintable spelled out as an escape.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => line.push_str("    "),
            _ if is_unprintable(character) => line.extend(character.escape_default()),
            _ => line.push(character),
        }
    }
    line
}
