//! The API of `framework_object`, on a loopback port. An object's name chooses how it behaves.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub const TOKEN: &str = "dummy-good-token";
/// Its creation waits until the client hangs up.
pub const SLOW: &str = "slow";
/// It can't be deleted.
pub const LOCKED: &str = "locked";
/// A name that starts so is created, though the request fails.
pub const BOTCHED: &str = "botched";

#[derive(Default)]
struct State {
    objects: BTreeSet<String>,
    requests: Vec<String>,
}

pub struct MockApi {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

impl MockApi {
    pub fn start(objects: &[&str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let objects = objects.iter().map(ToString::to_string).collect();
        let state = Arc::new(Mutex::new(State { objects, ..State::default() }));
        let api = Self { port: listener.local_addr().unwrap().port(), state: state.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                thread::spawn(move || serve(&stream, &state));
            }
        });
        api
    }

    pub fn objects(&self) -> Vec<String> {
        self.state.lock().unwrap().objects.iter().cloned().collect()
    }

    /// Such as `PUT /objects/a`.
    pub fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.clone()
    }

    pub fn saw(&self, method: &str, name: &str) -> bool {
        self.requests().contains(&format!("{method} /objects/{name}"))
    }
}

fn serve(mut stream: &TcpStream, state: &Mutex<State>) -> Option<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let request = head.first()?.rsplit_once(' ')?.0;
    let token = head.iter().find_map(|line| line.strip_prefix("Authorization: ")).unwrap_or("");
    let (method, path) = request.split_once(' ')?;
    let mut state = state.lock().unwrap();
    state.requests.push(request.to_owned());
    let (status, body) = match (method, path.strip_prefix("/objects/")) {
        _ if token != TOKEN => ("401 Unauthorized", format!("the token {token} has expired")),
        ("PUT", Some(SLOW)) => {
            drop(state);
            return stream.read_to_end(&mut Vec::new()).ok().map(drop);
        }
        ("PUT", Some(name)) if state.objects.contains(name) => {
            ("409 Conflict", "the name is taken".to_owned())
        }
        ("PUT", Some(name)) if name.starts_with(BOTCHED) => {
            state.objects.insert(name.to_owned());
            ("500 Internal Server Error", "the object is half made".to_owned())
        }
        ("PUT", Some(name)) => {
            state.objects.insert(name.to_owned());
            ("200 OK", String::new())
        }
        (_, Some(name)) if !state.objects.contains(name) => ("404 Not Found", String::new()),
        ("DELETE", Some(LOCKED)) => ("409 Conflict", "the object is locked".to_owned()),
        ("DELETE", Some(name)) => {
            state.objects.remove(name);
            ("200 OK", String::new())
        }
        _ => ("200 OK", String::new()),
    };
    write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{body}").ok()
}
