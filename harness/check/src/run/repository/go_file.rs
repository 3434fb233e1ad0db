//! A file of Go as tokens. It needn't compile, and only its strings and names are of interest.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::model::pattern;
use crate::scenario::{Source, SourceError};

pub struct Token {
    pub range: Range<usize>,
    pub line: usize,
    /// The bracket that it stands in.
    pub parent: Option<usize>,
    /// The token after it, or after all that it opens.
    pub next: usize,
}

pub struct GoFile {
    pub source: Arc<Source>,
    /// With a line feed wherever that ends a statement.
    pub tokens: Vec<Token>,
    /// For each name, the `=`, `:=` and `+=` that give it a value.
    pub assignments: HashMap<String, Vec<usize>>,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Of the token, comment or space that the text starts with. Gives nothing if it never ends.
fn length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let run = |is_in: fn(u8) -> bool| bytes.iter().take_while(|it| is_in(**it)).count();
    Some(match bytes {
        [b'/', b'/', ..] => run(|byte| byte != b'\n'),
        [b'/', b'*', ..] => text[2..].find("*/")? + 4,
        [b'`', ..] => text[1..].find('`')? + 2,
        [quote @ (b'"' | b'\''), ..] => {
            let mut at = 1;
            while bytes.get(at).filter(|it| **it != b'\n')? != quote {
                at += 1 + usize::from(bytes[at] == b'\\');
            }
            at + 1
        }
        [b'0'..=b'9', ..] => run(|byte| is_word(byte) || byte == b'.'),
        [b':' | b'+' | b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
        _ => run(is_word).max(run(|byte| b" \t\r".contains(&byte))).max(1),
    })
}

impl GoFile {
    pub fn read(source: Arc<Source>) -> Result<Self, SourceError> {
        let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::new());
        let (text, mut at, mut line) = (&source.text, 0, 1);
        while at < text.len() {
            let fail = |why| SourceError::new(why, &source.span(at..at + 1));
            let range = at..at + length(&text[at..]).ok_or_else(|| fail("this is never closed"))?;
            let (word, index) = (&text[range.clone()], tokens.len());
            let ends_statement = || {
                let last = tokens.last().map(|it| text.as_bytes()[it.range.end - 1]);
                last.is_some_and(|byte| is_word(byte) || b"\"'`)]}".contains(&byte))
            };
            let is_blank =
                word.trim().is_empty() || word.starts_with("//") || word.starts_with("/*");
            if !is_blank || (word == "\n" && ends_statement()) {
                if matches!(word, ")" | "]" | "}") {
                    let opener: usize = open.pop().ok_or_else(|| fail("this closes nothing"))?;
                    tokens[opener].next = index + 1;
                }
                let parent = open.last().copied();
                tokens.push(Token { range: range.clone(), line, parent, next: index + 1 });
                open.extend(matches!(word, "(" | "[" | "{").then_some(index));
            }
            (at, line) = (range.end, line + word.matches('\n').count());
        }
        if let Some(opener) = open.pop() {
            let span = source.span(tokens[opener].range.clone());
            return Err(SourceError::new("this is never closed", &span));
        }
        let mut file = Self { source, tokens, assignments: HashMap::new() };
        for at in 2..file.tokens.len() {
            let name = at - 1 - usize::from(file.word(at - 1) == "string");
            if matches!(file.word(at), "=" | ":=" | "+=") && file.word(name.wrapping_sub(1)) != "."
            {
                file.assignments.entry(file.word(name).to_owned()).or_default().push(at);
            }
        }
        Ok(file)
    }

    /// Empty outside the file.
    pub fn word(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |it| &self.source.text[it.range.clone()])
    }

    /// The tokens between a bracket and its partner.
    pub fn inside(&self, opener: usize) -> Range<usize> {
        opener + 1..self.tokens[opener].next - 1
    }

    /// Those of the range that stand in none of its brackets.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> + use<'_> {
        let all = std::iter::successors(Some(range.start), |at| Some(self.tokens.get(*at)?.next));
        all.take_while(move |at| *at < range.end.min(self.tokens.len()))
    }

    /// Leaves out parts that are empty.
    pub fn split(&self, range: Range<usize>, separator: &str) -> Vec<Range<usize>> {
        let cuts = self.outermost(range.clone()).filter(|at| self.word(*at) == separator);
        let mut start = range.start;
        let parts = cuts.chain([range.end]).map(|end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|part| !part.is_empty()).collect()
    }

    pub fn expression_from(&self, start: usize) -> Range<usize> {
        let is_end = |at: &usize| matches!(self.word(*at), "," | ";" | "\n" | ")" | "]" | "}");
        start..self.outermost(start..self.tokens.len()).find(is_end).unwrap_or(self.tokens.len())
    }

    /// Gives nothing for a token that is no string.
    pub fn string(&self, token: usize) -> Option<String> {
        let word = self.word(token);
        if let Some(raw) = word.strip_prefix('`') {
            return Some(raw.strip_suffix('`')?.replace('\r', ""));
        }
        let quoted = word.strip_prefix('"')?.strip_suffix('"')?;
        let escape = pattern!(r"\\(?:(x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})|(.))");
        let meaning = |found: &regex::Captures<'_>| match (found.get(1), &found[0]) {
            (Some(code), _) => String::from_iter(
                u32::from_str_radix(&code.as_str()[1..], 16).ok().and_then(char::from_u32),
            ),
            (_, r"\n") => "\n".to_owned(),
            (_, r"\t") => "\t".to_owned(),
            (_, r"\r") => "\r".to_owned(),
            _ => found[2].to_owned(),
        };
        Some(escape.replace_all(quoted, meaning).into_owned())
    }
}
