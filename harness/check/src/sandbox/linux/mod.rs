//! Confinement on Linux, without namespaces.
//!
//! Landlock guards files, and a seccomp filter the rest. Calls that neither can judge go to the
//! broker in the supervisor. The supervisor is under the same Landlock rules, one level further
//! out: it can look into the provider, the provider can't look into it, and what it does on the
//! provider's behalf can't create a file that the provider couldn't.

mod broker;
mod caller;
mod clock;
mod files;
mod filter;
mod jail;
mod metadata;
mod network;
mod resolver;
mod syscalls;
mod tracer;
mod tree;
mod trial;

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::path::PathBuf;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::net::{AddressFamily, SocketFlags, SocketType};
use rustix::process;

pub use broker::Broker;
pub use clock::Clock;
pub use jail::Jail;
pub use tracer::trace;
pub use tree::{ProcessTree, threads_on_machine, unlinked_bytes};
pub use trial::{check_support, run_trial};

pub const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// Makes this process the parent of every descendant that loses its own.
pub fn adopt_orphans() -> io::Result<()> {
    let _ = rustix::thread::set_name(c"sandbox");
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

pub fn die_with_parent() -> io::Result<()> {
    Ok(process::set_parent_process_death_signal(Some(process::Signal::KILL))?)
}

/// Follows no link, and needs no permission on the folder itself.
pub fn set_folder_mode(parent: BorrowedFd, name: &CStr, mode: Mode) -> rustix::io::Result<()> {
    let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let folder = rustix::fs::openat(parent, name, flags, Mode::empty())?;
    rustix::fs::chmod(link_to(&folder), mode)
}

/// A path that leads to this very file, whatever has since become of its name.
fn link_to(file: &impl AsFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_fd().as_raw_fd()).into()
}

/// Brings up the loopback interface of a fresh network namespace, as `unshare -rn` leaves it.
pub fn ensure_loopback() {
    let socket = rustix::net::socket_with(
        AddressFamily::INET,
        SocketType::STREAM,
        SocketFlags::CLOEXEC,
        None,
    );
    let Ok(socket) = socket else { return };
    // SAFETY: `ifreq` is plain data, and these two requests use only its name and flags.
    unsafe {
        let mut interface: libc::ifreq = std::mem::zeroed();
        interface.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
        let up = libc::IFF_UP as libc::c_short;
        if libc::ioctl(socket.as_raw_fd(), libc::SIOCGIFFLAGS as _, &mut interface) == 0
            && interface.ifr_ifru.ifru_flags & up == 0
        {
            interface.ifr_ifru.ifru_flags |= up;
            libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &interface);
        }
    }
}

/// The result of a raw system call.
fn checked(result: impl Into<i64>) -> io::Result<i64> {
    let result = result.into();
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
