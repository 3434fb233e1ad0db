//! Scenario files as people write and save them.

use crate::support::{Project, SPECIMEN, findings};

const PASSING: &str = r#"scenario "größe" {
  apply {
    resource "specimen_thing" "t" {
      name = "é"
      note = <<-TEXT
        two
        lines
      TEXT
    }
    expect { that = [specimen_thing.t.name == "é", length(split("\n", specimen_thing.t.note)) == 3] }
  }
}
"#;

fn in_apply(blocks: &str) -> String {
    format!("scenario \"s\" {{\n  apply {{\n{blocks}\n  }}\n}}\n")
}

#[test]
fn a_file_works_however_it_was_saved() {
    let project = Project::new("", 6);
    project.write("my tests/plain.hcl", PASSING);
    project.write("my tests/windows.hcl", &format!("\u{feff}{}", PASSING.replace('\n', "\r\n")));
    project.write("my tests/tabs.hcl", PASSING.replace("  ", "\t").trim_end());
    let (run, report) = project.check(&["--scenario", "my tests"]);
    assert_eq!(run.code, Some(0), "{}{}", run.stdout, run.stderr);
    assert_eq!(report["stats"]["scenarios"], 3);
}

#[test]
fn a_mistake_gets_its_place_and_a_remedy() {
    let cycle =
        "locals { a = specimen_thing.t.id }\nresource \"specimen_thing\" \"t\" { name = local.a }";
    let nested = format!("locals {{ a = {}{} }}", "[".repeat(5_000), "]".repeat(5_000));
    for (blocks, place, words) in [
        (cycle, "s.hcl:3:", "reference cycle: specimen_thing.t -> local.a -> specimen_thing.t"),
        ("resource \"specimen_thng\" \"t\" {}", "s.hcl:3:", "did you mean `specimen_thing`?"),
        ("resource \"specimen_thing\" \"t\" { nme = 1 }", "s.hcl:3:", "did you mean `name`?"),
        (
            "resource \"specimen_thing\" \"t\" { name = specimen_thing.u.id }",
            "s.hcl:3:",
            "not declared",
        ),
        (&nested, "s.hcl:3:", "nested"),
    ] {
        let project = Project::new("", 6);
        project.write("s.hcl", &in_apply(blocks));
        let run = project.run(&[SPECIMEN, "--scenario", "s.hcl"]);
        assert_eq!(run.code, Some(2), "{run:?}");
        assert!(run.stderr.contains(place) && run.stderr.contains(words), "{}", run.stderr);
    }
}

#[test]
fn a_file_that_is_too_large_is_refused() {
    let project = Project::new("", 6);
    project.write("s.hcl", &"#\n".repeat(9 << 20));
    let run = project.run(&[SPECIMEN, "--scenario", "s.hcl"]);
    assert_eq!(run.code, Some(2));
    assert!(run.stderr.contains("s.hcl") && run.stderr.contains("16 MiB"), "{}", run.stderr);
}

#[test]
fn an_error_that_was_not_expected_fails_the_scenario() {
    let project = Project::new("", 6);
    project
        .write("s.hcl", &in_apply("resource \"specimen_delay\" \"d\" {\n  duration = \"soon\"\n}"));
    let (run, report) = project.check(&["--scenario", "s.hcl"]);
    let [finding] = findings(&report) else { panic!("{report:#}") };
    assert_eq!((run.code, finding["rule"].as_str()), (Some(1), Some("expectation-failed")));
    assert_eq!(finding["excerpt"]["line"], 4);
}

#[test]
fn lifecycle_settings_change_the_plan() {
    let step = |input: u8, expected: &str| {
        format!(
            r#"apply {{
              resource "terraform_data" "d" {{ input = {input} }}
              resource "specimen_record" "ignores" {{
                name = "a"
                note = "note {input}"
                lifecycle {{ ignore_changes = [note] }}
              }}
              resource "specimen_record" "follows" {{
                count = 2
                name  = "b${{count.index}}"
                lifecycle {{
                  replace_triggered_by  = [terraform_data.d]
                  create_before_destroy = true
                }}
              }}
              expect {{
                actions = {{ {expected} }}
                that    = [specimen_record.ignores.note == "note 1", terraform_data.d.output == {input}]
              }}
            }}
            "#
        )
    };
    let first = step(1, r#""specimen_record.follows[1]" = "create""#);
    let second =
        step(2, r#""specimen_record.ignores" = "no-op", "specimen_record.follows[1]" = "replace""#);
    let project = Project::new("", 6);
    project.write("s.hcl", &format!("scenario \"s\" {{\n{first}{second}}}\n"));
    let run = project.run(&[SPECIMEN, "--scenario", "s.hcl"]);
    assert_eq!(run.code, Some(0), "{}{}", run.stdout, run.stderr);
}
