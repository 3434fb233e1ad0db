//! The user's sensitive values appear in no output.

use std::fs;
use std::path::Path;

use crate::bad_input::check_program;
use crate::support::{Project, Run, findings};

/// Every secret in these tests holds this.
const MARK: &str = "hunter2";

fn text_below(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text_below(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

#[track_caller]
fn assert_hidden(project: &Project, run: &Run, files: &[&str]) {
    let written = files.iter().map(|file| text_below(&project.path(file)));
    for text in written.chain([format!("{}{}", run.stdout, run.stderr)]) {
        assert!(!text.is_empty() && !text.contains(MARK), "{text}");
    }
}

#[test]
fn secrets_of_scenarios_and_provider_blocks_are_hidden() {
    let project = Project::new("", 6);
    project.write(
        "provider-check.hcl",
        r#"env = { SPECIMEN_FAULTS = "secret-leaked,provider-crashed", API_TOKEN = "env-hunter2" }
           provider "specimen" { label = "env-hunter2" }"#,
    );
    project.write(
        "own.hcl",
        r#"scenario "leaks, then crashes" {
             apply {
               resource "specimen_thing" "a" {
                 name     = "a"
                 secret   = "scenario-hunter2"
                 token_wo = "write-only-hunter2"
               }
             }
             apply {
               resource "specimen_thing" "b" {
                 name   = "b"
                 secret = "second-hunter2"
                 size   = 1
               }
             }
           }
           scenario "echoes the provider block" {
             apply {
               data "specimen_echo" "a" { text = "a" }
               expect { that = [data.specimen_echo.a.label == "other"] }
             }
           }"#,
    );
    let (run, report) =
        project.check(&["--scenario", "own.hcl", "--snapshots", "kept", "--update-snapshots"]);
    for rule in ["secret-leaked", "provider-crashed", "expectation-failed"] {
        assert!(findings(&report).iter().any(|found| found["rule"] == rule), "{rule}: {run:?}");
    }
    assert_hidden(&project, &run, &["report.json", ".provider-check", "kept"]);
}

#[test]
fn secrets_that_a_provider_prints_as_it_starts_are_hidden() {
    let project = Project::new("", 6);
    project.write(
        "provider-check.hcl",
        r#"env = { API_TOKEN = "env-hunter2", DB = "db://me:url-hunter2@db.invalid", SKIP_AUTH = "true" }
           redact = ["own-[a-z0-9]+"]"#,
    );
    let script = b"#!/bin/sh\necho \"bad $API_TOKEN $DB own-hunter2 $SKIP_AUTH\" >&2\nexit 1\n";
    let run = check_program(&project, script, 0o755, &["--report", "json=report.json"]);
    let expected = "bad (sensitive) db://me:(sensitive)@db.invalid (redacted) true";
    assert!(run.stderr.contains(expected), "{run:?}");
    assert_hidden(&project, &run, &["report.json"]);
}

#[test]
fn a_token_in_a_provider_block_is_hidden_under_any_name() {
    let project = Project::new("", 6);
    project.configure(r#"provider "specimen" { label = "Bearer settings-hunter2" }"#);
    let step = r#"apply {
                    data "specimen_echo" "a" { text = "a" }
                    expect { that = [data.specimen_echo.a.label == "other"] }
                  }"#;
    let own = r#"provider "specimen" { label = "Bearer ${lower("OWN-HUNTER")}2" }"#;
    let scenarios =
        format!("scenario \"a\" {{\n{step}\n}}\nscenario \"b\" {{\n{own}\n{step}\n}}\n");
    project.write("own.hcl", &scenarios);
    let (run, report) = project.check(&["--scenario", "own.hcl"]);
    assert_eq!(findings(&report).len(), 2, "{run:?}");
    assert_hidden(&project, &run, &["report.json", ".provider-check"]);
}

#[test]
fn a_syntax_error_in_a_provider_block_shows_no_value() {
    let project = Project::new("", 6);
    project.configure("provider \"specimen\" {\n  label = \"hunter2\\q\"\n}");
    let (run, _) = project.check(&[]);
    assert!(run.stderr.contains("label = (sensitive)"), "{run:?}");
    assert_hidden(&project, &run, &["report.json"]);
}

#[test]
fn a_sensitive_output_is_hidden() {
    let project = Project::new("", 6);
    let output = "output \"o\" {\nvalue = \"output-hunter2\"\nsensitive = true\n}";
    let step = format!("plan {{\n{output}\nexpect {{ that = [output.o == \"\"] }}\n}}");
    project.write("own.hcl", &format!("scenario \"s\" {{\n{step}\n}}\n"));
    let (run, report) = project.check(&["--scenario", "own.hcl"]);
    assert_eq!(findings(&report).len(), 1, "{run:?}");
    assert_hidden(&project, &run, &["report.json", ".provider-check"]);
}
