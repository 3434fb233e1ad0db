//! Why the tool itself can't go on. These texts are coloured to suit standard error.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Snippet, Title};

use super::faulty_line::without_values;
use super::{Palette, text};
use crate::scenario::{Source, SourceError};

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
