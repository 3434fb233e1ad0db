use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::sandbox::Policy;

fn refusal(launch: &Launch, wait: Duration) -> LaunchError {
    let sandbox = Sandbox::best_effort(Policy::default());
    let started = launch.run(&sandbox, &sandbox.scratch().unwrap(), &false.into(), wait);
    started.err().expect("it started")
}

fn of_path(program: &Path) -> LaunchError {
    refusal(&Launch { program: program.into(), ..Launch::default() }, HANDSHAKE_WAIT)
}

fn of_file(content: &[u8], mode: u32) -> LaunchError {
    let folder = tempfile::tempdir().unwrap();
    let (draft, program) = (folder.path().join("draft"), folder.path().join("toy"));
    fs::write(&draft, content).unwrap();
    // A file that this process wrote may still be open in another test's fork, and so be busy.
    assert!(std::process::Command::new("cp").args([&draft, &program]).status().unwrap().success());
    fs::set_permissions(&program, fs::Permissions::from_mode(mode)).unwrap();
    of_path(&program)
}

fn shell(script: &str) -> Launch {
    Launch {
        program: "/bin/sh".into(),
        args: vec!["-c".into(), script.into()],
        ..Launch::default()
    }
}

#[track_caller]
fn assert_says(error: &LaunchError, cause: &str, remedy: &str) {
    assert!(error.to_string().contains(cause), "{error}");
    assert!(error.help().contains(remedy), "{}", error.help());
}

#[test]
fn a_file_that_cannot_run_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    assert_says(&of_path(&folder.path().join("none")), "does not exist", "check the path");
    assert_says(&of_path(folder.path()), "is a folder", "binary");
    assert_says(&of_file(b"#!/bin/sh\n", 0o644), "is not executable", "chmod +x");
    assert_says(&of_file(b"#!/no/such -x\n", 0o755), "\"/no/such\"", "install the interpreter");
    assert_says(&of_file(b"#!/bin/sh\r\n", 0o755), "/bin/sh<CR>", "first line");
    assert_says(&of_file(b"\0\x01\x02", 0o755), "neither a binary nor a script", "binary");
}

#[test]
fn a_binary_for_another_platform_is_named() {
    let mut elf = b"\x7fELF\x02\x02\x01\0\0\0\0\0\0\0\0\0\0\x02\0\x16".to_vec();
    elf.resize(64, 0);
    assert_says(&of_file(&elf, 0o755), "linux s390x (ELF)", std::env::consts::ARCH);
    assert_says(&of_file(b"MZ\0\0", 0o644), "windows (PE)", "download or build");
    #[cfg(target_os = "linux")]
    assert_says(&of_file(b"\xcf\xfa\xed\xfe\x0c\0\0\x01", 0o755), "macos aarch64", "linux");
}

#[test]
fn a_program_that_is_no_provider_is_explained() {
    for (script, cause, remedy) in [
        ("echo hello", "\"hello\" instead of a plugin handshake", "binary"),
        (
            "echo usage >&2; exit 3",
            "status 3 before it printed a plugin handshake; on stderr it said \"usage\"",
            "binary",
        ),
        ("while :; do printf yyyyyyyyyyyyyyyy; done", "without end", "print nothing"),
        ("echo '1|4|unix|s|grpc'", "protocol 4", "0.12"),
        ("echo '1|5|unix|s|netrpc'", "netrpc", "gRPC"),
        ("echo '1|5|unix|s|grpc|'", "no TLS certificate", "PLUGIN_CLIENT_CERT"),
        ("echo 'panic: early' >&2; exit 2", "crashed while it started: panic: early", "fix"),
    ] {
        let error = refusal(&shell(script), HANDSHAKE_WAIT);
        assert_says(&error, cause, remedy);
        assert!(error.is_bad_handshake());
    }
    let silent = refusal(&shell("sleep 600"), Duration::from_millis(1));
    assert_says(&silent, "printed no plugin handshake", "binary");
}

#[test]
fn the_log_variable_follows_the_binarys_name() {
    let variable = |name| log_variable(Path::new(name));
    assert_eq!(
        variable("/p/terraform-provider-a-b_v1.2.3_x5").as_deref(),
        Some("TF_LOG_PROVIDER_A_B")
    );
    assert_eq!(variable("toy"), None);
}
