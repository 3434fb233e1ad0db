//! Makes updates of one file take turns.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rustix::fs::{FlockOperation, flock};
use rustix::io::{Errno, retry_on_intr};

use super::GateError;

/// Locks the file's folder, since the file itself is replaced. Dropping the result unlocks it.
pub fn lock_for_update(file: &Path) -> Result<File, GateError> {
    let lock = || -> io::Result<File> {
        let target = fs::canonicalize(file).or_else(|_| std::path::absolute(file))?;
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        let folder = File::open(folder)?;
        match retry_on_intr(|| flock(&folder, FlockOperation::LockExclusive)) {
            // Some network file systems lock no folders.
            Ok(()) | Err(Errno::BADF | Errno::NOLCK | Errno::NOTSUP) => Ok(folder),
            Err(error) => Err(error.into()),
        }
    };
    lock().map_err(|cause| GateError::Io { action: "write", path: file.into(), cause })
}
