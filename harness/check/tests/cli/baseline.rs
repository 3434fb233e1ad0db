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
fn a_known_cause_in_a_new_place_fails_also_under_an_older_suite() {
    let project = accepted();
    edit(&project, r#""type":"specimen_record""#, r#""type":"specimen_other""#);
    let (run, report) = check(&project, &[]);
    assert_eq!((run.code, &findings(&report)[0]["standing"]), (Some(1), &json!("new")));
    let mut baseline: Value = serde_json::from_str(&project.read(FILE)).unwrap();
    baseline["suite_version"] = json!(0);
    project.write(FILE, &baseline.to_string());
    let (run, report) = check(&project, &[]);
    assert_eq!((run.code, &findings(&report)[0]["standing"]), (Some(1), &json!("new")));
    assert!(run.stdout.contains("This provider-check is newer"), "{run:?}");
}

#[test]
fn an_entry_goes_only_when_it_was_played_and_is_gone() {
    let project = accepted();
    edit(&project, r#""rule":"#, r#""reason":"Known.","rule":"#);
    let entries = || serde_json::from_str::<Value>(&project.read(FILE)).unwrap();
    let before = entries();
    let settings = project.read("provider-check.hcl");
    project.write("provider-check.hcl", &settings.replace("connection-lost", ""));
    project.write("idle.hcl", "scenario \"idle\" {\n  plan {}\n}\n");
    for less in [
        &["--type", "specimen_record", "--cases", "12", "--no-apply"][..],
        &["--type", "specimen_echo", "--cases", "0"],
        &["--scenario", "idle.hcl"],
    ] {
        let gated = [less, &["--baseline", FILE]].concat();
        assert_eq!(project.check(&gated).1["fixed"], json!([]), "{less:?}");
        assert_eq!(project.check(&[&gated[..], &["--update-baseline"]].concat()).0.code, Some(0));
        assert_eq!(entries()["findings"], before["findings"], "{less:?}");
        assert!(entries()["coverage"].as_array().unwrap().contains(&before["coverage"][0]));
    }
    assert_eq!(check(&project, &[]).1["fixed"][0]["reason"], "Known.");
    check(&project, &["--update-baseline"]);
    assert_eq!(entries()["findings"], json!([]));
}

#[test]
fn a_smaller_budget_keeps_what_a_larger_one_found() {
    let project = plaintext_project("panic-on-damaged-state", 6);
    let update = |cases| {
        let args = ["--type", "specimen_record", "--baseline", FILE, "--update-baseline"];
        let (_, report) = project.check(&[&args[..], &["--cases", cases]].concat());
        (findings(&report).len(), project.read(FILE))
    };
    let (found, text) = update("40");
    assert_ne!(found, 0);
    assert_eq!(update("0"), (0, text));
}

#[test]
fn a_type_that_is_gone_fails_and_is_not_fixed() {
    let project = accepted();
    project.write(FILE, &project.read(FILE).replace("specimen_record", "specimen_gone"));
    let gate = ["--type", "specimen_{echo,gone}", "--cases", "0", "--baseline", FILE];
    let (run, report) = project.check(&gate);
    let [finding] = findings(&report) else { panic!("{run:?}") };
    assert_eq!(
        (&finding["rule"], &finding["type"]),
        (&json!("coverage-dropped"), &json!("specimen_gone"))
    );
    assert_eq!((run.code, &report["fixed"]), (Some(1), &json!([])));
    project.check(&[&gate[..], &["--update-baseline"]].concat());
    assert_eq!(project.check(&gate).0.code, Some(0));
}

#[test]
fn a_baseline_in_utf_16_is_read() {
    let project = accepted();
    let text = format!("\u{feff}{}", project.read(FILE).replace('\n', "\r\n"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(project.path(FILE), bytes).unwrap();
    let (run, report) = check(&project, &[]);
    assert_eq!((run.code, &findings(&report)[0]["standing"]), (Some(0), &json!("known")));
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
        ("{\"format_version\": 3}", "has format 3"),
        ("{\"format_version\": 1, \"finding\": []}", "unknown field `finding`"),
    ] {
        project.write(FILE, text);
        let (run, _) = check(&project, &["--update-baseline"]);
        assert!(run.stderr.contains(FILE) && run.stderr.contains(cause), "{run:?}");
        assert_eq!((run.code, project.read(FILE).as_str()), (Some(2), text));
    }
}

#[test]
fn an_entry_without_cases_is_listed_as_fixed_with_a_caveat_and_kept() {
    let project = plaintext_project("", 6);
    let entry = r#"{"type":"shout","kind":"function","path":null,"rule":"a","id":"0badc0de"}"#;
    let rest = r#""format_version": 1, "suite_version": 1, "coverage": []"#;
    project.write(FILE, &format!(r#"{{{rest}, "findings": [{entry}]}}"#));
    let gate = ["--type", "shout", "--baseline", FILE];
    let is_named = |report: &Value| {
        let mut notes = report["notes"].as_array().unwrap().iter().flat_map(Value::as_str);
        notes.any(|note| note.contains("may not have been played") && note.contains("0badc0de"))
    };
    let (run, report) = project.check(&gate);
    assert!(report["fixed"][0]["id"] == "0badc0de" && is_named(&report), "{run:?}");
    assert!(!run.stdout.contains("--update-baseline"), "{run:?}");
    let (run, report) = project.check(&[&gate[..], &["--update-baseline"]].concat());
    assert!(is_named(&report) && project.read(FILE).contains(entry), "{run:?}");
}
