//! The JSON report.

use crate::gate::is_unprintable;

/// Holds the provider's text exactly, but escaped so that the report is safe to print.
pub fn safe(report: &impl serde::Serialize) -> String {
    let json = serde_json::to_string_pretty(report).expect("a report has no map to be keyed badly");
    let mut safe = String::with_capacity(json.len() + 1);
    // All that is escaped here can only stand in a string. `##` starts a CI runner's command.
    for character in json.chars() {
        let starts_command = character == '#' && safe.ends_with('#');
        if starts_command || character != '\n' && is_unprintable(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                safe.push_str(&format!("\\u{unit:04x}"));
            }
        } else {
            safe.push(character);
        }
    }
    safe + "\n"
}
