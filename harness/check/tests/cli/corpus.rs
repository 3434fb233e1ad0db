//! `--corpus`: files that fit, that no longer fit, and that are damaged.

use crate::support::{Project, SPECIMEN, findings};

const ARGS: [&str; 3] = ["--type=specimen_thing", "--cases=0", "--corpus=corpus"];

fn input(type_name: &str, config: &str) -> String {
    let input = format!(r#"{{ "steps": [{{ "apply": {config} }}] }}"#);
    format!(
        r#"{{ "format_version": 1, "kind": "resource", "type": "{type_name}", "input": {input} }}"#
    )
}

#[test]
fn an_input_of_an_older_schema_is_adapted_or_set_aside_and_stays_as_it_is() {
    let project = Project::new("panic-on-null-element", 6);
    project.write("corpus/README.md", "Not an input.");
    assert_eq!(project.check(&ARGS).0.code, Some(0));

    let old = input("specimen_thing", r#"{ "aliases": [null], "removed": 1 }"#);
    let as_saved = format!("\u{feff}{}\r\n", old.replace(", ", ",\r\n"));
    project.write("corpus/old.json", &as_saved);
    project.write("corpus/gone.json", &input("specimen_gone", "{}"));
    let failing =
        input("specimen_thing", "{}").replace("}] }", r#"}], "outage": "request 9: 500" }"#);
    project.write("corpus/failing.json", &failing);
    let (run, report) = project.check(&ARGS);
    assert_eq!((run.code, &findings(&report)[0]["scenario"]), (Some(1), &"the corpus: old".into()));
    let notes = report["notes"].to_string();
    assert!(notes.contains("no longer fit: corpus/failing.json"), "{notes}");
    assert!(
        notes.contains("corpus/old.json") && notes.contains("the files stay as they are"),
        "{notes}"
    );
    assert!(notes.contains("the provider lacks the type: corpus/gone.json"), "{notes}");
    assert_eq!(project.read("corpus/old.json"), as_saved);
}

#[test]
fn a_damaged_file_ends_the_run_and_is_left_alone() {
    let sound = input("specimen_thing", "{}");
    for (text, cause) in [
        (String::new(), "is damaged: EOF"),
        (sound[..60].to_owned(), "is damaged: EOF"),
        (format!("<<<<<<< ours\n{sound}"), "line 1 starts a merge conflict"),
        (sound.replace("apply", "aply"), "unknown variant `aply`"),
        (sound.replace(": 1,", ": 2,"), "has format 2, which is too new"),
    ] {
        let project = Project::new("", 6);
        project.write("corpus/a.json", &text);
        let run = project.run(&[&[SPECIMEN, "--time=1s"], &ARGS[..]].concat());
        let said = format!("{}{}", run.stdout, run.stderr)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(
            run.code == Some(2) && said.contains("corpus/a.json") && said.contains(cause),
            "{run:?}"
        );
        assert_eq!(project.read("corpus/a.json"), text);
    }
}

#[test]
fn only_a_search_creates_the_folder() {
    let project = Project::new("", 6);
    let run = project.run(&[&[SPECIMEN], &ARGS[..]].concat());
    assert!(
        run.code == Some(2) && format!("{run:?}").contains("there is no folder corpus"),
        "{run:?}"
    );
    let (run, report) = project.check(&[&ARGS[..], &["--time=1ms"]].concat());
    assert!(run.code == Some(0) && project.path("corpus").is_dir());
    assert!(report["notes"].to_string().contains("Nothing is added to corpus"));
}

#[test]
fn a_pipe_is_not_waited_for() {
    let project = Project::new("", 6);
    project.write("corpus/README.md", "");
    let mut make = std::process::Command::new("mkfifo");
    assert!(make.arg(project.path("corpus/a.json")).status().unwrap().success());
    let run = project.run(&[&[SPECIMEN], &ARGS[..]].concat());
    assert!(run.code == Some(2) && format!("{run:?}").contains("not a plain file"), "{run:?}");
}
