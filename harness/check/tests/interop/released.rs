//! The default run on released providers, with real OpenTofu confirming every error.

use serde_json::Value;

use crate::corpus::{provider, tofu};
use crate::support::{Project, findings};

/// Fewer cases than by default, since a debug build plays them.
const CASES: &str = "40";

fn check(project: &Project, name: &str, version: &str, args: &[&str]) -> Value {
    let (provider, tofu) = (provider(name, version), tofu());
    let fixed = [
        provider.to_str().unwrap(),
        "--confirm-with",
        tofu.to_str().unwrap(),
        "--report",
        "json=-",
    ];
    let run = project.run(&[&fixed, args].concat());
    assert!(matches!(run.code, Some(0 | 1)), "{name}: {}", run.stderr);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    for finding in findings(&report) {
        assert_ne!(finding["confirmed"], false, "a false alarm on {name}: {finding:#}");
    }
    report
}

fn default_run(name: &str, version: &str) -> Value {
    check(&Project::new("", 6), name, version, &["--cases", CASES])
}

fn reached(report: &Value) -> Vec<&str> {
    let coverage = report["coverage"].as_array().unwrap();
    let mut levels: Vec<_> = coverage.iter().map(|of| of["reached"].as_str().unwrap()).collect();
    levels.sort_unstable();
    levels.dedup();
    levels
}

fn has_confirmed(report: &Value, rule: &str, type_name: &str) -> bool {
    findings(report)
        .iter()
        .any(|it| it["rule"] == rule && it["type"] == type_name && it["confirmed"] == true)
}

#[test]
fn null_breaks_its_plan_when_triggers_go_from_absent_to_unknown() {
    let report = check(&Project::new("", 6), "null", "3.3.0", &[]);
    assert!(has_confirmed(&report, "final-plan-action-changed", "null_resource"), "{report:#}");
    assert_eq!(reached(&report), ["applied"]);
}

#[test]
fn providers_without_an_api_run_every_type_to_a_result() {
    for (name, version) in [
        ("local", "2.9.0"),
        ("time", "0.14.0"),
        ("archive", "2.8.0"),
        ("cloudinit", "2.4.0"),
        ("external", "2.4.0"),
    ] {
        assert_eq!(reached(&default_run(name, version)), ["applied"], "{name}");
    }
}

#[test]
fn a_panic_is_found_with_its_line_in_both_sdks() {
    for version in ["3.9.0", "3.1.0"] {
        let report = check(&Project::new("", 6), "random", version, &["--type", "random_id"]);
        assert!(has_confirmed(&report, "provider-crashed", "random_id"), "{report:#}");
        let crash = findings(&report).iter().find(|it| it["rule"] == "provider-crashed").unwrap();
        let location = crash["location"].as_str().unwrap();
        assert!(location.starts_with("internal/provider/resource_id.go:"), "{location}");
    }
}

#[test]
fn keys_and_certificates_come_from_the_stock() {
    let report =
        check(&Project::new("", 6), "tls", "4.3.0", &["--type", "tls_*_cert", "--cases", CASES]);
    assert_eq!(reached(&report), ["applied"]);
}

#[test]
fn a_provider_that_needs_its_api_is_refused_by_the_stand_in() {
    let report = default_run("http", "3.6.0");
    assert!(has_confirmed(&report, "internal-error", "http"), "{report:#}");
}

#[test]
fn protocol_6_works_with_an_endpoint_on_loopback() {
    let project = Project::new("", 6);
    project.configure(
        "provider \"kubernetes\" {\n  host  = \"http://127.0.0.1:18080\"\n  token = \"dummy\"\n}",
    );
    let flags = |cases| ["--type", "kubernetes_config_map_v1", "--cases", cases];
    let report = check(&project, "kubernetes", "3.1.0", &flags("10"));
    assert_eq!(report["provider"]["protocol"], 6);
    assert_eq!(reached(&report), ["simulated"]);
    let stuck = findings(&report).iter().find(|it| it["rule"] == "stop-ignored").unwrap();
    assert!(stuck["message"].to_string().contains("Stop not implemented"), "{stuck:#}");

    // Its data source takes a 404 for a result, which is not to have run to one.
    project.configure("api { simulate = false }");
    assert_eq!(reached(&check(&project, "kubernetes", "3.1.0", &flags("1"))), ["api"]);
}

#[test]
fn a_simulated_finding_replays_without_a_value_of_the_settings_in_its_files() {
    let project = Project::new("", 6);
    project.write("hook.txt", "https://private-host.example/hooks/x9Qk27LmZp4Rw8Tt\n");
    project.configure(
        r#"provider "restapi" {
             uri                  = trimspace(file("hook.txt"))
             write_returns_object = true
           }"#,
    );
    let report = check(&project, "restapi", "3.0.0", &["--type", "restapi_object", "--cases", "8"]);
    assert!(!report.to_string().contains("x9Qk27"), "{report:#}");
    let is_recorded = |it: &&Value| it["scenario_text"].to_string().contains("made_up");
    let found = findings(&report).iter().find(is_recorded).unwrap();
    let folder = found["reproducer"].as_str().unwrap();
    let recording = project.read(&format!("{folder}/scenario.recording.json"));
    assert!(!recording.contains("private-host"), "{recording}");
    let again =
        check(&project, "restapi", "3.0.0", &["--scenario", &format!("{folder}/scenario.hcl")]);
    assert!(findings(&again).iter().any(|it| it["id"] == found["id"]), "{again:#}");
}

#[test]
fn an_upgrade_that_replaces_objects_is_found_at_its_attribute() {
    let old = provider("random", "3.1.0");
    let flags = ["--against", old.to_str().unwrap(), "--type", "random_string", "--cases", CASES];
    let report = check(&Project::new("", 6), "random", "3.4.1", &flags);
    let is_it = |it: &Value| it["rule"] == "release-forces-replace" && it["path"] == "min_upper";
    assert!(findings(&report).iter().any(is_it), "{report:#}");
}

#[test]
fn two_runs_give_the_same_findings_and_snapshots() {
    let project = Project::new("", 6);
    let provider = provider("random", "3.9.0");
    let args = [
        provider.to_str().unwrap(),
        "--type",
        "random_{id,uuid,integer,shuffle}",
        "--cases",
        CASES,
        "--snapshots",
        "snapshots",
        "--report",
        "json=-",
    ];
    let ids = |extra: &[&str]| -> Vec<Value> {
        let report = serde_json::from_str(&project.run(&[&args, extra].concat()).stdout).unwrap();
        findings(&report).iter().map(|finding| finding["id"].clone()).collect()
    };
    let first = ids(&["--update-snapshots", "--jobs", "2"]);
    assert!(!first.is_empty());
    assert_eq!(ids(&["--jobs", "1"]), first);
}
