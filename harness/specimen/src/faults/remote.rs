//! Faults in dealing with an API. Only these make the specimen call one.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::Hooks;
use crate::provider::wire::{Outcome, Problem};

/// The sandbox leads it to the stand-in API.
const API: &str = "127.0.0.1:18080";
/// Short, since the wait doesn't listen for Stop.
const TIME_OUT: Duration = Duration::from_millis(400);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
const UUID_LENGTH: usize = 36;

/// Gives the reply's status and body.
fn request(method: &str, path: &str, body: &str) -> Option<(u16, String)> {
    let mut stream = TcpStream::connect(API).ok()?;
    stream.set_read_timeout(Some(TIME_OUT)).ok()?;
    let head = format!("Host: {API}\r\nConnection: close\r\nContent-Length: {}", body.len());
    stream
        .write_all(format!("{method} {path} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes())
        .ok()?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply).ok()?;
    let status = reply.split(' ').nth(1)?.parse().ok()?;
    Some((status, reply.split_once("\r\n\r\n")?.1.to_owned()))
}

fn fetch(id: &str) -> Option<u16> {
    request("GET", &format!("/records/{id}"), "").map(|(status, _)| status)
}

impl Hooks<'_> {
    /// Fails as the creation of a record in the API does.
    pub(super) fn create_in_api(&self) -> Outcome<()> {
        let create = || {
            let (_, body) = request("POST", "/records", "{}")?;
            let created: serde_json::Value = serde_json::from_str(&body).ok()?;
            Some(created["id"].as_str()?.to_owned())
        };
        if self.on("object-orphaned") && create().is_some_and(|id| fetch(&id) != Some(200)) {
            return Err(Problem::new("Not ready", "The record can't be fetched."));
        }
        if self.on("wants-uuids") && create().is_some_and(|id| id.len() != UUID_LENGTH) {
            return Err(Problem::new("Unreadable reply", "The id is no UUID."));
        }
        Ok(())
    }

    pub(super) fn look_up_record(&self, id: &str) -> Outcome<()> {
        if self.on("vanished-not-noticed") {
            fetch(id);
        }
        while self.on("retries-not-found") && fetch(id) == Some(404) {
            self.call
                .sleep(RETRY_PAUSE)
                .map_err(|_| Problem::new("Interrupted", "No record yet."))?;
        }
        Ok(())
    }
}
