//! Other ways to write a valid text, which a provider may take for the same value.

use std::net::Ipv6Addr;

use crate::model::pattern;

pub const MAX_SPELLINGS: usize = 3;

pub fn spellings(text: &str) -> Vec<String> {
    let toggled = |end: char| text.strip_suffix(end).map_or(format!("{text}{end}"), str::to_owned);
    let is_host = pattern!(r"^[\w-]+(\.[\w-]+)*\.[a-z]+\.?$").is_match(text);
    let ends = if is_host { ['.', '/'] } else { ['/', '.'] };
    let mut all = of_instant(text)
        .or_else(|| of_json(text))
        .or_else(|| of_address(text))
        .unwrap_or_else(|| {
            let recased =
                if text == text.to_uppercase() { text.to_lowercase() } else { text.to_uppercase() };
            // Letter case is the only thing that a plain word can differ in.
            let has_parts = text.contains(['.', '/']);
            let ended = ends.map(toggled).into_iter().filter(|_| has_parts);
            ended.chain([recased]).collect()
        });
    all.retain(|it| it != text);
    all
}

fn of_instant(text: &str) -> Option<Vec<String>> {
    let (_, [day, hour, rest]) =
        pattern!(r"^(\d{4}-\d\d-\d\dT)(\d\d)(:\d\d:\d\d)Z$").captures(text)?.extract();
    let number: u8 = hour.parse().ok()?;
    let (shifted, offset) =
        if number < 12 { (number + 1, "+01:00") } else { (number - 1, "-01:00") };
    Some(vec![
        format!("{day}{shifted:02}{rest}{offset}"),
        format!("{day}{hour}{rest}+00:00"),
        format!("{day}{hour}{rest}.000Z"),
    ])
}

fn of_json(text: &str) -> Option<Vec<String>> {
    let json = serde_json::from_str(text).ok();
    let json = json.filter(|it: &serde_json::Value| it.is_object() || it.is_array())?;
    Some(vec![format!("{json:#}\n"), format!(" {text}")])
}

fn of_address(text: &str) -> Option<Vec<String>> {
    let (address, length) = text.split_at(text.find('/').unwrap_or(text.len()));
    let groups = address.parse::<Ipv6Addr>().ok()?.segments().map(|it| format!("{it:04x}"));
    Some(vec![groups.join(":") + length, text.to_uppercase()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_has_spellings_of_its_own() {
        for (text, first) in [
            ("2090-01-01T00:00:00Z", "2090-01-01T01:00:00+01:00"),
            ("2090-01-01T23:30:00Z", "2090-01-01T22:30:00-01:00"),
            (r#"{"a":1}"#, "{\n  \"a\": 1\n}\n"),
            ("2001:db8::/56", "2001:0db8:0000:0000:0000:0000:0000:0000/56"),
            ("example.test", "example.test."),
            ("example.test.", "example.test"),
            ("https://example.test/", "https://example.test"),
            ("example", "EXAMPLE"),
            ("RSA", "rsa"),
        ] {
            assert_eq!(spellings(text)[0], first);
            assert!(spellings(text).len() <= MAX_SPELLINGS);
        }
        assert!(spellings("123").is_empty());
    }
}
