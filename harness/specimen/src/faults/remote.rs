//! Faults in dealing with an API. Only these make the specimen call one.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::Hooks;

/// The sandbox leads it to the stand-in API.
const API: &str = "127.0.0.1:18080";
/// Short, since the wait doesn't listen for Stop.
const TIME_OUT: Duration = Duration::from_millis(400);

/// Gives the body of a reply of success.
fn request(method: &str, path: &str, body: &str) -> Option<String> {
    let mut stream = TcpStream::connect(API).ok()?;
    stream.set_read_timeout(Some(TIME_OUT)).ok()?;
    let head = format!("Host: {API}\r\nConnection: close\r\nContent-Length: {}", body.len());
    stream
        .write_all(format!("{method} {path} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes())
        .ok()?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply).ok()?;
    Some(reply.strip_prefix("HTTP/1.1 2")?.split_once("\r\n\r\n")?.1.to_owned())
}

impl Hooks<'_> {
    /// Whether a record was created, and then could not be fetched.
    pub(super) fn loses_record(&self) -> bool {
        let create = || {
            let created: serde_json::Value =
                serde_json::from_str(&request("POST", "/records", "{}")?).ok()?;
            Some(request("GET", &format!("/records/{}", created["id"].as_str()?), "").is_none())
        };
        self.on("object-orphaned") && create() == Some(true)
    }

    pub(super) fn look_up_record(&self, id: &str) {
        if self.on("vanished-not-noticed") {
            request("GET", &format!("/records/{id}"), "");
        }
    }
}
