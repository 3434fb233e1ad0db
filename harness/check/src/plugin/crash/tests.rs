use super::*;

const MODULE: &str = "github.com/acme/terraform-provider-toy";
const SDK: (&str, &str) = (
    "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server.(*server).PlanResourceChange",
    "github.com/hashicorp/terraform-plugin-go@v0.31.0/tfprotov6/tf6server/server.go:900",
);
const NIL: &str = "panic: runtime error: invalid memory address or nil pointer dereference";

fn stack(frames: &[(&str, &str)]) -> String {
    let frame = |(function, place): &(&str, &str)| {
        format!("{function}(0xc000123456, {{0x1, 0x2}})\n\t{place} +0x1f\n")
            .replace("MODULE", MODULE)
    };
    frames.iter().map(frame).collect()
}

fn go(message: &str, frames: &[(&str, &str)]) -> Crash {
    parse(&format!("noise\n{message}\n\ngoroutine 9 [running]:\n{}", stack(frames))).unwrap()
}

/// A panic in these functions of the provider, innermost first.
fn go_in(message: &str, functions: &[&str]) -> Crash {
    let names: Vec<String> = functions.iter().map(|name| format!("MODULE/toy.{name}")).collect();
    let own = names.iter().map(|name| (name.as_str(), "MODULE/toy/toy.go:7"));
    go(message, &own.chain([SDK]).collect::<Vec<_>>())
}

#[test]
fn go_locations_are_relative_however_the_binary_was_built() {
    let conda = "/home/conda/feedstock_root/build_artifacts/terraform-provider-toy_1/work";
    for (module, root) in [
        ("MODULE", "MODULE"),
        ("MODULE/v3", "MODULE/v3"),
        ("MODULE", "MODULE@v1.2.3"),
        ("MODULE", "/home/me/go/src/MODULE"),
        ("MODULE", conda),
        ("terraform-provider-toy", "/build"),
        ("toy", "toy"),
        ("git.example.test/a/b/c/toy", "/w/checkout"),
    ] {
        let (function, place) = (
            format!("{module}/internal/box.(*box).Create"),
            format!("{root}/internal/box/box.go:12"),
        );
        let crash =
            go(NIL, &[("strings.Repeat", "strings/strings.go:5"), (&function, &place), SDK]);
        assert_eq!(crash.location.as_deref(), Some("internal/box/box.go:12"), "{root}");
        assert_eq!(crash.function.as_deref(), Some("box.(*box).Create"));
        assert_eq!(crash.excerpt[1], "box.(*box).Create at internal/box/box.go:12");
    }
}

#[test]
fn go_dependencies_are_not_the_providers_own() {
    for place in [
        "example.test/lib@v1.0.0/lib.go:3",
        "/root/go/pkg/mod/example.test/lib@v1.0.0/lib.go:3",
        "/src/toy/vendor/example.test/lib/lib.go:3",
        "/root/go/src/example.test/lib/lib.go:3",
    ] {
        let crash =
            go(NIL, &[("example.test/lib.Parse", place), ("MODULE/a.f", "MODULE/a/a.go:1")]);
        assert_eq!(crash.location.as_deref(), Some("a/a.go:1"), "{place}");
    }
}

#[test]
fn wrappers_are_passed_over() {
    for wrapper in [
        "Must[...]",
        "mustParse",
        "NewValueOfMust",
        "check[...]",
        "(*wrappedResource).Create.func1",
        "tagsInterceptor.run",
        "loggingMiddleware.func2",
    ] {
        let cause = |caller| go_in("panic: bad value", &[wrapper, caller]).cause();
        assert_eq!(cause("createBox"), "toy.createBox: bad value", "{wrapper}");
        assert_ne!(cause("createBox"), cause("createJar"));
    }
}

#[test]
fn a_name_that_only_resembles_a_wrapper_is_blamed_and_so_is_a_lone_interceptor() {
    let blamed = |functions: &[&str]| go_in(NIL, functions).function.unwrap();
    for worker in ["createRecoveryGroup", "createKeyWrap", "mustardCreate", "first[...]"] {
        assert_eq!(blamed(&[worker, "caller"]), format!("toy.{worker}"));
    }
    assert_eq!(blamed(&["Must", "tagsInterceptor.run", "wrapCall"]), "toy.tagsInterceptor.run");
}

#[test]
fn one_cause_stays_the_same_whatever_the_input() {
    for (one, other) in [
        (
            "runtime error: index out of range [-1]",
            "runtime error: index out of range [5] with length 3",
        ),
        (r#"bad name "a \" b" at 3"#, r#"bad name "" at 14"#),
        ("can't parse: alpha", "can't parse: beta"),
        (
            "interface conversion: any is nil, not string",
            "interface conversion: any is int, not string",
        ),
        ("(*toy.Box) 0xc000123456", "(*toy.Box) 0xc000abcdef"),
    ] {
        let cause = |text| go_in(&format!("panic: {text}"), &["f"]).cause();
        assert_eq!(cause(one), cause(other));
    }
    assert_ne!(go_in(NIL, &["f"]).cause(), go_in("panic: runtime error: x [1]", &["f"]).cause());
}

#[test]
fn a_repanic_is_traced_to_its_origin() {
    let crash = go(
        "panic: first [recovered]\n\tpanic: second",
        &[
            ("MODULE/a.guard.func1", "MODULE/a/guard.go:4"),
            ("panic", "/usr/local/go/src/runtime/panic.go:785"),
            ("MODULE/a.work", "MODULE/a/work.go:8"),
        ],
    );
    assert_eq!((&*crash.message, crash.location.as_deref()), ("panic: first", Some("a/work.go:8")));
}

#[test]
fn a_crash_of_the_sdk_is_one_cause_for_all_types() {
    let crash = |message| go(message, &[("reflect.Value.Len", "reflect/value.go:1"), SDK]);
    assert_eq!(crash("panic: box").cause(), "tf6server.(*server).PlanResourceChange");
    assert_eq!(crash("panic: box").cause(), crash("panic: jar").cause());
    assert_eq!(crash("panic: box").location, None);
}

#[test]
fn a_stack_overflow_has_one_cause_wherever_it_strikes() {
    let cause = |functions: &[&str]| go_in("fatal error: stack overflow", functions).cause();
    assert_eq!(
        cause(&["leaf", "b", "a", "b", "a", "b", "a"]),
        cause(&["a", "b", "a", "b", "a", "b"])
    );
}

#[test]
fn running_out_of_memory_is_told_from_a_bug() {
    let shortage = |text| parse(text).unwrap().shortage();
    assert_eq!(shortage("fatal error: runtime: out of memory"), Some(Shortage::Memory));
    assert_eq!(shortage("memory allocation of 99 bytes failed"), Some(Shortage::Memory));
    assert_eq!(shortage("runtime/cgo: pthread_create failed: busy"), Some(Shortage::Threads));
    assert_eq!(shortage("panic: the server is out of memory"), None);
    assert_eq!(shortage("fatal error: concurrent map writes"), None);
}

#[test]
fn a_dump_gives_the_goroutine_that_serves_the_call() {
    let handler = "github.com/hashicorp/terraform-plugin-go/x._Provider_ReadResource_Handler";
    let dump = format!(
        "SIGQUIT: quit\n\ngoroutine 1 gp=0x1 m=nil [select]:\n{}\n\
         goroutine 8 gp=0x2 m=nil [sleep, 2 minutes]:\n{}",
        stack(&[("main.main", "MODULE/main.go:2")]),
        stack(&[
            ("time.Sleep", "runtime/time.go:3"),
            ("MODULE/a.poll", "MODULE/a/a.go:6"),
            (handler, SDK.1)
        ]),
    );
    let Stuck { at, running } = parse_stuck(&dump, "ReadResource").unwrap();
    assert_eq!(
        (&*at.message, at.location.as_deref(), running),
        ("waiting in sleep", Some("a/a.go:6"), false)
    );
    assert_eq!(parse_stuck(&dump, "Stop"), None);
}

#[test]
fn a_race_is_the_same_in_either_order() {
    let access = |kind, name| {
        format!(
            "{kind} at 0x00c1 by goroutine 7:\n  toy/a.{name}()\n      /s/a/{name}.go:5 +0x1\n\n"
        )
    };
    let one = parse_race(&(access("Read", "get") + &access("Previous write", "set"))).unwrap();
    let other = parse_race(&(access("Write", "set") + &access("Previous read", "get"))).unwrap();
    assert_eq!(one, other);
    assert_eq!(one.excerpt, ["a.get at a/get.go:5", "races with:", "a.set at a/set.go:5"]);
}

#[test]
fn rust_panics_are_read_with_and_without_a_backtrace() {
    let bare = parse("thread 'w' (7) panicked at src/plan.rs:4:9:\nlen is 3\nnote: x").unwrap();
    assert_eq!(
        (&*bare.message, bare.location.as_deref()),
        ("panic: len is 3", Some("src/plan.rs:4"))
    );
    assert_eq!(bare.cause(), "src/plan.rs: len is");
    assert_eq!(parse("thread 'w' panicked at 'len is 3', src/plan.rs:4:9"), Some(bare));

    let traced = parse(
        "thread 'w' panicked at /h/.cargo/registry/src/index/lib-1.0.0/src/a.rs:1:1:\nno\n\
         stack backtrace:\n   0: core::panicking::panic\n        at /rustc/abc/library/core/src/x.rs:1:1\n   \
         1: lib::cut\n        at /h/.cargo/registry/src/index/lib-1.0.0/src/a.rs:1:1\n   \
         2: toy::plan\n        at ./src/plan.rs:8:2\n",
    )
    .unwrap();
    assert_eq!(traced.function.as_deref(), Some("toy::plan"));
    assert_eq!(traced.location.as_deref(), Some("src/plan.rs:8"));
}

#[test]
fn python_tracebacks_blame_the_innermost_own_frame() {
    for root in ["/v/lib/python3.12/site-packages", "/w/terraform-provider-toy"] {
        let crash = parse(&format!(
            "Traceback (most recent call last):\n  \
             File \"/v/lib/python3.12/site-packages/grpc/_server.py\", line 1, in serve\n    go()\n  \
             File \"{root}/toy/box.py\", line 20, in create\n    load(x)\n  \
             File \"/usr/lib/python3.12/json/decoder.py\", line 3, in load\nKeyError: 'size'\n"
        ))
        .unwrap();
        assert_eq!(crash.location.as_deref(), Some("toy/box.py:20"));
        assert_eq!((&*crash.message, &*crash.cause()), ("KeyError: 'size'", "create: KeyError"));
    }
}

#[test]
fn a_trace_cut_anywhere_still_gives_its_message() {
    let trace = format!(
        "panic: é\n\ngoroutine 1 [running]:\n{}",
        stack(&[("é/é.é[é/é]", "é/é.go:1"), SDK])
    );
    for (end, _) in trace.char_indices().skip(8) {
        assert_eq!(parse(&trace[..end]).unwrap().message, "panic: é");
    }
    assert_eq!(parse("[DEBUG] panic: only a log line"), None);
}
