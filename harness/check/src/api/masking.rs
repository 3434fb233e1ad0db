//! Takes credentials and sensitive values out of requests and replies.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::HeaderMap;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use serde_json::Value as Json;

use crate::model::script::Content;
use crate::model::{MASK, Redactor};

/// A shorter value of a secret's field is masked there, but not looked for elsewhere.
const MIN_LEARNT_LENGTH: usize = 6;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are constant and tested")
}

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)passw|passphrase|secret|token|credential|authorization|cookie|session|signature|(api|access|private|client|account|subscription|signing)[_-]?key|^(key|sig|pwd|auth|jwt)$|^x-auth",
    )
});
static ABOUT_A_SECRET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(name|type|url|uri|arn|_at)$"));
/// `name=value` in a query or a form, and `<name>value` in XML.
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:<([\w:.-]+)>([^<]+))|(?:([\w.%-]+)=([^&\s"<]+))"#));

pub(super) fn is_secret_name(name: &str) -> bool {
    SECRET_NAME.is_match(name) && !ABOUT_A_SECRET.is_match(name)
}

/// Masks by a field's name, and by value what it has learnt to be secret.
#[derive(Clone, Default)]
pub struct Masker {
    pub redactor: Redactor,
    /// The user's `redact` patterns.
    pub patterns: Vec<Regex>,
}

impl Masker {
    fn learn(&mut self, secret: &str) {
        if secret.len() >= MIN_LEARNT_LENGTH && secret != MASK {
            self.redactor.add(secret);
        }
    }

    pub(super) fn learn_headers(&mut self, headers: &HeaderMap) {
        let secret = headers.iter().filter(|(name, _)| is_secret_name(name.as_str()));
        for value in secret.filter_map(|(_, value)| value.to_str().ok()) {
            // As in `Bearer VALUE`, `Basic BASE64` and `name=VALUE; Path=/`.
            let token =
                value.split(';').next().and_then(|it| it.rsplit(' ').next()).unwrap_or(value);
            let login = STANDARD.decode(token).ok().and_then(|it| String::from_utf8(it).ok());
            self.learn(token);
            self.learn(token.split_once('=').unwrap_or_default().1);
            self.learn(login.as_deref().and_then(|it| it.split_once(':')).unwrap_or_default().1);
        }
    }

    pub(super) fn url(&mut self, url: &str) -> String {
        let parts = url.split_inclusive(['/', '?', '&', '=']).map(|part| {
            let decoded = percent_decode_str(part).decode_utf8_lossy();
            let masked = self.redactor.redact(&decoded);
            if masked == decoded { part.to_owned() } else { masked }
        });
        let url: String = parts.collect();
        self.text(&url)
    }

    pub(super) fn text(&mut self, text: &str) -> String {
        let text = FIELD.replace_all(text, |field: &Captures<'_>| {
            let parts = field.get(1).zip(field.get(2)).or(field.get(3).zip(field.get(4)));
            let Some((name, value)) = parts else { return field[0].to_owned() };
            let plain = value.as_str().replace('+', " ");
            let plain = percent_decode_str(&plain).decode_utf8_lossy();
            let is_named = is_secret_name(name.as_str());
            if is_named {
                self.learn(value.as_str());
                self.learn(&plain);
            }
            match is_named || self.redactor.hides(&plain) {
                true => format!("{}{MASK}", &field[0][..field[0].len() - value.len()]),
                false => field[0].to_owned(),
            }
        });
        let masked = self.redactor.redact(&text);
        self.patterns.iter().fold(masked, |text, it| it.replace_all(&text, MASK).into_owned())
    }

    pub(super) fn json(&mut self, json: &mut Json, is_secret: bool) {
        match json {
            Json::String(text) if is_secret && !text.is_empty() => {
                self.learn(text);
                *text = MASK.to_owned();
            }
            Json::String(text) => {
                let decoded = STANDARD.decode(&text).ok().and_then(|it| String::from_utf8(it).ok());
                let is_encoded_secret = decoded.is_some_and(|it| self.redactor.hides(&it));
                *text = if is_encoded_secret { MASK.to_owned() } else { self.text(text) };
            }
            Json::Number(number) if self.redactor.hides(&number.to_string()) => *json = 0.into(),
            Json::Array(items) => items.iter_mut().for_each(|item| self.json(item, is_secret)),
            Json::Object(fields) => {
                for (name, item) in fields {
                    let is_inside_secret =
                        is_secret && !ABOUT_A_SECRET.is_match(name) && name != "id";
                    self.json(item, is_inside_secret || (is_secret_name(name) && name != "key"));
                }
            }
            _ => {}
        }
    }

    pub(super) fn content(&mut self, body: &[u8]) -> Option<Content> {
        if let Ok(mut json @ (Json::Object(_) | Json::Array(_))) = serde_json::from_slice(body) {
            self.json(&mut json, false);
            return Some(Content::Json(json));
        }
        match str::from_utf8(body) {
            Ok("") => None,
            Ok(text) => Some(Content::Text(self.text(text))),
            Err(_) => {
                let chunks = body.utf8_chunks();
                let parts = chunks.flat_map(|it| {
                    [self.redactor.redact(it.valid()).into_bytes(), it.invalid().to_vec()]
                });
                Some(Content::Base64(STANDARD.encode(parts.flatten().collect::<Vec<u8>>())))
            }
        }
    }
}
