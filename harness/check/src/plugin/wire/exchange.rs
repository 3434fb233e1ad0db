//! The messages of one call, there and back.

use bytes::Bytes;
use tonic::Status;

use crate::model::Rpc;
use crate::plugin::link::Link;

/// The most that an SDK sends in one message. It holds for a whole stream too.
const MAX_REPLY_BYTES: usize = 256 << 20;
/// Core's own limit.
const MAX_SCHEMA_BYTES: usize = 64 << 20;
const MAX_STREAM_MESSAGES: usize = 200_000;

pub enum ExchangeError {
    Status(Status),
    Malformed(String),
}

pub async fn exchange(
    link: &Link,
    protocol: u8,
    rpc: Rpc,
    requests: Vec<Bytes>,
    is_last: impl Fn(&Bytes, usize) -> bool,
) -> Result<Vec<Bytes>, ExchangeError> {
    let path = format!("/tfplugin{protocol}.Provider/{}", method_name(rpc, protocol));
    let path =
        path.try_into().map_err(|_| ExchangeError::Malformed(format!("no path for {rpc}")))?;
    let limit = if rpc == Rpc::GetProviderSchema { MAX_SCHEMA_BYTES } else { MAX_REPLY_BYTES };
    let mut stream = link.open(path, requests, limit).await.map_err(ExchangeError::Status)?;
    let (mut messages, mut size) = (Vec::new(), 0);
    while let Some(message) = stream.message().await.map_err(ExchangeError::Status)? {
        size += message.len();
        if size > limit || messages.len() == MAX_STREAM_MESSAGES {
            return Err(ExchangeError::Malformed(format!(
                "the reply streams more than {MAX_STREAM_MESSAGES} messages or {} MiB",
                limit >> 20
            )));
        }
        let is_last = is_last(&message, messages.len() + 1);
        messages.push(message);
        if is_last {
            break;
        }
    }
    Ok(messages)
}

pub fn method_name(rpc: Rpc, protocol: u8) -> &'static str {
    match (protocol, rpc) {
        (5, Rpc::GetProviderSchema) => "GetSchema",
        (5, Rpc::ValidateProviderConfig) => "PrepareProviderConfig",
        (5, Rpc::ValidateResourceConfig) => "ValidateResourceTypeConfig",
        (5, Rpc::ValidateDataResourceConfig) => "ValidateDataSourceConfig",
        (5, Rpc::ConfigureProvider) => "Configure",
        (5, Rpc::StopProvider) => "Stop",
        _ => rpc.name(),
    }
}
