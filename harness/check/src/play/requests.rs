//! A step's requests to the stand-in API, as `expect` sees them.

use cty::{Type, Value};

use super::player::Player;
use crate::api::Exchange;

pub(super) fn of_step(player: &Player<'_>) -> Value {
    let requests = Value::tuple(player.session.of_step(player.position.step).iter().map(value_of));
    player.memory.fresh_names.as_ref().map(|names| names.restore(&requests)).unwrap_or(requests)
}

fn value_of(exchange: &Exchange) -> Value {
    let status = exchange.status().map(|status| Value::int(status.as_u16().into()));
    Value::object(exchange.request.fields().into_iter().chain([
        ("status", status.unwrap_or(Value::Null(Type::Number))),
        ("rpc", Value::string(exchange.rpc.map_or("", |rpc| rpc.name()))),
    ]))
}
