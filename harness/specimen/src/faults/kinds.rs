//! Faults in everything that is not a managed resource.

use std::time::Duration;

use cty::Value;
use proto::v6::{
    Deferred, call_function, close_ephemeral_resource as close, configure_state_store,
    deferred::Reason, invoke_action, list_resource, open_ephemeral_resource as open, plan_action,
    read_data_source, read_state_bytes,
};

use super::Hooks;
use super::tamper::{self, EMPTY_MAP, encoded, with, with_raw, with_unknown};
use crate::provider::names::{JOIN, SHOUT};
use crate::provider::{Lease, wire};

/// "café" in Latin-1, as a msgpack string.
const LATIN_1: &[u8] = b"\xa4caf\xe9";
/// OpenTofu waits for ten seconds.
const SLOW_CLOSE: Duration = Duration::from_secs(12);

impl Hooks<'_> {
    pub fn read_data(&self, request: &read_data_source::Request) -> read_data_source::Response {
        let mut reply = self.provider.read_data(request);
        let Ok(state @ Value::Object(_)) = self.provider.schemas.echo.decode(&reply.state) else {
            return reply;
        };
        for fault in &self.faults.names {
            match *fault {
                "data-wrong-type" => reply.state = with_raw(&state, "stats", EMPTY_MAP),
                "data-null" => reply.state = tamper::null(&state),
                "data-unknown" => reply.state = with_unknown(&state, "upper"),
                "invalid-utf8" => reply.state = with_raw(&state, "upper", LATIN_1),
                _ => {}
            }
        }
        reply
    }

    pub fn open_lease(&self, request: &open::Request) -> open::Response {
        let mut reply = self.provider.open_lease(request);
        let Ok(lease @ Value::Object(_)) = self.provider.schemas.lease.decode(&reply.result) else {
            return reply;
        };
        if self.on("ephemeral-invalid") {
            reply.result = tamper::null(&lease);
        }
        if self.on("ephemeral-differs-from-config")
            && let Some(scope) = wire::text(&lease, "scope")
        {
            reply.result = with(&lease, "scope", Value::string(format!("{scope}!")));
        }
        reply
    }

    pub fn close_lease(&self, request: &close::Request) -> close::Response {
        if self.on("ephemeral-close-slow")
            && Lease::from_private(&request.private).is_ok_and(|lease| lease.scope.is_some())
        {
            // It is only slow: Stop still ends it.
            let _ = self.call.sleep(SLOW_CLOSE);
        }
        self.provider.close_lease(request)
    }

    pub fn call_function(&self, request: &call_function::Request) -> call_function::Response {
        let mut reply = self.provider.call_function(request);
        match request.name.as_str() {
            _ if reply.error.is_some() => {}
            SHOUT if self.on("function-wrong-type") => reply.result = encoded(&Value::Bool(true)),
            JOIN if self.on("function-impure") => {
                reply.result = encoded(&Value::string(fastrand::u64(..).to_string()));
            }
            _ => {}
        }
        reply
    }

    pub fn list(&self, request: &list_resource::Request) -> Vec<list_resource::Event> {
        let mut events = self.provider.list(request);
        if self.on("list-identity-missing") {
            events.iter_mut().for_each(|event| event.identity = None);
        }
        events
    }

    pub fn plan_action(&self, request: &plan_action::Request) -> plan_action::Response {
        let mut reply = self.provider.plan_action(request);
        if self.on("action-deferral-invalid") && reply.diagnostics.is_empty() {
            reply.deferred = Some(Deferred { reason: Reason::AbsentPrereq.into() });
        }
        reply
    }

    pub fn invoke_action(&self, request: &invoke_action::Request) -> Vec<invoke_action::Event> {
        let mut events = self.provider.invoke_action(request);
        // Only an invocation that went well has progress before its end.
        if self.on("action-event-unknown")
            && let [progress, _completed] = events.as_mut_slice()
        {
            progress.r#type = None;
        }
        events
    }

    pub fn configure_store(
        &self,
        request: &configure_state_store::Request,
    ) -> configure_state_store::Response {
        let mut reply = self.provider.configure_store(request);
        if self.on("store-chunk-size-invalid") {
            reply.capabilities.get_or_insert_default().chunk_size = 0;
        }
        reply
    }

    pub fn read_stored(
        &self,
        request: &read_state_bytes::Request,
    ) -> Vec<read_state_bytes::ResponseChunk> {
        let mut chunks = self.provider.read_stored(request);
        if self.on("store-chunks-inconsistent") {
            chunks.iter_mut().for_each(|chunk| chunk.total_length += 1);
        }
        chunks
    }
}
