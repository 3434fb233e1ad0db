//! A record of every request, by which tests compare one client with another.

use std::fs::File;
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpStream};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub struct RequestLog {
    /// A port on loopback, which works from inside the sandbox, or else a file.
    destination: String,
    /// Not the process id: in a namespace of its own every process has the same.
    process: u64,
}

impl RequestLog {
    pub fn new(destination: String) -> Self {
        Self { destination, process: fastrand::u64(..) }
    }

    /// Writes the line `PROCESS METHOD BASE64`. A port gets a connection for each line.
    pub fn record(&self, method: &str, request: &[u8]) -> io::Result<()> {
        let line = format!("{:x} {method} {}\n", self.process, STANDARD.encode(request));
        let mut sink: Box<dyn Write> = match self.destination.parse() {
            Ok(port) => Box::new(TcpStream::connect((Ipv4Addr::LOCALHOST, port))?),
            Err(_) => Box::new(File::options().create(true).append(true).open(&self.destination)?),
        };
        sink.write_all(line.as_bytes())
    }
}
