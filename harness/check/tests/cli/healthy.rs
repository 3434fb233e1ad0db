//! The built-in suite on the healthy specimen.

use prost_reflect::DynamicMessage;

use crate::planted::plaintext_project;
use crate::request_log::{by_process, check_logged, service};
use crate::support::findings;

/// Fewer than a type gets by default.
const CASES: &str = "40";
const MSGPACK_NULL: &[u8] = &[0xc0];

fn has_provider_meta(request: &DynamicMessage) -> bool {
    let Some(meta) = request.get_field_by_name("provider_meta") else { return false };
    let value = meta.as_message().unwrap().get_field_by_name("msgpack").unwrap();
    ![MSGPACK_NULL, &[]].contains(&&value.as_bytes().unwrap()[..])
}

fn passes_and_gets_every_call(protocol: u8, types: usize, methods: usize) {
    let (run, report, log) = check_logged(&plaintext_project("", protocol), &["--cases", CASES]);
    assert_eq!((run.code, findings(&report)), (Some(0), &[][..]), "{}", run.stdout);
    assert_eq!(report["provider"]["protocol"], protocol, "{}", run.stderr);
    let coverage = report["coverage"].as_array().unwrap();
    assert!(coverage.len() >= types, "{coverage:#?}");
    for covered in coverage {
        assert_eq!(covered["reached"], "applied", "{covered:#}");
    }

    let requests: Vec<_> = by_process(&log, protocol).into_iter().flatten().collect();
    let mut unsent: Vec<_> = service(protocol).methods().map(|it| it.name().to_owned()).collect();
    assert_eq!(unsent.len(), methods);
    unsent.retain(|name| requests.iter().all(|request| request.method != *name));
    assert_eq!(unsent, [""; 0], "no built-in scenario sends these");

    for name in ["ReadResource", "PlanResourceChange", "ApplyResourceChange", "ReadDataSource"] {
        let mut sent = requests.iter().filter(|request| request.method == name);
        assert!(sent.any(|it| has_provider_meta(&it.message)), "no {name} has a provider_meta");
    }
}

#[test]
fn it_passes_and_gets_every_call_of_protocol_5() {
    passes_and_gets_every_call(5, 9, 28);
}

#[test]
fn it_passes_and_gets_every_call_of_protocol_6() {
    passes_and_gets_every_call(6, 10, 36);
}
