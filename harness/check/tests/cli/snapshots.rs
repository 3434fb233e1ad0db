//! `--snapshots` and `--update-snapshots`.

use std::collections::BTreeMap;
use std::fs;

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
