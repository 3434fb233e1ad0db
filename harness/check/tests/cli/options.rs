//! Flags and settings that shape a run and its output.

use std::fs::{self, File};
use std::os::unix::fs::FileTypeExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Project, SPECIMEN, findings};

const ONLY_CRASH: [&str; 2] = ["--scenario", "crash.hcl"];

fn crashing() -> Project {
    let project = Project::new("provider-crashed", 6);
    project.write(
        "crash.hcl",
        r#"scenario "a size" {
             apply {
               resource "specimen_thing" "a" {
                 name = "a"
                 size = 1
               }
             }
           }"#,
    );
    project
}

#[test]
fn jobs_do_not_change_the_findings() {
    let project = Project::new("connection-lost,data-null", 6);
    let check = |jobs| {
        project.check(&["--type", "specimen_{record,echo}", "--cases", "10", "--jobs", jobs]).1
    };
    let (one, three) = (check("1"), check("3"));
    assert_eq!(findings(&one).len(), 2, "{one:#}");
    assert_eq!(one["findings"], three["findings"]);
    assert_eq!(one["coverage"], three["coverage"]);
}

#[test]
fn no_apply_stops_at_the_plan_and_says_so() {
    let project = Project::new("connection-lost", 6);
    let (run, report) = project.check(&["--type", "specimen_record", "--cases", "5", "--no-apply"]);
    assert_eq!(run.code, Some(0), "{run:?}");
    assert_eq!(report["coverage"][0]["reached"], "planned");
    assert!(run.stdout.contains("PARTLY CHECKED") && run.stdout.contains("No apply"), "{run:?}");
}

#[test]
fn reproducers_stay_out_of_git_unless_the_user_names_their_folder() {
    let project = crashing();
    let (_, report) = project.check(&[&ONLY_CRASH[..], &["--out", "a/b"]].concat());
    let id = findings(&report)[0]["id"].as_str().unwrap();
    assert_eq!(findings(&report)[0]["reproducer"], format!("a/b/{id}"));
    assert!(project.read(&format!("a/b/{id}/scenario.hcl")).contains("specimen_thing"));
    assert!(!project.path("a/b/.gitignore").exists() && !project.path(".provider-check").exists());
    project.check(&ONLY_CRASH);
    assert_eq!(project.read(".provider-check/.gitignore"), "*\n");
}

#[test]
fn json_on_stdout_stands_alone_and_has_the_fixed_fields() {
    let run = crashing().run(&[SPECIMEN, "--scenario", "crash.hcl", "--report", "json=-"]);
    assert_eq!(run.code, Some(1));
    assert!(run.stderr.contains("FAILED"), "{run:?}");
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    for (pointer, expected) in [
        ("/format_version", json!(1)),
        ("/seed", json!(0)),
        ("/provider", json!({ "name": "specimen", "protocol": 6 })),
        ("/findings/0/rule", json!("provider-crashed")),
        ("/findings/0/level", json!("error")),
        ("/findings/0/reach", json!("config")),
        ("/findings/0/kind", json!("resource")),
        ("/findings/0/type", json!("specimen_thing")),
        ("/findings/0/rpc", json!("ApplyResourceChange")),
        ("/findings/0/flaky", json!(false)),
        ("/findings/0/occurrences/0/type", json!("specimen_thing")),
        ("/coverage/0/kind", json!("resource")),
        ("/coverage/0/type", json!("specimen_thing")),
        ("/coverage/0/reached", json!("planned")),
    ] {
        assert_eq!(report.pointer(pointer), Some(&expected), "{pointer}");
    }
    let finding = &findings(&report)[0];
    for field in ["id", "message", "location", "reproducer"] {
        assert!(finding[field].is_string(), "{field}");
    }
    assert!(finding.get("path").is_some() && report["coverage"][0].get("blocked_by").is_some());
    for field in ["scenarios", "rpcs", "seconds", "own_cpu_seconds", "provider_cpu_seconds"] {
        assert!(report["stats"][field].is_number(), "{field}");
    }
}

#[test]
fn a_report_is_added_to_a_redirected_stream() {
    let project = crashing();
    project.write("log", "earlier\n");
    let log = || File::options().append(true).open(project.path("log")).unwrap();
    let mut command = project.command();
    command.arg(SPECIMEN).args(ONLY_CRASH).stdout(log()).stderr(log());
    command.args(["--report", "json=/dev/stdout", "--report", "json=/dev/stderr"]);
    assert_eq!(command.status().unwrap().code(), Some(1));
    let log = project.read("log");
    assert!(log.starts_with("earlier\n") && log.contains("FAILED"), "{log}");
    assert_eq!(log.matches("\"format_version\"").count(), 2, "{log}");
}

#[test]
fn a_report_goes_through_a_named_pipe() {
    let project = crashing();
    let pipe = project.path("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(move || fs::read_to_string(pipe).unwrap());
    let run = project.run(&[SPECIMEN, "--scenario", "crash.hcl", "--report", "json=pipe"]);
    assert_eq!(run.code, Some(1), "{run:?}");
    assert!(project.path("pipe").metadata().unwrap().file_type().is_fifo());
    assert!(reader.join().unwrap().contains("provider-crashed"));
}

#[test]
fn a_rule_made_a_warning_fails_only_on_request() {
    let project = crashing();
    project.configure(r#"rules = { "provider-crashed" = "warning" }"#);
    let (run, report) = project.check(&ONLY_CRASH);
    assert_eq!((run.code, &findings(&report)[0]["level"]), (Some(0), &json!("warning")));
    let (strict, _) = project.check(&[&ONLY_CRASH[..], &["--fail-on", "warning"]].concat());
    assert_eq!(strict.code, Some(1));
}

#[test]
fn settings_hide_only_what_they_name() {
    for (settings, left) in [
        (r#"rules = { "provider-crashed" = "off" }"#, 0),
        (r#"ignore { types = ["specimen_t*"] }"#, 0),
        (r#"ignore { rules = ["provider-crashed"] }"#, 0),
        (r#"ignore { types = ["specimen_record"] }"#, 1),
        ("ignore {\n types = [\"specimen_thing\"]\n rules = [\"stop-ignored\"]\n}", 1),
    ] {
        let project = crashing();
        project.configure(settings);
        let (run, report) = project.check(&ONLY_CRASH);
        assert_eq!((findings(&report).len(), run.code), (left, Some(left as i32)), "{settings}");
    }
}

#[test]
fn the_summary_counts_findings_that_belong_to_no_type() {
    let project = Project::new("schema-missing", 6);
    let (run, _) = project.check(&["--type", "specimen_echo", "--cases", "0"]);
    assert!(run.stdout.contains("The provider itself, apart from its types: 1 finding"), "{run:?}");
}
