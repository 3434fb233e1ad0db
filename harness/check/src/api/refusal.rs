//! The answer: an error that SDKs can parse and don't retry.

use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, Response, StatusCode};

use super::exchange::ApiRequest;
use crate::model::vendors::VENDORS;

/// In every refusal, so a diagnostic that quotes one can be recognized.
pub const REFUSAL: &str = "refused by provider-check";

const CODE: &str = "RefusedByProviderCheck";
const GRPC_INVALID_ARGUMENT: &str = "3";

#[derive(Clone, Copy)]
enum Dialect {
    Json,
    Xml,
    Cbor,
    Grpc,
}

pub(super) fn refuse(request: &ApiRequest) -> Response<Bytes> {
    refuse_with(request, 400)
}

/// A 404 that clients take for an object's absence.
pub(super) fn absence(request: &ApiRequest, code: &str) -> Response<Bytes> {
    let reword = |body: Bytes| {
        String::from_utf8_lossy(&body).replace(CODE, code).replace(REFUSAL, "not found").into()
    };
    refuse_with(request, 404).map(reword)
}

pub(super) fn wants_xml(request: &ApiRequest) -> bool {
    matches!(dialect(request), Dialect::Xml)
}

pub(super) fn refuse_with(request: &ApiRequest, status: u16) -> Response<Bytes> {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
    let refusal = |content_type, body: Vec<u8>| {
        super::exchange::response(status.as_u16(), [("content-type", content_type)], body)
    };
    match dialect(request) {
        Dialect::Json => refusal("application/json", json_body(request, status)),
        Dialect::Xml => {
            refusal("application/xml", filled_in(&VENDORS.refusals.xml.concat(), status))
        }
        Dialect::Cbor => {
            let mut response = refusal("application/cbor", cbor_body(status));
            let (name, value) = &VENDORS.signs.cbor_header;
            set(&mut response, name, value);
            response
        }
        // gRPC carries its errors in headers, under status 200.
        Dialect::Grpc => {
            let mut response = Response::default();
            set(&mut response, "content-type", "application/grpc");
            set(&mut response, "grpc-status", GRPC_INVALID_ARGUMENT);
            set(&mut response, "grpc-message", REFUSAL);
            response
        }
    }
}

fn dialect(request: &ApiRequest) -> Dialect {
    let [sent, accepted, signature] =
        [CONTENT_TYPE, ACCEPT, AUTHORIZATION].map(|it| request.header(it.as_str()));
    let mentions = |format| sent.contains(format) || accepted.contains(format);
    let signs = &VENDORS.signs;
    let is_xml_form = sent.contains("x-www-form-urlencoded")
        && signs.xml_for_form_schemes.iter().any(|scheme| signature.starts_with(scheme));
    // A request without a body shows its dialect only by the service it is signed for.
    let is_xml_service = signs.xml_scopes.iter().any(|scope| signature.contains(scope))
        || signs.xml_headers.iter().any(|name| request.headers.contains_key(name));
    if sent.starts_with("application/grpc") {
        Dialect::Grpc
    } else if sent == "application/cbor" && request.headers.contains_key(&signs.cbor_header.0) {
        Dialect::Cbor
    } else if is_xml_form || (!mentions("json") && (mentions("xml") || is_xml_service)) {
        Dialect::Xml
    } else {
        Dialect::Json
    }
}

fn json_body(request: &ApiRequest, status: StatusCode) -> Vec<u8> {
    let is_form = request
        .headers
        .get(CONTENT_TYPE)
        .is_some_and(|sent| sent.as_bytes().starts_with(b"application/x-www-form-urlencoded"));
    let bodies = &VENDORS.refusals;
    let template = if is_form { &bodies.json_for_form } else { &bodies.json };
    filled_in(&template.to_string(), status)
}

fn cbor_body(status: StatusCode) -> Vec<u8> {
    const SHORT_MAP: u8 = 0xa0;
    const TEXT_WITH_LENGTH_BYTE: u8 = 0x78;
    let entries = &VENDORS.refusals.cbor;
    let mut body = vec![SHORT_MAP + entries.len() as u8];
    for template in entries.iter().flat_map(|(key, value)| [key, value]) {
        let text = filled_in(template, status);
        body.extend([TEXT_WITH_LENGTH_BYTE, text.len() as u8]);
        body.extend(text);
    }
    body
}

/// Nothing that is filled in needs escaping, in JSON or in XML.
fn filled_in(template: &str, status: StatusCode) -> Vec<u8> {
    let reason = status.canonical_reason().unwrap_or_default().replace(' ', "");
    let text = template.replace("{code}", CODE).replace("{message}", REFUSAL);
    text.replace("{reason}", &reason).into_bytes()
}

fn set(response: &mut Response<Bytes>, name: &'static str, value: &'static str) {
    response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
}
