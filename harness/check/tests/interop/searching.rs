//! Values that no schema gives, the search that lines guide, and the corpus that keeps what it finds.

use std::fs;

use serde_json::Value;

use crate::go_provider::GoProvider;
use crate::support::findings;

const KEY: &str = include_str!("../../../../interop/keys/main.go");
const RING: [&str; 3] = ["--type=keys_ring", "--cases=0", "--corpus=corpus"];

#[test]
fn each_kind_of_value_finds_its_fault_by_default() {
    let (_, report) = GoProvider::new("keys", "").check(&["--type=keys_key"]);
    let places = findings(&report).iter().flat_map(|it| it["occurrences"].as_array().unwrap());
    let lines = Vec::from_iter(places.filter_map(|it| it["location"].as_str()));
    for kind in ["named", "edge", "spelling", "beside-choice", "old-missing"] {
        let line = 1 + KEY.lines().position(|it| it.ends_with(&format!("// {kind}"))).unwrap();
        assert!(
            lines.iter().any(|it| it.ends_with(&format!("main.go:{line}"))),
            "{kind}: {lines:?}"
        );
    }
}

fn crashes(report: &Value) -> bool {
    findings(report).iter().any(|it| it["message"].to_string().contains("no key to sign with"))
}

#[test]
fn what_a_search_has_found_every_run_finds() {
    let provider = GoProvider::new("keys", "");
    fs::create_dir(provider.project.path("corpus")).unwrap();
    let (_, before) = provider.check(&RING);
    assert!(!crashes(&before));

    // Each search goes on from the last one's corpus, so a slow machine only needs more of them.
    let found_by = |seed| {
        let seed = format!("--seed={seed}");
        provider.check(&[&RING[..], &[&seed, "--time=3s"]].concat());
        crashes(&provider.check(&RING).1)
    };
    assert!((1..100).any(found_by));

    let files = fs::read_dir(provider.project.path("corpus")).unwrap();
    let texts = Vec::from_iter(files.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()));
    let last = texts.iter().find(|it| it.contains("signed")).unwrap();
    assert!(texts.len() <= 8 && !last.contains("locked"), "{texts:#?}");
    let reached = |report: &Value| report["stats"]["lines"]["reached"].as_u64().unwrap();
    assert!(reached(&provider.check(&RING).1) >= reached(&before) + 6);
}

#[test]
fn nothing_that_is_hidden_is_kept_or_spelt_anew() {
    let provider = GoProvider::new("keys", "");
    provider.project.write("provider-check.hcl", r#"redact = ["rotating", "ECDSA", "2071.*07Z"]"#);
    provider.project.write(
        "examples/main.tf",
        r#"resource "keys_key" "a" {
             algorithm  = "RSA"
             renewal    = "rotating"
             expires_at = "2071-03-04T05:06:07Z"
           }"#,
    );
    let stored = ["--corpus=kept", "--snapshots=kept/snapshots", "--update-snapshots"];
    let (run, report) = provider
        .check(&[&["--type=keys_key", "--examples=examples", "--time=3s"], &stored[..]].concat());
    let mut written = format!("{run:?} {report}");
    let mut folders = vec![provider.project.path("kept")];
    while let Some(path) = folders.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => folders.extend(entries.map(|it| it.unwrap().path())),
            Err(_) => written += &fs::read_to_string(path).unwrap(),
        }
    }
    assert!(run.code == Some(1) && written.contains("RSA"), "{written}");
    for hidden in ["rotating", "ecdsa", "2071-03"] {
        assert!(!written.to_lowercase().contains(hidden), "{hidden}: {written}");
    }
}
