//! Takes credentials and sensitive values out of requests and replies.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::HeaderMap;
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value as Json;

use crate::model::script::{Content, Recording, Script};
use crate::model::secrets::{STAND_IN, signs, splice};
use crate::model::{MASK, Redactor};

/// A mask that a provider read in a reply and sends back, and what a reproducer has for a secret.
static MASKED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!("%28sensitive%29|{STAND_IN}[0-9]+")).expect("the pattern is constant")
});

/// Masks by a field's name, and by value what it has learnt to be secret.
#[derive(Clone, Default)]
pub struct Masker {
    pub redactor: Redactor,
}

impl Masker {
    fn learn(&mut self, secret: &str) {
        if secret.len() >= signs::MIN_LEARNT_LENGTH {
            self.redactor.add(secret);
        }
    }

    pub(super) fn learn_headers(&mut self, headers: &HeaderMap) {
        let secret = headers.iter().filter(|(name, _)| signs::is_secret_name(name.as_str()));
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

    /// The secrets that the user wrote into an `api` block.
    pub fn learn_script(&mut self, script: &Script) {
        self.redactor.absorb(&script.marked);
        script.routes.iter().for_each(|route| _ = self.url(&route.request.text));
        for answer in script.answers() {
            answer.headers.iter().for_each(|(name, value)| _ = self.header(name, value));
            answer.formula.iter().for_each(|formula| _ = self.text(&formula.source().1));
            answer.body.iter().for_each(|body| _ = self.content(body.as_bytes()));
        }
        for object in script.stores.iter().flat_map(|store| &store.objects) {
            self.json(&mut object.clone(), "", false);
        }
    }

    /// Those of a recording that was edited, or made with fewer secrets known.
    pub fn learn_recording(&mut self, recording: &Recording) {
        recording.exchanges.iter().for_each(|it| _ = super::recording::mask(it, self));
    }

    pub(super) fn header(&mut self, name: &str, value: &str) -> String {
        let secret = Vec::from_iter(signs::secret_of_header(name, value));
        secret.iter().for_each(|part| self.learn(&value[part.clone()]));
        self.text(&splice(value, secret, |_| MASK.to_owned()))
    }

    pub(super) fn url(&mut self, url: &str) -> String {
        self.text(url)
    }

    pub(super) fn text(&mut self, text: &str) -> String {
        let mut parts = signs::named_values_in(text);
        parts.extend(signs::credentials_in(text));
        for part in &parts {
            let value = &text[part.clone()];
            self.learn(value);
            self.learn(&percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy());
        }
        parts.extend(self.redactor.find(text));
        parts.extend(MASKED.find_iter(text).map(|found| found.range()));
        splice(text, parts, |_| MASK.to_owned())
    }

    /// `name` is that of the nearest field.
    fn json(&mut self, json: &mut Json, name: &str, is_secret: bool) {
        match json {
            Json::String(text) if is_secret && !text.is_empty() => {
                self.learn(text);
                *text = MASK.to_owned();
            }
            Json::String(text) => *text = self.text(text),
            Json::Number(number) => {
                let digits = number.to_string();
                if (is_secret && !signs::is_measure(name)) || self.redactor.hides(&digits) {
                    self.learn(&digits);
                    *json = 0.into();
                }
            }
            Json::Array(items) => items.iter_mut().for_each(|it| self.json(it, name, is_secret)),
            Json::Object(fields) => {
                let secret = signs::secret_fields(fields, is_secret);
                for ((name, mut item), is_secret) in std::mem::take(fields).into_iter().zip(secret)
                {
                    self.json(&mut item, &name, is_secret);
                    fields.insert(self.key(name), item);
                }
            }
            _ => {}
        }
    }

    fn key(&self, name: String) -> String {
        if signs::is_plain_name(&name) {
            return name;
        }
        splice(&name, self.redactor.find(&name), |_| MASK.to_owned())
    }

    pub(super) fn content(&mut self, body: &[u8]) -> Option<Content> {
        match Content::of(body)? {
            Content::Json(mut json) => {
                self.json(&mut json, "", false);
                Some(Content::Json(json))
            }
            Content::Text(text) => Some(Content::Text(self.text(&text))),
            Content::Base64(_) => {
                let chunks = body.utf8_chunks();
                let parts = chunks
                    .flat_map(|it| [self.text(it.valid()).into_bytes(), it.invalid().to_vec()]);
                Some(Content::Base64(STANDARD.encode(parts.flatten().collect::<Vec<u8>>())))
            }
        }
    }
}
