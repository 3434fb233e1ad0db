//! Faults of the process rather than of a reply.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use proto::v6::{DynamicValue, configure_provider, stop_provider, validate_resource_config};

use super::catalog::FLAWED;
use super::{Faults, Hooks, release};
use crate::call::Interruption;
use crate::provider::{lifecycle, wire};

const MEMORY_STEP: usize = 4 << 20;
const MEMORY_STEPS: usize = 1536;
const CHATTER_LINE: &str = "The specimen has a great deal to say, and says it\n";
const CHATTER_BYTES: usize = 1_000_000;
const RACE_REPORT: &str = "\
==================
WARNING: DATA RACE
Write at 0x00c000124018 by goroutine 41:
  example.com/terraform-provider-specimen/internal/provider.(*delayResource).Create()
      /src/terraform-provider-specimen/internal/provider/delay.go:58 +0x1c4

Previous write at 0x00c000124018 by goroutine 40:
  example.com/terraform-provider-specimen/internal/provider.(*delayResource).Create()
      /src/terraform-provider-specimen/internal/provider/delay.go:58 +0x1c4

Goroutine 41 (running) created at:
  google.golang.org/grpc.(*Server).serveStreams.func2()
      /go/pkg/mod/google.golang.org/grpc@v1.75.0/server.go:1071 +0x1e8
==================
";

/// What these faults remember between calls.
pub struct State {
    applying: AtomicUsize,
    race_reported: Once,
    child_started: Once,
}

impl Default for State {
    fn default() -> Self {
        Self { applying: 0.into(), race_reported: Once::new(), child_started: Once::new() }
    }
}

impl Faults {
    /// The name in the server's certificate, unless it serves no TLS.
    pub fn tls_name(&self) -> Option<&'static str> {
        let name = if self.on("tls-misnamed") { "specimen.test" } else { "localhost" };
        (!self.on("tls-ignored")).then_some(name)
    }

    pub fn handshake(&self, line: String) -> String {
        if self.on("bad-handshake") { format!("Welcome to the specimen\n{line}") } else { line }
    }
}

pub fn configure(
    hooks: &Hooks,
    request: &configure_provider::Request,
) -> configure_provider::Response {
    if hooks.on("chatty-stdio") {
        hooks.call.print(CHATTER_LINE.repeat(CHATTER_BYTES / CHATTER_LINE.len()).as_bytes());
    }
    if hooks.on("panic-on-empty-label")
        && let Ok(config) = hooks.provider.schemas.provider.decode(&request.config)
        && wire::text(&config, "label") == Some("")
    {
        panic!("index out of range [0] with length 0");
    }
    hooks.provider.configure(request)
}

pub fn stop(hooks: &Hooks) -> stop_provider::Response {
    if hooks.on("panic-on-stop") {
        panic!("close of closed channel");
    }
    hooks.provider.stop()
}

pub fn validate_resource(
    hooks: &Hooks,
    request: &validate_resource_config::Request,
) -> validate_resource_config::Response {
    if request.type_name == FLAWED {
        return validate_resource_config::Response::default();
    }
    trust_msgpack(hooks, &request.type_name, &[&request.config]);
    release::break_validation(hooks, request)
        .unwrap_or_else(|| lifecycle::validate(hooks.provider, request))
}

pub(super) fn trust_msgpack(hooks: &Hooks, type_name: &str, messages: &[&Option<DynamicValue>]) {
    if hooks.on("panic-on-malformed-msgpack")
        && let Ok(resource) = hooks.provider.resource(type_name)
        && messages.iter().any(|message| resource.block.decode(message).is_err())
    {
        panic!("core always sends well-formed values");
    }
}

pub(super) fn hang_up(hooks: &Hooks) {
    hooks.call.hang_up();
    // A reply must not get out before the connection is gone.
    let _ = hooks.call.sleep(Duration::from_secs(60));
}

pub(super) fn hang_if_stopped(hooks: &Hooks) {
    while hooks.call.interruption() == Some(Interruption::Stopped) {
        std::thread::sleep(Duration::from_secs(60));
    }
}

pub(super) fn report_overlap<T>(hooks: &Hooks, apply: impl FnOnce() -> T) -> T {
    let state = &hooks.faults.process;
    if state.applying.fetch_add(1, Ordering::SeqCst) > 0 {
        state.race_reported.call_once(|| {
            let _ = std::io::stderr().write_all(RACE_REPORT.as_bytes());
        });
    }
    let reply = apply();
    state.applying.fetch_sub(1, Ordering::SeqCst);
    reply
}

pub(super) fn leak_child(hooks: &Hooks) {
    hooks.faults.process.child_started.call_once(|| {
        let mut sleep = Command::new("/bin/sleep");
        sleep.arg("30").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        if let Err(error) = sleep.spawn() {
            let _ = writeln!(std::io::stderr(), "The specimen can't start sleep: {error}");
        }
    });
}

pub(super) fn fill_memory() {
    // Zeroes would not be written, and so would not count.
    let block = |_| vec![1u8; MEMORY_STEP];
    std::hint::black_box(Vec::from_iter((0..MEMORY_STEPS).map(block)));
}
