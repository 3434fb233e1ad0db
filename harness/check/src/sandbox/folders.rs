//! Empties and measures folders that a provider controls, perhaps while it runs.
//!
//! Everything goes through descriptors and follows no link, so nothing outside is touched.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{self, AtFlags, CWD, Dir, FileType, Mode, OFlags};
use rustix::io::{Errno, Result};

use super::platform;

/// Bounds the descriptors and the stack that emptying needs.
const MAX_OPEN_DEPTH: usize = 32;
/// A tree deeper than this counts as a full disk.
const MAX_MEASURED_DEPTH: usize = 256;
/// Ends the race against a provider that keeps writing.
const MAX_PASSES: usize = 10_000;
/// What a name counts for at least, so that empty files can't use up the inodes.
const MIN_ENTRY_SIZE: u64 = 4096;

const OPEN_FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

/// Opens a folder and gives its owner full access again.
pub fn unlock(folder: &Path) -> io::Result<OwnedFd> {
    Ok(unlock_at(CWD, &CString::new(folder.as_os_str().as_bytes())?)?)
}

fn unlock_at(parent: BorrowedFd, name: &CStr) -> Result<OwnedFd> {
    platform::set_folder_mode(parent, name, Mode::RWXU)?;
    fs::openat(parent, name, OPEN_FOLDER, Mode::empty())
}

fn names(folder: BorrowedFd) -> Result<impl Iterator<Item = CString> + use<>> {
    let names = Dir::read_from(folder)?.map_while(Result::ok).map(|e| e.file_name().to_owned());
    Ok(names.filter(|name| !matches!(name.to_bytes(), b"." | b"..")))
}

pub fn empty(folder: &Path) -> io::Result<()> {
    let top = unlock(folder)?;
    for _ in 0..MAX_PASSES {
        if names(top.as_fd())?.next().is_none() {
            return Ok(());
        }
        remove_entries(top.as_fd(), top.as_fd(), 0)?;
    }
    Err(Errno::NOTEMPTY.into())
}

fn remove_entries(top: BorrowedFd, folder: BorrowedFd, depth: usize) -> Result<()> {
    for name in names(folder)? {
        match remove_entry(top, folder, &name, depth) {
            // The entry changed under us; the next pass sees what it became.
            Ok(()) | Err(Errno::NOENT | Errno::NOTEMPTY | Errno::NOTDIR | Errno::LOOP) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn remove_entry(top: BorrowedFd, folder: BorrowedFd, name: &CStr, depth: usize) -> Result<()> {
    let status = fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?;
    if FileType::from_raw_mode(status.st_mode) != FileType::Directory {
        return fs::unlinkat(folder, name, AtFlags::empty());
    }
    let inner = unlock_at(folder, name)?;
    if depth == MAX_OPEN_DEPTH {
        return fs::renameat(folder, name, top, format!("deep-{}", fastrand::u64(..)));
    }
    remove_entries(top, inner.as_fd(), depth + 1)?;
    fs::unlinkat(folder, name, AtFlags::REMOVEDIR)
}

/// The bytes that a folder takes on disk.
pub fn size(folder: &Path) -> u64 {
    CString::new(folder.as_os_str().as_bytes()).map_or(0, |path| entry_size(CWD, &path, 0))
}

fn entry_size(parent: BorrowedFd, name: &CStr, depth: usize) -> u64 {
    let Ok(status) = fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW) else { return 0 };
    let own = (status.st_blocks as u64).saturating_mul(512).max(MIN_ENTRY_SIZE);
    if FileType::from_raw_mode(status.st_mode) != FileType::Directory {
        return own;
    }
    if depth == MAX_MEASURED_DEPTH {
        return u64::MAX;
    }
    let mode = Mode::from_raw_mode(status.st_mode);
    let locked = !mode.contains(Mode::RUSR | Mode::XUSR);
    if locked {
        let _ = platform::set_folder_mode(parent, name, mode | Mode::RUSR | Mode::XUSR);
    }
    let Ok(folder) = fs::openat(parent, name, OPEN_FOLDER, Mode::empty()) else { return own };
    let total = (names(folder.as_fd()).into_iter().flatten())
        .map(|name| entry_size(folder.as_fd(), &name, depth + 1))
        .fold(own, u64::saturating_add);
    if locked {
        let _ = fs::fchmod(&folder, mode);
    }
    total
}
