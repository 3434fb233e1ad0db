//! A request, and what became of it.

use bytes::Bytes;
use cty::{Type, Value};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Response, StatusCode};
use serde_json::Value as Json;

use crate::model::script::{Content, Edit, Fault};
use crate::model::{Operation, Rpc};

/// Of a request or a reply.
pub const MAX_BODY_BYTES: usize = 32 << 20;
const MAX_SHOWN_BYTES: usize = 300;

/// All of it may hold the user's secrets.
#[derive(Clone)]
pub struct ApiRequest {
    pub method: Method,
    /// Absolute, as the provider meant it.
    pub url: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl ApiRequest {
    /// As in `GET /objects/1`.
    pub fn line(&self) -> String {
        format!("{} {}", self.method, self.path())
    }

    pub fn path(&self) -> &str {
        let after_scheme = self.url.split_once("://").map_or(&*self.url, |(_, rest)| rest);
        let target = after_scheme.find('/').map_or("/", |start| &after_scheme[start..]);
        target.split('?').next().unwrap_or(target)
    }

    /// As a scenario's expressions see it.
    pub fn to_value(&self) -> Value {
        Value::object(self.fields())
    }

    pub fn fields(&self) -> [(&'static str, Value); 6] {
        let text = |bytes: &[u8]| Value::string(&*String::from_utf8_lossy(bytes));
        let headers =
            self.headers.iter().map(|(name, value)| (name.as_str(), text(value.as_bytes())));
        [
            ("method", Value::string(self.method.as_str())),
            ("url", Value::string(self.url.as_str())),
            ("path", Value::string(self.path())),
            ("headers", Value::map(Type::String, headers)),
            ("body", text(&self.body)),
            ("json", cty::json::decode_untyped(&self.body).unwrap_or(Value::Null(Type::Dynamic))),
        ]
    }

    /// The scheme and the host.
    pub fn origin(&self) -> String {
        Vec::from_iter(self.url.split('/').take(3)).join("/")
    }

    /// Empty if there is none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// The parts of the path, without their percent-encoding.
    pub fn segments(&self) -> impl Iterator<Item = String> {
        let parts = self.path().split('/').filter(|part| !part.is_empty());
        parts
            .map(|part| percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned())
    }
}

/// Where a reply came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// Nothing had an answer, so the stand-in turned the request down.
    Refused,
    /// A route or a store of the user's.
    Scripted,
    Recorded,
    /// The user's own server, while it is recorded.
    Real,
    /// The simulator made it up, now or when a reproducer was written.
    Simulated,
    /// We made it up to see what the provider does: a failure, an empty success, or with an
    /// `Edit` the user's reply after that change.
    Injected(Option<Edit>),
}

#[derive(Clone)]
pub struct Exchange {
    pub request: ApiRequest,
    pub provenance: Provenance,
    /// The call during which it came, and that call's step.
    pub rpc: Option<Rpc>,
    pub step: usize,
    pub operation: Option<Operation>,
    /// Absent while it is being forwarded.
    pub reply: Option<Response<Bytes>>,
    pub fault: Option<Fault>,
    /// The id that a store gave to the object which this request created. Of the simulator's, a part.
    pub created: Option<String>,
    /// If a recording was asked in vain, what it has that comes nearest.
    pub nearest: Option<String>,
}

impl Exchange {
    /// One with no reply yet.
    pub(super) fn new(request: ApiRequest, rpc: Option<Rpc>, step: usize) -> Self {
        let provenance = Provenance::Real;
        Self {
            request,
            provenance,
            rpc,
            step,
            operation: None,
            reply: None,
            fault: None,
            created: None,
            nearest: None,
        }
    }

    /// That of a reply which came whole.
    pub fn status(&self) -> Option<StatusCode> {
        self.reply.as_ref().filter(|_| self.fault.is_none()).map(Response::status)
    }

    pub fn succeeded(&self) -> bool {
        self.status().is_some_and(|status| status.is_success())
    }

    /// Whether it stands for a connection that didn't speak HTTP.
    pub fn is_foreign(&self) -> bool {
        self.request.method == Method::CONNECT
    }

    pub fn is_injected(&self) -> bool {
        matches!(self.provenance, Provenance::Injected(_))
    }

    pub fn is_simulated(&self) -> bool {
        self.provenance == Provenance::Simulated
    }

    /// Whether it is a success whose content we made up.
    pub fn is_invented(&self) -> bool {
        self.succeeded() && (self.is_injected() || self.is_simulated())
    }

    /// Whether it succeeded with JSON that says anything.
    pub(super) fn has_result(&self) -> bool {
        self.succeeded()
            && self.reply_json().is_some_and(|json| match json {
                Json::Object(fields) => !fields.is_empty(),
                Json::Array(items) => !items.is_empty(),
                other => !other.is_null(),
            })
    }

    pub fn reply_json(&self) -> Option<Json> {
        serde_json::from_slice(self.reply.as_ref()?.body()).ok()
    }

    /// The status, or what went wrong.
    pub fn outcome(&self) -> String {
        match (self.fault, self.status()) {
            (Some(fault), _) => fault.name().to_owned(),
            (_, Some(status)) => status.as_u16().to_string(),
            (None, None) => "no answer yet".to_owned(),
        }
    }

    /// As in `GET https://example.test/a -> 404`, without the query's secrets.
    pub fn summary(&self) -> String {
        if self.is_foreign() {
            return "a connection in another protocol than HTTP -> closed".to_owned();
        }
        let url = super::masking::Masker::default().url(&self.request.url);
        format!("{} {url} -> {}", self.request.method, self.outcome())
    }

    /// With each body that is text and short enough. One that is cut could show a part of a secret.
    pub fn summary_with_contents(&self) -> String {
        let mut masker = super::masking::Masker::default();
        masker.learn_headers(&self.request.headers);
        let mut shown =
            |body: &[u8]| match masker.content(body).filter(|_| body.len() <= MAX_SHOWN_BYTES) {
                _ if body.is_empty() => String::new(),
                Some(Content::Json(json)) => format!(" {json}"),
                Some(Content::Text(text)) => format!(" {text}"),
                _ => format!(" ({} bytes)", body.len()),
            };
        let (sent, got) =
            (shown(&self.request.body), shown(self.reply.as_ref().map_or(&[], |it| it.body())));
        let origin = if self.is_simulated() { " (simulated)" } else { "" };
        format!(
            "{} {}{sent} -> {}{origin}{got}",
            self.request.method,
            masker.url(&self.request.url),
            self.outcome()
        )
    }
}

/// Headers that HTTP can't carry are left out.
pub(super) fn response<'h>(
    status: u16,
    headers: impl IntoIterator<Item = (&'h str, &'h str)>,
    body: impl Into<Bytes>,
) -> Response<Bytes> {
    let mut response = Response::new(body.into());
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_GATEWAY);
    for (name, value) in headers {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            response.headers_mut().insert(name, value);
        }
    }
    response
}

pub(super) fn json_response(status: u16, body: &Json) -> Response<Bytes> {
    response(status, [("content-type", "application/json")], body.to_string())
}

#[cfg(test)]
impl ApiRequest {
    pub fn of(line: &str, body: &str) -> Self {
        let (method, path) = line.split_once(' ').unwrap();
        Self {
            method: method.parse().unwrap(),
            url: format!("https://example.test{path}"),
            headers: HeaderMap::new(),
            body: body.to_owned().into(),
        }
    }
}

#[cfg(test)]
impl Exchange {
    /// A GET of step 0 that got this status.
    pub fn with_status(status: u16, provenance: Provenance) -> Self {
        Self { provenance, ..Self::of("GET /a", status, "{}") }
    }

    pub fn of(line: &str, status: u16, reply: &str) -> Self {
        let reply = Some(response(status, [], reply.to_owned()));
        Self { reply, ..Self::new(ApiRequest::of(line, ""), None, 0) }
    }
}
