//! `init`.

use crate::planted::plaintext_project;
use crate::support::{Project, SPECIMEN};

const FILES: [&str; 3] =
    ["provider-check.hcl", "provider-check.baseline.json", ".github/workflows/provider-check.yml"];

#[test]
fn it_turns_the_gate_on_and_overwrites_nothing() {
    let project = plaintext_project("apply-null", 6);
    let settings = project.read(FILES[0]);
    let run = project.run(&["init", "--action", "acme/provider-check@v1"]);
    assert!(run.code == Some(0) && run.stdout.contains("Kept provider-check.hcl"), "{run:?}");
    assert_eq!(project.read(FILES[0]), settings);
    assert!(project.read(FILES[1]).contains("apply-null"));
    let workflow = project.read(FILES[2]);
    assert!(workflow.contains("uses: acme/provider-check/ci/action@v1"), "{workflow}");
    let gate = project.run(&[SPECIMEN, "--baseline", FILES[1], "--type", "specimen_record"]);
    assert_eq!(gate.code, Some(0), "{gate:?}");

    project.write(FILES[1], "mine");
    project.write(FILES[2], "mine");
    assert_eq!(project.run(&["init", SPECIMEN]).code, Some(0));
    assert_eq!(FILES.map(|file| project.read(file)), [&settings, "mine", "mine"]);
}

#[test]
fn without_a_provider_it_writes_nothing() {
    let project = Project::new("", 6);
    [SPECIMEN, FILES[0]].iter().for_each(|file| std::fs::remove_file(project.path(file)).unwrap());
    let run = project.run(&["init"]);
    assert!(run.code == Some(2) && run.stderr.contains("holds no provider"), "{run:?}");
    assert_eq!(project.path("").read_dir().unwrap().count(), 0);
}
