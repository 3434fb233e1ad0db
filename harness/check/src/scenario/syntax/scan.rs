//! One pass over the text before hcl-edit sees it.
//!
//! hcl-edit gets a copy of the same length, so that its spans fit the original, in which:
//! - each template is a plain string. It dedents and ends heredocs otherwise than core, leaves
//!   escapes inside directives as they are, and backtracks over templates that are broken;
//! - line breaks that mean nothing are spaces. It refuses some of them in `for` expressions;
//! - numbers beyond a float's range are zeros. It refuses those;
//! - a key that is repeated is another name. It refuses an object with a key twice.
//!
//! Strings, numbers and keys are then read from the original.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use crate::scenario::{Source, SourceError};

/// How deeply brackets, blocks and templates may nest. hcl-edit stops at the same depth.
pub(super) const MAX_NESTING: usize = 64;

const MAX_RENAMINGS: usize = 26;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style<'a> {
    Quoted,
    Heredoc { marker: &'a str, indented: bool },
    Bare,
}

pub(super) enum Piece {
    /// At most one line, with its escapes as written.
    Text(Range<usize>),
    /// `${ .. }` or `%{ .. }`.
    Sequence { whole: Range<usize>, inner: Range<usize>, directive: bool, strips: (bool, bool) },
}

struct Bracket {
    at: usize,
    closer: u8,
    ignores_lines: bool,
    /// Where in the copy the next key starts, until its `=` or `:` comes.
    key_start: Option<usize>,
    keys: HashSet<String>,
}

impl Bracket {
    /// For a copy that ends with a key.
    fn make_key_unique(&mut self, out: &mut String) {
        let Some(start) = self.key_start.take().filter(|_| !self.ignores_lines) else { return };
        let key = out[start..].trim().to_owned();
        let start = out.len() - out[start..].trim_start().len();
        let letter = |number: usize, place: u32| {
            let digit = 26_usize.checked_pow(place).map_or(0, |unit| number / unit % 26);
            char::from(b'A' + digit as u8)
        };
        let name = |number| (0..key.len() as u32).map(|place| letter(number, place)).collect();
        let others = (self.keys.len()..).take(MAX_RENAMINGS).map(name);
        let mut names = std::iter::once(key.clone()).chain(others);
        if let Some(unique) = names.find(|name| !self.keys.contains(name)) {
            out.replace_range(start..start + key.len(), &unique);
            self.keys.insert(unique);
        }
    }
}

pub(super) struct Scanner<'a> {
    source: &'a Arc<Source>,
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a Arc<Source>, range: Range<usize>) -> Self {
        Self { source, text: source.text.get(..range.end).unwrap_or(""), at: range.start }
    }

    /// The text for hcl-edit. Line breaks matter in a file, and not in a lone expression.
    pub fn mask(mut self, ignores_lines: bool) -> Result<String, SourceError> {
        let mut masked = String::with_capacity(self.rest().len());
        self.code(&mut masked, ignores_lines, 0)?;
        if self.rest().is_empty() {
            Ok(masked)
        } else {
            Err(self.error("this `}` closes nothing", self.at))
        }
    }

    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or("")
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = self.rest().get(..length).unwrap_or("");
        self.at += length;
        taken
    }

    fn error(&self, message: impl Into<String>, at: usize) -> SourceError {
        SourceError::new(message, &self.source.span(at..at + 1))
    }

    fn check_depth(&self, depth: usize) -> Result<(), SourceError> {
        if depth < MAX_NESTING {
            return Ok(());
        }
        Err(self
            .error(format!("this is nested more than {MAX_NESTING} levels deep"), self.at)
            .with_help("move the inner part to `locals`"))
    }

    /// Scans up to the end, or to a `}` that closes nothing here.
    fn code(&mut self, out: &mut String, no_lines: bool, depth: usize) -> Result<(), SourceError> {
        let mut open: Vec<Bracket> = Vec::new();
        while let Some(next) = self.rest().chars().next() {
            let rest = self.rest();
            match next {
                '#' | '/' if next == '#' || rest.starts_with("//") => {
                    fill(out, ' ', self.take(rest.find('\n').unwrap_or(rest.len())));
                }
                '/' if rest.starts_with("/*") => {
                    let length = rest[2..].find("*/").map(|end| end + 4);
                    let unclosed = || self.error("this comment is never closed", self.at);
                    fill(out, ' ', self.take(length.ok_or_else(unclosed)?));
                }
                '\r' if rest.starts_with("\r\n") => fill(out, ' ', self.take(1)),
                '\n' if open.last().map_or(no_lines, |bracket| bracket.ignores_lines) => {
                    fill(out, ' ', self.take(1));
                }
                '"' | '<' if next == '"' || rest.starts_with("<<") => {
                    let start = self.at;
                    self.string(depth + open.len())?;
                    push_plain_string(out, &self.text[start..self.at]);
                }
                '(' | '[' | '{' => {
                    self.check_depth(depth + open.len())?;
                    let closer = if next == '(' { b')' } else { next as u8 + 2 };
                    let (ignores_lines, key_start) = (next != '{', Some(out.len() + 1));
                    let keys = HashSet::new();
                    open.push(Bracket { at: self.at, closer, ignores_lines, key_start, keys });
                    out.push_str(self.take(1));
                }
                '\n' | ',' => {
                    out.push_str(self.take(1));
                    open.last_mut().into_iter().for_each(|it| it.key_start = Some(out.len()));
                }
                '=' | ':' => {
                    open.last_mut().into_iter().for_each(|it| it.make_key_unique(out));
                    out.push_str(self.take(1));
                }
                '}' if open.is_empty() => return Ok(()),
                ')' | ']' | '}' => match open.pop() {
                    Some(bracket) if bracket.closer == next as u8 => out.push_str(self.take(1)),
                    Some(bracket) => return Err(self.mismatch(&bracket, next)),
                    None => {
                        return Err(self.error(format!("this `{next}` closes nothing"), self.at));
                    }
                },
                '0'..='9' => {
                    let number = self.take(number_length(rest));
                    if number.parse::<f64>().is_ok_and(f64::is_finite) {
                        out.push_str(number);
                    } else {
                        fill(out, '0', number);
                    }
                }
                _ if starts_name(next) => {
                    let name = self.take(name_length(rest));
                    // A block may have an argument that is named `for`.
                    if name == "for"
                        && out.trim_end().ends_with('{')
                        && self.rest().trim_start().starts_with(starts_name)
                        && let Some(bracket) = open.last_mut()
                    {
                        bracket.ignores_lines = true;
                    }
                    out.push_str(name);
                }
                '\'' | '“' | '”' | '‘' | '’' | '`' => {
                    return Err(self
                        .error(format!("a string can't be quoted with {next}"), self.at)
                        .with_help("use straight double quotes: \"text\""));
                }
                '\0' => {
                    return Err(self
                        .error("this file holds a NUL character", self.at)
                        .with_help("if it is UTF-16, save it as UTF-8"));
                }
                _ => out.push_str(self.take(next.len_utf8())),
            }
        }
        open.last().map_or(Ok(()), |bracket| {
            Err(self
                .error("this bracket is never closed", bracket.at)
                .with_help(format!("add the missing `{}`", char::from(bracket.closer))))
        })
    }

    fn mismatch(&self, bracket: &Bracket, found: char) -> SourceError {
        let (line, _) = self.source.span(bracket.at..bracket.at).position().unwrap_or_default();
        self.error(format!("expected `{}`, found `{found}`", char::from(bracket.closer)), self.at)
            .with_help(format!("a bracket from line {line} is still open"))
    }

    /// Scans a quoted string or a heredoc, from its first character.
    pub fn string(&mut self, depth: usize) -> Result<(Style<'a>, Vec<Piece>), SourceError> {
        let start = self.at;
        let style = if self.rest().starts_with('"') {
            self.at += 1;
            Style::Quoted
        } else {
            let indented = self.rest().starts_with("<<-");
            self.at += 2 + usize::from(indented);
            let marker = self.take(name_length(self.rest()));
            let line_break = ["\n", "\r\n"].into_iter().find(|end| self.rest().starts_with(end));
            match line_break {
                Some(line_break) if !marker.is_empty() => self.at += line_break.len(),
                _ => {
                    let message = "a heredoc starts with `<<NAME` and then a line break";
                    return Err(self.error(message, start));
                }
            }
            Style::Heredoc { marker, indented }
        };
        Ok((style, self.pieces(style, start, depth)?))
    }

    /// Scans a template's content and its closer. `opener` is where to point if there is none.
    pub fn pieces(
        &mut self,
        style: Style,
        opener: usize,
        depth: usize,
    ) -> Result<Vec<Piece>, SourceError> {
        let mut pieces = Vec::new();
        let mut starts_line = true;
        loop {
            let rest = self.rest();
            match style {
                Style::Quoted if rest.starts_with('"') => {
                    self.at += 1;
                    return Ok(pieces);
                }
                Style::Quoted if rest.is_empty() || rest.starts_with(['\r', '\n']) => {
                    return Err(self
                        .error("this string is not closed on its line", opener)
                        .with_help("write a line break as \\n, or use a heredoc"));
                }
                Style::Heredoc { marker, .. } if rest.is_empty() => {
                    return Err(self
                        .error("this heredoc is never closed", opener)
                        .with_help(format!("end it with `{marker}` on a line of its own")));
                }
                Style::Heredoc { marker, .. } if starts_line => {
                    let line = rest.split('\n').next().unwrap_or(rest).trim_end();
                    if line.trim_start() == marker {
                        self.at += line.len();
                        return Ok(pieces);
                    }
                }
                Style::Bare if rest.is_empty() => return Ok(pieces),
                _ => {}
            }
            if rest.starts_with("${") || rest.starts_with("%{") {
                pieces.push(self.sequence(depth)?);
                starts_line = false;
            } else {
                let start = self.at;
                starts_line = self.take(text_length(rest, style == Style::Quoted)).ends_with('\n');
                pieces.push(Piece::Text(start..self.at));
            }
        }
    }

    fn sequence(&mut self, depth: usize) -> Result<Piece, SourceError> {
        self.check_depth(depth)?;
        let start = self.at;
        let directive = self.take(2) == "%{";
        let strips_before = self.rest().starts_with('~');
        self.at += usize::from(strips_before);
        let inner_start = self.at;
        let mut inner = String::new();
        self.code(&mut inner, true, depth + 1)?;
        if self.rest().is_empty() {
            return Err(self.error("this is never closed", start).with_help("add the missing `}`"));
        }
        let strips_after = inner.ends_with('~');
        let inner = inner_start..self.at - usize::from(strips_after);
        self.at += 1;
        let strips = (strips_before, strips_after);
        Ok(Piece::Sequence { whole: start..self.at, inner, directive, strips })
    }
}

fn fill(out: &mut String, filler: char, replaced: &str) {
    out.extend(std::iter::repeat_n(filler, replaced.len()));
}

/// Strings that differ stay different, so that few keys need another name.
fn push_plain_string(out: &mut String, written: &str) {
    let Some(content) = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        out.push('"');
        out.extend(std::iter::repeat_n('_', written.len().saturating_sub(2)));
        return out.push('"');
    };
    out.push('"');
    out.extend(content.chars().map(|character| match character {
        '"' => '\u{1}',
        '\\' => '\u{2}',
        '{' => '\u{3}',
        '\r' | '\n' => '\u{4}',
        other => other,
    }));
    out.push('"');
}

fn starts_name(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

pub(super) fn name_length(text: &str) -> usize {
    text.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-')).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digits_from = |at: usize| bytes.iter().skip(at).take_while(|b| b.is_ascii_digit()).count();
    let mut length = digits_from(0);
    if bytes.get(length) == Some(&b'.') && digits_from(length + 1) > 0 {
        length += 1 + digits_from(length + 1);
    }
    if matches!(bytes.get(length), Some(b'e' | b'E')) {
        let exponent = length + 1 + usize::from(matches!(bytes.get(length + 1), Some(b'+' | b'-')));
        if digits_from(exponent) > 0 {
            length = exponent + digits_from(exponent);
        }
    }
    length
}

/// The length of the literal text at the start of a template's rest.
fn text_length(text: &str, quoted: bool) -> usize {
    let mut rest = text.as_bytes();
    loop {
        rest = match rest {
            [b'$', b'$', b'{', after @ ..] | [b'%', b'%', b'{', after @ ..] => after,
            [b'\\', b'"' | b'\\', after @ ..] if quoted => after,
            [] | [b'$' | b'%', b'{', ..] => return text.len() - rest.len(),
            [b'"' | b'\r' | b'\n', ..] if quoted => return text.len() - rest.len(),
            [b'\n', after @ ..] => return text.len() - after.len(),
            [_, after @ ..] => after,
        };
    }
}
