//! Sets a breakpoint on each line that no process has reached yet, and takes it out at its first hit.
//!
//! The tracer is a thread of the tool, outside the sandbox. It writes only to the provider's private
//! copy of its code, and hands every signal on.

use std::fs::{self, File};
use std::io;
use std::sync::{Arc, mpsc};

use super::checked;
use crate::sandbox::patched::Patched;
use crate::sandbox::{Breakpoints, Trail};

const IS_ARM: bool = cfg!(target_arch = "aarch64");
/// How far behind a trap its thread stops.
const OVERSHOOT: u64 = if IS_ARM { 0 } else { 1 };
/// The program counter's place among the kernel's registers.
const COUNTER: usize = if IS_ARM { 32 } else { 16 };
const EVENT_STOP: i32 = 128;

/// Returns once the process, which waits to execute its program, may go on.
pub fn trace(main: i32, trail: &Arc<Trail>) -> io::Result<()> {
    let (trail, (sender, seized)) = (Arc::clone(trail), mpsc::channel());
    // Only the thread that attached may make requests.
    std::thread::Builder::new().name("sandbox-tracer".into()).spawn(move || {
        let options = libc::PTRACE_O_TRACECLONE | libc::PTRACE_O_TRACEEXEC;
        _ = sender.send(request(libc::PTRACE_SEIZE as _, main, options));
        follow(main, &trail);
    })?;
    seized.recv().map_err(io::Error::other)?
}

/// Until no thread is left.
fn follow(main: i32, trail: &Trail) {
    let (breakpoints, mut patched) = (&trail.breakpoints, None);
    while let Some((thread, status)) = next_change() {
        if !libc::WIFSTOPPED(status) {
            continue;
        }
        let (event, signal) = (status >> 16, libc::WSTOPSIG(status));
        if event == libc::PTRACE_EVENT_EXEC && thread != main {
            // A child that was started like a thread.
            _ = request(libc::PTRACE_DETACH as _, thread, 0);
            continue;
        }
        if event == libc::PTRACE_EVENT_EXEC {
            patched = code_of(thread, breakpoints).inspect_err(|it| blame(breakpoints, it)).ok();
            if let Some(Err(error)) = patched.as_ref().map(|code| trail.follow(code)) {
                blame(breakpoints, &error);
            }
        }
        let is_hit =
            || patched.as_ref().is_some_and(|it| take_hit(thread, it, trail).unwrap_or(false));
        // A request fails only if the thread was killed meanwhile.
        _ = match (event, signal) {
            (0, libc::SIGTRAP) if is_hit() => request(libc::PTRACE_CONT as _, thread, 0),
            (0, _) => request(libc::PTRACE_CONT as _, thread, signal),
            (_, libc::SIGTRAP) => request(libc::PTRACE_CONT as _, thread, 0),
            (EVENT_STOP, _) => request(libc::PTRACE_LISTEN as _, thread, 0),
            _ => request(libc::PTRACE_CONT as _, thread, 0),
        };
    }
}

fn blame(breakpoints: &Breakpoints, error: &io::Error) {
    // Such a process would have reached nothing.
    let was_killed = matches!(error.kind(), io::ErrorKind::WriteZero | io::ErrorKind::NotFound)
        || error.raw_os_error() == Some(libc::ESRCH);
    if !was_killed {
        breakpoints.note_trouble(format!("no breakpoints could be set: {error}"));
    }
}

fn next_change() -> Option<(i32, i32)> {
    loop {
        let mut status = 0;
        // SAFETY: `status` outlives the call. The flags leave out all but this thread's tracees.
        let thread = unsafe { libc::waitpid(-1, &mut status, libc::__WCLONE | libc::__WNOTHREAD) };
        match checked(thread) {
            Ok(_) => return Some((thread, status)),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(_) => return None,
        }
    }
}

fn request(kind: i64, thread: i32, number: i32) -> io::Result<()> {
    // SAFETY: the requests that come here take no pointer.
    checked(unsafe { libc::syscall(libc::SYS_ptrace, kind, thread, 0i64, i64::from(number)) })
        .map(drop)
}

/// Reads or writes, as `kind` says.
fn move_registers(kind: i64, thread: i32, registers: &mut [u64; 64]) -> io::Result<()> {
    let mut room = libc::iovec { iov_base: registers.as_mut_ptr().cast(), iov_len: 64 * 8 };
    let set = i64::from(libc::NT_PRSTATUS);
    // SAFETY: `room` describes `registers`, and the kernel uses only as much as the set has.
    checked(unsafe { libc::syscall(libc::SYS_ptrace, kind, thread, set, &raw mut room) }).map(drop)
}

/// As opposed to a signal that a process sent.
fn is_from_kernel(thread: i32) -> io::Result<bool> {
    // SAFETY: `siginfo_t` is plain data, and the request fills in one.
    unsafe {
        let (kind, mut about) =
            (libc::PTRACE_GETSIGINFO as i64, std::mem::zeroed::<libc::siginfo_t>());
        checked(libc::syscall(libc::SYS_ptrace, kind, thread, 0i64, &raw mut about))?;
        Ok(about.si_code > 0)
    }
}

fn code_of(process: i32, breakpoints: &Arc<Breakpoints>) -> io::Result<Arc<Patched>> {
    if !breakpoints.fit(&fs::metadata(format!("/proc/{process}/exe"))?) {
        return Err(io::Error::other("the process runs another file than was read"));
    }
    let given = fs::read(format!("/proc/{process}/auxv"))?;
    let words = Vec::from_iter(given.as_chunks().0.iter().map(|it| u64::from_ne_bytes(*it)));
    let entry = words.as_chunks().0.iter().find(|[key, _]| *key == libc::AT_ENTRY);
    let [_, entry] = entry.ok_or(io::ErrorKind::NotFound)?;
    let memory = File::options().write(true).open(format!("/proc/{process}/mem"))?;
    let bias = entry.wrapping_sub(breakpoints.entry);
    Ok(Patched { breakpoints: breakpoints.clone(), memory, bias }.into())
}

/// Whether the thread stopped at one of ours. If so it will run the real instruction next.
fn take_hit(thread: i32, code: &Patched, trail: &Trail) -> io::Result<bool> {
    if !is_from_kernel(thread)? {
        return Ok(false);
    }
    let mut registers = [0; 64];
    move_registers(libc::PTRACE_GETREGSET as _, thread, &mut registers)?;
    registers[COUNTER] = registers[COUNTER].wrapping_sub(OVERSHOOT);
    let Some(site) = code.remove(registers[COUNTER])? else { return Ok(false) };
    trail.note_hit(site.line);
    move_registers(libc::PTRACE_SETREGSET as _, thread, &mut registers).map(|()| true)
}
