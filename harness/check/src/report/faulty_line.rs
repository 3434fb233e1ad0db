//! A line with a mistake may be the one that holds a password, and no schema tells us so yet.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::Redactor;
use crate::model::secrets::signs;
use crate::scenario::Span;

/// The inside of a string, a word, a heredoc's marker, a comment or a brace. The file may not parse.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    constant(concat!(
        r#""(?<string>(?:\$\{(?:"[^"]*"|[^}"])*\}|[^"\\]|\\.?)*)"?"#,
        r"|(?<word>[\w.-]+)|<<-?(?<marker>[\w-]+)\s*$|(?<comment>(?:#|//).*)|[{}]",
    ))
});

/// What comes before the first value on a line of a `provider` block.
static NAMES: LazyLock<Regex> = LazyLock::new(|| {
    constant(concat!(
        r#"^\s*(?:(?:provider|dynamic)\s+"?[\w-]+"?\s*\{?\s*)?"#,
        r#"(?:(?:[\w-]+|"[\w.-]+")\s*=|[\w-]+\s*\{)?[\s{}\[\]]*"#,
    ))
});

fn constant(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are constant and tested")
}

/// The place, in a copy of its file in which its line shows no value but the mistake itself.
pub(super) fn without_values(span: &Span) -> Span {
    let whole_characters = span.0.as_ref().and_then(|(source, mark)| source.span(mark.clone()).0);
    let span = &Span(whole_characters);
    let Some((source, mark)) = &span.0 else { return span.clone() };
    let start = source.text[..mark.start].rfind('\n').map_or(0, |at| at + 1);
    let line = source.text[start..].lines().next().unwrap_or_default();
    let mark = mark.start - start..mark.end - start;
    let mut before = Context::default();
    source.text[..start].lines().for_each(|line| before.read(line));
    let in_provider = before.provider_depth.is_some() || opens_provider(line);
    let mut parts = match (before.heredoc.is_some(), in_provider) {
        (true, true) => Vec::from_iter(Some(0..line.len())),
        (true, false) => around(0..line.len(), &mark).into(),
        (false, true) => {
            Vec::from_iter(Some(NAMES.find(line).map_or(0, |names| names.end())..line.len()))
        }
        (false, false) => other_values(line, &mark),
    };
    parts.extend(Redactor::default().find(line));
    parts.retain(|part| !part.is_empty());
    span.without(&parts.iter().map(|it| start + it.start..start + it.end).collect::<Vec<_>>())
}

fn opens_provider(line: &str) -> bool {
    static OPENER: LazyLock<Regex> = LazyLock::new(|| constant(r#"^\s*provider(\s*["{]|\s+\w)"#));
    OPENER.is_match(line)
}

/// What is open at the end of a line.
#[derive(Default)]
struct Context<'a> {
    /// How many braces are, from that of a `provider` block on.
    provider_depth: Option<usize>,
    heredoc: Option<&'a str>,
}

impl<'a> Context<'a> {
    fn read(&mut self, line: &'a str) {
        if self.heredoc.is_some() {
            self.heredoc.take_if(|marker| *marker == line.trim());
            return;
        }
        let mut depth = self.provider_depth.or(opens_provider(line).then_some(0));
        for token in TOKEN.captures_iter(line) {
            self.heredoc = token.name("marker").map(|marker| marker.as_str());
            depth = match &token[0] {
                "{" => depth.map(|depth| depth + 1),
                "}" => depth.map(|depth| depth.saturating_sub(1)),
                _ => depth,
            };
        }
        self.provider_depth = depth.filter(|depth| *depth > 0);
    }
}

fn around(part: Range<usize>, mark: &Range<usize>) -> [Range<usize>; 2] {
    [part.start..mark.start.min(part.end), mark.end.max(part.start)..part.end]
}

/// The mistake stays, unless something on its line is named like a secret.
fn other_values(line: &str, mark: &Range<usize>) -> Vec<Range<usize>> {
    let is_element = line.trim_start().starts_with(['"', '[']);
    let first_value = line.find('=').filter(|at| !is_element || line[..*at].ends_with(['"', ' ']));
    let first_value = first_value.unwrap_or(if is_element { 0 } else { line.len() });
    let (mut parts, mut is_secret) = (Vec::new(), false);
    for token in TOKEN.captures_iter(line) {
        let text = token.name("string").or(token.name("comment"));
        let Some(part) = text.or(token.name("word")) else { continue };
        let has_digit = part.as_str().contains(|it: char| it.is_ascii_digit());
        if part.start() > first_value && is_secret && (text.is_some() || has_digit) {
            parts.push(part.range());
        } else if part.start() > first_value && text.is_some() {
            parts.extend(around(part.range(), mark));
        }
        let is_name = line[part.end()..].trim_start_matches(['"', ' ']).starts_with(['=', '(']);
        is_secret |=
            is_name && (part.as_str() == "sensitive" || signs::is_secret_name(part.as_str()));
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Source;

    fn shown(line: &str, mark: &str) -> String {
        let start = line.find(mark).unwrap();
        let span = without_values(&Source::new("a.hcl", line).span(start..start + mark.len()));
        format!("{} @ {}", span.excerpt().unwrap().text, span.text().unwrap())
    }

    #[test]
    fn only_the_value_that_is_the_mistake_is_shown() {
        assert_eq!(shown(r#"pasword = "a""#, "pasword"), r#"pasword = "(sensitive)" @ pasword"#);
        assert_eq!(shown(r#"x = ["a", "b"]"#, r#""b""#), r#"x = ["(sensitive)", "b"] @ "b""#);
        assert_eq!(shown(r#"token = "a"#, r#""a"#), r#"token = "(sensitive) @ "(sensitive)"#);
        assert_eq!(shown("pin = 1234 5", "pin"), "pin = (sensitive) (sensitive) @ pin");
        assert_eq!(shown(r#"scenario "a" b {"#, "b"), r#"scenario "a" b { @ b"#);
    }

    #[test]
    fn of_a_string_with_a_mistake_inside_only_that_is_shown() {
        assert_eq!(shown(r#"a = "b\qc""#, r"\q"), r#"a = "(sensitive)\q(sensitive)" @ \q"#);
        assert_eq!(shown("a = <<E\nb${c}", "${c}"), "a = <<E\n(sensitive)${c} @ ${c}");
        assert_eq!(shown("a = [\n\"b\", c", "c"), "a = [\n\"(sensitive)\", c @ c");
    }

    #[test]
    fn no_value_of_a_provider_block_is_shown() {
        for inside in [
            r#"a = "hunter\q""#,
            "\n  a = 'hunter'",
            "\n  a: \"hunter\"",
            "\n  a = \"${f(\"}\")}\" # }\n  b = [\n\"hunter\"",
            "\n  b {\n  }\n  a = <<-E\n  }\n  hunter=${",
        ] {
            let shown = shown(&format!("provider \"p\" {{ {inside}"), "hunter");
            assert!(!shown.contains("hunter"), "{shown}");
        }
        assert!(shown("provider \"p\" {\n}\na = \"b\"", "\"b\"").ends_with("a = \"b\" @ \"b\""));
    }
}
