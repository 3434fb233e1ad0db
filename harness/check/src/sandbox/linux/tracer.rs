//! Sets a breakpoint on each line that no process has reached yet, and takes it out at its first hit.
//!
//! The tracer is a thread of the tool, outside the sandbox. It writes only to the provider's private
//! copy of its code, and hands every signal on.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};

use super::checked;
use crate::sandbox::{Breakpoints, Site};

const IS_ARM: bool = cfg!(target_arch = "aarch64");
/// `brk #0`, or `int3`.
const TRAP: &[u8] = if IS_ARM { &[0, 0, 0x20, 0xd4] } else { &[0xcc] };
/// How far behind a trap its thread stops.
const OVERSHOOT: u64 = if IS_ARM { 0 } else { 1 };
/// The program counter's place among the kernel's registers.
const COUNTER: usize = if IS_ARM { 32 } else { 16 };
/// Breakpoints within one such stretch are set by one write.
const STRETCH_BYTES: u64 = 1 << 16;
const EVENT_STOP: i32 = 128;

/// Returns once the process, which waits to execute its program, may go on.
pub fn trace(main: i32, breakpoints: &Arc<Breakpoints>) -> io::Result<()> {
    let (breakpoints, (sender, seized)) = (Arc::clone(breakpoints), mpsc::channel());
    // Only the thread that attached may make requests.
    std::thread::Builder::new().name("sandbox-tracer".into()).spawn(move || {
        let options = libc::PTRACE_O_TRACECLONE | libc::PTRACE_O_TRACEEXEC;
        _ = sender.send(request(libc::PTRACE_SEIZE as _, main, options));
        follow(main, &breakpoints);
    })?;
    seized.recv().map_err(io::Error::other)?
}

/// Until no thread is left.
fn follow(main: i32, breakpoints: &Breakpoints) {
    let mut patched = None;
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
            patched =
                Patched::new(thread, breakpoints).inspect_err(|it| blame(breakpoints, it)).ok();
            patched.iter().for_each(Patched::plant);
        }
        let is_hit = || patched.as_ref().is_some_and(|it| it.take_hit(thread).unwrap_or(false));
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

/// The code of one process.
struct Patched<'a> {
    breakpoints: &'a Breakpoints,
    memory: File,
    /// How far from its file's addresses it was loaded.
    bias: u64,
}

impl<'a> Patched<'a> {
    fn new(process: i32, breakpoints: &'a Breakpoints) -> io::Result<Self> {
        if !breakpoints.fit(&fs::metadata(format!("/proc/{process}/exe"))?) {
            return Err(io::Error::other("the process runs another file than was read"));
        }
        let given = fs::read(format!("/proc/{process}/auxv"))?;
        let words = Vec::from_iter(given.as_chunks().0.iter().map(|it| u64::from_ne_bytes(*it)));
        let entry = words.as_chunks().0.iter().find(|[key, _]| *key == libc::AT_ENTRY);
        let [_, entry] = entry.ok_or(io::ErrorKind::NotFound)?;
        let memory = File::options().write(true).open(format!("/proc/{process}/mem"))?;
        Ok(Self { breakpoints, memory, bias: entry.wrapping_sub(breakpoints.entry) })
    }

    fn original(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let (mut code, offset) =
            (vec![0; length], address.wrapping_sub(self.breakpoints.code_shift));
        self.breakpoints.program.read_exact_at(&mut code, offset).map(|()| code)
    }

    fn plant(&self) {
        let is_near = |a: &Site, b: &Site| a.address / STRETCH_BYTES == b.address / STRETCH_BYTES;
        let planted = self.breakpoints.sites.chunk_by(is_near).try_for_each(|sites| {
            let open = sites.iter().filter(|site| !self.breakpoints.is_reached(site.line));
            self.plant_at(&Vec::from_iter(open.map(|site| site.address)))
        });
        if let Err(error) = planted {
            blame(self.breakpoints, &error);
        }
    }

    fn plant_at(&self, addresses: &[u64]) -> io::Result<()> {
        let Some((first, last)) = addresses.first().zip(addresses.last()) else { return Ok(()) };
        let mut code = self.original(*first, (last - first) as usize + TRAP.len())?;
        for address in addresses {
            code[(address - first) as usize..][..TRAP.len()].copy_from_slice(TRAP);
        }
        self.memory.write_all_at(&code, first.wrapping_add(self.bias))
    }

    /// Whether the thread stopped at one of ours. If so it will run the real instruction next.
    fn take_hit(&self, thread: i32) -> io::Result<bool> {
        let (Breakpoints { sites, reached, .. }, mut registers) = (self.breakpoints, [0; 64]);
        move_registers(libc::PTRACE_GETREGSET as _, thread, &mut registers)?;
        let trap = registers[COUNTER].wrapping_sub(OVERSHOOT);
        let address = trap.wrapping_sub(self.bias);
        let Ok(found) = sites.binary_search_by_key(&address, |site| site.address) else {
            return Ok(false);
        };
        let original = self.original(address, TRAP.len())?;
        if original == TRAP || !is_from_kernel(thread)? {
            return Ok(false);
        }
        reached[sites[found].line as usize].store(true, Relaxed);
        self.memory.write_all_at(&original, trap)?;
        registers[COUNTER] = trap;
        move_registers(libc::PTRACE_SETREGSET as _, thread, &mut registers).map(|()| true)
    }
}
