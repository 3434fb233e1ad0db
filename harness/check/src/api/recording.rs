//! Makes a recording of a scenario's exchanges, and answers from one.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use http::Response;
use regex::Regex;
use serde_json::Value as Json;

use super::exchange::{ApiRequest, Exchange, response};
use super::masking::Masker;
use crate::model::script::{Content, Recorded, Recording};
use crate::model::secrets::signs::is_secret_name;
use crate::model::vendors::VENDORS;

/// These belong to one connection or one moment.
const PASSING_HEADERS: [&str; 5] =
    ["connection", "content-length", "date", "keep-alive", "transfer-encoding"];

fn is_passing(header: &str) -> bool {
    PASSING_HEADERS.contains(&header) || VENDORS.checksum_headers.iter().any(|it| it == header)
}

/// Comparing texts takes quadratic time.
const MAX_COMPARED_CHARS: usize = 400;

/// UUIDs and times, which a client makes up anew for each run.
static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.%A]+(Z|[+-]\d\d:\d\d)?";
    Regex::new(pattern).expect("the pattern is constant and tested")
});

/// Request headers are never kept: that is where most credentials are.
fn recorded(exchange: &Exchange, masker: &mut Masker) -> Option<Recorded> {
    let (request, reply) = (&exchange.request, exchange.reply.as_ref()?);
    masker.learn_headers(&request.headers);
    masker.learn_headers(reply.headers());
    let headers = reply.headers().iter().filter_map(|(name, value)| {
        let is_kept = !is_secret_name(name.as_str()) && !is_passing(name.as_str());
        Some((name.to_string(), masker.text(value.to_str().ok().filter(|_| is_kept)?)))
    });
    Some(Recorded {
        headers: headers.collect(),
        method: request.method.to_string(),
        url: masker.url(&request.url),
        request: masker.content(&request.body),
        status: reply.status().as_u16(),
        reply: masker.content(reply.body()),
    })
}

pub(super) fn learn(exchanges: &[Exchange], masker: &mut Masker) {
    exchanges.iter().for_each(|exchange| _ = recorded(exchange, masker));
}

pub fn record(exchanges: &[Exchange], mut masker: Masker) -> Recording {
    // A value may turn out to be a secret only after its first use.
    learn(exchanges, &mut masker);
    let exchanges = exchanges.iter().filter_map(|it| recorded(it, &mut masker)).collect();
    Recording { format_version: Recording::FORMAT_VERSION, exchanges }
}

/// A recording that was made with fewer secrets known.
pub fn masked_again(recording: &Recording, mut masker: Masker) -> Recording {
    masker.learn_recording(recording);
    let exchanges = recording.exchanges.iter().map(|it| mask(it, &mut masker)).collect();
    Recording { exchanges, ..*recording }
}

pub(super) fn mask(recorded: &Recorded, masker: &mut Masker) -> Recorded {
    let headers = recorded.headers.iter().map(|(name, it)| (name.clone(), masker.header(name, it)));
    Recorded {
        headers: headers.collect(),
        url: masker.url(&recorded.url),
        request: masker.content(&bytes_of(recorded.request.as_ref())),
        reply: masker.content(&bytes_of(recorded.reply.as_ref())),
        ..recorded.clone()
    }
}

fn bytes_of(content: Option<&Content>) -> Vec<u8> {
    match content {
        None => Vec::new(),
        Some(Content::Json(json)) => json.to_string().into_bytes(),
        Some(Content::Text(text)) => text.clone().into_bytes(),
        Some(Content::Base64(text)) => STANDARD.decode(text).unwrap_or_default(),
    }
}

fn line(method: &str, url: &str, body: Option<&Content>) -> String {
    format!("{method} {url} {}", String::from_utf8_lossy(&bytes_of(body))).trim_end().to_owned()
}

fn lines_of(recording: &Recording) -> Vec<String> {
    recording.exchanges.iter().map(|it| line(&it.method, &it.url, it.request.as_ref())).collect()
}

pub(super) struct Replay {
    recording: Arc<Recording>,
    /// Each request as one line.
    lines: Vec<String>,
    is_used: Vec<bool>,
    /// By a field's name and its masked value, what this run sent there.
    sent: BTreeMap<(String, String), Json>,
}

impl Replay {
    pub fn new(recording: Arc<Recording>) -> Self {
        let lines = lines_of(&recording);
        Self { is_used: vec![false; lines.len()], lines, sent: BTreeMap::new(), recording }
    }

    /// The error shows the request, and below it the recorded one that comes nearest.
    pub fn answer(
        &mut self,
        request: &ApiRequest,
        masker: &mut Masker,
    ) -> Result<Response<Bytes>, String> {
        masker.learn_headers(&request.headers);
        let content = masker.content(&request.body);
        if let (Some(Content::Json(masked)), Ok(sent)) =
            (&content, serde_json::from_slice(&request.body))
        {
            self.note_sent("", masked, &sent);
        }
        let asked = line(request.method.as_str(), &masker.url(&request.url), content.as_ref());
        let chosen = self.choose(&asked).or_else(|| {
            // What this run masks may have been no secret when the recording was made.
            let masked = lines_of(&masked_again(&self.recording, masker.clone()));
            let given = std::mem::replace(&mut self.lines, masked);
            let chosen = self.choose(&asked);
            self.lines = given;
            chosen
        });
        let Some(chosen) = chosen else { return Err(self.nearest(&asked)) };
        let recorded = &self.recording.exchanges[chosen];
        let mut reply = recorded.reply.clone();
        if let Some(Content::Json(json)) = &mut reply {
            self.unmask("", json);
        }
        let headers = recorded.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        Ok(response(recorded.status, headers, bytes_of(reply.as_ref())))
    }

    /// Writes come in their order. A read may come more or less often than it did, but never sees
    /// what only a later write will do.
    fn choose(&mut self, asked: &str) -> Option<usize> {
        let equal = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.lines.len()).filter(|at| same(&self.lines[*at])).collect()
        };
        let mut fitting = equal(&|line| line == asked);
        if fitting.is_empty() {
            let steady = VOLATILE.replace_all(asked, "");
            fitting = equal(&|line| VOLATILE.replace_all(line, "") == steady);
        }
        let is_read = |at: usize| matches!(&*self.recording.exchanges[at].method, "GET" | "HEAD");
        let next_write = (0..self.lines.len()).find(|at| !self.is_used[*at] && !is_read(*at));
        let is_due = |at: usize| !is_read(at) || next_write.is_none_or(|write| at < write);
        let fresh = fitting.iter().find(|at| !self.is_used[**at] && is_due(**at));
        let chosen = *fresh.or(fitting.iter().rfind(|at| self.is_used[**at])).or(fitting.first())?;
        let passed: Vec<_> = (0..chosen).filter(|at| !is_read(chosen) && is_read(*at)).collect();
        passed.into_iter().chain([chosen]).for_each(|at| self.is_used[at] = true);
        Some(chosen)
    }

    fn nearest(&self, asked: &str) -> String {
        let cut = |line: &str| line.chars().take(MAX_COMPARED_CHARS).collect::<String>();
        let asked = cut(asked);
        let nearest = self
            .lines
            .iter()
            .map(|line| cut(line))
            .min_by_key(|it| strsim::levenshtein(it, &asked));
        format!(
            "sent:    {asked}\nnearest: {}",
            nearest.as_deref().unwrap_or("the recording is empty")
        )
    }

    fn note_sent(&mut self, name: &str, masked: &Json, sent: &Json) {
        match (masked, sent) {
            (Json::Object(masked), _) => {
                masked.iter().for_each(|(name, item)| self.note_sent(name, item, &sent[name]));
            }
            (Json::Array(masked), Json::Array(sent)) => {
                masked.iter().zip(sent).for_each(|(item, sent)| self.note_sent(name, item, sent));
            }
            _ if masked != sent => {
                _ = self.sent.insert((name.to_owned(), masked.to_string()), sent.clone())
            }
            _ => {}
        }
    }

    /// An API echoes a secret that it was sent, and a provider relies on that.
    fn unmask(&self, name: &str, json: &mut Json) {
        match json {
            Json::Object(fields) => {
                fields.iter_mut().for_each(|(name, item)| self.unmask(name, item))
            }
            Json::Array(items) => items.iter_mut().for_each(|item| self.unmask(name, item)),
            _ => {
                if let Some(sent) = self.sent.get(&(name.to_owned(), json.to_string())) {
                    json.clone_from(sent);
                }
            }
        }
    }
}
