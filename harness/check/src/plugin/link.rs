//! One HTTP/2 connection to a provider, carrying gRPC messages that are already encoded.

use std::error::Error;
use std::future::Future;
use std::os::fd::{AsFd, OwnedFd};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Poll};

use bytes::{Buf, BufMut, Bytes};
use http::uri::PathAndQuery;
use hyper::body::Incoming;
use hyper::client::conn::http2::{Builder, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::ClientConfig;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, UnixStream};
use tonic::body::Body;
use tonic::client::Grpc;
use tonic::codec::{BufferSettings, Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::{Request, Status, Streaming};

use super::endpoint::Endpoint;
use super::tls::SERVER_NAME;

/// Messages keep their buffer alive, so it starts small.
const FIRST_BUFFER_BYTES: usize = 1024;
const SEND_BATCH_BYTES: usize = 32 * 1024;

pub type ConnectError = Box<dyn Error + Send + Sync>;

pub struct Link {
    client: Grpc<Sender>,
    /// A second handle on the socket, to cut it without a goodbye.
    socket: OwnedFd,
    cut: AtomicBool,
    sender: SendRequest<Body>,
}

impl Link {
    pub async fn connect(
        endpoint: &Endpoint,
        tls: Option<Arc<ClientConfig>>,
    ) -> Result<Self, ConnectError> {
        match endpoint {
            Endpoint::Unix { path, .. } => Self::over(UnixStream::connect(path).await?, tls).await,
            Endpoint::Tcp(address) => {
                let stream = TcpStream::connect(address).await?;
                stream.set_nodelay(true)?;
                Self::over(stream, tls).await
            }
        }
    }

    async fn over(
        stream: impl AsFd + AsyncRead + AsyncWrite + Send + Unpin + 'static,
        tls: Option<Arc<ClientConfig>>,
    ) -> Result<Self, ConnectError> {
        let socket = stream.as_fd().try_clone_to_owned()?;
        let sender = match tls {
            Some(config) => {
                let connector = tokio_rustls::TlsConnector::from(config);
                http2(connector.connect(SERVER_NAME.try_into()?, stream).await?).await?
            }
            None => http2(stream).await?,
        };
        let origin = http::Uri::from_static("http://localhost");
        let client = Grpc::with_origin(Sender(sender.clone()), origin);
        Ok(Self { client, socket, cut: false.into(), sender })
    }

    /// Starts a call. Dropping the stream, or this future, cancels it.
    pub async fn open(
        &self,
        path: PathAndQuery,
        requests: Vec<Bytes>,
        max_reply_bytes: usize,
    ) -> Result<Streaming<Bytes>, Status> {
        let mut client = self.client.clone().max_decoding_message_size(max_reply_bytes);
        let request = Request::new(tokio_stream::iter(requests));
        Ok(client.streaming(request, path, Verbatim).await?.into_inner())
    }

    /// Ends the connection as a client that dies does.
    pub fn cut(&self) {
        self.cut.store(true, SeqCst);
        let _ = rustix::net::shutdown(&self.socket, rustix::net::Shutdown::Both);
    }

    pub fn was_cut(&self) -> bool {
        self.cut.load(SeqCst)
    }

    pub fn is_closed(&self) -> bool {
        self.sender.is_closed()
    }

    /// Whether the status is our transport's own, and not the provider's answer.
    pub fn is_to_blame(&self, status: &Status) -> bool {
        status.source().is_some() || self.is_closed()
    }
}

async fn http2(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
) -> hyper::Result<SendRequest<Body>> {
    let (sender, connection) =
        Builder::new(TokioExecutor::new()).handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    Ok(sender)
}

#[derive(Clone)]
struct Sender(SendRequest<Body>);

impl tonic::codegen::Service<http::Request<Body>> for Sender {
    type Response = http::Response<Incoming>;
    type Error = hyper::Error;
    type Future = Pin<Box<dyn Future<Output = hyper::Result<Self::Response>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<hyper::Result<()>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        Box::pin(self.0.send_request(request))
    }
}

/// Leaves protobuf to the caller, so that a bad reply can't pass for a gRPC status.
struct Verbatim;

impl Codec for Verbatim {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&message);
        Ok(())
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(FIRST_BUFFER_BYTES, SEND_BATCH_BYTES)
    }
}

impl Decoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(FIRST_BUFFER_BYTES, SEND_BATCH_BYTES)
    }
}
