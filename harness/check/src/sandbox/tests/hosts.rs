//! Repeats the other tests as on other kinds of machine.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

const NOBODY: u32 = 65534;

/// `wrapper` is a command line that runs the words after it.
fn repeat(wrapper: &[&str], prepare: impl FnOnce(&mut Command)) {
    // Another user may not be able to reach the build folder.
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
    let tests = folder.path().join("tests");
    let mut copy = Command::new("install");
    assert!(copy.arg(std::env::current_exe().unwrap()).arg(&tests).status().unwrap().success());
    let mut command = Command::new("env");
    command.args(wrapper).arg(tests);
    command
        .args(["sandbox::tests::", "--skip", "::hosts::"])
        .current_dir("/")
        .env("TMPDIR", "/tmp");
    prepare(&mut command);
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}{}", String::from_utf8_lossy(&output.stderr));
    assert!(report.contains("nothing_outside_can_be_changed ... ok"), "{report}");
}

/// In a user namespace, root may be the only user there is.
fn can_become_nobody() -> bool {
    Command::new("true").uid(NOBODY).gid(NOBODY).status().is_ok()
}

/// Fails the calls that default Docker fails.
fn deny_namespaces() -> std::io::Result<()> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, SECCOMP_RET_ERRNO};
    let step = |code: u32, k: u32, jt, jf| libc::sock_filter { code: code as u16, jt, jf, k };
    let mut code = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_clone3 as u32, 7, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_unshare as u32, 5, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_pidfd_getfd as u32, 4, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_clone as u32, 0, 2),
        step(BPF_LD | BPF_W | BPF_ABS, 16, 0, 0),
        step(BPF_JMP | BPF_JSET, libc::CLONE_NEWUSER as u32, 1, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
        step(BPF_RET, SECCOMP_RET_ERRNO | libc::EPERM as u32, 0, 0),
        step(BPF_RET, SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0, 0),
    ];
    let program = libc::sock_fprog { len: code.len() as u16, filter: code.as_mut_ptr() };
    rustix::thread::set_no_new_privs(true)?;
    // SAFETY: `program` describes `code`, which the kernel copies.
    match unsafe { libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program) } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error()),
    }
}

fn without_user_namespaces(command: &mut Command) {
    // SAFETY: the function only makes system calls.
    unsafe { command.pre_exec(deny_namespaces) };
}

/// Anyone but root is an ordinary user already.
fn as_ordinary_user(command: &mut Command) {
    if can_become_nobody() {
        command.uid(NOBODY).gid(NOBODY);
    }
}

#[test]
fn promises_hold_for_an_ordinary_user() {
    repeat(&[], as_ordinary_user);
}

#[test]
fn promises_hold_without_user_namespaces() {
    repeat(&[], without_user_namespaces);
}

#[test]
fn promises_hold_for_an_ordinary_user_without_user_namespaces() {
    repeat(&[], |command| {
        as_ordinary_user(command);
        without_user_namespaces(command);
    });
}

#[test]
fn promises_hold_in_a_fresh_user_and_network_namespace() {
    let unshare = ["unshare", "-rn"];
    let attempt = Command::new("env").args(unshare).arg("true").output().unwrap();
    if attempt.status.success() {
        repeat(&unshare, |_| {});
    } else {
        // Written past the harness's capture, so that it shows.
        let note = b"note: `unshare -rn` fails here, so the sandbox was tested without it only\n";
        std::io::Write::write_all(&mut std::io::stderr(), note).unwrap();
    }
}
