//! Changes a file's mode, owner, times or length for the provider, if the file is its own.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{AtFlags, CWD, Mode, Timespec, Timestamps};
use rustix::io::Errno;

use super::broker::Writable;
use super::caller::{Answer, Caller};
use super::link_to;
use super::syscalls::SYS_FCHMODAT2;

enum Change {
    Mode(Mode),
    Owner(u32, u32),
    Times(Timestamps),
    Length(u64),
}

pub fn change(caller: &Caller, writable: &Writable) -> io::Result<Answer> {
    let (file, change) = decode(caller)?;
    if !writable.holds(&file) {
        return Err(Errno::PERM.into());
    }
    let path = link_to(&file);
    match change {
        Change::Mode(mode) => rustix::fs::chmod(path, mode - Mode::SUID)?,
        Change::Owner(user, group) => std::os::unix::fs::chown(path, Some(user), Some(group))?,
        Change::Times(times) => rustix::fs::utimensat(CWD, path, &times, AtFlags::empty())?,
        Change::Length(length) => {
            // Opening a pipe would block.
            if !path.is_file() {
                return Err(Errno::INVAL.into());
            }
            File::options().write(true).open(path)?.set_len(length)?;
        }
    }
    Ok(Answer::Done)
}

fn decode(caller: &Caller) -> io::Result<(OwnedFd, Change)> {
    let locate = |base, index, flags: i32| {
        let path = caller.path(index)?;
        if path.as_os_str().is_empty() && flags & AT_EMPTY_PATH == 0 {
            return Err(Errno::NOENT.into());
        }
        caller.locate(base, &path, flags & AT_SYMLINK_NOFOLLOW == 0)
    };
    let by_path = |flags| locate(AT_FDCWD, 0, flags);
    let by_descriptor = || caller.locate(caller.int(0), Path::new(""), true);
    let by_both = |flags| locate(caller.int(0), 1, flags);
    let by_either = |flags| if caller.argument(1) == 0 { by_descriptor() } else { by_both(flags) };
    let mode = |index| Change::Mode(Mode::from_bits_truncate(caller.int(index) as u32));
    let owner = |index| Change::Owner(caller.int(index) as u32, caller.int(index + 1) as u32);
    Ok(match caller.call() {
        libc::SYS_fchmod => (by_descriptor()?, mode(1)),
        libc::SYS_fchmodat => (by_both(0)?, mode(2)),
        SYS_FCHMODAT2 => (by_both(caller.int(3))?, mode(2)),
        libc::SYS_fchown => (by_descriptor()?, owner(1)),
        libc::SYS_fchownat => (by_both(caller.int(4))?, owner(2)),
        libc::SYS_utimensat => (by_either(caller.int(3))?, times(caller, 2, Some(1))?),
        libc::SYS_truncate => (by_path(0)?, Change::Length(caller.argument(1))),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => (by_path(0)?, mode(1)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown => (by_path(0)?, owner(1)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lchown => (by_path(AT_SYMLINK_NOFOLLOW)?, owner(1)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_utime => (by_path(0)?, times(caller, 1, None)?),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_utimes => (by_path(0)?, times(caller, 1, Some(1000))?),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_futimesat => (by_either(0)?, times(caller, 2, Some(1000))?),
        _ => return Err(Errno::NOSYS.into()),
    })
}

/// Reads two times: each is seconds and, given a unit in nanoseconds, a fraction.
fn times(caller: &Caller, index: usize, fraction_unit: Option<i64>) -> io::Result<Change> {
    let mut times = [Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW }; 2];
    if caller.argument(index) != 0 {
        let bytes = caller.bytes(index, if fraction_unit.is_some() { 32 } else { 16 })?;
        let mut words = bytes.as_chunks().0.iter().copied().map(i64::from_ne_bytes);
        let mut next = || words.next().unwrap_or(0);
        for time in &mut times {
            time.tv_sec = next();
            time.tv_nsec = fraction_unit.map_or(0, |unit| next().saturating_mul(unit)) as _;
        }
    }
    let [last_access, last_modification] = times;
    Ok(Change::Times(Timestamps { last_access, last_modification }))
}
