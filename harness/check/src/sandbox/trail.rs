//! The lines that one worker's processes reach before any other does.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux traces"))]

use std::collections::BTreeSet;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Breakpoints;
use super::patched::Patched;

#[derive(Debug)]
pub struct Trail {
    pub breakpoints: Arc<Breakpoints>,
    hits: Mutex<BTreeSet<u32>>,
    /// These are told of although they have been reached.
    awaited: Mutex<BTreeSet<u32>>,
    processes: Mutex<Vec<Weak<Patched>>>,
}

impl Trail {
    pub fn new(breakpoints: Arc<Breakpoints>) -> Arc<Self> {
        let (hits, awaited, processes) = Default::default();
        Arc::new(Self { breakpoints, hits, awaited, processes })
    }

    /// Those since the last time.
    pub fn take(&self) -> BTreeSet<u32> {
        std::mem::take(&mut self.hits.lock())
    }

    /// Has these lines, in place of any before, told of at their next hit. Where that fails, only
    /// a new process will tell.
    pub fn await_again(&self, lines: &BTreeSet<u32>) -> io::Result<()> {
        self.awaited.lock().clone_from(lines);
        self.plant_again(lines)
    }

    /// For lines that are awaited, and have been hit.
    pub fn plant_again(&self, lines: &BTreeSet<u32>) -> io::Result<()> {
        let Some((first, last)) = lines.first().zip(lines.last()) else { return Ok(()) };
        let running = Vec::from_iter(self.processes.lock().iter().filter_map(Weak::upgrade));
        let near = self.breakpoints.sites.iter().filter(|it| (first..=last).contains(&&it.line));
        near.filter(|site| lines.contains(&site.line))
            .try_for_each(|site| running.iter().try_for_each(|code| code.plant(site)))
    }

    /// For a process that hasn't begun to run.
    pub(super) fn follow(&self, code: &Arc<Patched>) -> io::Result<()> {
        let mut processes = self.processes.lock();
        processes.retain(|it| it.strong_count() > 0);
        processes.push(Arc::downgrade(code));
        let awaited = self.awaited.lock();
        code.plant_all(|line| !self.breakpoints.is_reached(line) || awaited.contains(&line))
    }

    pub(super) fn note_hit(&self, line: u32) {
        let is_first = !self.breakpoints.reached[line as usize].swap(true, Relaxed);
        if is_first || self.awaited.lock().contains(&line) {
            self.hits.lock().insert(line);
        }
    }
}
