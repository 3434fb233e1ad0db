//! Output that can't be written, and few open files.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::planted::plaintext_project;
use crate::support::{BINARY, SPECIMEN};

const CHECK: [&str; 5] = [SPECIMEN, "--type", "specimen_echo", "--cases", "0"];

#[test]
fn stdout_that_cannot_be_written_is_an_error() {
    let project = plaintext_project("", 6);
    for args in [&CHECK[..], &["explain"], &["--help"]] {
        let read_only = File::open(project.path("provider-check.hcl")).unwrap();
        let output = project.command().args(args).stdout(read_only).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write to stdout"));
        assert_eq!(output.status.code(), Some(2), "{output:?}");
    }
}

#[test]
fn a_reader_that_has_left_changes_no_verdict() {
    for (faults, status) in [("", 0), ("data-null", 1)] {
        let project = plaintext_project(faults, 6);
        let (_, writer) = std::io::pipe().unwrap();
        let output = project.command().args(CHECK).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
    }
}

#[test]
fn the_soft_limit_on_open_files_is_raised_for_the_tool_alone() {
    let project = plaintext_project("", 6);
    let with_few_files = |args: &[&str]| {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"ulimit -Sn 40 && exec "$@""#, "sh", BINARY]).args(args);
        shell.current_dir(project.path("")).stdin(Stdio::null()).output().unwrap()
    };
    let output = with_few_files(&[SPECIMEN, "--cases", "0", "--jobs", "8"]);
    assert_eq!(output.status.code(), Some(0), "{output:?}");

    project.write_program("terraform-provider-x", "#!/bin/sh\necho \"limit=$(ulimit -Sn).\"\n");
    let output = with_few_files(&["./terraform-provider-x"]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("limit=40."), "{output:?}");
}
