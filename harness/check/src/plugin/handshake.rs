//! Parses the line with which a provider announces itself. Pure.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::printable::printable;

/// A line with a P-521 certificate has about 900 bytes, one with RSA-4096 about 2,000.
pub const MAX_LINE_BYTES: usize = 16 * 1024;
/// Core takes a sixth field up to this length for something other than a certificate.
const LONGEST_NON_CERTIFICATE: usize = 50;
const QUOTED_CHARS: usize = 120;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handshake {
    pub protocol: u8,
    pub address: Address,
    /// In DER. Without one the provider serves plaintext.
    pub certificate: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Unix(PathBuf),
    Tcp(SocketAddr),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HandshakeError {
    #[error("it printed {0:?} instead of a plugin handshake")]
    Unrecognized(String),
    #[error("its handshake is of go-plugin version {0}, and only version 1 exists")]
    PluginVersion(String),
    #[error("it speaks plugin protocol {0}, and only 5 and 6 are supported")]
    Protocol(String),
    #[error("it speaks {0} instead of gRPC")]
    Transport(String),
    #[error("it announced {0:?}, which is neither a Unix socket nor an IP address with a port")]
    Address(String),
    #[error("the certificate in its handshake is not base64 without padding")]
    Certificate,
}

impl Handshake {
    pub fn parse(line: &[u8]) -> Result<Self, HandshakeError> {
        let line = String::from_utf8_lossy(line);
        let unrecognized = || HandshakeError::Unrecognized(quoted(&line));
        let fields: Vec<&str> = line.trim().split('|').collect();
        let [version, protocol, network, address, rest @ ..] = fields.as_slice() else {
            return Err(unrecognized());
        };
        if version.parse::<i64>().map_err(|_| unrecognized())? != 1 {
            return Err(HandshakeError::PluginVersion(quoted(version)));
        }
        let protocol = supported_protocol(protocol)?;
        require_grpc(rest.first().copied().unwrap_or("netrpc"))?;
        let certificate = rest
            .get(1)
            .filter(|field| field.len() > LONGEST_NON_CERTIFICATE)
            .map(|field| STANDARD_NO_PAD.decode(field).map_err(|_| HandshakeError::Certificate))
            .transpose()?;
        Ok(Self { protocol, address: Address::parse(network, address)?, certificate })
    }
}

pub fn supported_protocol(field: &str) -> Result<u8, HandshakeError> {
    match field.parse() {
        Ok(protocol @ (5 | 6)) => Ok(protocol),
        _ => Err(HandshakeError::Protocol(quoted(field))),
    }
}

pub fn require_grpc(transport: &str) -> Result<(), HandshakeError> {
    match transport {
        "grpc" => Ok(()),
        "" => Err(HandshakeError::Transport("netrpc".to_owned())),
        other => Err(HandshakeError::Transport(quoted(other))),
    }
}

impl Address {
    /// Host names other than `localhost` are refused: looking one up would be network traffic.
    pub fn parse(network: &str, address: &str) -> Result<Self, HandshakeError> {
        let parsed = match (network, address.rsplit_once(':')) {
            ("unix", _) if !address.is_empty() => Some(Self::Unix(address.into())),
            ("tcp", Some(("localhost" | "", port))) => {
                port.parse().ok().map(|port: u16| Self::Tcp((Ipv4Addr::LOCALHOST, port).into()))
            }
            ("tcp", _) => address.parse().ok().map(Self::Tcp),
            _ => None,
        };
        parsed.ok_or_else(|| HandshakeError::Address(quoted(&format!("{network} {address}"))))
    }
}

fn quoted(text: &str) -> String {
    printable(text, QUOTED_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Handshake, HandshakeError> {
        Handshake::parse(line.as_bytes())
    }

    #[test]
    fn reads_a_plaintext_unix_handshake() {
        let address = Address::Unix("/s/plugin1".into());
        let expected = Handshake { protocol: 5, address, certificate: None };
        assert_eq!(parse("1|5|unix|/s/plugin1|grpc|\r\n"), Ok(expected.clone()));
        assert_eq!(parse("1|5|unix|/s/plugin1|grpc"), Ok(expected.clone()));
        assert_eq!(parse("1|5|unix|/s/plugin1|grpc|short|true"), Ok(expected));
    }

    #[test]
    fn reads_tcp_and_a_certificate() {
        let field = STANDARD_NO_PAD.encode([7; 61]);
        let handshake = parse(&format!("1|6|tcp|localhost:10001|grpc|{field}")).unwrap();
        assert_eq!(handshake.address, Address::Tcp("127.0.0.1:10001".parse().unwrap()));
        assert_eq!(handshake.certificate, Some(vec![7; 61]));
        let padded = format!("1|6|tcp|[::1]:1|grpc|{field}==");
        assert_eq!(parse(&padded), Err(HandshakeError::Certificate));
    }

    #[test]
    fn names_what_is_wrong() {
        use HandshakeError as E;
        for (line, error) in [
            ("hello", E::Unrecognized("hello".into())),
            ("a|b|c|d", E::Unrecognized("a|b|c|d".into())),
            ("2|5|unix|/s|grpc", E::PluginVersion("2".into())),
            ("1|4|unix|/s|netrpc", E::Protocol("4".into())),
            ("1|5|unix|/s", E::Transport("netrpc".into())),
            ("1|5|udp|127.0.0.1:1|grpc", E::Address("udp 127.0.0.1:1".into())),
            ("1|5|tcp|host.invalid:1|grpc", E::Address("tcp host.invalid:1".into())),
        ] {
            assert_eq!(parse(line), Err(error), "{line}");
        }
    }
}
