use super::*;

const ON_A_PROCESS: [&str; 7] =
    ["signal", "signal-group", "signal-thread", "limit", "nice", "pin", "environ"];

#[test]
fn outside_processes_cannot_be_touched() {
    let control = Bench::unconfined();
    let outsider = control.start(probe(&["wait"]));
    let id = first_line(outsider.take_stdout().unwrap());
    let actions = ON_A_PROCESS.iter().chain(&["signal-pidfd", "own-socket", "own-socket-by-ioctl"]);
    let probes: Vec<_> = actions.map(|action| ["process", action, &id]).collect();
    assert_only_the_sandbox_stops(&probes.iter().map(|words| &words[..]).collect::<Vec<_>>());
}

#[test]
fn the_supervisor_cannot_be_touched() {
    for bench in Bench::confined(&Policy::default()) {
        for action in ON_A_PROCESS.into_iter().chain(["memory"]) {
            bench.denies(&["process-parent", action]);
        }
    }
}

#[test]
fn the_provider_controls_its_own_children() {
    for bench in Bench::confined(&Policy::default()) {
        for action in ON_A_PROCESS {
            bench.allows(&["process", action, "child"]);
        }
    }
}

#[test]
fn what_the_machine_shares_is_closed() {
    assert_only_the_sandbox_stops(&[&["kernel", "shared-memory"]]);
    for bench in Bench::confined(&Policy::default()) {
        for feature in ["io_uring", "keyring", "namespace", "x32"] {
            assert_eq!(bench.run(probe(&["kernel", feature])), Err(libc::ENOSYS), "{feature}");
        }
        // A kernel without the 32-bit ABI sends another signal.
        #[cfg(target_arch = "x86_64")]
        assert!(bench.run(probe(&["kernel", "i386"])).is_err_and(|signal| signal < 0));
    }
}

#[test]
fn the_provider_has_no_capabilities_and_leaves_no_core_dump() {
    for bench in Bench::confined(&Policy::default()) {
        let status = bench.allows(&["file", "read", "/proc/self/status"]);
        for set in ["CapPrm", "CapEff", "CapAmb"] {
            assert!(status.contains(&format!("{set}:\t0000000000000000")), "{status}");
        }
        assert_eq!(bench.run(shell("ulimit -H -c")), Ok("0\n".into()));
    }
}
