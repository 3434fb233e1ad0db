//! JSON's tokens, read as Go's `encoding/json` reads them. No crate does: Go repairs invalid
//! UTF-8 and lone surrogates, and stops at the end of the first value.

use std::borrow::Cow;

use crate::decoding::{check_depth, repair_utf8};
use crate::{Error, ErrorKind};

pub(super) enum Token<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    String(Quoted<'a>),
    /// An opening bracket.
    Array,
    /// An opening brace.
    Object,
}

pub(super) struct Quoted<'a> {
    pub text: Cow<'a, str>,
    /// Whether it held invalid UTF-8.
    pub repaired: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    input: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self { input, position: 0 }
    }

    fn rest(&self) -> &'a [u8] {
        self.input.get(self.position..).unwrap_or_default()
    }

    fn peek(&mut self) -> Option<u8> {
        self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
        self.rest().first().copied()
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let count = rest.iter().position(|byte| !wanted(*byte)).unwrap_or(rest.len());
        self.position += count;
        &rest[..count]
    }

    fn eat(&mut self, text: &[u8]) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.position += text.len();
        }
        found
    }

    fn expected(&self, what: &str) -> Error {
        Error::invalid(format!("invalid JSON at byte {}: expected {what}", self.position))
    }

    pub fn punctuation(&mut self, mark: u8) -> Result<(), Error> {
        if self.peek() != Some(mark) {
            return Err(self.expected(&format!("`{}`", char::from(mark))));
        }
        self.position += 1;
        Ok(())
    }

    /// Go's test for trailing data, which a stray closing bracket passes.
    pub fn has_more(&mut self) -> bool {
        !matches!(self.peek(), None | Some(b']' | b'}'))
    }

    pub fn token(&mut self) -> Result<Token<'a>, Error> {
        match self.peek() {
            Some(b'"') => self.string().map(Token::String),
            Some(b'-' | b'0'..=b'9') => self.number().map(Token::Number),
            _ if self.eat(b"null") => Ok(Token::Null),
            _ if self.eat(b"{") => Ok(Token::Object),
            _ if self.eat(b"[") => Ok(Token::Array),
            _ if self.eat(b"true") => Ok(Token::Bool(true)),
            _ if self.eat(b"false") => Ok(Token::Bool(false)),
            _ => Err(self.expected("a value")),
        }
    }

    /// Moves to the next element of an array, or past its end. `count` is how many were read.
    pub fn next_item(&mut self, count: usize) -> Result<bool, Error> {
        self.next_member(count, b']')
    }

    /// Reads the next key of an object and its colon, or moves past the object's end.
    pub fn next_key(&mut self, count: usize) -> Result<Option<Quoted<'a>>, Error> {
        if !self.next_member(count, b'}')? {
            return Ok(None);
        }
        let key = self.string()?;
        self.punctuation(b':')?;
        Ok(Some(key))
    }

    fn next_member(&mut self, count: usize, close: u8) -> Result<bool, Error> {
        if self.peek() == Some(close) {
            self.position += 1;
            return Ok(false);
        }
        if count > 0 {
            self.punctuation(b',')?;
        }
        Ok(true)
    }

    /// Passes over one value, checking its syntax.
    pub fn skip(&mut self) -> Result<(), Error> {
        self.skip_nested(0)
    }

    fn skip_nested(&mut self, brackets: usize) -> Result<(), Error> {
        // A level of a type, or of wrapped values, takes two brackets.
        check_depth(brackets / 2)?;
        let token = self.token()?;
        for count in 0.. {
            match token {
                Token::Array if self.next_item(count)? => self.skip_nested(brackets + 1)?,
                Token::Object if self.next_key(count)?.is_some() => {
                    self.skip_nested(brackets + 1)?
                }
                _ => break,
            }
        }
        Ok(())
    }

    /// go-cty checks the syntax of each member of the outermost value before it looks inside, so
    /// there a syntax error comes before a panic. `self` stands at the start of such a member.
    pub fn prefer_syntax_error(mut self, error: Error) -> Error {
        if error.kind == ErrorKind::CrashesCore {
            self.skip().err().unwrap_or(error)
        } else {
            error
        }
    }

    fn number(&mut self) -> Result<&'a str, Error> {
        let start = self.position;
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits()?;
        }
        if self.eat(b".") {
            self.digits()?;
        }
        if self.eat(b"e") || self.eat(b"E") {
            let _ = self.eat(b"+") || self.eat(b"-");
            self.digits()?;
        }
        str::from_utf8(&self.input[start..self.position]).map_err(|_| self.expected("a number"))
    }

    fn digits(&mut self) -> Result<(), Error> {
        match self.take_while(|byte| byte.is_ascii_digit()) {
            [] => Err(self.expected("a digit")),
            _ => Ok(()),
        }
    }

    fn string(&mut self) -> Result<Quoted<'a>, Error> {
        self.punctuation(b'"')?;
        let mut text = self.plain_run();
        let mut repaired = matches!(text, Cow::Owned(_));
        while !self.eat(b"\"") {
            if !self.eat(b"\\") {
                return Err(self.expected("the end of the string"));
            }
            text.to_mut().push(self.escape().ok_or_else(|| self.expected("an escape sequence"))?);
            let run = self.plain_run();
            repaired |= matches!(run, Cow::Owned(_));
            text.to_mut().push_str(&run);
        }
        Ok(Quoted { text, repaired })
    }

    fn plain_run(&mut self) -> Cow<'a, str> {
        repair_utf8(self.take_while(|byte| byte >= b' ' && byte != b'"' && byte != b'\\'))
    }

    fn escape(&mut self) -> Option<char> {
        let letter = *self.rest().first()?;
        self.position += 1;
        Some(match letter {
            b'"' | b'\\' | b'/' => letter.into(),
            b'b' => '\x08',
            b'f' => '\x0c',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => {
                let unit = self.code_unit()?;
                let character = char::from_u32(unit.into()).or_else(|| self.complete_pair(unit));
                character.unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            _ => return None,
        })
    }

    /// Reads the second half of a surrogate pair, if that is what follows.
    fn complete_pair(&mut self, first: u16) -> Option<char> {
        let mut ahead = *self;
        let second = ahead.eat(b"\\u").then(|| ahead.code_unit())??;
        let character = char::decode_utf16([first, second]).next()?.ok()?;
        *self = ahead;
        Some(character)
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.rest().get(..4)?;
        self.position += 4;
        digits
            .iter()
            .try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16))
    }
}
