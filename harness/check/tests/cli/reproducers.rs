//! A reproducer stands alone, and writing one loses nothing.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{Project, findings};

fn crashing(arguments: &str) -> String {
    format!(
        "scenario \"s\" {{\napply {{\nresource \"specimen_thing\" \"a\" {{\nname = \"a\"\n{arguments}\n}}\n}}\n}}\n"
    )
}

/// The only finding of a run of this file.
#[track_caller]
fn found(project: &Project, file: &str) -> Value {
    let (run, report) = project.check(&["--scenario", file]);
    assert_eq!((run.code, findings(&report).len()), (Some(1), 1), "{run:?}");
    findings(&report)[0].clone()
}

fn file_of(finding: &Value, name: &str) -> String {
    format!("{}/{name}", finding["reproducer"].as_str().unwrap())
}

#[test]
fn a_reproducer_carries_the_files_that_it_reads() {
    let project = Project::new("provider-crashed", 6);
    for name in ["tests/own/n.txt", "tests/above.txt", "tests/own/scenario.hcl", "tests/k.txt"] {
        project.write(name, "1");
    }
    project.write("tests/own/unused.txt", "1");
    let sum = r#"file("${path.module}/n.txt") + file("../above.txt") + file("scenario.hcl")"#;
    let arguments =
        format!("for_each = {{ k = 1 }}\nsize = {sum} + file(\"../${{each.key}}.txt\")");
    project.write("tests/own/s.hcl", &crashing(&arguments));
    let first = found(&project, "tests/own/s.hcl");
    assert!(!project.path(file_of(&first, "unused.txt")).exists());
    fs::remove_dir_all(project.path("tests")).unwrap();
    assert_eq!(found(&project, &file_of(&first, "scenario.hcl"))["id"], first["id"]);
}

#[test]
fn neither_a_replay_nor_a_later_run_changes_what_the_user_edited() {
    let project = Project::new("provider-crashed", 6);
    project.write("s.hcl", &crashing("size = 1"));
    let first = found(&project, "s.hcl");
    let [scenario, notes] = ["scenario.hcl", "steps/notes.md"].map(|name| file_of(&first, name));
    let edited = project.read(&scenario) + "# mine\n";
    project.write(&scenario, &edited);
    project.write(&notes, "mine");

    assert_eq!(found(&project, &scenario)["reproducer"], first["reproducer"]);
    let later = found(&project, "s.hcl");
    assert_eq!(later["reproducer"], format!("{}-2", first["reproducer"].as_str().unwrap()));
    assert_eq!([project.read(&scenario), project.read(&notes)], [&*edited, "mine"]);
}

#[test]
fn a_reproducer_that_cannot_be_written_leaves_the_verdict_alone() {
    let project = Project::new("provider-crashed", 6);
    project.write("s.hcl", &crashing("size = 1"));
    project.write("a-file", "");
    let gate = ["--scenario=s.hcl", "--baseline=known.json", "--out=a-file/below"];
    project.check(&[&gate[..], &["--update-baseline"]].concat());
    let (run, report) = project.check(&gate);
    assert_eq!(
        (run.code, &findings(&report)[0]["standing"]),
        (Some(0), &"known".into()),
        "{run:?}"
    );
    assert!(report["notes"].to_string().contains("could not be written"), "{report}");
}

#[test]
fn where_a_finding_needs_the_secret_itself_the_replay_is_of_the_users_file() {
    let project = Project::new("provider-crashed", 6);
    let condition = r#"md5(sensitive("hunter22")) == "cb95015a436fe976eb38e45455372032""#;
    project.write("s.hcl", &crashing(&format!("size = {condition} ? 1 : null")));
    let finding = found(&project, "s.hcl");
    assert!(finding["replay"].as_str().unwrap().ends_with("--scenario s.hcl"), "{finding:#}");
    assert!(!project.read(&file_of(&finding, "scenario.hcl")).contains("hunter22"));
}

#[test]
fn a_stand_in_takes_the_shape_of_its_secret_if_it_has_to() {
    let project = Project::new("provider-crashed", 6);
    project.write("s.hcl", &crashing(r#"size = length(sensitive("hunter22")) == 8 ? 1 : null"#));
    let finding = found(&project, "s.hcl");
    let scenario = file_of(&finding, "scenario.hcl");
    assert!(!project.read(&scenario).contains("hunter22"));
    assert_eq!(found(&project, &scenario)["id"], finding["id"]);
}

#[test]
fn a_copy_of_state_is_private_and_has_the_resources_of_modules() {
    let project = Project::new("", 6);
    project.write(
        "real.tfstate",
        r#"{"version": 4, "resources": [{"module": "module.app", "mode": "managed", "type": "specimen_record",
            "name": "a", "instances": [{"attributes": {"id": "a", "name": "stored"}}]}]}"#,
    );
    let steps = "state { file = \"real.tfstate\" }\nplan {\nrefresh = false\nexpect { actions = { \"specimen_record.a\" = \"no-op\" } }\n}";
    project.write("s.hcl", &format!("scenario \"s\" {{\n{steps}\n}}\n"));
    let finding = found(&project, "s.hcl");
    assert!(finding["message"].as_str().unwrap().ends_with("the plan has delete"), "{finding:#}");
    for name in ["terraform.tfstate", "step-1.tfstate"] {
        let mode =
            fs::metadata(project.path(file_of(&finding, name))).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }
}

#[test]
fn a_generated_provider_block_refers_to_the_settings() {
    let project = Project::new("", 6);
    project.configure("provider \"specimen\" { label = \"of the user\" }");
    let steps = "plan {\nsubject { vary = \"unknown\" }\ndata \"specimen_echo\" \"a\" { text = \"a\" }\n\
                 expect { that = [data.specimen_echo.a.label != null] }\n}";
    project.write("t.hcl", &format!("scenario \"t\" {{\neach = \"provider\"\n{steps}\n}}\n"));
    let (run, report) = project.check(&["--scenario", "t.hcl"]);
    let finding = findings(&report).iter().find(|it| it["rule"] == "expectation-failed");
    let finding = finding.unwrap_or_else(|| panic!("{run:?}"));
    let [scenario, step] = ["scenario.hcl", "steps/1.tf"].map(|name| file_of(finding, name));
    assert!(project.read(&scenario).contains("label = unknown(settings.label)"));
    assert!(project.read(&step).contains("label = [var.provider_label]"));
    assert_eq!(project.read(&step).matches("variable \"provider_label\"").count(), 1);
    assert_eq!(found(&project, &scenario)["id"], finding["id"]);
}

#[test]
fn a_reproducer_has_only_the_values_that_it_uses_and_no_short_secret_of_its_file() {
    let project = Project::new("provider-crashed", 6);
    let shared = "variable \"size\" { default = 1 }\n\
                  locals {\nsize = var.size\nspare = 2\nshort = \"pw1\"\n}\n";
    let other = crashing("secret = local.short").replace("\"s\"", "\"other\"");
    let own = crashing("size = local.size\nnote = local.short");
    project.write("s.hcl", &[shared, &other, &own].concat());
    let finding = found(&project, "s.hcl");
    let [scenario, step] = ["scenario.hcl", "steps/1.tf"].map(|name| file_of(&finding, name));
    for text in [project.read(&scenario), project.read(&step)] {
        assert!(!text.contains("spare") && !text.contains("pw1"), "{text}");
    }
    assert_eq!(found(&project, &scenario)["id"], finding["id"]);
}
