//! The requests that the specimen gets, read from its log.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use prost_reflect::{DescriptorPool, DynamicMessage, ServiceDescriptor};
use serde_json::Value;

use crate::planted::add_env;
use crate::support::{Project, Run};

const END: &str = "end";

pub struct Request {
    pub method: String,
    pub message: DynamicMessage,
}

pub fn service(protocol: u8) -> ServiceDescriptor {
    let descriptors = DescriptorPool::decode(proto::DESCRIPTORS).unwrap();
    descriptors.get_service_by_name(&format!("tfplugin{protocol}.Provider")).unwrap()
}

/// Each process's requests, in the order in which the processes were first called.
pub fn by_process(log: &str, protocol: u8) -> Vec<Vec<Request>> {
    let service = service(protocol);
    let mut processes: Vec<(&str, Vec<Request>)> = Vec::new();
    for line in log.lines() {
        let [process, name, bytes] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("the log has the line {line:?}")
        };
        let input = service.methods().find(|method| method.name() == name).unwrap().input();
        let message = DynamicMessage::decode(input, &STANDARD.decode(bytes).unwrap()[..]).unwrap();
        let request = Request { method: name.to_owned(), message };
        match processes.iter_mut().find(|(known, _)| *known == process) {
            Some((_, requests)) => requests.push(request),
            None => processes.push((process, vec![request])),
        }
    }
    processes.into_iter().map(|(_, requests)| requests).collect()
}

/// Checks the specimen, and also gives its log. That leaves the sandbox through an allowed port.
pub fn check_logged(project: &Project, args: &[&str]) -> (Run, Value, String) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    add_env(project, &format!(r#"SPECIMEN_LOG = "{port}""#));
    let reader = std::thread::spawn(move || {
        let mut log = String::new();
        for connection in listener.incoming() {
            let mut line = String::new();
            // A process may be killed before it has written its line.
            _ = connection.unwrap().read_to_string(&mut line);
            match line.as_str() {
                END => break,
                line if line.ends_with('\n') => log += line,
                _ => {}
            }
        }
        log
    });
    let (run, report) = project.check(&[args, &["--allow-port", &port.to_string()]].concat());
    let mut last = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    last.write_all(END.as_bytes()).unwrap();
    drop(last);
    (run, report, reader.join().unwrap())
}
