//! A repository with old findings turns the gate on.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::go_provider::GoProvider;
use crate::support::{Run, findings};

const GATE: [&str; 6] = ["--type", "*_note", "--cases", "30", "--baseline", "baseline.json"];

fn check_with(provider: &GoProvider, mistakes: &str, more: &[&str]) -> (Run, Value) {
    provider.make(mistakes);
    provider.check(&[&GATE, more].concat())
}

fn failures(report: &Value) -> Vec<&Value> {
    let new =
        findings(report).iter().filter(|it| it["standing"] == "new" && it["level"] == "error");
    new.map(|finding| &finding["rule"]).collect()
}

#[test]
fn only_a_new_bug_fails_and_a_fix_is_noticed() {
    let provider = GoProvider::new("framework", "exit-on-error");
    assert_eq!(provider.check(&GATE[..4]).0.code, Some(1));
    assert_eq!(check_with(&provider, "exit-on-error", &["--update-baseline"]).0.code, Some(0));
    let (run, _) = check_with(&provider, "exit-on-error", &[]);
    assert!(run.code == Some(0) && !run.stderr.contains("error["), "{}", run.stderr);

    let formats =
        ["json", "junit", "sarif"].map(|format| format!("--report={format}=out.{format}"));
    let (run, report) = check_with(
        &provider,
        "exit-on-error,nil-dereference",
        &formats.each_ref().map(String::as_str),
    );
    assert_eq!(
        (run.code, failures(&report)),
        (Some(1), vec![&json!("provider-crashed")]),
        "{}",
        run.stderr
    );
    assert_valid_elsewhere(&provider);

    assert_eq!(check_with(&provider, "exit-on-error", &[]).0.code, Some(0));
    let (run, report) = check_with(&provider, "", &[]);
    assert_eq!((run.code, &report["fixed"][0]["rule"]), (Some(0), &json!("connection-lost")));
}

fn assert_valid_elsewhere(provider: &GoProvider) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut validate = Command::new(root.join("target/interop/validate"));
    validate.arg(root.join("docs/report.schema.json")).args(["out.json", "out.junit", "out.sarif"]);
    let output = validate.current_dir(provider.project.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("junit: 1 failed") && said.contains("sarif: note.go:"), "{output:?}");
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_finding_without_a_trace_points_at_its_type_and_its_steps_at_the_providers_address() {
    let provider = GoProvider::new("framework", "exit-on-error");
    let (_, report) = provider.check(&[&GATE[..4], &["--report=sarif=out.sarif"]].concat());
    let sarif: Value = serde_json::from_str(&provider.project.read("out.sarif")).unwrap();
    let (result, finding) = (&sarif["runs"][0]["results"][0], &findings(&report)[0]);
    let file = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!((&finding["location"], file), (&Value::Null, &json!("framework/note.go")));
    assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string());
    let step =
        provider.project.read(&format!("{}/steps/1.tf", finding["reproducer"].as_str().unwrap()));
    assert!(step.contains("source = \"example.test/interop/framework\""), "{step}");
}
