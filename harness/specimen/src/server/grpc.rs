//! gRPC framing and go-plugin's own services. Here every method is a stream of undecoded messages
//! each way: on the wire a unary call is a stream of one.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};

use bytes::{Buf, BufMut, Bytes};
use prost::Message;
use proto::plugin::{StdioData, stdio_data::Channel};
use tokio::sync::{Notify, mpsc};
use tokio_stream::Stream;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::codegen::{BoxFuture, BoxStream};
use tonic::server::{Grpc, StreamingService};
use tonic::{Request, Response, Status, Streaming};

use super::request_log::RequestLog;
use crate::call::{Call, Interruption};
use crate::faults::Faults;
use crate::provider::Provider;
use crate::routes;

/// The limit of providers written in Go.
const MAX_MESSAGE: usize = 256 << 20;
/// As many pieces of printed output as fill a Linux pipe.
const STDIO_BACKLOG: usize = 64;
/// A `grpc.health.v1.HealthCheckResponse` whose status is SERVING.
const SERVING: &[u8] = &[0x08, 0x01];

pub struct Server {
    pub shutdown: Notify,
    provider: Provider,
    faults: Faults,
    log: Option<RequestLog>,
    stdout: mpsc::Sender<Bytes>,
    printed: Mutex<mpsc::Receiver<Bytes>>,
}

impl Server {
    pub fn new(provider: Provider, faults: Faults, log: Option<RequestLog>) -> Self {
        let (stdout, printed) = mpsc::channel(STDIO_BACKLOG);
        Self {
            shutdown: Notify::new(),
            provider,
            faults,
            log,
            stdout,
            printed: Mutex::new(printed),
        }
    }
}

pub async fn answer(
    server: Arc<Server>,
    hang_up: Arc<Notify>,
    request: http::Request<hyper::body::Incoming>,
) -> Result<http::Response<tonic::body::Body>, Infallible> {
    let method = Method { server, hang_up, path: request.uri().path().to_owned() };
    let mut grpc = Grpc::new(Undecoded).max_decoding_message_size(MAX_MESSAGE);
    Ok(grpc.streaming(method, request).await)
}

#[derive(Clone)]
struct Method {
    server: Arc<Server>,
    hang_up: Arc<Notify>,
    path: String,
}

impl Method {
    async fn serve(self, requests: Streaming<Bytes>) -> Result<BoxStream<Bytes>, Status> {
        let replies = match self.path.as_str() {
            "/plugin.GRPCStdio/StreamStdio" => return Ok(Box::pin(Printed(self.server))),
            "/plugin.GRPCController/Shutdown" => {
                self.server.shutdown.notify_one();
                vec![Bytes::new()]
            }
            "/grpc.health.v1.Health/Check" => vec![Bytes::from_static(SERVING)],
            path => match path.strip_prefix(self.server.provider.protocol.service_path()) {
                Some(name) => self.call_provider(name.to_owned(), requests).await?,
                None => return Err(Status::unimplemented(format!("no service has {path}"))),
            },
        };
        Ok(Box::pin(tokio_stream::iter(replies.into_iter().map(Ok))))
    }

    async fn call_provider(
        &self,
        name: String,
        mut stream: Streaming<Bytes>,
    ) -> Result<Vec<Bytes>, Status> {
        let server = self.server.clone();
        let call = Arc::new(Call::new(self.hang_up.clone(), server.stdout.clone()));
        server.provider.in_flight.add(&call);
        let _cancel = CancelOnDrop(call.clone());

        let mut requests = Vec::new();
        while let Some(request) = stream.message().await? {
            requests.push(request);
        }
        let handler = tokio::task::spawn_blocking(move || {
            if let Some((log, request)) = server.log.as_ref().zip(requests.first()) {
                log.record(&name, request)
                    .map_err(|error| Status::internal(format!("SPECIMEN_LOG: {error}")))?;
            }
            routes::dispatch(&server.provider, &server.faults, &call, &name, requests)
        });
        handler.await.map_err(|error| Status::internal(error.to_string()))?
    }
}

impl StreamingService<Bytes> for Method {
    type Response = Bytes;
    type ResponseStream = BoxStream<Bytes>;
    type Future = BoxFuture<Response<BoxStream<Bytes>>, Status>;

    fn call(&mut self, request: Request<Streaming<Bytes>>) -> Self::Future {
        let replies = self.clone().serve(request.into_inner());
        Box::pin(async { replies.await.map(Response::new) })
    }
}

/// hyper drops a call's future when the client resets the stream or the connection ends.
struct CancelOnDrop(Arc<Call>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.interrupt(Interruption::Cancelled);
    }
}

struct Printed(Arc<Server>);

impl Stream for Printed {
    type Item = Result<Bytes, Status>;

    fn poll_next(self: std::pin::Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let message = |data| StdioData { channel: Channel::Stdout.into(), data }.encode_to_vec();
        let mut printed = self.0.printed.lock().unwrap_or_else(PoisonError::into_inner);
        printed.poll_recv(cx).map(|piece| piece.map(|data| Ok(message(data).into())))
    }
}

struct Undecoded;

impl Codec for Undecoded {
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

impl Encoder for Undecoded {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put(message);
        Ok(())
    }
}

impl Decoder for Undecoded {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
