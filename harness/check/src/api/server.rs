//! Takes direct, proxied and tunnelled connections down to their HTTP requests.

use std::io::{self, Cursor};
use std::os::fd::{AsFd, OwnedFd};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use bytes::Bytes;
use http::{Method, Request, Response};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_rustls::LazyConfigAcceptor;

use super::Site;
use super::delivery::{Body, deliver, whole};
use super::exchange::{ApiRequest, MAX_BODY_BYTES, response};

/// Further connections wait until one closes.
const MAX_CONNECTIONS: usize = 256;
const MAX_STREAMS_PER_CONNECTION: u32 = 16;
const MAX_HEAD: usize = 128 << 10;
/// A body that takes longer, such as an open stream, is answered as far as it came.
const BODY_TIMEOUT: Duration = Duration::from_secs(2);
/// A database or SSH client waits for the server to speak first; closing ends its wait.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(3);
/// Once a provider is known to have such a client.
const SHORT_SILENCE_TIMEOUT: Duration = Duration::from_millis(50);
/// Enough for TLS in a tunnel in TLS, and no endless nesting.
const MAX_LAYERS: u8 = 4;

const TLS_HANDSHAKE: u8 = 0x16;
/// No HTTP/1 method starts as HTTP/2's preface does.
const HTTP2_START: &[u8; 4] = b"PRI ";

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// What is known of a connection from the layers already taken off.
#[derive(Clone)]
struct Route {
    site: Arc<Site>,
    tunnel: Option<http::uri::Authority>,
    encrypted: bool,
    layers: u8,
    socket: Arc<OwnedFd>,
    _slot: Arc<OwnedSemaphorePermit>,
}

pub async fn accept(listener: TcpListener, site: Arc<Site>) {
    let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(slot) = Arc::clone(&slots).acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely out of descriptors, which passes.
            sleep(Duration::from_millis(20)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let Ok(socket) = stream.as_fd().try_clone_to_owned() else { continue };
        let route = Route {
            socket: Arc::new(socket),
            site: Arc::clone(&site),
            tunnel: None,
            encrypted: false,
            layers: 0,
            _slot: Arc::new(slot),
        };
        site.spawn(serve(Box::new(stream), route));
    }
}

/// Boxed because each layer serves the next.
fn serve(
    mut stream: Box<dyn Stream>,
    mut route: Route,
) -> Pin<Box<dyn Future<Output = io::Result<()>> + Send>> {
    Box::pin(async move {
        route.layers += 1;
        if route.layers > MAX_LAYERS {
            return Ok(());
        }
        let mut start = [0; HTTP2_START.len()];
        if route.encrypted {
            // Clients keep spare connections; closing one under them would make a request fail.
            stream.read_exact(&mut start).await?;
        } else {
            let is_known = route.site.has_silent_client.load(Ordering::Relaxed);
            let limit = if is_known { SHORT_SILENCE_TIMEOUT } else { SILENCE_TIMEOUT };
            let Ok(read) = timeout(limit, stream.read_exact(&mut start)).await else {
                // An HTTP client may open a connection and then have no use for it.
                if !route.site.speaks_http.load(Ordering::Relaxed) {
                    route.site.has_silent_client.store(true, Ordering::Relaxed);
                    route.site.turn_away();
                }
                return Ok(());
            };
            read?;
        }
        let (reader, writer) = tokio::io::split(stream);
        let stream = tokio::io::join(Cursor::new(start).chain(reader), writer);
        match start {
            [TLS_HANDSHAKE, ..] => serve_tls(stream, route).await,
            _ if starts_like_a_method(start) => {
                serve_http(stream, route, &start == HTTP2_START).await.map_err(io::Error::other)
            }
            _ => {
                route.site.turn_away();
                Ok(())
            }
        }
    })
}

/// HTTP/2's preface does too.
fn starts_like_a_method(start: [u8; 4]) -> bool {
    let [letters @ .., last] = start;
    letters.iter().all(u8::is_ascii_uppercase) && (last.is_ascii_uppercase() || last == b' ')
}

async fn serve_tls(stream: impl Stream + 'static, route: Route) -> io::Result<()> {
    let handshake = LazyConfigAcceptor::new(Default::default(), stream).await?;
    let hello = handshake.client_hello();
    let tunnel_host = route.tunnel.as_ref().map(|to| to.host().trim_matches(['[', ']']));
    let host = hello.server_name().or(tunnel_host).unwrap_or("localhost");
    let server = route.site.authority.server_for(host).map_err(io::Error::other)?;
    let stream = handshake.into_stream(server).await?;
    serve(Box::new(stream), Route { encrypted: true, ..route }).await
}

async fn serve_http(stream: impl Stream + 'static, route: Route, http2: bool) -> hyper::Result<()> {
    let stream = TokioIo::new(stream);
    let service = service_fn(move |request| handle(request, route.clone()));
    if http2 {
        http2::Builder::new(TokioExecutor::new())
            .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
            .auto_date_header(false)
            .serve_connection(stream, service)
            .await
    } else {
        // Without a date, a provider that quotes the response says the same on each run.
        http1::Builder::new()
            .max_buf_size(MAX_HEAD)
            .half_close(true)
            .auto_date_header(false)
            .serve_connection(stream, service)
            .with_upgrades()
            .await
    }
}

async fn handle(request: Request<Incoming>, route: Route) -> io::Result<Response<Body>> {
    // SDKs retry a refused CONNECT, so the refusal has to come from inside the tunnel.
    if request.method() == Method::CONNECT {
        let site = Arc::clone(&route.site);
        let route = Route { tunnel: request.uri().authority().cloned(), encrypted: false, ..route };
        site.spawn(async move {
            let tunnel = hyper::upgrade::on(request).await.map_err(io::Error::other)?;
            serve(Box::new(TokioIo::new(tunnel)), route).await
        });
        return Ok(Response::default());
    }
    let (head, body) = request.into_parts();
    let body = read(body).await;
    route.site.speaks_http.store(true, Ordering::Relaxed);
    route.site.has_silent_client.store(false, Ordering::Relaxed);
    let count = || route.site.count.fetch_add(1, Ordering::Relaxed);
    let Some(body) = body else {
        count();
        let message = format!("provider-check takes bodies of up to {} MiB", MAX_BODY_BYTES >> 20);
        return Ok(whole(response(413, [], message)));
    };
    let url = absolute_url(&head, &route);
    let request = ApiRequest { url, method: head.method, headers: head.headers, body };
    let session = Arc::clone(&route.site.session());
    if let Some(reply) = session.log_in(&request) {
        return Ok(whole(reply));
    }
    count();
    // Closing a socket that may not linger resets it.
    deliver(&session, request).await.inspect_err(|_| {
        _ = rustix::net::sockopt::set_socket_linger(&route.socket, Some(Duration::ZERO));
    })
}

/// Gives nothing for a body over the limit. That is read to its end too: answering in mid-upload
/// would give the client a broken pipe, which it retries.
async fn read(mut body: Incoming) -> Option<Bytes> {
    let mut bytes = Some(Vec::new());
    let reading = async {
        while let Some(Ok(frame)) = body.frame().await {
            let data = frame.into_data().unwrap_or_default();
            bytes.take_if(|bytes| bytes.len() + data.len() > MAX_BODY_BYTES);
            bytes.iter_mut().for_each(|bytes| bytes.extend_from_slice(&data));
        }
    };
    _ = timeout(BODY_TIMEOUT, reading).await;
    bytes.map(Bytes::from)
}

fn absolute_url(head: &http::request::Parts, route: &Route) -> String {
    if head.uri.scheme().is_some() {
        return head.uri.to_string();
    }
    let named = head.headers.get(http::header::HOST).and_then(|host| host.to_str().ok());
    let host = named.or(route.tunnel.as_ref().map(|to| to.as_str())).unwrap_or("localhost");
    format!("{}://{host}{}", if route.encrypted { "https" } else { "http" }, head.uri)
}
