//! Applies the confinement: first to the supervisor, then to the provider just before it starts.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::{Broker, checked, files, filter, syscalls};
use crate::sandbox::protocol::{Confinement, Job};

/// Run by the provider's process between `fork` and `execve`.
type Entrance = Box<dyn FnMut() -> io::Result<()> + Send + Sync>;

pub struct Jail<'a> {
    confinement: &'a Confinement,
    entrance: Option<Entrance>,
    /// Where the provider's process hands over the filter's listener.
    handover: UnixStream,
}

impl<'a> Jail<'a> {
    /// Confines the calling process, which must have one thread.
    pub fn prepare(job: &Job, confinement: &'a Confinement) -> io::Result<Self> {
        let complete = confinement.complete;
        let required = move |step: io::Result<()>| if complete { step } else { Ok(()) };
        // If memory runs out all the same, the kernel should pick the provider.
        let _ = std::fs::write("/proc/self/oom_score_adj", "500");
        required(seal_inherited_descriptors())?;
        let abi = files::landlock_abi(confinement.max_landlock_abi);
        let rules =
            (complete || abi > 0).then(|| files::rules(job, confinement, abi)).transpose()?;
        required(drop_privileges())?;
        required(rules.iter().try_for_each(files::enforce))?;
        let (handover, to_supervisor) = UnixStream::pair()?;
        let entrance = move || {
            required(rules.iter().try_for_each(files::enforce))?;
            let calls = syscalls::rules(abi, complete, std::process::id());
            required(filter::install(&calls, complete).and_then(|listener| {
                listener.iter().try_for_each(|listener| send_descriptor(&to_supervisor, listener))
            }))
        };
        Ok(Self { confinement, entrance: Some(Box::new(entrance)), handover })
    }

    pub fn take_entrance(&mut self) -> Option<Entrance> {
        self.entrance.take()
    }

    /// To be called once the provider has started.
    pub fn into_broker(self) -> io::Result<Option<Broker>> {
        if !self.confinement.complete {
            return Ok(None);
        }
        Ok(Some(Broker::new(receive_descriptor(&self.handover)?, self.confinement)))
    }
}

/// A file or socket that the user's shell left open would be a way out.
fn seal_inherited_descriptors() -> io::Result<()> {
    // SAFETY: this only marks descriptors to be closed by `execve`.
    checked(unsafe {
        libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, libc::CLOSE_RANGE_CLOEXEC)
    })?;
    Ok(())
}

/// Under `no_new_privs` not even root gets capabilities back from `execve`.
fn drop_privileges() -> io::Result<()> {
    thread::set_no_new_privs(true)?;
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    Ok(thread::set_capabilities(None, sets)?)
}

fn send_descriptor(channel: &UnixStream, descriptor: &OwnedFd) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let descriptors = [descriptor.as_fd()];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    rustix::net::sendmsg(channel, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

fn receive_descriptor(channel: &UnixStream) -> io::Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::DONTWAIT;
    rustix::net::recvmsg(channel, &mut [IoSliceMut::new(&mut [0])], &mut control, flags)?;
    let descriptor = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    descriptor.ok_or_else(|| io::Error::other("the seccomp listener was not handed over"))
}
