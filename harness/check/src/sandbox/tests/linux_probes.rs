//! Probes of the confinement.

use std::ffi::CString;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{self as unix, UnixDatagram, UnixListener, UnixStream};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};
use rustix::net::{self, AddressFamily, SendFlags, SocketFlags, SocketType};
use rustix::process::{self, Pid, Resource, Signal};

pub fn act(words: &[&str]) -> io::Result<()> {
    match *words {
        ["file", action, path] => on_file(action, path),
        ["link", from, to] => fs::hard_link(from, to),
        ["rename", from, to] => fs::rename(from, to),
        ["tcp", action, address] => on_tcp(action, address.parse().unwrap()),
        ["unix", action, name] => on_unix(action, name),
        ["process", action, "child"] => {
            let mut child = std::process::Command::new("sleep");
            let mut child =
                std::os::unix::process::CommandExt::process_group(child.arg("240"), 0).spawn()?;
            let outcome = on_process(action, Pid::from_child(&child));
            child.kill().and(child.wait()).and(outcome)
        }
        ["process", action, id] => on_process(action, Pid::from_raw(id.parse().unwrap()).unwrap()),
        ["process-parent", action] => on_process(action, process::getppid().unwrap()),
        ["kernel", feature] => use_kernel(feature),
        _ => panic!("no such probe: {words:?}"),
    }
}

fn raw(result: impl Into<i64>) -> io::Result<i64> {
    Some(result.into()).filter(|result| *result >= 0).ok_or_else(io::Error::last_os_error)
}

fn on_file(action: &str, path: &str) -> io::Result<()> {
    let time = Timespec { tv_sec: 1_000_000, tv_nsec: 0 };
    match action {
        "open" => drop(File::open(path)?),
        "read" => print!("{}", fs::read_to_string(path)?),
        "list" => drop(fs::read_dir(path)?),
        "write" => fs::write(path, "written")?,
        "remove" => fs::remove_file(path)?,
        "mkdir" => fs::create_dir(path)?,
        "chmod" => fs::set_permissions(path, Permissions::from_mode(0o741))?,
        "fchmod" => File::open(path)?.set_permissions(Permissions::from_mode(0o714))?,
        "chown" => std::os::unix::fs::chown(path, Some(fs::metadata(path)?.uid()), None)?,
        "fchown" => std::os::unix::fs::fchown(File::open(path)?, None, None)?,
        "touch" => {
            let times = Timestamps { last_access: time, last_modification: time };
            rustix::fs::utimensat(CWD, path, &times, AtFlags::empty())?;
        }
        "ftouch" => File::open(path)?.set_modified(std::time::UNIX_EPOCH)?,
        "empty" => drop(rustix::fs::open(path, OFlags::RDONLY | OFlags::TRUNC, Mode::empty())?),
        // SAFETY: the path is a C string.
        "truncate" => drop(raw(unsafe { libc::truncate(CString::new(path)?.as_ptr(), 2) })?),
        "xattr" => rustix::fs::setxattr(path, "user.a", b"1", rustix::fs::XattrFlags::empty())?,
        "flags" => rustix::fs::ioctl_setflags(File::open(path)?, rustix::fs::IFlags::NODUMP)?,
        _ => panic!("no such action: {action}"),
    }
    Ok(())
}

fn on_tcp(action: &str, address: SocketAddr) -> io::Result<()> {
    let socket = |flags| net::socket_with(AddressFamily::INET, SocketType::STREAM, flags, None);
    match action {
        "greeting" => print!("{}", io::read_to_string(TcpStream::connect(address)?)?),
        "serve" => {
            let listener = TcpListener::bind(address)?;
            TcpStream::connect(listener.local_addr()?)?.write_all(b"own")?;
            let heard = io::read_to_string(listener.accept()?.0)?;
            print!("{heard} {}", listener.local_addr()?.ip());
        }
        "listen-unbound" => {
            let socket = socket(SocketFlags::empty())?;
            net::listen(&socket, 1)?;
            print!("{}", net::sockopt::socket_acceptconn(&socket)?);
        }
        "keep-flags" => {
            for flags in [SocketFlags::NONBLOCK, SocketFlags::CLOEXEC] {
                let socket = socket(flags)?;
                let _ = net::connect(&socket, &address);
                let nonblocking = rustix::fs::fcntl_getfl(&socket)?.contains(OFlags::NONBLOCK);
                print!("{nonblocking} {} ", !rustix::io::fcntl_getfd(&socket)?.is_empty());
            }
        }
        "fast-open" => {
            let flags = SendFlags::from_bits_retain(libc::MSG_FASTOPEN as u32);
            net::sendto(socket(SocketFlags::empty())?, b"x", flags, &address)?;
        }
        "udp-connected" => {
            let socket = net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
            net::connect(&socket, &address)?;
            net::send(&socket, b"x", SendFlags::empty())?;
        }
        "udp-unbound" => {
            let socket = net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
            net::sendto(&socket, b"x", SendFlags::empty(), &address)?;
        }
        "by-name" => {
            let stream = TcpStream::connect(("api.example.test", address.port()))?;
            print!("{}", io::read_to_string(stream)?);
        }
        "ask-in-a-datagram" => {
            let socket = net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
            net::connect(&socket, &address)?;
            let query = b"\0\x07\x01\0\0\x01\0\0\0\0\0\0\x01a\x04test\0\0\x01\0\x01";
            net::send(&socket, query, SendFlags::empty())?;
            let mut reply = [0; 512];
            let length = rustix::io::read(&socket, &mut reply)?;
            print!("{:?}", &reply[length - 4..length]);
        }
        "udp" => drop(UdpSocket::bind("127.0.0.1:0")?.send_to(b"x", address)?),
        _ => panic!("no such action: {action}"),
    }
    Ok(())
}

fn on_unix(action: &str, name: &str) -> io::Result<()> {
    let hidden = unix::SocketAddr::from_abstract_name(name);
    match action {
        "connect" => drop(UnixStream::connect(name)?),
        "connect-abstract" => drop(UnixStream::connect_addr(&hidden?)?),
        "bind-abstract" => drop(UnixListener::bind_addr(&hidden?)?),
        "send" => drop(UnixDatagram::unbound()?.send_to(b"x", name)?),
        "send-from-pair" => drop(UnixDatagram::pair()?.0.send_to(b"x", name)?),
        "serve" => {
            let listener = UnixListener::bind(name)?;
            UnixStream::connect(name)?.write_all(b"x")?;
            listener.accept()?.0.read_exact(&mut [0])?;
            print!("{}", listener.local_addr()?.as_pathname().unwrap().display());
        }
        _ => panic!("no such action: {action}"),
    }
    Ok(())
}

fn on_process(action: &str, target: Pid) -> io::Result<()> {
    let id = target.as_raw_pid();
    match action {
        "signal" => process::kill_process(target, Signal::CONT)?,
        "signal-group" => match process::kill_process_group(target, Signal::CONT) {
            Err(rustix::io::Errno::SRCH) => Err(rustix::io::Errno::PERM)?,
            outcome => outcome?,
        },
        "signal-thread" => {
            // SAFETY: the call takes no pointer.
            raw(unsafe { libc::syscall(libc::SYS_tgkill, id, id, libc::SIGURG) })?;
        }
        "signal-pidfd" => {
            let handle = process::pidfd_open(target, process::PidfdFlags::empty())?;
            process::pidfd_send_signal(handle, Signal::CONT)?;
        }
        "own-socket" | "own-socket-by-ioctl" => {
            const FIOSETOWN: libc::Ioctl = 0x8901;
            let (socket, _other) = UnixStream::pair()?;
            // SAFETY: the first takes an integer, the second a pointer to one.
            raw(unsafe {
                match action {
                    "own-socket" => libc::fcntl(socket.as_raw_fd(), libc::F_SETOWN, id),
                    _ => libc::ioctl(socket.as_raw_fd(), FIOSETOWN, &id),
                }
            })?;
        }
        "limit" => {
            let none = process::Rlimit { current: Some(0), maximum: Some(0) };
            process::prlimit(Some(target), Resource::Core, none)?;
        }
        "nice" => process::setpriority_process(Some(target), 19)?,
        "pin" => {
            let processors = rustix::thread::sched_getaffinity(None)?;
            rustix::thread::sched_setaffinity(Some(target), &processors)?;
        }
        "environ" => drop(fs::read(format!("/proc/{id}/environ"))?),
        "memory" => drop(File::open(format!("/proc/{id}/mem"))?),
        _ => panic!("no such action: {action}"),
    }
    Ok(())
}

fn use_kernel(feature: &str) -> io::Result<()> {
    use libc::{AF_INET, SOCK_RAW, SOCK_STREAM, socket, syscall};
    // SAFETY: every pointer is null, which the kernel checks.
    raw(unsafe {
        match feature {
            "shared-memory" => {
                let segment = raw(libc::shmget(libc::IPC_PRIVATE, 4096, 0o600))?;
                libc::shmctl(segment as i32, libc::IPC_RMID, std::ptr::null_mut()).into()
            }
            "netlink" => socket(libc::AF_NETLINK, SOCK_RAW, 0).into(),
            "raw" => socket(AF_INET, SOCK_RAW, libc::IPPROTO_TCP).into(),
            "packet" => socket(libc::AF_PACKET, SOCK_RAW, 0).into(),
            "vsock" => socket(libc::AF_VSOCK, SOCK_STREAM, 0).into(),
            "sctp" => socket(AF_INET, SOCK_STREAM, libc::IPPROTO_SCTP).into(),
            "mptcp" => socket(AF_INET, SOCK_STREAM, libc::IPPROTO_MPTCP).into(),
            "io_uring" => syscall(libc::SYS_io_uring_setup, 1, 0usize),
            "keyring" => syscall(libc::SYS_keyctl, 0, libc::KEY_SPEC_THREAD_KEYRING, 0),
            "namespace" => libc::unshare(libc::CLONE_NEWUSER).into(),
            "x32" => syscall(0x4000_0000 | libc::SYS_getpid),
            #[cfg(target_arch = "x86_64")]
            "i386" => {
                const GETPID: i64 = 20;
                let result;
                std::arch::asm!("int 0x80", inlateout("rax") GETPID => result);
                result
            }
            _ => panic!("no such feature: {feature}"),
        }
    })
    .map(drop)
}
