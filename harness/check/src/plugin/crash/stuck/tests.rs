use super::super::{Crash, parse_stuck};
use super::*;

const LEGACY: &str = "0xc1, {0x51?, 0xc2?}";
const MODERN: &str = "{0x52, 0xc3}, 0xc1, {0x51, 0xc2}";
const SDK_1: &str = "terraform-plugin-sdk/helper/schema.(*Resource).Apply";
const SDK_2: &str = "terraform-plugin-sdk/v2/helper/schema.(*Resource).create";
const FRAMEWORK: &str = "terraform-plugin-framework/internal/fwserver.(*Server).CreateResource";

fn own(function: &str, arguments: &str, place: &str) -> String {
    let package = "github.com/acme/terraform-provider-toy/toy";
    format!("{package}.{function}({arguments})\n\t{package}/{place} +0x1f\n")
}

fn standard(function: &str) -> String {
    format!("{function}(0xc9)\n\truntime/any.go:1 +0x1f\n")
}

fn library(function: &str) -> String {
    format!("github.com/hashicorp/{function}(0xc9)\n\tlibrary@v1.0.0/any.go:1 +0x1f\n")
}

/// A request from the client inwards, through the provider's transport.
fn through_transport(inside: &[String]) -> String {
    let transport = own("(*limiter).RoundTrip", "0xc4, 0xc5", "transport.go:30");
    inside.concat() + &transport + &standard("net/http.(*Client).do")
}

fn unanswered() -> String {
    through_transport(&[standard("net/http.(*persistConn).roundTrip")])
}

fn stuck(state: &str, frames: &[String], sdk: &str) -> Crash {
    let server = library(sdk) + &library("terraform-plugin-go/x._Provider_Apply_Handler");
    let dump = format!("SIGQUIT: quit\n\ngoroutine 8 [{state}]:\n{}{server}", frames.concat());
    parse_stuck(&dump, "Apply").unwrap().at
}

fn blamed(crash: &Crash) -> (&str, Option<&str>) {
    (crash.location.as_deref().unwrap().trim_start_matches("toy/"), crash.habit)
}

#[test]
fn a_handler_without_a_context_is_blamed_before_the_helper_that_it_calls() {
    for (sdk, arguments) in [
        (SDK_1, "0xc1, 0x51, 0xc2, 0x0, 0x0"),
        (SDK_2, LEGACY),
        (SDK_2, "0xc0, 0xc1, {0x51, 0xc2}"),
    ] {
        let helpers = ["logIn", "connect", "client"].map(|it| own(it, LEGACY, "client.go:9"));
        let frames = [unanswered(), helpers.concat(), own("createBox", arguments, "box.go:12")];
        let crash = stuck("select", &frames, sdk);
        assert_eq!(blamed(&crash), ("box.go:12", Some(HANDLERS_WITHOUT_CONTEXT)), "{arguments}");
        assert_eq!(crash.excerpt[0], "toy.logIn at toy/client.go:9");
    }
}

#[test]
fn the_place_is_the_types_own_innermost_line_whatever_wraps_its_handler() {
    for wrapper in ["box.readWrapper.func1", "withLock.func2"] {
        for (arguments, habit) in [(LEGACY, HANDLERS_WITHOUT_CONTEXT), (MODERN, CONTEXT_NOT_PASSED)]
        {
            let frames = [
                unanswered(),
                own("findBox", "{0x53, 0x4}", "box.go:80"),
                own("readBox", arguments, "box.go:40"),
                own(wrapper, arguments, "provider.go:7"),
            ];
            assert_eq!(blamed(&stuck("select", &frames, SDK_2)), ("box.go:80", Some(habit)));
        }
    }
}

#[test]
fn a_shared_helper_is_blamed_when_the_handler_has_a_context() {
    for sdk in [SDK_2, FRAMEWORK] {
        let frames = [
            unanswered(),
            own("(*api).do", "0xc6, {0x53, 0x3}, {0x54, 0x6}", "client.go:9"),
            own("createBox", MODERN, "box.go:12"),
        ];
        let crash = stuck("select", &frames, sdk);
        assert_eq!(blamed(&crash), ("client.go:9", None));
        assert_eq!(crash.function.as_deref(), Some("toy.(*api).do"));
    }
}

#[test]
fn what_is_handed_a_request_only_passes_it_on() {
    for sender in ["(*api).Do", "(*api).sendRequest", "retryMiddleware.func1"] {
        let frames = [
            unanswered(),
            own(sender, "0xc6, 0xc5", "client.go:9"),
            own("(*box).Create", MODERN, "box.go:12"),
        ];
        let crash = stuck("select", &frames, FRAMEWORK);
        assert_eq!(blamed(&crash), ("box.go:12", Some(CONTEXT_NOT_PASSED)), "{sender}");
    }
}

#[test]
fn a_transport_is_blamed_for_its_own_sleep_but_not_for_a_select_or_a_lock() {
    for (state, waits_in, expected) in [
        ("sleep, 2 minutes", "time.Sleep", ("transport.go:50", None)),
        ("chan receive", "runtime.chanrecv1", ("transport.go:50", None)),
        ("select", "runtime.selectgo", ("box.go:12", Some(HANDLERS_WITHOUT_CONTEXT))),
        ("sync.Mutex.Lock", "sync.(*Mutex).Lock", ("box.go:12", Some(HANDLERS_WITHOUT_CONTEXT))),
    ] {
        let inside = [standard(waits_in), own("(*limiter).pause", "0xc4", "transport.go:50")];
        let frames = [through_transport(&inside), own("createBox", LEGACY, "box.go:12")];
        assert_eq!(blamed(&stuck(state, &frames, SDK_2)), expected, "{state}");
    }
}

#[test]
fn a_request_that_a_transport_makes_for_itself_is_its_own() {
    let log_in = [unanswered(), own("fetchToken", "{0x53, 0x4}", "auth.go:5")];
    let frames = [through_transport(&log_in), own("createBox", MODERN, "box.go:12")];
    assert_eq!(blamed(&stuck("select", &frames, SDK_2)), ("auth.go:5", None));
}

#[test]
fn a_call_that_computes_or_has_only_a_transport_is_blamed_where_it_is() {
    let busy = [own("hash", "0xc1", "hash.go:3"), own("createBox", LEGACY, "box.go:12")];
    assert_eq!(blamed(&stuck("running", &busy, SDK_2)), ("hash.go:3", None));
    assert_eq!(blamed(&stuck("select", &[unanswered()], SDK_2)), ("transport.go:30", None));
}
