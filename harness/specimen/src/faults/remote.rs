//! Faults in dealing with an API. Only these make the specimen call one.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::Hooks;
use crate::call::Call;
use crate::provider::wire::{Outcome, Problem};

/// The sandbox leads it to the stand-in API.
const API: &str = "127.0.0.1:18080";
/// How often a request that waits looks for Stop.
const POLL: Duration = Duration::from_millis(20);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
const UUID_LENGTH: usize = 36;

/// Gives the reply's status and body.
fn request(call: &Call, method: &str, path: &str, body: &str) -> Option<(u16, String)> {
    let mut stream = TcpStream::connect(API).ok()?;
    stream.set_read_timeout(Some(POLL)).ok()?;
    let head = format!("Host: {API}\r\nConnection: close\r\nContent-Length: {}", body.len());
    stream
        .write_all(format!("{method} {path} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes())
        .ok()?;
    let mut reply = Vec::new();
    while let Err(error) = stream.read_to_end(&mut reply) {
        if error.kind() != ErrorKind::WouldBlock || call.interruption().is_some() {
            return None;
        }
    }
    let reply = String::from_utf8(reply).ok()?;
    let status = reply.split(' ').nth(1)?.parse().ok()?;
    Some((status, reply.split_once("\r\n\r\n")?.1.to_owned()))
}

fn fetch(call: &Call, id: &str) -> Option<u16> {
    request(call, "GET", &format!("/records/{id}"), "").map(|(status, _)| status)
}

/// These keep a record's note in the API.
const WITH_NOTES: [&str; 3] = ["update-not-sent", "update-impossible", "drift-not-noticed"];

fn send_note(hooks: &Hooks, method: &str, note: Option<&str>) -> Outcome<()> {
    let body = serde_json::json!({ "note": note }).to_string();
    let sent = request(hooks.call, method, "/records/1", &body).filter(|(status, _)| *status < 300);
    sent.map(drop).ok_or_else(|| Problem::new("Not saved", "The API did not take the note."))
}

pub(super) fn update_in_api(hooks: &Hooks, note: Option<&str>) -> Outcome<()> {
    match () {
        () if hooks.on("update-impossible") => {
            Err(Problem::new("Not saved", "The record's id is unknown."))
        }
        () if hooks.on("drift-not-noticed") => send_note(hooks, "PUT", note),
        () => Ok(()),
    }
}

/// Fails as the creation of a record in the API does.
pub(super) fn create_in_api(hooks: &Hooks, note: Option<&str>) -> Outcome<()> {
    if WITH_NOTES.iter().any(|fault| hooks.on(fault)) {
        send_note(hooks, "PUT", note)?;
    }
    let create = || {
        let (_, body) = request(hooks.call, "POST", "/records", "{}")?;
        let created: serde_json::Value = serde_json::from_str(&body).ok()?;
        Some(created["id"].as_str()?.to_owned())
    };
    if hooks.on("object-orphaned") && create().is_none_or(|id| fetch(hooks.call, &id) != Some(200))
    {
        return Err(Problem::new("Not ready", "The record can't be fetched."));
    }
    if hooks.on("wants-uuids") && create().is_some_and(|id| id.len() != UUID_LENGTH) {
        return Err(Problem::new("Unreadable reply", "The id is no UUID."));
    }
    if hooks.on("error-swallowed") {
        create();
    }
    Ok(())
}

pub(super) fn takes_record_for_gone(hooks: &Hooks, id: &str) -> bool {
    hooks.on("object-dropped") && fetch(hooks.call, id).is_some_and(|status| status > 400)
}

pub(super) fn look_up_record(hooks: &Hooks, id: &str) -> Outcome<()> {
    if hooks.on("drift-not-noticed") && fetch(hooks.call, "1") != Some(200) {
        return Err(Problem::new("Not fetched", "The API did not give the note."));
    }
    if hooks.on("vanished-not-noticed") {
        fetch(hooks.call, id);
    }
    if hooks.on("retries-not-found") && fetch(hooks.call, id) == Some(404) {
        while hooks.call.sleep(RETRY_PAUSE).is_ok() {
            fetch(hooks.call, id);
        }
        return Err(Problem::new("Interrupted", "No record yet."));
    }
    Ok(())
}
