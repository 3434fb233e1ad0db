//! What the stand-in API answers: a scenario's `api` block, and a recording.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::dialect::Dialect;
use super::secrets::Redactor;

/// The sandbox leads every closed loopback port to the stand-in, so one URL serves all processes.
pub const STAND_IN_URL: &str = "http://127.0.0.1:18080";

/// Routes answer first, then stores, then the recording, then the simulator.
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub routes: Vec<Route>,
    pub stores: Vec<Store>,
    pub recording: Option<PathBuf>,
    /// What `recording` is to hold, for a file that isn't written yet.
    pub unsaved: Option<Arc<Recording>>,
    /// The recording is the simulator's, and no real API's.
    pub is_made_up: bool,
    /// Whether the simulator answers what nothing else does.
    pub simulates: Option<bool>,
    /// Learnt before the scenario is played, unless it is given.
    pub dialect: Option<Arc<Dialect>>,
    /// In a step: each reply has the second text in place of the first.
    pub drift: Option<(String, String)>,
    pub disturbance: Option<Disturbance>,
    /// The scenario is also played once for each way to disturb each of its requests.
    pub injects_faults: bool,
    /// Whether the stand-in answers the log-in requests that nothing else does.
    pub log_in: Option<bool>,
    /// In a template: the step is played against each way in which an API fails.
    pub fails_in_turn: bool,
    /// What `sensitive(..)` marked. The rest holds only constants, which have no marks.
    pub marked: Redactor,
}

impl Script {
    /// One that says nothing but that log-ins are answered.
    pub fn for_log_ins() -> Self {
        Self { log_in: Some(true), ..Self::default() }
    }

    /// Whether it has replies of its own, beyond log-ins and what is made up for any scenario.
    pub fn has_answers(&self) -> bool {
        let is_own = self.recording.is_some() || self.disturbance.is_some();
        !self.routes.is_empty() || !self.stores.is_empty() || (is_own && !self.is_simulated())
    }

    pub fn is_simulated(&self) -> bool {
        self.simulates == Some(true) || self.is_made_up
    }

    /// Whether it only says what the stand-in is not to refuse.
    pub fn is_only_switches(&self) -> bool {
        (self.log_in.is_some() || self.simulates.is_some() || self.is_made_up)
            && !self.has_answers()
    }

    pub fn simulating(self, dialect: Arc<Dialect>) -> Self {
        Self { simulates: Some(true), dialect: Some(dialect), ..self }
    }

    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        let failure = match &self.disturbance {
            Some(Disturbance { effect: Effect::Fail(answer), .. }) => Some(answer),
            _ => None,
        };
        self.routes.iter().flat_map(|route| &route.replies).chain(failure)
    }
}

#[derive(Clone, Debug)]
pub struct Route {
    pub request: RequestPattern,
    pub body: Option<Regex>,
    /// In turn. The last one repeats.
    pub replies: Vec<Answer>,
}

impl Route {
    /// Gives nothing if the text is no pattern.
    pub fn new(request: &str, replies: Vec<Answer>) -> Option<Self> {
        Some(Self { request: RequestPattern::new(request)?, body: None, replies })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// 200 if not given.
    pub status: Option<u16>,
    pub headers: Vec<(String, String)>,
    /// An error status without one gets a body that the client's SDK can read.
    pub body: Option<String>,
    /// Makes the body anew for each request. `body` then has what doesn't depend on that.
    pub formula: Option<Arc<dyn Formula>>,
    pub delay: Duration,
    pub fault: Option<Fault>,
    /// No real API need ever send it, so what rests on it is at most a warning.
    pub made_up: bool,
}

/// An expression for a body, which refers to the request.
pub trait Formula: std::fmt::Debug + Send + Sync {
    /// `request` has what a scenario can see of one.
    fn body(&self, request: &cty::Value) -> Result<String, String>;

    /// The argument's name and expression.
    fn source(&self) -> (&'static str, String);

    /// `change` gets each constant, and whether its name is a secret's.
    fn with_constants(
        &self,
        change: &mut dyn FnMut(&cty::Value, bool) -> cty::Value,
    ) -> Arc<dyn Formula>;
}

impl Answer {
    pub fn of_json(json: &Json) -> Self {
        Self { body: Some(json.to_string()), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Silence,
    Reset,
    Truncate,
}

impl Fault {
    pub const ALL: [Self; 3] = [Self::Silence, Self::Reset, Self::Truncate];

    pub fn name(self) -> &'static str {
        match self {
            Self::Silence => "silence",
            Self::Reset => "reset",
            Self::Truncate => "truncate",
        }
    }
}

/// A REST collection of JSON objects.
#[derive(Clone, Debug)]
pub struct Store {
    pub path: String,
    /// The field that holds an object's id.
    pub id: String,
    pub numeric_ids: bool,
    pub uuid_ids: bool,
    /// What it holds at the start.
    pub objects: Vec<Json>,
}

/// What happens to one request of a scenario, counted from 1.
#[derive(Clone, Debug)]
pub struct Disturbance {
    pub request: usize,
    /// The later requests of its call fail too.
    pub lasts: bool,
    pub effect: Effect,
}

#[derive(Clone, Debug)]
pub enum Effect {
    Fail(Answer),
    /// At a JSON pointer into the reply.
    Change(Edit, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Drop,
    Null,
    Reverse,
}

impl Edit {
    pub const ALL: [Self; 3] = [Self::Drop, Self::Null, Self::Reverse];

    pub fn name(self) -> &'static str {
        match self {
            Self::Drop => "drop",
            Self::Null => "null",
            Self::Reverse => "reverse",
        }
    }
}

/// As in `GET /objects/*`. The method may be left out.
#[derive(Clone, Debug)]
pub struct RequestPattern {
    pub text: String,
    regex: Regex,
}

impl RequestPattern {
    pub fn new(text: &str) -> Option<Self> {
        let (method, target) = text.trim().split_once(' ').unwrap_or(("*", text.trim()));
        let (method, target) = (method.to_uppercase(), target.trim());
        let glob = |part: &str| regex::escape(part).replace(r"\*", "[^ ]*");
        let host = match target.chars().next()? {
            '/' => "[a-z]+://[^/]*",
            _ if target.starts_with('*') || target.contains("://") => "",
            _ => return None,
        };
        let query = if target.contains('?') { "" } else { r"(\?.*)?" };
        let regex = Regex::new(&format!("^{} {host}{}{query}$", glob(&method), glob(target)));
        Some(Self { text: text.to_owned(), regex: regex.ok()? })
    }

    pub fn matches(&self, method: &str, url: &str) -> bool {
        self.regex.is_match(&format!("{method} {url}"))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    pub format_version: u32,
    pub exchanges: Vec<Recorded>,
}

impl Recording {
    pub const FORMAT_VERSION: u32 = 1;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recorded {
    pub method: String,
    pub url: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Content>,
    pub status: u16,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply: Option<Content>,
}

/// A body, in the most readable form that holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    Json(Json),
    Text(String),
    Base64(String),
}

impl Content {
    /// Gives nothing for an empty body.
    pub fn of(body: &[u8]) -> Option<Self> {
        match (serde_json::from_slice(body), str::from_utf8(body)) {
            (Ok(json @ (Json::Object(_) | Json::Array(_))), _) => Some(Self::Json(json)),
            (_, Ok("")) => None,
            (_, Ok(text)) => Some(Self::Text(text.to_owned())),
            (_, Err(_)) => Some(Self::Base64(BASE64_STANDARD.encode(body))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_names_as_much_of_a_request_as_it_likes() {
        let matches =
            |text| RequestPattern::new(text).unwrap().matches("GET", "https://a.test/b/1?c=2");
        assert!(
            ["*", "get /b/*", "/b/1", "GET /b/1?c=*", "https://*.test/*"].into_iter().all(matches)
        );
        assert!(!["POST *", "/b", "/1", "/b/1?d=*", "http://a.test/*"].into_iter().any(matches));
        assert!(RequestPattern::new("GET b").is_none() && RequestPattern::new("").is_none());
    }
}
