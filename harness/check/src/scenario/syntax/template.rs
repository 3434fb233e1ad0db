//! Strings and heredocs: escapes, strip markers, indentation and directives.

use std::ops::Range;
use std::vec::IntoIter;

use cty::{Text, Value};

use super::convert::Converter;
use super::scan::{Piece, Scanner, Style, name_length};
use crate::scenario::{Expr, ExprKind, For, ForOutput, SourceError, Span};

enum Token {
    Text(String),
    Interpolation(Range<usize>),
    Directive(Directive),
}

struct Directive {
    keyword: String,
    /// What follows the keyword.
    rest: Range<usize>,
    span: Span,
}

impl Converter<'_> {
    /// The quoted string or heredoc that fills this range.
    pub fn string(self, range: Range<usize>) -> Result<Expr, SourceError> {
        let (style, pieces) = Scanner::new(self.source, range.clone()).string(0)?;
        self.template(style, pieces, self.source.span(range))
    }

    pub fn bare_template(self) -> Result<Expr, SourceError> {
        let pieces = Scanner::new(self.source, 0..self.source.text.len()).pieces(Style::Bare, 0, 0);
        self.template(Style::Bare, pieces?, self.source.span(0..0))
    }

    fn template(self, style: Style, pieces: Vec<Piece>, span: Span) -> Result<Expr, SourceError> {
        let mut tokens = self.tokens(style, pieces)?;
        if let [Token::Interpolation(only)] = tokens.as_slice() {
            return self.code(only.clone());
        }
        if matches!(style, Style::Heredoc { indented: true, .. }) {
            dedent(&mut tokens);
        }
        match self.parts(&mut tokens.into_iter(), &span)? {
            (template, None) => Ok(template),
            (_, Some(stray)) => {
                Err(SourceError::new(format!("this `{}` ends nothing", stray.keyword), &stray.span))
            }
        }
    }

    fn written(&self, range: Range<usize>) -> &str {
        self.source.text.get(range).unwrap_or("")
    }

    fn tokens(self, style: Style, pieces: Vec<Piece>) -> Result<Vec<Token>, SourceError> {
        let mut tokens = Vec::with_capacity(pieces.len());
        let mut strip_next = false;
        for piece in pieces {
            let token = match piece {
                Piece::Text(range) => {
                    let text = self.unescape(range, style == Style::Quoted)?;
                    let strip = std::mem::take(&mut strip_next);
                    Token::Text(if strip { text.trim_start().to_owned() } else { text })
                }
                Piece::Sequence { whole, inner, directive, strips } => {
                    if let (true, Some(Token::Text(before))) = (strips.0, tokens.last_mut()) {
                        before.truncate(before.trim_end().len());
                    }
                    strip_next = strips.1;
                    if directive {
                        let (keyword, rest) = self.word(inner);
                        let span = self.source.span(whole);
                        Token::Directive(Directive { keyword: keyword.to_owned(), rest, span })
                    } else {
                        Token::Interpolation(inner)
                    }
                }
            };
            tokens.push(token);
        }
        Ok(tokens)
    }

    /// The first name in the range, and what follows it.
    fn word(&self, range: Range<usize>) -> (&str, Range<usize>) {
        let text = self.written(range.clone()).trim_start();
        let (word, rest) = text.split_at(name_length(text));
        (word, range.end - rest.len()..range.end)
    }

    fn unescape(self, range: Range<usize>, quoted: bool) -> Result<String, SourceError> {
        let mut rest = self.written(range.clone());
        let mut text = String::with_capacity(rest.len());
        while let Some(next) = rest.chars().next() {
            let (character, length) = match next {
                '$' | '%' if rest.starts_with("$${") || rest.starts_with("%%{") => (next, 2),
                '\\' if quoted => escape(rest).ok_or_else(|| {
                    let at = range.end - rest.len();
                    SourceError::new("this is not a valid escape", &self.source.span(at..at + 2))
                        .with_help(r#"use \\, \", \n, \r, \t, \uNNNN or \UNNNNNNNN"#)
                })?,
                _ => (next, next.len_utf8()),
            };
            text.push(character);
            rest = &rest[length..];
        }
        Ok(text)
    }

    /// Reads up to the end, or to a directive that ends or divides an outer one.
    fn parts(
        self,
        tokens: &mut IntoIter<Token>,
        span: &Span,
    ) -> Result<(Expr, Option<Directive>), SourceError> {
        let inner = self.deeper(span)?;
        let literal = |text: String| ExprKind::Literal(Value::string(text));
        let (mut parts, mut text, mut end) = (Vec::new(), String::new(), None);
        while let Some(token) = tokens.next() {
            let part = match token {
                Token::Text(more) => {
                    text.push_str(&more);
                    continue;
                }
                Token::Interpolation(range) => self.code(range)?,
                Token::Directive(directive) => match directive.keyword.as_str() {
                    "if" => inner.if_directive(directive, tokens)?,
                    "for" => inner.for_directive(directive, tokens)?,
                    "else" | "endif" | "endfor" => {
                        if !self.written(directive.rest.clone()).trim().is_empty() {
                            let message = format!("nothing may follow `{}`", directive.keyword);
                            return Err(SourceError::new(message, &directive.span));
                        }
                        end = Some(directive);
                        break;
                    }
                    other => {
                        return Err(SourceError::new("this is not a directive", &directive.span)
                            .with_help("write `%%{` for a literal `%{`")
                            .suggesting(other, ["if", "else", "endif", "for", "endfor"]));
                    }
                },
            };
            if let Some(more) = part.as_literal().and_then(Value::as_str) {
                text.push_str(more);
                continue;
            }
            if !text.is_empty() {
                parts.push(literal(std::mem::take(&mut text)).into());
            }
            parts.push(part);
        }
        let kind = if parts.is_empty() {
            literal(text)
        } else {
            parts.extend((!text.is_empty()).then(|| literal(text).into()));
            ExprKind::Template(parts)
        };
        Ok((Expr { kind, span: span.clone() }, end))
    }

    fn if_directive(
        self,
        opener: Directive,
        tokens: &mut IntoIter<Token>,
    ) -> Result<Expr, SourceError> {
        let condition = self.code(opener.rest.clone())?;
        let (then, end) = self.parts(tokens, &opener.span)?;
        let (otherwise, end) = match end {
            Some(divider) if divider.keyword == "else" => self.parts(tokens, &divider.span)?,
            end => (Value::string("").into(), end),
        };
        expect_end(&opener, end, "endif")?;
        let kind = ExprKind::Conditional(Box::new([condition, then, otherwise]));
        Ok(Expr { kind, span: opener.span })
    }

    fn for_directive(
        self,
        opener: Directive,
        tokens: &mut IntoIter<Token>,
    ) -> Result<Expr, SourceError> {
        let (mut value_name, mut rest) = self.word(opener.rest.clone());
        let mut key_name = None;
        if let Some(after) = self.written(rest.clone()).trim_start().strip_prefix(',') {
            key_name = Some(value_name);
            (value_name, rest) = self.word(rest.end - after.len()..rest.end);
        }
        let (keyword, rest) = self.word(rest);
        let is_name = |name: &str| hcl_edit::Ident::try_new(name).is_ok();
        if keyword != "in" || !is_name(value_name) || !key_name.is_none_or(is_name) {
            return Err(SourceError::new("expected `%{ for name in collection }`", &opener.span));
        }
        let collection = self.code(rest)?;
        let (value, end) = self.parts(tokens, &opener.span)?;
        expect_end(&opener, end, "endfor")?;
        let repeat = For {
            key_name: key_name.map(Text::from),
            value_name: value_name.into(),
            collection,
            output: ForOutput::Text,
            value,
            condition: None,
        };
        Ok(Expr { kind: ExprKind::For(Box::new(repeat)), span: opener.span })
    }
}

fn expect_end(opener: &Directive, end: Option<Directive>, want: &str) -> Result<(), SourceError> {
    match end {
        Some(end) if end.keyword == want => Ok(()),
        Some(end) => Err(SourceError::new(format!("expected `%{{ {want} }}`"), &end.span)),
        None => Err(SourceError::new(format!("this has no `%{{ {want} }}`"), &opener.span)),
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let code_point = |length: usize| {
        let digits = text.get(2..length).filter(|digits| !digits.starts_with('+'))?;
        Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, length))
    };
    match text.as_bytes().get(1)? {
        b'n' => Some(('\n', 2)),
        b'r' => Some(('\r', 2)),
        b't' => Some(('\t', 2)),
        b'"' => Some(('"', 2)),
        b'\\' => Some(('\\', 2)),
        b'u' => code_point(6),
        b'U' => code_point(10),
        _ => None,
    }
}

/// Removes the indentation that all lines share. Blank lines neither count nor change.
fn dedent(tokens: &mut [Token]) {
    let mut lines = Vec::new();
    let mut starts_line = true;
    for token in tokens {
        let Token::Text(text) = token else {
            if starts_line {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if starts_line && !(ends_line && text.trim().is_empty()) {
            lines.push(text);
        }
        starts_line = ends_line;
    }
    let indents = lines.iter().map(|line| line.chars().take_while(|c| c.is_whitespace()).count());
    let shared = indents.min().unwrap_or(0);
    for line in lines {
        *line = line.chars().skip(shared).collect();
    }
}
