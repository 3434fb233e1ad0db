//! `--snapshots` and `--update-snapshots`.

use std::collections::BTreeMap;
use std::fs;

use crate::planted::plaintext_project;
use crate::support::{Project, Run, SPECIMEN};

fn run(project: &Project, more: &[&str]) -> Run {
    let args = [SPECIMEN, "--type", "specimen_record", "--cases", "5", "--snapshots", "kept"];
    project.run(&[&args, more].concat())
}

fn kept(project: &Project) -> BTreeMap<String, String> {
    let names = fs::read_dir(project.path("kept")).unwrap().map(|file| file.unwrap().file_name());
    let names = names.map(|name| format!("kept/{}", name.display()));
    names.map(|name| (name.clone(), project.read(&name))).collect()
}

#[test]
fn reruns_are_identical_and_a_change_is_a_diff() {
    let (project, elsewhere) = (Project::new("", 6), Project::new("", 6));
    assert_eq!(run(&project, &["--update-snapshots"]).code, Some(0));
    assert_eq!(run(&elsewhere, &["--update-snapshots"]).code, Some(0));
    let before = kept(&project);
    assert_eq!(before.len(), 1);
    assert_eq!(before, kept(&elsewhere));
    assert_eq!(run(&project, &[]).code, Some(0));

    // With the rule off, only the snapshot can notice the fault.
    project.write(
        "provider-check.hcl",
        r#"env = { SPECIMEN_FAULTS = "connection-lost" }
           rules = { "connection-lost" = "off" }"#,
    );
    let changed = run(&project, &[]);
    assert_eq!(changed.code, Some(1), "{changed:?}");
    assert!(changed.stdout.contains("differs; `--update-snapshots` accepts"), "{changed:?}");
    assert!(changed.stdout.lines().any(|line| line.trim().starts_with('+')), "{changed:?}");
    assert_eq!(kept(&project), before);
}

#[test]
fn nothing_is_written_unless_asked() {
    let project = Project::new("", 6);
    let missing = run(&project, &[]);
    assert_ne!(missing.code, Some(0));
    assert!(format!("{missing:?}").contains("--update-snapshots"), "{missing:?}");
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 2);
}

const TWO_SCENARIOS: &str = r#"
scenario "a record" {
  apply {
    resource "specimen_record" "a" { name = "a" }
  }
}
scenario "a thing" {
  apply {
    resource "specimen_thing" "a" { name = "a" }
  }
}
"#;

#[test]
fn a_partial_run_neither_misses_nor_cuts_the_rest() {
    let project = plaintext_project("", 6);
    project.write("tests/two.hcl", TWO_SCENARIOS);
    project.write("tests/other.hcl", "scenario \"idle\" {\n  plan {}\n}\n");
    project.configure(r#"scenarios = ["tests"]"#);
    let run = |args: &[&str]| project.run(&[&[SPECIMEN, "--snapshots", "kept"], args].concat());
    let types = "specimen_{record,thing}";
    assert_eq!(run(&["--type", types, "--cases", "2", "--update-snapshots"]).code, Some(0));
    let before = kept(&project);
    assert_eq!(before.len(), 5);
    for less in [
        &["--type", "specimen_record", "--cases", "2"][..],
        &["--type", "specimen_record", "--cases", "0"],
        &["--type", "specimen_record", "--cases", "2", "--no-apply"],
        &["--type", types, "--cases", "2", "--shard", "2/3"],
        &["--scenario", "tests/two.hcl"],
        &["--live"],
    ] {
        for args in [less, &[less, &["--update-snapshots"]].concat()] {
            let run = run(args);
            assert_eq!((run.code, &kept(&project)), (Some(0), &before), "{args:?} {run:?}");
        }
    }
}

#[test]
fn a_type_that_is_gone_fails_until_an_update_deletes_its_file() {
    let project = plaintext_project("", 6);
    let gone = "kept/resource.specimen_gone.snap";
    project.write(gone, "# provider-check snapshot, format 1, suite 1\n");
    let args = [SPECIMEN, "--cases", "0", "--snapshots", "kept", "--report", "json=-"];
    let run = project.run(&args);
    let message = format!("the type of the snapshot {gone} is gone");
    assert!(run.code == Some(1) && run.stdout.contains(&message), "{run:?}");
    assert_eq!(project.run(&[&args[..], &["--update-snapshots"]].concat()).code, Some(0));
    assert!(!project.path(gone).exists());
}

#[test]
fn a_type_that_is_gone_fails_in_each_run_that_would_have_played_it() {
    let project = plaintext_project("", 6);
    let gone = "kept/function.shout_louder.snap";
    project.write(gone, "# provider-check snapshot, format 1, suite 1\n");
    for (more, is_noticed) in [
        (&["--type", "shout*"][..], true),
        (&["--type", "shout*", "--no-apply"], true),
        (&["--type", "shout*", "--shard", "1/2"], true),
        (&["--type", "shout"], false),
    ] {
        let args = [SPECIMEN, "--cases", "0", "--snapshots", "kept", "--report", "json=-"];
        let run = project.run(&[&args, more].concat());
        assert_eq!(run.stdout.contains(&format!("{gone} is gone")), is_noticed, "{run:?}");
    }
}

#[test]
fn the_header_tells_of_other_providers() {
    let project = plaintext_project("", 6);
    let other = "./terraform-provider-other";
    std::os::unix::fs::symlink(crate::support::BINARY, project.path(other)).unwrap();
    project.write("s.hcl", "scenario \"idle\" {\n  plan {}\n}\n");
    let args =
        ["--scenario", "s.hcl", "--with", other, "--snapshots", "kept", "--update-snapshots"];
    let (run, _) = project.check(&args);
    assert_eq!(run.code, Some(0), "{run:?}");
    assert!(project.read("kept/provider.scenarios-s.snap").contains("s.hcl --with\n"));
}

#[test]
fn a_types_file_depends_on_no_budget_seed_or_other_type() {
    let record = |faults: &str, more: &[&str]| {
        let project = plaintext_project(faults, 6);
        let args = [SPECIMEN, "--type=specimen_thing", "--snapshots=kept", "--update-snapshots"];
        assert_eq!(project.run(&[&args, more].concat()).code, Some(0));
        project.read("kept/resource.specimen_thing.snap")
    };
    let text = record("", &["--cases=0"]);
    assert_eq!(text, record("release-type-removed", &["--cases=9", "--seed=3"]));
    assert!(
        text.contains("\n  replace\n    from name\n") && text.contains("\n  update\n"),
        "{text}"
    );
}
