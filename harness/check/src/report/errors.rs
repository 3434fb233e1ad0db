//! Why the tool itself can't go on. These texts are coloured to suit standard error.

use std::ops::Range;
use std::sync::LazyLock;

use annotate_snippets::{AnnotationKind, Group, Level, Snippet, Title};
use regex::Regex;

use super::{Palette, text};
use crate::model::Redactor;
use crate::model::secrets::signs;
use crate::scenario::{Source, SourceError, Span};

const MOST_MESSAGE_LINES: usize = 30;
/// A message may hold several paths, and its cause comes last.
const LONGEST_MESSAGE_LINE: usize = 2000;
/// Characters shown on either side of where a mistake starts.
const CONTEXT: usize = 80;

pub fn render_error(message: &str, help: Option<&str>) -> String {
    diagnostic(Level::ERROR, message, None, help, Palette::of(&std::io::stderr()))
}

pub fn render_source_error(error: &SourceError) -> String {
    source_error(error, Palette::of(&std::io::stderr()))
}

pub(super) fn source_error(error: &SourceError, palette: Palette) -> String {
    let span = without_values(&error.span);
    let place = span.0.as_ref().map(|(source, range)| (&**source, range));
    diagnostic(Level::ERROR, &error.message, place, error.help.as_deref(), palette)
}

/// A line with a mistake may be the one that holds a password, and no schema tells us so yet.
/// The string that is the mistake stays, unless something on its line is named like a secret.
fn without_values(span: &Span) -> Span {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""((?:[^"\\]|\\.)*)"?|([\w.-]+)"#).expect("the pattern is constant and tested")
    });
    let whole_characters = span.0.as_ref().and_then(|(source, mark)| source.span(mark.clone()).0);
    let span = &Span(whole_characters);
    let Some((source, mark)) = &span.0 else { return span.clone() };
    let start = source.text[..mark.start].rfind('\n').map_or(0, |at| at + 1);
    let line = source.text[start..].lines().next().unwrap_or_default();
    let mut parts = Redactor::default().find(line);
    let (mut is_secret, first_value) = (false, line.find('=').unwrap_or(line.len()));
    for token in TOKEN.captures_iter(line) {
        let Some(part) = token.get(1).or(token.get(2)) else { continue };
        let is_marked = start + part.start() <= mark.end && mark.start <= start + part.end();
        let is_hidden = match token.get(1) {
            Some(_) => is_secret || !is_marked,
            None => is_secret && part.as_str().contains(|it: char| it.is_ascii_digit()),
        };
        parts.extend(
            (is_hidden && part.start() > first_value && !part.is_empty()).then(|| part.range()),
        );
        let is_name = line[part.end()..].trim_start_matches(['"', ' ']).starts_with(['=', '(']);
        is_secret |=
            is_name && (part.as_str() == "sensitive" || signs::is_secret_name(part.as_str()));
    }
    span.without(&parts.iter().map(|it| start + it.start..start + it.end).collect::<Vec<_>>())
}

pub(super) fn diagnostic(
    level: Level,
    message: &str,
    place: Option<(&Source, &Range<usize>)>,
    help: Option<&str>,
    palette: Palette,
) -> String {
    let mut group = Group::with_title(title(level, message));
    if let Some((source, range)) = place {
        group = point_at(group, source, range);
    }
    let help = help.map(|help| Level::HELP.message(text::prose(help)));
    palette.draw(group.elements(help))
}

fn title<'a>(level: Level<'a>, message: &str) -> Title<'a> {
    let lines = message.lines().map(|line| text::line_within(line, LONGEST_MESSAGE_LINE));
    level.primary_title(text::first_lines(lines.collect(), MOST_MESSAGE_LINES).join("\n"))
}

/// Shows the line on which the range starts.
fn point_at<'a>(group: Group<'a>, source: &Source, range: &Range<usize>) -> Group<'a> {
    let path = text::line_within(&source.path.to_string_lossy(), LONGEST_MESSAGE_LINE);
    let start = (0..=range.start.min(source.text.len()))
        .rfind(|index| source.text.is_char_boundary(*index))
        .unwrap_or(0);
    let (before, after) = source.text.split_at(start);
    let line_number = before.matches('\n').count() + 1;
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = after.lines().next().unwrap_or_default();

    let skipped = before.chars().count().saturating_sub(CONTEXT);
    let mut line: String = before.chars().skip(skipped).collect();
    if skipped > 0 {
        line.insert_str(0, "...");
    }
    // Escapes move the text, so the marks go where an escaped prefix ends.
    let escaped = |raw: &str| text::line_within(raw, LONGEST_MESSAGE_LINE);
    let offset = |raw: &str| escaped(&format!("{raw}.")).len() - 1;
    let mark_start = offset(&line);
    let mut rest = after.char_indices().take(CONTEXT).peekable();
    while let Some((_, character)) = rest.next_if(|(index, _)| *index < range.len()) {
        line.push(character);
    }
    let mark_end = offset(&line);
    line.extend(rest.map(|(_, character)| character));
    if after.chars().nth(CONTEXT).is_some() {
        line.push_str("...");
    }
    let line = escaped(&line);
    let snap = |offset: usize| (0..=offset).rfind(|at| line.is_char_boundary(*at)).unwrap_or(0);
    let mark = AnnotationKind::Primary.span(snap(mark_start)..snap(mark_end));
    group.element(Snippet::source(line).line_start(line_number).path(path).annotation(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
