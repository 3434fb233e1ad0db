//! A step's requests to the stand-in API, as `expect` sees them.

use cty::{Type, Value};

use super::player::Player;
use crate::api::Exchange;

pub(super) fn of_step(player: &Player<'_>) -> Value {
    let requests = Value::tuple(player.session.of_step(player.position.step).iter().map(value_of));
    player.memory.fresh_names.as_ref().map(|names| names.restore(&requests)).unwrap_or(requests)
}

fn value_of(exchange: &Exchange) -> Value {
    let request = &exchange.request;
    let text = |bytes: &[u8]| Value::string(&*String::from_utf8_lossy(bytes));
    let headers =
        request.headers.iter().map(|(name, value)| (name.as_str(), text(value.as_bytes())));
    let status = exchange.status().map(|status| Value::int(status.as_u16().into()));
    Value::object([
        ("method", Value::string(request.method.as_str())),
        ("url", Value::string(request.url.as_str())),
        ("path", Value::string(request.path())),
        ("headers", Value::map(Type::String, headers)),
        ("body", text(&request.body)),
        ("json", cty::json::decode_untyped(&request.body).unwrap_or(Value::Null(Type::Dynamic))),
        ("status", status.unwrap_or(Value::Null(Type::Number))),
        ("rpc", Value::string(exchange.rpc.map_or("", |rpc| rpc.name()))),
    ])
}
