//! A thread that waits in a system call for the broker's answer.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::checked;

pub enum Answer {
    /// The broker has done the work.
    Done,
    /// The kernel may carry on. Safe only if the decision read none of the caller's memory.
    Proceed,
}

pub struct Caller<'a> {
    listener: BorrowedFd<'a>,
    notice: libc::seccomp_notif,
}

impl<'a> Caller<'a> {
    pub fn receive(listener: BorrowedFd<'a>) -> io::Result<Self> {
        // SAFETY: the notice is plain integers, and the kernel wants it zeroed.
        let mut caller = Self { listener, notice: unsafe { std::mem::zeroed() } };
        // SAFETY: this request fills in a `seccomp_notif`.
        unsafe { control(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut caller.notice)? };
        Ok(caller)
    }

    pub fn answer(self, answer: io::Result<Answer>) {
        let (error, flags) = match answer {
            Ok(Answer::Done) => (0, 0),
            Ok(Answer::Proceed) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Err(error) => (-error.raw_os_error().unwrap_or(libc::EINVAL), 0),
        };
        let mut response = libc::seccomp_notif_resp { id: self.notice.id, val: 0, error, flags };
        // SAFETY: this request reads a `seccomp_notif_resp`. It fails if the caller was killed.
        let _ = unsafe { control(self.listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
    }

    pub fn call(&self) -> libc::c_long {
        self.notice.data.nr.into()
    }

    pub fn argument(&self, index: usize) -> u64 {
        self.notice.data.args[index]
    }

    pub fn int(&self, index: usize) -> i32 {
        self.argument(index) as i32
    }

    /// Copies the memory that an argument points at. The caller can't change the copy.
    pub fn bytes(&self, index: usize, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.memory()?.read_exact_at(&mut bytes, self.argument(index)).map_err(|_| Errno::FAULT)?;
        Ok(bytes)
    }

    pub fn path(&self, index: usize) -> io::Result<PathBuf> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        let memory = self.memory()?;
        let length = memory.read_at(&mut bytes, self.argument(index)).map_err(|_| Errno::FAULT)?;
        let end = bytes[..length].iter().position(|&byte| byte == 0).ok_or(Errno::NAMETOOLONG)?;
        Ok(OsStr::from_bytes(&bytes[..end]).into())
    }

    fn memory(&self) -> io::Result<File> {
        let memory = File::open(self.proc("mem"))?;
        // Had the caller died, its id could by now be another process's.
        let mut id = self.notice.id;
        // SAFETY: this request reads a `u64`.
        unsafe { control(self.listener, libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut id)? };
        Ok(memory)
    }

    /// Leads to what the caller has open as `descriptor`, or for `AT_FDCWD` to its working directory.
    pub fn descriptor_link(&self, descriptor: i32) -> PathBuf {
        match descriptor {
            libc::AT_FDCWD => self.proc("cwd"),
            _ => self.proc(&format!("fd/{descriptor}")),
        }
    }

    /// Pins the file that `path` means to the caller; an empty path means `base` itself.
    pub fn locate(&self, base: i32, path: &Path, follow: bool) -> io::Result<OwnedFd> {
        let flags = OFlags::PATH | OFlags::CLOEXEC;
        let last = if follow { flags } else { flags | OFlags::NOFOLLOW };
        if let Ok(own) = path.strip_prefix("/proc/self") {
            return Ok(rustix::fs::open(self.proc("").join(own), last, Mode::empty())?);
        }
        if path.is_absolute() {
            return Ok(rustix::fs::open(path, last, Mode::empty())?);
        }
        let base = rustix::fs::open(self.descriptor_link(base), flags, Mode::empty());
        let base = base.map_err(|_| Errno::BADF)?;
        if path.as_os_str().is_empty() {
            return Ok(base);
        }
        Ok(rustix::fs::openat(base, path, last, Mode::empty())?)
    }

    /// The flags of the caller's socket, `O_CLOEXEC` among them.
    pub fn socket_flags(&self, descriptor: i32) -> io::Result<OFlags> {
        let target = fs::read_link(self.descriptor_link(descriptor)).map_err(|_| Errno::BADF)?;
        if !target.as_os_str().as_bytes().starts_with(b"socket:") {
            return Err(Errno::NOTSOCK.into());
        }
        let info = fs::read_to_string(self.proc(&format!("fdinfo/{descriptor}")))?;
        let flags = info.lines().find_map(|line| line.strip_prefix("flags:"));
        let flags = flags.and_then(|flags| u32::from_str_radix(flags.trim(), 8).ok());
        Ok(OFlags::from_bits_retain(flags.ok_or(Errno::BADF)?))
    }

    pub fn is_tcp(&self, descriptor: i32) -> bool {
        let mut name = [0; 32];
        let link = self.descriptor_link(descriptor);
        rustix::fs::getxattr(link, "system.sockprotoname", &mut name).is_ok()
            && name.starts_with(b"TCP")
    }

    /// Puts `socket` in the place of the caller's `descriptor`.
    pub fn replace(&self, descriptor: i32, socket: &OwnedFd, flags: OFlags) -> io::Result<()> {
        self.add(socket, flags, libc::SECCOMP_ADDFD_FLAG_SETFD, descriptor)
    }

    /// Ends the call, with a new descriptor for `socket` as its result.
    pub fn hand_over(&self, socket: &OwnedFd, flags: OFlags) -> io::Result<()> {
        self.add(socket, flags, libc::SECCOMP_ADDFD_FLAG_SEND, 0)
    }

    fn add(
        &self,
        socket: &OwnedFd,
        flags: OFlags,
        how: libc::c_ulong,
        descriptor: i32,
    ) -> io::Result<()> {
        rustix::io::ioctl_fionbio(socket, flags.contains(OFlags::NONBLOCK))?;
        let mut request = libc::seccomp_notif_addfd {
            id: self.notice.id,
            flags: how as u32,
            srcfd: socket.as_raw_fd() as u32,
            newfd: descriptor as u32,
            newfd_flags: (flags & OFlags::CLOEXEC).bits(),
        };
        // SAFETY: this request reads a `seccomp_notif_addfd`.
        unsafe { control(self.listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request) }
    }

    fn proc(&self, entry: &str) -> PathBuf {
        format!("/proc/{}/{entry}", self.notice.pid).into()
    }
}

/// # Safety
/// `T` must be the type that `request` takes.
unsafe fn control<T>(listener: BorrowedFd, request: libc::Ioctl, data: &mut T) -> io::Result<()> {
    loop {
        // SAFETY: by this function's contract.
        match checked(unsafe { libc::ioctl(listener.as_raw_fd(), request, &raw mut *data) }) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result.map(drop),
        }
    }
}
