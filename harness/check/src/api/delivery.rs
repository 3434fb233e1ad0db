//! Sends a session's reply, or fails to in the way that it asks for.

use std::convert::Infallible;
use std::io;
use std::time::Duration;

use bytes::Bytes;
use http::Response;
use http::header::CONTENT_LENGTH;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::Frame;
use tokio::time::sleep;
use tokio_stream::wrappers::ReceiverStream;

use super::exchange::{ApiRequest, response};
use super::session::{Delivery, Session};
use crate::model::script::Fault;

/// Lets the first half leave before the connection breaks.
const FLUSH_TIME: Duration = Duration::from_millis(20);

pub(super) type Body = BoxBody<Bytes, Infallible>;

pub(super) fn whole(reply: Response<Bytes>) -> Response<Body> {
    reply.map(|body| Full::new(body).boxed())
}

/// An error ends the connection without a reply.
pub(super) async fn deliver(session: &Session, request: ApiRequest) -> io::Result<Response<Body>> {
    let (reply, delay, fault) = match session.take(&request) {
        Delivery::Reply { reply, delay, fault } => (reply, delay, fault),
        Delivery::Forward(destination, number) => {
            let reply = destination.fetch(request).await.unwrap_or_else(|error| {
                response(502, [], format!("provider-check could not forward this: {error}"))
            });
            session.note_forwarded(number, &reply);
            return Ok(whole(reply));
        }
    };
    if !delay.is_zero() {
        _ = tokio::time::timeout(delay, session.closed()).await;
    }
    match fault {
        None => Ok(whole(reply)),
        Some(Fault::Truncate) => Ok(truncated(reply)),
        Some(Fault::Reset) => Err(io::ErrorKind::ConnectionReset.into()),
        Some(Fault::Silence) => {
            session.closed().await;
            Err(io::ErrorKind::TimedOut.into())
        }
    }
}

fn truncated(reply: Response<Bytes>) -> Response<Body> {
    let (mut head, body) = reply.into_parts();
    head.headers.insert(CONTENT_LENGTH, body.len().max(1).into());
    let (sender, frames) = tokio::sync::mpsc::channel(1);
    tokio::spawn(async move {
        _ = sender.send(Ok(Frame::data(body.slice(..body.len() / 2)))).await;
        sleep(FLUSH_TIME).await;
    });
    Response::from_parts(head, StreamBody::new(ReceiverStream::new(frames)).boxed())
}
