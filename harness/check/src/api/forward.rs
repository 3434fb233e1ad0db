//! Passes a request on to the real API. Only a run that records has any of this.

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, CONNECTION, HOST, PROXY_AUTHORIZATION, TRANSFER_ENCODING};
use http::{Request, Response, Uri};
use http_body_util::{BodyExt, Full, Limited};
use hyper_util::rt::TokioIo;
use rustls::{ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

use super::exchange::{ApiRequest, MAX_BODY_BYTES};

type Failure = Box<dyn Error + Send + Sync>;

/// Where requests may go.
#[derive(Clone, Debug)]
pub enum Upstream {
    /// With `--live`.
    Anywhere,
    /// With `--allow-port`.
    Loopback(Vec<u16>),
}

pub(super) struct Destination {
    uri: Uri,
    host: String,
    port: u16,
}

impl Upstream {
    pub(super) fn destination(&self, request: &ApiRequest) -> Option<Destination> {
        let uri: Uri = request.url.parse().ok()?;
        let port =
            uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
        let host = uri.host()?.trim_matches(['[', ']']).to_owned();
        let is_loopback =
            host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let is_allowed = match self {
            Self::Anywhere => true,
            Self::Loopback(ports) => is_loopback && ports.contains(&port),
        };
        is_allowed.then_some(Destination { uri, host, port })
    }
}

impl Destination {
    pub async fn fetch(self, request: ApiRequest) -> Result<Response<Bytes>, Failure> {
        let stream = TcpStream::connect((self.host.as_str(), self.port)).await?;
        if self.uri.scheme_str() != Some("https") {
            return self.exchange(stream, request).await;
        }
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        let config = ClientConfig::builder_with_provider(
            rustls::crypto::aws_lc_rs::default_provider().into(),
        )
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
        let connector = tokio_rustls::TlsConnector::from(Arc::new(config));
        let stream = connector.connect(self.host.clone().try_into()?, stream).await?;
        self.exchange(stream, request).await
    }

    async fn exchange(
        &self,
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        ApiRequest { method, mut headers, body, .. }: ApiRequest,
    ) -> Result<Response<Bytes>, Failure> {
        // A compressed reply could be neither read nor masked. `identity` may be signed.
        if headers.get(ACCEPT_ENCODING).is_some_and(|value| value != "identity") {
            headers.remove(ACCEPT_ENCODING);
        }
        for name in [CONNECTION, PROXY_AUTHORIZATION, TRANSFER_ENCODING] {
            headers.remove(name);
        }
        headers.entry(HOST).or_insert(self.uri.authority().map_or("", |it| it.as_str()).parse()?);
        let target = self.uri.path_and_query().map_or("/", |it| it.as_str());
        let mut request = Request::builder().method(method).uri(target).body(Full::new(body))?;
        *request.headers_mut() = headers;
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        let (mut head, body) = sender.send_request(request).await?.into_parts();
        for name in [CONNECTION, TRANSFER_ENCODING] {
            head.headers.remove(name);
        }
        Ok(Response::from_parts(
            head,
            Limited::new(body, MAX_BODY_BYTES).collect().await?.to_bytes(),
        ))
    }
}
