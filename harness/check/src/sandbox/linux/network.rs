//! Connects and binds for the provider: the broker makes a socket of its own, and swaps it in.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType, sockopt};

use super::broker::Writable;
use super::caller::{Answer, Caller};
use super::link_to;
use super::resolver::{Resolver, Transport};
use crate::sandbox::protocol::Confinement;

const DNS_PORT: u16 = 53;
/// A loopback connection takes longer only when the listener's queue is full.
const CONNECT_TIMEOUT: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };

enum Address {
    Tcp(SocketAddr),
    Unix(PathBuf),
}

pub struct Network {
    allowed_ports: Vec<u16>,
    stand_in: Option<SocketAddr>,
    /// The inode of the socket that the provider last bound to each address.
    own_listeners: HashMap<SocketAddr, u64>,
    resolver: Resolver,
}

impl Network {
    pub fn new(confinement: &Confinement) -> Self {
        Self {
            allowed_ports: confinement.allowed_ports.clone(),
            stand_in: confinement.stand_in,
            own_listeners: HashMap::new(),
            resolver: Resolver::default(),
        }
    }

    /// In place of a UDP socket. Nothing can be sent from it, and `connect` knows it by its kind.
    pub fn open_for_datagrams(caller: &Caller) -> io::Result<Answer> {
        let (family, kind) = (AddressFamily::UNIX, SocketType::SEQPACKET);
        let socket = net::socket_with(family, kind, SocketFlags::CLOEXEC, None)?;
        caller.hand_over(&socket, OFlags::from_bits_retain(caller.int(1) as u32))?;
        Ok(Answer::Done)
    }

    pub fn connect(&self, caller: &Caller, writable: &Writable) -> io::Result<Answer> {
        let flags = caller.socket_flags(caller.int(0))?;
        let socket = match read_address(caller)? {
            Address::Tcp(asked) if !caller.is_tcp(caller.int(0)) => {
                match self.is_look_up(asked) && is_name_server(asked.ip()) {
                    true => self.resolver.open(Transport::Datagrams)?,
                    false => return Err(Errno::ACCESS.into()),
                }
            }
            Address::Tcp(asked) if self.is_look_up(asked) => {
                self.resolver.open(Transport::Stream)?
            }
            Address::Tcp(asked) => {
                let target = self.destination(asked).ok_or(Errno::CONNREFUSED)?;
                connect_tcp(in_family_of(asked, target))?
            }
            Address::Unix(path) => {
                let file = caller.locate(libc::AT_FDCWD, &path, true)?;
                if !writable.holds(&file) {
                    return Err(Errno::ACCESS.into());
                }
                let socket = new_socket(AddressFamily::UNIX)?;
                net::connect(&socket, &SocketAddrUnix::new(link_to(&file))?)?;
                socket
            }
        };
        caller.replace(caller.int(0), &socket, flags)?;
        Ok(Answer::Done)
    }

    /// Also listens, as the filter turns the provider's own `listen` into nothing.
    pub fn bind(&mut self, caller: &Caller) -> io::Result<Answer> {
        let flags = caller.socket_flags(caller.int(0))?;
        let socket = match read_address(caller)? {
            Address::Tcp(_) if !caller.is_tcp(caller.int(0)) => return Err(Errno::ACCESS.into()),
            Address::Tcp(asked) => self.bind_tcp(asked)?,
            Address::Unix(path) => {
                // The path stays as given, since the provider reads it back. The supervisor's own
                // Landlock rules keep it inside the scratch folder.
                if path.is_relative() {
                    std::env::set_current_dir(caller.descriptor_link(libc::AT_FDCWD))?;
                }
                let socket = new_socket(AddressFamily::UNIX)?;
                net::bind(&socket, &SocketAddrUnix::new(path)?)?;
                socket
            }
        };
        net::listen(&socket, libc::SOMAXCONN)?;
        caller.replace(caller.int(0), &socket, flags)?;
        Ok(Answer::Done)
    }

    fn bind_tcp(&mut self, asked: SocketAddr) -> io::Result<OwnedFd> {
        let local = on_loopback(asked).ok_or(Errno::ADDRNOTAVAIL)?;
        let socket = tcp_socket(asked)?;
        sockopt::set_socket_reuseaddr(&socket, true)?;
        net::bind(&socket, &in_family_of(asked, local))?;
        let port = SocketAddr::try_from(net::getsockname(&socket)?)?.port();
        let inode = rustix::fs::fstat(&socket)?.st_ino;
        self.own_listeners.insert(SocketAddr::new(local.ip(), port), inode);
        Ok(socket)
    }

    fn is_look_up(&self, asked: SocketAddr) -> bool {
        asked.port() == DNS_PORT
            && self.stand_in.is_some()
            && self.destination(asked) == self.stand_in
    }

    fn destination(&self, asked: SocketAddr) -> Option<SocketAddr> {
        let is_real = |local: &SocketAddr| {
            self.allowed_ports.contains(&local.port())
                || self.own_listeners.get(local).is_some_and(|&inode| is_open(inode))
        };
        on_loopback(asked).filter(is_real).or(self.stand_in)
    }
}

/// Programs connect to other name servers to learn their own address, which our socket doesn't have.
fn is_name_server(ip: IpAddr) -> bool {
    let settings = std::fs::read_to_string("/etc/resolv.conf").unwrap_or_default();
    let mut addresses = settings.split([' ', '\t', '\n', '%']).filter_map(|word| word.parse().ok());
    ip.is_loopback() || addresses.any(|named: IpAddr| named == ip.to_canonical())
}

/// Once the provider has closed a port, another program may have taken it.
fn is_open(socket_inode: u64) -> bool {
    const INODE_COLUMN: usize = 9;
    let inode = socket_inode.to_string();
    ["/proc/self/net/tcp", "/proc/self/net/tcp6"].iter().any(|table| {
        let table = std::fs::read_to_string(table).unwrap_or_default();
        table.lines().any(|line| line.split_whitespace().nth(INODE_COLUMN) == Some(&inode))
    })
}

/// The loopback address that `address` stands for; "every interface" becomes 127.0.0.1.
fn on_loopback(address: SocketAddr) -> Option<SocketAddr> {
    let ip = address.ip().to_canonical();
    let ip = if ip.is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { ip };
    ip.is_loopback().then_some(SocketAddr::new(ip, address.port()))
}

/// The provider expects its socket to stay of the family that it chose.
fn in_family_of(asked: SocketAddr, target: SocketAddr) -> SocketAddr {
    match target.ip() {
        IpAddr::V4(ip) if asked.is_ipv6() => (ip.to_ipv6_mapped(), target.port()).into(),
        _ => target,
    }
}

fn connect_tcp(target: SocketAddr) -> io::Result<OwnedFd> {
    let socket = tcp_socket(target)?;
    match net::connect(&socket, &target) {
        Ok(()) | Err(Errno::INPROGRESS) => {}
        Err(error) => return Err(error.into()),
    }
    let mut connecting = [PollFd::new(&socket, PollFlags::OUT)];
    if retry_on_intr(|| poll(&mut connecting, Some(&CONNECT_TIMEOUT)))? == 0 {
        return Err(Errno::TIMEDOUT.into());
    }
    sockopt::socket_error(&socket)??;
    Ok(socket)
}

fn tcp_socket(address: SocketAddr) -> io::Result<OwnedFd> {
    let socket =
        new_socket(if address.is_ipv6() { AddressFamily::INET6 } else { AddressFamily::INET })?;
    if address.is_ipv6() {
        sockopt::set_ipv6_v6only(&socket, false)?;
    }
    // Options set on the replaced socket are lost, and this is the one that matters.
    sockopt::set_tcp_nodelay(&socket, true)?;
    Ok(socket)
}

fn new_socket(family: AddressFamily) -> io::Result<OwnedFd> {
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    Ok(net::socket_with(family, SocketType::STREAM, flags, None)?)
}

fn read_address(caller: &Caller) -> io::Result<Address> {
    let length = caller.int(2) as usize;
    if length > size_of::<libc::sockaddr_storage>() {
        return Err(Errno::INVAL.into());
    }
    Ok(parse_address(&caller.bytes(1, length)?)?)
}

fn parse_address(bytes: &[u8]) -> Result<Address, Errno> {
    fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N], Errno> {
        bytes.get(offset..).and_then(|rest| rest.first_chunk().copied()).ok_or(Errno::INVAL)
    }
    let tcp = |ip| Ok(Address::Tcp(SocketAddr::new(ip, u16::from_be_bytes(field(bytes, 2)?))));
    match u16::from_ne_bytes(field(bytes, 0)?).into() {
        libc::AF_INET => tcp(Ipv4Addr::from(field::<4>(bytes, 4)?).into()),
        libc::AF_INET6 => tcp(Ipv6Addr::from(field::<16>(bytes, 8)?).into()),
        libc::AF_UNIX => match bytes[2..].split(|&byte| byte == 0).next() {
            // Abstract names belong to the whole machine.
            None | Some([]) => Err(Errno::ACCESS),
            Some(path) => Ok(Address::Unix(OsStr::from_bytes(path).into())),
        },
        _ => Err(Errno::AFNOSUPPORT),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_allowed_port_on_loopback_is_reached() {
        let stand_in = "127.0.0.1:1";
        let network = Network {
            allowed_ports: vec![8080],
            stand_in: stand_in.parse().ok(),
            own_listeners: HashMap::new(),
            resolver: Resolver::default(),
        };
        for (asked, reached) in [
            ("127.0.0.1:8080", Some("127.0.0.1:8080")),
            ("[::1]:8080", Some("[::1]:8080")),
            ("[::ffff:127.0.0.1]:8080", Some("127.0.0.1:8080")),
            ("0.0.0.0:8080", Some("127.0.0.1:8080")),
            ("127.0.0.1:8081", Some(stand_in)),
            ("192.0.2.1:8080", Some(stand_in)),
            ("[::ffff:192.0.2.1]:8080", Some(stand_in)),
            ("[2001:db8::1]:8080", Some(stand_in)),
        ] {
            let reached = reached.map(|address| address.parse().unwrap());
            assert_eq!(network.destination(asked.parse().unwrap()), reached, "{asked}");
        }
    }

    #[test]
    fn a_short_address_is_an_error() {
        for (family, length) in [(libc::AF_INET, 8), (libc::AF_INET6, 24), (libc::AF_UNIX, 3)] {
            let bytes = [&(family as u16).to_ne_bytes()[..], &[1; 22]].concat();
            assert!((0..length).all(|cut| parse_address(&bytes[..cut]).is_err()));
            assert!(parse_address(&bytes[..length]).is_ok());
        }
    }
}
