use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use bytes::Bytes;
use http_body_util::Empty;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::refusal::REFUSAL;
use super::*;

mod scripts;

fn stand_in() -> StandIn {
    StandIn::start(Authority::new().unwrap()).unwrap()
}

fn connect(api: &StandIn) -> TcpStream {
    TcpStream::connect(api.access().address).unwrap()
}

fn encrypt(api: &StandIn, host: &str, stream: TcpStream) -> impl Read + Write + use<> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(api.access().ca_pem.as_bytes()).unwrap()).unwrap();
    let config =
        ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
    let client = ClientConnection::new(config.into(), host.to_owned().try_into().unwrap());
    StreamOwned::new(client.unwrap(), stream)
}

/// Sends a request line with its headers, and gives the response's head and body.
fn exchange(stream: &mut (impl Read + Write), head: &str, body: &[u8]) -> (String, String) {
    let head = format!("{head}\r\nContent-Length: {}\r\n\r\n", body.len());
    stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert_ne!(reader.read_line(&mut head).unwrap(), 0, "closed after {head:?}");
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    (head, String::from_utf8_lossy(&body).into())
}

fn assert_refused(stream: &mut (impl Read + Write), request: &str) -> String {
    let (head, body) = exchange(stream, request, b"");
    assert!(head.starts_with("HTTP/1.1 400 "), "{head}");
    assert!(body.contains(REFUSAL), "{body}");
    body
}

fn urls(api: &StandIn) -> Vec<String> {
    let seen = std::mem::replace(&mut *api.site.session(), Session::new(Setup::default()).into());
    seen.since(0).into_iter().map(|exchange| exchange.request.url).collect()
}

#[test]
fn refuses_direct_and_proxied_requests() {
    let api = stand_in();
    let mut stream = connect(&api);
    assert_refused(&mut stream, "GET /a?b=1 HTTP/1.1\r\nHost: localhost:81");
    assert_refused(&mut stream, "GET http://api.test/c HTTP/1.1\r\nHost: api.test");
    assert_eq!(urls(&api), ["http://localhost:81/a?b=1", "http://api.test/c"]);
    assert_eq!((urls(&api).len(), api.request_count()), (0, 2));
}

#[test]
fn refuses_inside_a_tunnel_under_the_asked_name() {
    let api = stand_in();
    for (host, name) in [("a.test", "a.test"), ("192.0.2.1", "192.0.2.1"), ("[fd00::1]", "fd00::1")]
    {
        let mut stream = connect(&api);
        let (head, _) = exchange(&mut stream, &format!("CONNECT {host}:443 HTTP/1.1"), b"");
        assert!(head.starts_with("HTTP/1.1 200 "), "{head}");
        let request = format!("GET /x HTTP/1.1\r\nHost: {host}");
        assert_refused(&mut encrypt(&api, name, stream), &request);
        assert_eq!(urls(&api), [format!("https://{host}/x")]);
    }
}

#[test]
fn refuses_direct_tls() {
    let api = stand_in();
    for host in ["localhost", "127.0.0.1"] {
        assert_refused(&mut encrypt(&api, host, connect(&api)), "GET / HTTP/1.1");
    }
}

#[test]
fn answers_in_the_dialect_of_the_request() {
    let api = stand_in();
    let form = "Content-Type: application/x-www-form-urlencoded";
    for (headers, expected) in [
        ("Accept: */*", r#""error":{"#),
        ("Content-Type: application/x-amz-json-1.1", r#""__type":"#),
        ("Accept: application/json, application/xml", r#""kind":"Status""#),
        (form, r#""error":"invalid_request""#),
        (&format!("{form}\r\nAuthorization: AWS4-HMAC-SHA256 x"), "<Errors><Error><Code>"),
        ("Authorization: AWS4-HMAC-SHA256 Credential=a/1/r/s3/aws4_request", "<Error><Code>"),
        ("Content-Type: text/xml", "<?xml"),
        ("Content-Type: application/cbor\r\nSmithy-Protocol: rpc-v2-cbor", "x\u{6}__type"),
    ] {
        let body = assert_refused(&mut connect(&api), &format!("POST / HTTP/1.1\r\n{headers}"));
        assert!(body.contains(expected), "{headers}: {body}");
    }
}

#[test]
fn refuses_grpc_with_a_status_that_is_not_retried() {
    let api = stand_in();
    let response = runtime().unwrap().block_on(async {
        let stream = TokioIo::new(tokio::net::TcpStream::connect(api.address).await.unwrap());
        let handshake = hyper::client::conn::http2::handshake(TokioExecutor::new(), stream);
        let (mut client, connection) = handshake.await.unwrap();
        tokio::spawn(connection);
        let call =
            http::Request::post("http://a.test/S/M").header("content-type", "application/grpc");
        client.send_request(call.body(Empty::<Bytes>::new()).unwrap()).await.unwrap()
    });
    assert_eq!(response.headers()["grpc-status"], "3");
    assert_eq!(response.headers()["grpc-message"], REFUSAL);
}

#[test]
fn a_long_upload_is_refused_and_the_connection_goes_on() {
    let api = stand_in();
    let mut stream = connect(&api);
    let (head, _) = exchange(&mut stream, "PUT / HTTP/1.1", &vec![7; 1 << 20]);
    assert!(head.starts_with("HTTP/1.1 400 "), "{head}");
    assert_refused(&mut stream, "GET / HTTP/1.1");
    assert_eq!(api.request_count(), 2);
}

#[test]
fn closes_connections_of_other_protocols_and_goes_on() {
    let api = stand_in();
    for greeting in [&b"\0\0\0\x08\x04\xd2\x16\x2f"[..], b"\x16\x03\x01\0\x01\xff\xff\xff", b""] {
        let mut stream = connect(&api);
        stream.write_all(greeting).unwrap();
        let _ = stream.read_to_end(&mut Vec::new());
    }
    assert_eq!(
        api.request_count(),
        2,
        "a database's greeting and silence count, broken TLS doesn't"
    );
    assert_refused(&mut connect(&api), "GET / HTTP/1.1");
}

#[test]
fn dropping_it_closes_its_connections() {
    let api = stand_in();
    let mut stream = connect(&api);
    assert_refused(&mut stream, "GET / HTTP/1.1");
    drop(api);
    assert_eq!(stream.read(&mut [0]).unwrap(), 0);
}
