//! Replaces the calling process with the provider.

use std::convert::Infallible;
use std::ffi::{CString, NulError, OsString};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::protocol::Job;

/// The arguments of `execve`. The standard library's `execvp` would hand a binary for another
/// platform to the shell.
pub struct Image {
    program: CString,
    /// Root can't pass through another user's private folder once its capabilities are gone.
    opened: Option<File>,
    args: Vec<CString>,
    env: Vec<CString>,
}

impl Image {
    pub fn new(job: &Job) -> Result<Self, NulError> {
        let word = |word: &OsString| CString::new(word.as_bytes());
        let variable = |(name, value): &(OsString, OsString)| {
            CString::new([name.as_bytes(), b"=", value.as_bytes()].concat())
        };
        Ok(Self {
            program: word(&job.program)?,
            opened: Path::new(&job.program)
                .is_file()
                .then(|| File::open(&job.program).ok())
                .flatten(),
            args: [&job.program]
                .into_iter()
                .chain(&job.args)
                .map(word)
                .collect::<Result<_, _>>()?,
            env: job.env.iter().map(variable).collect::<Result<_, _>>()?,
        })
    }

    pub fn execute(&self) -> io::Result<Infallible> {
        let [args, env] = [&self.args, &self.env].map(|strings| {
            strings.iter().map(|text| text.as_ptr()).chain([std::ptr::null()]).collect::<Vec<_>>()
        });
        let execute = |program: &CString| {
            // SAFETY: both lists end in null and point at strings that `self` keeps alive.
            unsafe { libc::execve(program.as_ptr(), args.as_ptr(), env.as_ptr()) };
            io::Error::last_os_error()
        };
        let error = execute(&self.program);
        if let (io::ErrorKind::PermissionDenied, Some(file)) = (error.kind(), &self.opened) {
            execute(&CString::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?);
        }
        Err(error)
    }
}
