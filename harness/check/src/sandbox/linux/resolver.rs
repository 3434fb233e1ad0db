//! Answers a provider's name look-ups, so that a client which ignores the proxy connects too.
//!
//! The provider's end is one of a pair of Unix sockets, so no query becomes a packet.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::Ipv4Addr;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};
use simple_dns::rdata::RData;
use simple_dns::{CLASS, OPCODE, Packet, PacketFlag, QTYPE, RCODE, ResourceRecord, TYPE};

/// Reserved for documentation. Not loopback, where a port may be one of the user's.
const EVERY_HOST: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
const SECONDS_TO_LIVE: u32 = 60;
const MAX_CONVERSATIONS: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    Datagrams,
    /// Each message follows its length.
    Stream,
}

/// Each conversation holds a copy.
#[derive(Clone, Default)]
pub struct Resolver(Arc<()>);

impl Resolver {
    /// Gives the provider's end. The conversation lasts until that is closed.
    pub fn open(&self, transport: Transport) -> io::Result<OwnedFd> {
        if Arc::strong_count(&self.0) > MAX_CONVERSATIONS {
            return Err(Errno::CONNREFUSED.into());
        }
        let kind = match transport {
            Transport::Datagrams => SocketType::SEQPACKET,
            Transport::Stream => SocketType::STREAM,
        };
        let (ours, theirs) =
            net::socketpair(AddressFamily::UNIX, kind, SocketFlags::CLOEXEC, None)?;
        let counted = self.clone();
        std::thread::Builder::new().spawn(move || {
            let mut socket = File::from(ours);
            while answer_one(&mut socket, transport).is_ok() {}
            drop(counted);
        })?;
        Ok(theirs)
    }
}

fn answer_one(socket: &mut File, transport: Transport) -> io::Result<()> {
    let mut query = vec![0; u16::MAX.into()];
    if transport == Transport::Datagrams {
        let length = socket.read(&mut query)?;
        return socket.write_all(&reply_to(&query[..length]).map_err(io::Error::other)?);
    }
    let mut length = [0; 2];
    socket.read_exact(&mut length)?;
    query.truncate(u16::from_be_bytes(length).into());
    socket.read_exact(&mut query)?;
    let reply = reply_to(&query).map_err(io::Error::other)?;
    let length = u16::try_from(reply.len()).map_err(io::Error::other)?;
    socket.write_all(&[&length.to_be_bytes()[..], &reply].concat())
}

fn reply_to(query: &[u8]) -> simple_dns::Result<Vec<u8>> {
    let query = Packet::parse(query)?;
    let mut reply = Packet::new_reply(query.id());
    reply.set_flags(PacketFlag::RECURSION_DESIRED | PacketFlag::RECURSION_AVAILABLE);
    reply.questions.extend(query.questions.first().cloned());
    match query.questions.first().filter(|_| query.opcode() == OPCODE::StandardQuery) {
        None => *reply.rcode_mut() = RCODE::Refused,
        // A client takes this name as the sign of a cloud's machine, and looks for credentials there.
        Some(asked) if asked.qname.to_string().starts_with("metadata.") => {
            *reply.rcode_mut() = RCODE::NameError;
        }
        Some(asked) if asked.qtype == QTYPE::TYPE(TYPE::A) => {
            let (name, address) = (asked.qname.clone(), RData::A(EVERY_HOST.into()));
            reply.answers.push(ResourceRecord::new(name, CLASS::IN, SECONDS_TO_LIVE, address));
        }
        Some(_) => {}
    }
    reply.build_bytes_vec()
}
