//! Answers the requests with which a client logs in and finds its way, so that it gets to its work.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;
use http::Response;
use regex::bytes::Regex;

use super::exchange::{ApiRequest, response};
use super::responder;
use crate::model::Rpc;
use crate::model::script::Route;
use crate::model::vendors::{self, VENDORS};

/// Each with the patterns for its request and its body.
static USUAL: LazyLock<Vec<(Regex, Regex, &vendors::LogIn)>> = LazyLock::new(|| {
    let compile = |it: &'static vendors::LogIn| {
        Some((Regex::new(&it.request).ok()?, Regex::new(&it.body).ok()?, it))
    };
    VENDORS.log_ins.iter().filter_map(compile).collect()
});

/// A JWT whose claims can be read. Its signature is none.
static TOKEN: LazyLock<String> = LazyLock::new(|| {
    let claims = VENDORS.token_claims.to_string();
    let parts = [r#"{"alg":"RS256","typ":"JWT"}"#, &claims, "made up by provider-check"];
    parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join(".")
});

/// The replies that one provider turned out to need. They come before the usual ones.
#[derive(Clone, Default)]
pub struct LogIns {
    /// A type may send the same request for its own work, so these answer only in configure.
    pub in_configure: Vec<Route>,
    pub in_any_call: Vec<Route>,
}

impl LogIns {
    /// `rpc` is absent where the real CLI makes the calls.
    pub(super) fn answer(&self, request: &ApiRequest, rpc: Option<Rpc>) -> Option<Response<Bytes>> {
        let may_configure = rpc.is_none_or(|rpc| rpc == Rpc::ConfigureProvider);
        let mut routes =
            self.in_configure.iter().filter(|_| may_configure).chain(&self.in_any_call);
        if let Some(route) = routes.find(|route| responder::fits(route, request)) {
            return Some(responder::build(route.replies.first()?, request));
        }
        let usual = usual(request)?;
        let base = request.url.split("/.well-known").next().unwrap_or_default();
        let origin = request.origin();
        let in_json = |text: &str| text.replace('\\', r"\\").replace('"', r#"\""#);
        let body = (usual.reply.to_string().replace("{token}", &TOKEN))
            .replace("{origin}", &in_json(&origin))
            .replace("{base}", &in_json(base));
        let headers = usual.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let status = if usual.creates && !request.method.is_safe() { 201 } else { 200 };
        Some(response(status, headers.chain([("content-type", "application/json")]), body))
    }
}

fn usual(request: &ApiRequest) -> Option<&'static vendors::LogIn> {
    let line = request.line();
    let fits = |(target, body, _): &&(Regex, Regex, _)| {
        target.is_match(line.as_bytes()) && body.is_match(&request.body)
    };
    USUAL.iter().find(fits).map(|(.., log_in)| *log_in)
}

pub(super) fn is_usual_log_in(request: &ApiRequest) -> bool {
    usual(request).is_some()
}

/// Whether it is a usual log-in, or has a path like one.
pub fn may_be_log_in(request: &ApiRequest) -> bool {
    static PATH: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&VENDORS.log_in_path).ok());
    usual(request).is_some()
        || PATH.as_ref().is_some_and(|it| it.is_match(request.path().as_bytes()))
}
