//! The answer: an error that SDKs can parse and don't retry.

use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, Response, StatusCode};
use serde_json::json;

use super::exchange::ApiRequest;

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

pub(super) fn refuse_with(request: &ApiRequest, status: u16) -> Response<Bytes> {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
    let refusal = |content_type, body: Vec<u8>| {
        super::exchange::response(status.as_u16(), [("content-type", content_type)], body)
    };
    match dialect(request) {
        Dialect::Json => refusal("application/json", json_body(request, status)),
        Dialect::Xml => refusal("application/xml", xml_body()),
        Dialect::Cbor => {
            let mut response = refusal("application/cbor", cbor_body());
            set(&mut response, "smithy-protocol", "rpc-v2-cbor");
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
    let header = |name| request.headers.get(name).and_then(|v| v.to_str().ok()).unwrap_or_default();
    let (sent, accepted, signature) = (header(CONTENT_TYPE), header(ACCEPT), header(AUTHORIZATION));
    let mentions = |format| sent.contains(format) || accepted.contains(format);
    let is_aws_query = signature.starts_with("AWS") && sent.contains("x-www-form-urlencoded");
    // A request without a body shows its dialect only by the service it is signed for.
    let is_xml_service = ["s3", "route53", "cloudfront"]
        .iter()
        .any(|service| signature.contains(&format!("/{service}/aws4_request")))
        || request.headers.contains_key("x-ms-version");
    if sent.starts_with("application/grpc") {
        Dialect::Grpc
    } else if sent == "application/cbor" && request.headers.contains_key("smithy-protocol") {
        Dialect::Cbor
    } else if is_aws_query || (!mentions("json") && (mentions("xml") || is_xml_service)) {
        Dialect::Xml
    } else {
        Dialect::Json
    }
}

/// Has the fields that AWS, Google, Azure, Kubernetes and most REST clients look for.
fn json_body(request: &ApiRequest, status: StatusCode) -> Vec<u8> {
    let is_form = request
        .headers
        .get(CONTENT_TYPE)
        .is_some_and(|sent| sent.as_bytes().starts_with(b"application/x-www-form-urlencoded"));
    let body = if is_form {
        // OAuth token endpoints have an `error` of their own shape.
        json!({ "error": "invalid_request", "error_description": REFUSAL, "message": REFUSAL })
    } else {
        json!({
            "__type": CODE,
            "message": REFUSAL,
            "error": { "message": REFUSAL, "status": "INVALID_ARGUMENT" },
            "apiVersion": "v1",
            "kind": "Status",
            "status": "Failure",
            "reason": status.canonical_reason().unwrap_or_default().replace(' ', ""),
        })
    };
    body.to_string().into_bytes()
}

/// S3 and Azure Storage read the top level, AWS's query protocol `Error`, and EC2 `Errors`.
fn xml_body() -> Vec<u8> {
    let fields = format!("<Code>{CODE}</Code><Message>{REFUSAL}</Message>");
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\
         <Error>{fields}<Error>{fields}</Error><Errors><Error>{fields}</Error></Errors></Error>"
    )
    .into_bytes()
}

fn cbor_body() -> Vec<u8> {
    const MAP_OF_TWO: u8 = 0xa2;
    const TEXT_WITH_LENGTH_BYTE: u8 = 0x78;
    let mut body = vec![MAP_OF_TWO];
    for text in ["__type", CODE, "message", REFUSAL] {
        body.extend([TEXT_WITH_LENGTH_BYTE, text.len() as u8]);
        body.extend(text.as_bytes());
    }
    body
}

fn set(response: &mut Response<Bytes>, name: &'static str, value: &'static str) {
    response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
}
