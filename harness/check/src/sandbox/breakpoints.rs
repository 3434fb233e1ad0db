//! Where the lines of a program start, and which of them any of its processes has reached.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux traces"))]

use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// An instruction that starts a stretch of one line's code.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub address: u64,
    /// The lines of a program are numbered from 0.
    pub line: u32,
}

/// Addresses are those of the file, before the program is loaded.
#[derive(Debug)]
pub struct Breakpoints {
    pub(super) program: File,
    /// As it was when the sites were read.
    stamp: Option<Stamp>,
    pub(super) entry: u64,
    /// An instruction's address, less its offset in the file.
    pub(super) code_shift: u64,
    /// By their addresses.
    pub(super) sites: Vec<Site>,
    pub(super) reached: Vec<AtomicBool>,
    trouble: OnceLock<String>,
}

type Stamp = ([u64; 3], [i64; 2]);

fn stamp(file: &Metadata) -> Stamp {
    ([file.dev(), file.ino(), file.len()], [file.mtime(), file.mtime_nsec()])
}

impl Breakpoints {
    pub fn new(program: File, entry: u64, code_shift: u64, sites: Vec<Site>) -> Self {
        let last = sites.iter().map(|site| site.line).max();
        let reached = last.into_iter().flat_map(|last| 0..=last).map(|_| false.into()).collect();
        let stamp = program.metadata().ok().as_ref().map(stamp);
        Self { program, stamp, entry, code_shift, sites, reached, trouble: OnceLock::new() }
    }

    /// A provider may be built anew while the run lasts, even into the same file.
    pub(super) fn fit(&self, program: &Metadata) -> bool {
        self.stamp == Some(stamp(program))
    }

    pub fn lines(&self) -> usize {
        self.reached.len()
    }

    /// How much longer a start may take with them, on a busy machine. Schemas are built in it.
    pub fn allowance(&self) -> Duration {
        Duration::from_micros(500).saturating_mul(self.lines() as u32)
    }

    pub fn is_reached(&self, line: u32) -> bool {
        self.reached.get(line as usize).is_some_and(|it| it.load(Relaxed))
    }

    /// Why a process ran without them.
    pub fn trouble(&self) -> Option<&str> {
        self.trouble.get().map(String::as_str)
    }

    pub(super) fn note_trouble(&self, why: String) {
        _ = self.trouble.set(why);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_fit_no_program_that_was_overwritten() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let breakpoints = Breakpoints::new(file.reopen().unwrap(), 0, 0, Vec::new());
        assert!(breakpoints.fit(&file.path().metadata().unwrap()));
        std::fs::write(&file, "another build").unwrap();
        assert!(!breakpoints.fit(&file.path().metadata().unwrap()));
    }
}
