//! Reduces a crash's message to the part that doesn't depend on the input.

pub fn gist(message: &str) -> String {
    let text = ["panic: ", "fatal error: "]
        .iter()
        .find_map(|prefix| message.strip_prefix(prefix))
        .unwrap_or(message);
    if let Some(conversion) = text.strip_prefix("interface conversion: ") {
        // What was found depends on the input; what was wanted is in the source.
        let wanted = conversion.rsplit_once(" not ").map_or("", |(_, wanted)| wanted);
        return format!("interface conversion to {wanted}");
    }
    if text.starts_with("concurrent map ") {
        // Which of the two accesses notices the other is chance.
        return "concurrent map access".to_owned();
    }
    let text = without_quotations(text);
    let clause = match text.strip_prefix("runtime error: ") {
        Some(error) => error.split(" [").next(),
        // By convention the input, or an inner error that repeats it, follows a colon.
        None => text.split(": ").next().and_then(|clause| clause.split(['{', '[']).next()),
    };
    let words = clause.unwrap_or_default().split_whitespace();
    let plain = words.filter(|word| !word.contains(|c: char| c.is_ascii_digit() || c == '/'));
    plain.collect::<Vec<_>>().join(" ")
}

fn without_quotations(text: &str) -> String {
    let mut kept = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let is_apostrophe = character == '\'' && kept.ends_with(char::is_alphanumeric);
        if !matches!(character, '"' | '`' | '\'') || is_apostrophe {
            kept.push(character);
            continue;
        }
        while let Some(quoted) = characters.next().filter(|quoted| *quoted != character) {
            if quoted == '\\' && character != '`' {
                characters.next();
            }
        }
    }
    kept
}

/// Addresses differ from run to run.
pub fn without_addresses(text: &str) -> String {
    const SHORTEST_ADDRESS: usize = 6;
    let mut parts = text.split("0x");
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        let is_address = part.len() - rest.len() >= SHORTEST_ADDRESS;
        kept.push_str(if is_address { "0x?" } else { "0x" });
        kept.push_str(if is_address { rest } else { part });
    }
    kept
}
