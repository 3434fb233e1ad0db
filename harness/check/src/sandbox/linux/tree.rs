//! Finds the supervisor's descendants in /proc.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::time::{Duration, Instant};

use rustix::process::{self, Pid, Signal};

use crate::sandbox::usage::Process;

/// Ends a walk through parents that reused ids have bent into a circle.
const MAX_GENERATIONS: usize = 4096;
/// Ids come round again.
const LONGEST_TRUST: Duration = Duration::from_millis(200);

pub struct ProcessTree {
    supervisor: i32,
    /// An outsider never becomes a descendant, so it is read only once. The value is the inode of
    /// its folder in /proc, which a later process with the same id doesn't share.
    outsiders: HashMap<i32, u64>,
    last_listing: Option<Listing>,
}

/// To list /proc costs far more than to read a few of its files, and is needless while nothing starts.
struct Listing {
    members: Vec<Pid>,
    at: Instant,
    newest_id: u64,
    /// A process gets its id before it shows, so only a second listing is sure to have it.
    is_confirmed: bool,
}

impl Listing {
    fn is_whole(&self, newest_id: u64) -> bool {
        self.is_confirmed && self.newest_id == newest_id && self.at.elapsed() < LONGEST_TRUST
    }
}

impl ProcessTree {
    pub fn new(_main: Pid) -> Self {
        let supervisor = process::getpid().as_raw_pid();
        Self { supervisor, outsiders: HashMap::new(), last_listing: None }
    }

    pub fn scan(&mut self) -> Vec<Process> {
        match newest_id() {
            Some(newest_id) => self.scan_up_to(newest_id),
            None => self.list(),
        }
    }

    fn scan_up_to(&mut self, newest_id: u64) -> Vec<Process> {
        if let Some(listing) = self.last_listing.as_ref().filter(|it| it.is_whole(newest_id)) {
            return listing.members.iter().filter_map(|it| read_process(it.as_raw_pid())).collect();
        }
        let tree = self.list();
        self.last_listing = Some(Listing {
            members: tree.iter().map(|member| member.pid).collect(),
            at: Instant::now(),
            newest_id,
            is_confirmed: self.last_listing.as_ref().is_some_and(|it| it.newest_id == newest_id),
        });
        tree
    }

    fn list(&mut self) -> Vec<Process> {
        let known = std::mem::take(&mut self.outsiders);
        let mut undecided = Vec::new();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            let Some(id) = entry.file_name().to_str().and_then(|id| id.parse().ok()) else {
                continue;
            };
            if known.get(&id) == Some(&entry.ino()) {
                self.outsiders.insert(id, entry.ino());
            } else if id != self.supervisor {
                undecided.extend(read_process(id).map(|process| (process, entry.ino())));
            }
        }
        let mut members = Vec::new();
        let mut inside = HashSet::from([self.supervisor]);
        // A process whose parent has just ended stays undecided until the next scan.
        loop {
            let before = undecided.len();
            for (process, inode) in std::mem::take(&mut undecided) {
                if inside.contains(&process.parent) {
                    inside.insert(process.pid.as_raw_pid());
                    members.push(process);
                } else if process.parent == 0 || self.outsiders.contains_key(&process.parent) {
                    self.outsiders.insert(process.pid.as_raw_pid(), inode);
                } else {
                    undecided.push((process, inode));
                }
            }
            if undecided.len() == before {
                return members;
            }
        }
    }

    /// Takes the id of a process or a thread. Gives `None` if there is no such one.
    pub fn contains(&self, id: i32) -> Option<bool> {
        let parent_of = |id: &i32| read_process(*id).map(|process| process.parent);
        let ancestors = std::iter::successors(Some(parent_of(&id)?), parent_of);
        Some(ancestors.take(MAX_GENERATIONS).any(|ancestor| ancestor == self.supervisor))
    }

    pub fn has_group(&mut self, group: i32) -> bool {
        let group_of = |member: &Process| process::getpgid(Some(member.pid)).map(Pid::as_raw_pid);
        self.list().iter().any(|member| group_of(member) == Ok(group))
    }

    /// Whether no thread runs, or waits for a core or for the disk.
    pub fn is_asleep(&mut self) -> bool {
        let folder = |member: Process| fs::read_dir(format!("/proc/{}/task", member.pid)).ok();
        let threads = self.scan().into_iter().filter_map(folder).flatten().flatten();
        threads.filter_map(|thread| sleeps(&thread)).all(|sleeps| sleeps)
    }

    /// Never: the supervisor adopts them.
    pub fn has_orphans(&self) -> bool {
        false
    }

    /// Kills the supervisor's children and their groups. Only their ids can't have been reused;
    /// the next generation is adopted in time for the next call.
    pub fn kill_some(&mut self) {
        // Forgetting costs little here, and no misjudged process can outlast the killing.
        self.outsiders.clear();
        for child in self.list().iter().filter(|member| member.parent == self.supervisor) {
            if let Ok(group) = process::getpgid(Some(child.pid))
                && group != process::getpgrp()
            {
                let _ = process::kill_process_group(group, Signal::KILL);
            }
            let _ = process::kill_process(child.pid, Signal::KILL);
        }
    }
}

/// Takes a thread's folder in /proc.
pub(super) fn sleeps(thread: &fs::DirEntry) -> Option<bool> {
    let status = fs::read(thread.path().join("stat")).ok()?;
    Some(matches!(status.rsplit(|byte| *byte == b')').next()?, [_, b'S' | b'Z', ..]))
}

fn read_process(id: i32) -> Option<Process> {
    let status = fs::read(format!("/proc/{id}/stat")).ok()?;
    let status = String::from_utf8_lossy(&status);
    // The name may itself hold spaces and parentheses.
    let (name, rest) = status.split_once('(')?.1.rsplit_once(')')?;
    let fields: Vec<_> = rest.split_whitespace().collect();
    // Numbered as in proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let ticks = field(14)? + field(15)? + field(16)? + field(17)?;
    let threads = field(20)?;
    Some(Process {
        pid: Pid::from_raw(id)?,
        parent: field(4)? as i32,
        name: name.replace(char::is_control, "?"),
        is_zombie: fields.first() == Some(&"Z") && threads <= 1,
        threads,
        resident_bytes: field(24)? * system_value(libc::_SC_PAGESIZE),
        cpu_time: Duration::from_millis(ticks * 1000 / system_value(libc::_SC_CLK_TCK)),
    })
}

fn system_value(name: libc::c_int) -> u64 {
    // SAFETY: the call takes no pointer.
    unsafe { libc::sysconf(name) }.max(1) as u64
}

pub fn threads_on_machine() -> Option<u64> {
    let load = fs::read_to_string("/proc/loadavg").ok()?;
    load.split_once('/')?.1.split_whitespace().next()?.parse().ok()
}

/// /proc/loadavg has it too, but some containers make that file up.
fn newest_id() -> Option<u64> {
    fs::read_to_string("/proc/sys/kernel/ns_last_pid").ok()?.trim_end().parse().ok()
}

/// The size of the files that the tree holds open and no folder lists.
pub fn unlinked_bytes(tree: &[Process]) -> u64 {
    let open_files = (tree.iter())
        .filter_map(|member| fs::read_dir(format!("/proc/{}/fd", member.pid.as_raw_pid())).ok())
        .flatten()
        .filter_map(|entry| fs::metadata(entry.ok()?.path()).ok());
    let sizes: HashMap<_, _> = open_files
        .filter(|file| file.is_file() && file.nlink() == 0)
        .map(|file| ((file.dev(), file.ino()), file.blocks() * 512))
        .collect();
    sizes.values().sum()
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_new_process_is_in_the_next_scan_even_if_its_id_came_before_the_last() {
        let mut tree = ProcessTree::new(process::getpid());
        tree.scan_up_to(1);
        let children = [1, 2].map(|newest_id| {
            let child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
            let members = tree.scan_up_to(newest_id);
            (members.iter().any(|it| it.pid == Pid::from_child(&child)), child)
        });
        let were_seen = children.map(|(was_seen, mut child)| child.wait().is_ok() && was_seen);
        assert_eq!(were_seen, [true, true]);
    }

    #[test]
    fn a_listing_is_trusted_only_for_a_while() {
        let is_whole =
            |at| Listing { members: Vec::new(), at, newest_id: 1, is_confirmed: true }.is_whole(1);
        assert!(is_whole(Instant::now() + Duration::from_secs(3_600)));
        assert!(!is_whole(Instant::now() - LONGEST_TRUST));
    }
}
