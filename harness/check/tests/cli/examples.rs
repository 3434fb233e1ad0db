//! `--examples`.

use crate::support::{Project, findings};

const IDLE: &str = "scenario \"nothing\" {\n  plan {}\n}\n";

const EXAMPLE: &str = r#"
provider "specimen" { label = "from the example" }
resource "other_bucket" "b" {}
resource "specimen_thing" "t" {
  name    = var.name
  note    = other_bucket.b.id
  secret  = "hunter2hunter2"
  aliases = [trimspace(file("${path.module}/alias.txt")), var.lent]
  size    = 1
}
"#;

fn project(faults: &str) -> Project {
    let project = Project::new(faults, 6);
    project.write("idle.hcl", IDLE);
    project.write("examples/thing/resource.tf", EXAMPLE);
    project.write("examples/thing/variables.tf", "variable \"lent\" { default = \"lent\" }\n");
    project.write("examples/thing/alias.txt", "from a file\n");
    project.write("examples/broken/resource.tf", "resource \"specimen_thing\" {{{");
    project
}

#[test]
fn what_cannot_be_evaluated_is_made_up_and_remarked_on() {
    let (run, report) = project("").check(&["--examples", "examples", "--scenario", "idle.hcl"]);
    assert_eq!(run.code, Some(0), "{}{}", run.stdout, run.stderr);
    assert_eq!(report["coverage"][0]["type"], "specimen_thing");
    assert_eq!(report["coverage"][0]["reached"], "applied");
    let notes = report["notes"].to_string();
    for remark in [
        "broken/resource.tf:1:",
        "`other_bucket.b` was left out",
        "resource.tf:5:3: `name` is made up",
        "`note` is unknown in the plan and made up",
    ] {
        assert!(notes.contains(remark), "{remark} is not in {notes}");
    }
    assert!(!notes.contains("aliases"), "{notes}");
}

#[test]
fn a_finding_in_an_example_replays_without_its_files_or_its_secret() {
    let project = project("provider-crashed");
    let (_, report) = project.check(&["--examples", "examples", "--scenario", "idle.hcl"]);
    let [finding] = findings(&report) else { panic!("{report:#}") };
    let file = format!("{}/scenario.hcl", finding["reproducer"].as_str().unwrap());
    let text = project.read(&file);
    assert!(
        text.contains("from a file") && !format!("{text}{report}").contains("hunter2"),
        "{text}"
    );
    std::fs::remove_dir_all(project.path("examples")).unwrap();
    assert_eq!(findings(&project.check(&["--scenario", &file]).1)[0]["id"], finding["id"]);
}

#[test]
fn examples_that_all_fail_are_no_check() {
    let project = project("");
    project.write("foreign/main.tf", "resource \"other_bucket\" \"b\" {}\n");
    project.write("refused/main.tf", "resource \"specimen_delay\" \"d\" { duration = \"soon\" }\n");
    let test = "package a\nconst a = `resource \"specimen_delay\" \"d\" { duration = \"soon\" }`\n";
    project.write("refused/a_test.go", test);
    let (run, report) = project.check(&["--examples=refused/a_test.go", "--scenario=idle.hcl"]);
    assert_eq!(run.code, Some(0), "a test may be meant to fail: {run:?}");
    assert!(report["notes"].to_string().contains("stopped at"), "{run:?}");
    for (folder, cause) in [
        ("examples/broken", "broken/resource.tf:1:"),
        ("foreign", "none has a block of this provider"),
        ("refused", "refused/main.tf stopped at"),
    ] {
        let (run, report) = project.check(&["--examples", folder, "--scenario", "idle.hcl"]);
        let why = report["incomplete"].as_str().unwrap_or_default();
        assert!(why.contains("none of the examples") && why.contains(cause), "{run:?}");
        assert_eq!(run.code, Some(2));
    }
}

#[test]
fn only_the_examples_of_the_chosen_types_count() {
    let project = project("");
    project.write("mixed/good.tf", "resource \"specimen_thing\" \"a\" { name = \"a\" }\n");
    project.write("mixed/broken.tf", "resource \"specimen_record\" \"a\" { name = \"a\"\n");
    let check = |folder: &str, chosen: &str| {
        project.check(&["--examples", folder, "--scenario", "idle.hcl", "--type", chosen])
    };
    let (run, report) = check("mixed", "specimen_record");
    assert_eq!(run.code, Some(2), "{run:?}");
    assert!(report["incomplete"].as_str().unwrap().contains("broken.tf:1:"), "{run:?}");
    for chosen in ["specimen_thing", "specimen_delay"] {
        assert_eq!(check("mixed", chosen).0.code, Some(0), "{chosen}");
    }
}
