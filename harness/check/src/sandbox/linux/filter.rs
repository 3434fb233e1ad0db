//! Compiles rules about system calls to a seccomp program, and installs it.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JGT, BPF_JMP, BPF_LD, BPF_RET, BPF_W};
use libc::{c_long, sock_filter};

use super::checked;

/// The kernel's `AUDIT_ARCH_*` for the ABI that the rules are written for.
pub const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xc000_003e)
} else if cfg!(all(target_arch = "aarch64", target_endian = "little")) {
    Some(0xc000_00b7)
} else {
    None
};

// Offsets into `seccomp_data`.
const NUMBER_OFFSET: u32 = 0;
const ARCHITECTURE_OFFSET: u32 = 4;
const ARGUMENTS_OFFSET: u32 = 16;

#[derive(Clone, Copy)]
pub enum Verdict {
    Allow,
    Fail(i32),
    /// Report success and do nothing.
    Pretend,
    AskBroker,
}

/// A condition on the low 32 bits of an argument, which is all the kernel reads of an `int`.
#[derive(Clone, Copy)]
pub struct Test {
    pub argument: u32,
    pub mask: u32,
    pub value: u32,
}

pub struct Rule {
    pub call: c_long,
    /// The first case whose tests all hold decides.
    pub cases: Vec<(Vec<Test>, Verdict)>,
    pub otherwise: Verdict,
}

/// Calls without a rule fail with `ENOSYS`; a call of another ABI kills the process.
pub fn install(rules: &[Rule], with_listener: bool) -> io::Result<Option<OwnedFd>> {
    let mut code = compile(rules, ARCHITECTURE.ok_or(io::ErrorKind::Unsupported)?);
    let program = libc::sock_fprog { len: code.len() as u16, filter: code.as_mut_ptr() };
    // Without this, older kernels slow the provider down with a speculation barrier.
    let mut flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    if with_listener {
        flags |= libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        flags |= libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    }
    // SAFETY: `program` describes `code`, which the kernel copies.
    let listener = checked(unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
    })?;
    // SAFETY: with the listener flag, the result is a new descriptor that nothing else owns.
    Ok(with_listener.then(|| unsafe { OwnedFd::from_raw_fd(listener as RawFd) }))
}

fn compile(rules: &[Rule], architecture: u32) -> Vec<sock_filter> {
    let mut code = vec![
        load(ARCHITECTURE_OFFSET),
        jump(BPF_JEQ, architecture, 1, 0),
        statement(BPF_RET, libc::SECCOMP_RET_KILL_PROCESS),
        load(NUMBER_OFFSET),
    ];
    let (free, guarded): (Vec<_>, Vec<_>) = rules
        .iter()
        .partition(|rule| rule.cases.is_empty() && matches!(rule.otherwise, Verdict::Allow));
    for rule in guarded {
        let mut block: Vec<_> = rule.cases.iter().flat_map(compile_case).collect();
        block.push(decide(rule.otherwise));
        code.push(jump(BPF_JEQ, rule.call as u32, 0, block.len()));
        code.extend(block);
    }
    let mut free: Vec<_> = free.iter().map(|rule| rule.call as u32).collect();
    free.sort_unstable();
    for run in free.chunk_by(|before, after| before + 1 == *after) {
        let (first, last) = (run[0], run[run.len() - 1]);
        code.extend([
            jump(BPF_JGE, first, 0, 2),
            jump(BPF_JGT, last, 1, 0),
            decide(Verdict::Allow),
        ]);
    }
    code.push(decide(Verdict::Fail(libc::ENOSYS)));
    code
}

fn compile_case((tests, verdict): &(Vec<Test>, Verdict)) -> Vec<sock_filter> {
    let mut code = vec![decide(*verdict)];
    for test in tests.iter().rev() {
        let check = [
            load(ARGUMENTS_OFFSET + 8 * test.argument),
            statement(BPF_ALU | BPF_AND, test.mask),
            jump(BPF_JEQ, test.value, 0, code.len()),
        ];
        code.splice(..0, check);
    }
    code
}

fn decide(verdict: Verdict) -> sock_filter {
    let action = match verdict {
        Verdict::Allow => libc::SECCOMP_RET_ALLOW,
        Verdict::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno as u32,
        Verdict::Pretend => libc::SECCOMP_RET_ERRNO,
        Verdict::AskBroker => libc::SECCOMP_RET_USER_NOTIF,
    };
    statement(BPF_RET, action)
}

fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn statement(operation: u32, k: u32) -> sock_filter {
    sock_filter { code: operation as u16, jt: 0, jf: 0, k }
}

fn jump(comparison: u32, k: u32, skip_if_true: u8, skip_if_false: usize) -> sock_filter {
    assert!(skip_if_false <= u8::MAX.into(), "a rule has too many cases for one jump");
    sock_filter {
        code: (BPF_JMP | comparison) as u16,
        jt: skip_if_true,
        jf: skip_if_false as u8,
        k,
    }
}
