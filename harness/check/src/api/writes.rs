//! Tells the requests that change something from those that only ask.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::exchange::ApiRequest;
use super::log_in::is_usual_log_in;
use crate::model::vendors::{Queries, VENDORS};

/// For a query's path, its body and its header.
static SIGNS: LazyLock<[Option<Regex>; 3]> = LazyLock::new(|| {
    let Queries { path, body, header } = &VENDORS.queries;
    [path, body, &header.1].map(|pattern| Regex::new(pattern).ok())
});

/// One that might as well be a query or a log-in is none.
pub fn is_write(request: &ApiRequest) -> bool {
    let header = request.headers.get(&VENDORS.queries.header.0).map(|value| value.as_bytes());
    let parts = [request.path().as_bytes(), &request.body, header.unwrap_or_default()];
    let is_query = SIGNS
        .iter()
        .zip(parts)
        .any(|(sign, part)| sign.as_ref().is_some_and(|it| it.is_match(part)));
    match request.method.as_str() {
        "PUT" | "PATCH" | "DELETE" => true,
        "POST" => !is_query && !is_usual_log_in(request),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_and_log_ins_are_no_writes() {
        for (line, body, expected) in [
            ("POST /items", "{}", true),
            ("POST /tokens", "{}", true),
            ("POST /oauth/clients", r#"{"grant_type":"a"}"#, true),
            ("DELETE /items/list", "", true),
            ("POST /graphql", r#"{"query":"mutation { a }"}"#, true),
            ("POST /", "Action=DeleteQueue", true),
            ("GET /items", "", false),
            ("POST /items/search", "{}", false),
            ("POST /v1/projects/a:getIamPolicy", "{}", false),
            ("POST /graphql", r#"{"query":"query($a:ID!){ a }"}"#, false),
            ("POST /", "Action=DescribeQueues", false),
            ("POST /oauth2/v1/access", "grant_type=password", false),
            ("POST /api/login", "{}", false),
        ] {
            assert_eq!(is_write(&ApiRequest::of(line, body)), expected, "{line} {body}");
        }
    }
}
