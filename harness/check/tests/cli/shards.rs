//! `--shard` and `merge`.

use serde_json::Value;

use crate::planted::plaintext_project;
use crate::support::{BINARY, Project, SPECIMEN, findings};

const TYPES: [&str; 4] = ["--type", "{specimen_echo,specimen_lease,shout,join}", "--cases", "6"];

fn shard(project: &Project, which: &str, file: &str, more: &[&str]) -> Option<i32> {
    let own = [SPECIMEN, "--shard", which, "--report", &format!("json={file}")];
    project.run(&[&own[..], more].concat()).code
}

#[test]
fn three_shards_merged_equal_one_run() {
    let project = plaintext_project("data-null,ephemeral-invalid,function-wrong-type", 6);
    let (_, mut whole) = project.check(&TYPES);
    assert_eq!(findings(&whole).len(), 3, "{whole:#}");
    for (which, file) in [("1/3", "1.json"), ("2/3", "2.json"), ("3/3", "3.json")] {
        assert!(matches!(shard(&project, which, file, &TYPES), Some(0 | 1)));
    }
    let run = project.run(&["merge", "3.json", "1.json", "2.json", "--report", "json=-"]);
    let mut merged: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(run.code, Some(1));
    assert_eq!(merged["stats"].take()["scenarios"], whole["stats"].take()["scenarios"]);
    assert_eq!(merged, whole);

    let all = ["merge", "1.json", "2.json", "3.json", "--baseline", "b.json"];
    assert_eq!(project.run(&[&all[..], &["--update-baseline"]].concat()).code, Some(0));
    assert_eq!(project.run(&all).code, Some(0));

    let healthy = plaintext_project("", 6);
    healthy.write("b.json", &project.read("b.json"));
    for (which, file) in [("1/3", "1.json"), ("2/3", "2.json"), ("3/3", "3.json")] {
        assert_eq!(shard(&healthy, which, file, &TYPES), Some(0));
    }
    let run = healthy.run(&[&all[..], &["--report", "json=-"]].concat());
    let merged: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(merged["fixed"].as_array().unwrap().len(), 3, "{run:?}");
}

#[test]
fn only_all_shards_of_one_run_are_merged() {
    let project = plaintext_project("", 6);
    let one_type = ["--type", "shout", "--cases", "1"];
    assert_eq!(shard(&project, "1/2", "1.json", &one_type), Some(0));
    assert_eq!(shard(&project, "2/2", "empty.json", &one_type), Some(0));
    assert_eq!(shard(&project, "2/2", "other.json", &["--type", "join"]), Some(0));
    project.write("cut.json", &project.read("1.json")[..40]);
    project.write("newer.json", r#"{"format_version": 2}"#);
    assert_eq!(project.run(&["merge", "1.json", "empty.json"]).code, Some(0));
    for (files, cause) in [
        (&["1.json"][..], "shard 2/2 is missing"),
        (&["1.json", "1.json"], "are both shard 1"),
        (&["1.json", "other.json"], "they differ in `--cases`, `--type`"),
        (&["1.json", "cut.json"], "the report cut.json is damaged"),
        (&["newer.json"], "the report newer.json has format 2"),
    ] {
        let run = project.run(&[&["merge"], files].concat());
        assert!(run.code == Some(2) && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn shards_of_other_binaries_or_settings_are_refused_by_name() {
    let project = plaintext_project("", 6);
    let one_type = ["--type", "shout", "--cases", "1"];
    shard(&project, "1/2", "1.json", &one_type);
    let refusal = || {
        assert_eq!(shard(&project, "2/2", "2.json", &one_type), Some(0));
        let run = project.run(&["merge", "1.json", "2.json"]);
        assert_eq!(run.code, Some(2));
        run.stderr.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    project.configure(r#"redact = ["CANARY"]"#);
    assert!(refusal().contains("differ in the settings"));
    assert!(!project.read("2.json").contains("CANARY"));
    std::fs::remove_file(project.path(SPECIMEN)).unwrap();
    let rebuilt = [std::fs::read(BINARY).unwrap(), vec![0]].concat();
    project.write_program(SPECIMEN, "");
    std::fs::write(project.path(SPECIMEN), rebuilt).unwrap();
    assert!(refusal().contains("differ in the provider's binary"));
}

#[test]
fn reports_without_conditions_or_cases_are_merged() {
    let project = plaintext_project("", 6);
    for (which, file) in [("1/2", "1.json"), ("2/2", "2.json")] {
        shard(&project, which, file, &["--type", "shout", "--cases", "1"]);
        let mut report: Value = serde_json::from_str(&project.read(file)).unwrap();
        let added = [
            ("shard", "conditions"),
            ("shard", "cases"),
            ("scope", "types"),
            ("scope", "no_apply"),
            ("scope", "aids"),
        ];
        for (part, field) in added {
            report[part].as_object_mut().unwrap().remove(field).unwrap();
        }
        project.write(file, &report.to_string());
    }
    let run =
        project.run(&["merge", "1.json", "2.json", "--baseline", "b.json", "--update-baseline"]);
    assert!(run.code == Some(0) && project.read("b.json").contains("shout"), "{run:?}");
}

#[test]
fn shards_with_other_values_of_a_flag_are_refused_by_name() {
    let project = plaintext_project("", 6);
    for (name, suite) in [("a", 1), ("b", 2)] {
        let rest = r#""format_version": 1, "findings": [], "coverage": []"#;
        project.write(&format!("{name}.json"), &format!(r#"{{{rest}, "suite_version": {suite}}}"#));
        project.write_program(&format!("{name}/cli"), &format!("#!/bin/sh\necho {name}\n"));
    }
    for (which, file, name) in [("1/2", "1.json", "a"), ("2/2", "2.json", "b")] {
        let own = format!(
            "--type shout --cases 0 --allow-read {name} --snapshots {name} \
             --baseline {name}.json --confirm-with {name}/cli"
        );
        shard(&project, which, file, &own.split(' ').collect::<Vec<_>>());
    }
    let run = project.run(&["merge", "1.json", "2.json"]);
    for flag in ["`--allow-read`", "`--baseline`", "`--snapshots`", "`--confirm-with`"] {
        assert!(run.code == Some(2) && run.stderr.contains(flag), "{flag} {run:?}");
    }
}
