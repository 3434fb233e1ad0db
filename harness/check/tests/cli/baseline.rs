//! `--baseline` and `--update-baseline`.

use serde_json::{Value, json};

use crate::planted::plaintext_project;
use crate::support::{Project, Run, findings};

const FILE: &str = "baseline.json";

/// The specimen crashes on a note. It is played until that shows.
fn accepted() -> Project {
    let project = plaintext_project("connection-lost", 6);
    assert_eq!(check(&project, &["--update-baseline"]).0.code, Some(0));
    project
}

fn check(project: &Project, more: &[&str]) -> (Run, Value) {
    let fixed = ["--type", "specimen_record", "--cases", "12", "--baseline", FILE];
    project.check(&[&fixed, more].concat())
}

fn edit(project: &Project, from: &str, to: &str) {
    let text = project.read(FILE);
    assert!(text.contains(from), "{text}");
    project.write(FILE, &text.replacen(from, to, 1));
}

#[test]
fn an_update_keeps_reasons_and_what_was_not_played() {
    let project = accepted();
    edit(&project, r#""rule":"#, r#""reason":"Known.","rule":"#);
    let other = r#"{"type":"specimen_thing","kind":"resource","path":null,"rule":"a","id":"1"}"#;
    edit(&project, r#""findings": ["#, &format!("\"findings\": [\r\n{other},"));
    project.write(FILE, &format!("\u{feff}{}", project.read(FILE)));
    let (run, report) = check(&project, &["--update-baseline"]);
    assert_eq!((run.code, &report["fixed"]), (Some(0), &json!([])), "{run:?}");
    let text = project.read(FILE);
    assert!(text.contains(r#""reason":"Known.""#) && text.contains(other), "{text}");
    assert!(text.find("specimen_record") < text.find("specimen_thing"), "{text}");
}

#[test]
fn a_known_cause_in_a_new_place_fails_unless_the_suite_is_newer() {
    let project = accepted();
    edit(&project, r#""type":"specimen_record""#, r#""type":"specimen_other""#);
    let (run, report) = check(&project, &[]);
    assert_eq!((run.code, &findings(&report)[0]["standing"]), (Some(1), &json!("new")));
    edit(&project, r#""suite_version": "#, r#""suite_version": 0, "was": "#);
    let text =
        regex::Regex::new(r#", "was": \d+"#).unwrap().replace(&project.read(FILE), "").into_owned();
    project.write(FILE, &text);
    let (run, report) = check(&project, &[]);
    assert_eq!((run.code, &findings(&report)[0]["standing"]), (Some(0), &json!("excused")));
    assert!(run.stdout.contains("older suite"), "{run:?}");
}

#[test]
fn a_drop_in_coverage_fails_and_fixes_nothing() {
    let (run, report) = check(&accepted(), &["--no-apply"]);
    assert_eq!((run.code, &findings(&report)[0]["rule"]), (Some(1), &json!("coverage-dropped")));
    assert_eq!(report["fixed"], json!([]));
}

#[test]
fn a_file_that_cannot_be_used_is_named_and_left_alone() {
    let project = plaintext_project("", 6);
    let (run, _) = check(&project, &[]);
    assert!(run.code == Some(2) && run.stderr.contains("no baseline baseline.json"), "{run:?}");
    for (text, cause) in [
        ("{\"format_version\": 1, \"suite", "EOF while parsing"),
        ("{\n<<<<<<< HEAD\n", "line 2 starts a merge conflict"),
        ("{\"format_version\": 2}", "has format 2"),
        ("{\"format_version\": 1, \"finding\": []}", "unknown field `finding`"),
    ] {
        project.write(FILE, text);
        let (run, _) = check(&project, &["--update-baseline"]);
        assert!(run.stderr.contains(FILE) && run.stderr.contains(cause), "{run:?}");
        assert_eq!((run.code, project.read(FILE).as_str()), (Some(2), text));
    }
}
