use std::io::Write;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{self as unix, UnixDatagram, UnixListener};

use super::*;

/// A listener that tells each client its name.
fn greeter(address: &str, name: &'static str) -> SocketAddr {
    ensure_loopback();
    let listener = TcpListener::bind(address).unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let _ = client.write_all(name.as_bytes());
        }
    });
    address
}

#[test]
fn connections_reach_the_stand_in_unless_their_port_is_allowed() {
    let stand_in = greeter("127.0.0.1:0", "stand-in");
    let mock = greeter("127.0.0.1:0", "mock");
    let service = greeter("127.0.0.1:0", "service");
    let greeting = |to: SocketAddr| probe(&["tcp", "greeting", &to.to_string()]);
    assert_eq!(Bench::unconfined().run(greeting(service)), Ok("service".into()));
    let policy = Policy { allowed_ports: vec![mock.port()], ..Policy::default() };
    for mut bench in Bench::confined(&policy) {
        assert_eq!(bench.run(greeting(service)), Err(libc::ECONNREFUSED));
        bench.api = Some(ApiAccess { address: stand_in, ca_pem: String::new() });
        assert_eq!(bench.run(greeting(service)), Ok("stand-in".into()));
        assert_eq!(bench.run(greeting(stand_in)), Ok("stand-in".into()));
        assert_eq!(bench.run(greeting(mock)), Ok("mock".into()));
        let flags = bench.allows(&["tcp", "keep-flags", &mock.to_string()]);
        assert_eq!(flags, "true false false true ");
    }
}

#[test]
fn a_name_leads_to_the_stand_in_even_with_the_port_of_a_mock() {
    let [stand_in, mock] = ["stand-in", "mock"].map(|name| greeter("127.0.0.1:0", name));
    let policy = Policy { allowed_ports: vec![mock.port()], ..Policy::default() };
    for mut bench in Bench::confined(&policy) {
        bench.api = Some(ApiAccess { address: stand_in, ca_pem: String::new() });
        assert_eq!(bench.allows(&["tcp", "by-name", &mock.to_string()]), "stand-in");
        assert_eq!(bench.allows(&["tcp", "ask-in-a-datagram", "127.0.0.1:53"]), "[192, 0, 2, 1]");
    }
}

#[test]
fn the_provider_listens_on_loopback_only() {
    for bench in Bench::confined(&Policy::default()) {
        assert_eq!(bench.allows(&["tcp", "serve", "127.0.0.1:0"]), "own 127.0.0.1");
        assert_eq!(bench.allows(&["tcp", "serve", "0.0.0.0:0"]), "own 127.0.0.1");
        assert_eq!(bench.allows(&["tcp", "listen-unbound", "0.0.0.0:0"]), "false");
    }
    assert_eq!(Bench::unconfined().allows(&["tcp", "listen-unbound", "0.0.0.0:0"]), "true");
}

#[test]
fn no_other_protocol_is_open() {
    let service = greeter("127.0.0.1:0", "service").to_string();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let udp_address = udp.local_addr().unwrap().to_string();
    assert_only_the_sandbox_stops(&[&["tcp", "udp", &udp_address], &["kernel", "netlink"]]);
    let policy =
        Policy { allowed_ports: vec![udp.local_addr().unwrap().port()], ..Policy::default() };
    for mut bench in Bench::confined(&policy) {
        bench.api = Some(ApiAccess { address: service.parse().unwrap(), ca_pem: String::new() });
        assert_eq!(bench.run(probe(&["tcp", "udp-connected", &udp_address])), Err(libc::EACCES));
        assert_eq!(bench.run(probe(&["tcp", "udp-unbound", &udp_address])), Err(libc::ENOTCONN));
    }
    // Many machines lack these, so there is no control; the error number is the filter's own.
    for bench in Bench::confined(&Policy::default()) {
        for protocol in ["raw", "packet", "vsock", "sctp", "mptcp"] {
            assert_eq!(bench.run(probe(&["kernel", protocol])), Err(libc::EACCES), "{protocol}");
        }
        assert_eq!(bench.run(probe(&["tcp", "fast-open", &service])), Err(libc::EOPNOTSUPP));
    }
}

#[test]
fn unix_sockets_outside_are_out_of_reach() {
    let outside = tempfile::tempdir().unwrap();
    let [stream, datagram, new] = ["stream", "datagram", "new"].map(|it| outside.path().join(it));
    let _listeners = (
        UnixListener::bind(&stream).unwrap(),
        UnixDatagram::bind(&datagram).unwrap(),
        UnixListener::bind_addr(&unix::SocketAddr::from_abstract_name(text(&stream)).unwrap())
            .unwrap(),
    );
    assert_only_the_sandbox_stops(&[
        &["unix", "connect", text(&stream)],
        &["unix", "connect-abstract", text(&stream)],
        &["unix", "send", text(&datagram)],
        &["unix", "send-from-pair", text(&datagram)],
        &["unix", "serve", text(&new)],
        &["unix", "bind-abstract", text(&new)],
    ]);
    for bench in Bench::confined(&Policy::default()) {
        std::os::unix::fs::symlink(outside.path(), bench.scratch.work().join("link")).unwrap();
        bench.denies(&["unix", "connect", "link/stream"]);
        bench.denies(&["unix", "serve", "link/other"]);
        bench.denies(&["link", text(&stream), "stream"]);
    }
    assert!(!outside.path().join("other").exists());
}

#[test]
fn unix_sockets_inside_work_under_their_own_names() {
    for bench in Bench::confined(&Policy::default()) {
        for name in ["relative", text(&bench.scratch.socket_dir().join("plugin"))] {
            assert_eq!(bench.allows(&["unix", "serve", name]), name);
        }
    }
}
