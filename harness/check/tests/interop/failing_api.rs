//! A failing API shows the mistakes of an API client, and nothing in a healthy one.

use serde_json::Value;

use crate::corpus;
use crate::go_provider::GoProvider;
use crate::support::{Project, findings};

const BOTH: [&str; 2] = ["framework", "sdkv2"];
const BUILT_IN: [&str; 4] = ["--type", "*_item", "--cases", "20"];
const INJECTED: [&str; 2] = ["--scenario", "faults.hcl"];
const CLIENT: &str = include_str!("../../../../interop/items/client.go");

const LIFECYCLE: &str = r#"scenario "lifecycle" {
  api {
    store "/items" {}
    inject_faults = true
  }
  apply {
    resource "NAME_item" "a" { name = "a" }
  }
  destroy {}
}"#;

const SILENCE: &str = r#"scenario "silence" {
  apply {
    data "http" "page" { url = "https://silent.example.test/page" }
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
    expect {
      error    = "context canceled"
      requests = ["GET https://silent.example.test/page"]
    }
  }
}"#;

fn found(build: &'static str, mistake: &str, args: &[&str]) -> Vec<Value> {
    let provider = GoProvider::new(build, mistake);
    if mistake == "no-context" {
        provider.project.configure("stop_grace = \"1s\"");
    }
    provider.project.write("faults.hcl", &LIFECYCLE.replace("NAME", build));
    let (run, report) = provider.check(args);
    eprintln!("{}", run.stderr);
    assert_ne!(run.code, Some(2));
    findings(&report).to_vec()
}

/// There are findings, all of them of `rule`, and they show the request that led to them.
fn assert_found(mistake: &str, args: &[&str], rule: &str) {
    let line = CLIENT.lines().position(|line| line.ends_with(&format!("// {mistake}")));
    for build in BOTH {
        let found = found(build, mistake, args);
        assert!(!found.is_empty(), "{build} shows no {rule}");
        for finding in found {
            assert_eq!(finding["rule"], rule);
            assert!(finding["requests"].to_string().contains("https://items.example.test/items"));
            if let Some(line) = line {
                let location = finding["location"].as_str().unwrap();
                assert!(location.ends_with(&format!("client.go:{}", line + 1)), "{location}");
            }
        }
    }
}

#[test]
fn a_healthy_client_passes() {
    for build in BOTH {
        for args in [&BUILT_IN[..], &INJECTED] {
            assert_eq!(found(build, "", args), Vec::<Value>::new());
        }
    }
}

#[test]
fn a_request_without_a_context_ignores_stop() {
    assert_found("no-context", &BUILT_IN, "stop-ignored");
}

#[test]
fn a_nil_body_is_a_crash() {
    assert_found("nil-body", &BUILT_IN, "provider-crashed");
}

#[test]
fn an_unhandled_404_keeps_what_is_gone() {
    assert_found("unhandled-404", &BUILT_IN, "vanished-not-noticed");
}

#[test]
fn an_id_that_is_saved_after_the_wait_orphans_the_object() {
    assert_found("id-saved-late", &INJECTED, "object-orphaned");
}

#[test]
fn http_stops_when_its_api_is_silent_over_https() {
    let project = Project::new("", 6);
    project.write("provider-check.hcl", "");
    project.write("silence.hcl", SILENCE);
    let http = corpus::provider("http", "3.6.0");
    let run = project.run(&[http.to_str().unwrap(), "--scenario", "silence.hcl"]);
    assert_eq!(run.code, Some(0), "{run:?}");
}
