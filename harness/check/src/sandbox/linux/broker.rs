//! Answers the system calls that the seccomp filter can't judge alone.
//!
//! A call whose arguments lie in memory is never let through after a check, since another thread
//! could change them in between. The broker makes that call itself, from its own copy.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;

use rustix::io::Errno;

use super::caller::{Answer, Caller};
use super::network::Network;
use super::syscalls::{SIGNALLING, TUNING};
use super::{ProcessTree, link_to, metadata};
use crate::sandbox::protocol::Confinement;

pub struct Broker {
    listener: OwnedFd,
    writable: Writable,
    network: Network,
}

/// The folders whose content is the provider's own.
pub struct Writable(Vec<PathBuf>);

impl Writable {
    /// Asks the kernel where the pinned file is, so links and `..` make no difference.
    pub fn holds(&self, file: &OwnedFd) -> bool {
        std::fs::read_link(link_to(file))
            .is_ok_and(|path| self.0.iter().any(|folder| path.starts_with(folder)))
    }
}

impl Broker {
    pub(super) fn new(listener: OwnedFd, confinement: &Confinement) -> Self {
        let writable = Writable(confinement.writable.iter().map(PathBuf::from).collect());
        Self { listener, writable, network: Network::new(confinement) }
    }

    /// Readable when a call waits.
    pub fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }

    pub fn answer_one(&mut self, tree: &mut ProcessTree) {
        // A signal may have taken the call back; it then comes again.
        let Ok(caller) = Caller::receive(self.listener.as_fd()) else { return };
        let answer = match caller.call() {
            libc::SYS_socket => Network::open_for_datagrams(&caller),
            libc::SYS_connect => self.network.connect(&caller, &self.writable),
            libc::SYS_bind => self.network.bind(&caller),
            libc::SYS_kill if caller.int(0) <= 0 => aim_at_group(caller.int(0), tree),
            libc::SYS_setpriority | libc::SYS_ioprio_set => aim_at(caller.int(1), tree),
            call if SIGNALLING.contains(&call) || TUNING.contains(&call) => {
                aim_at(caller.int(0), tree)
            }
            _ => metadata::change(&caller, &self.writable),
        };
        caller.answer(answer);
    }
}

fn aim_at(process: i32, tree: &ProcessTree) -> io::Result<Answer> {
    match tree.contains(process) {
        Some(true) => Ok(Answer::Proceed),
        Some(false) => Err(Errno::PERM.into()),
        None => Err(Errno::SRCH.into()),
    }
}

/// The provider has a session of its own, so a group is wholly inside the tree or wholly outside.
fn aim_at_group(target: i32, tree: &mut ProcessTree) -> io::Result<Answer> {
    match target {
        0 => Ok(Answer::Proceed),
        -1 => Err(Errno::PERM.into()),
        _ if tree.has_group(target.wrapping_neg()) => Ok(Answer::Proceed),
        _ => Err(Errno::SRCH.into()),
    }
}
