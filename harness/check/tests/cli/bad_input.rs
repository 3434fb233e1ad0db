//! What can't be checked gets its cause, a remedy and exit status 2.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Project, Run, SPECIMEN};

const PROGRAM: &str = "./terraform-provider-x";

pub fn check_program(project: &Project, contents: &[u8], mode: u32, args: &[&str]) -> Run {
    fs::write(project.path(PROGRAM), contents).unwrap();
    fs::set_permissions(project.path(PROGRAM), Permissions::from_mode(mode)).unwrap();
    project.run(&[&[PROGRAM], args].concat())
}

fn check_script(body: &str) -> Run {
    check_program(&Project::new("", 6), format!("#!/bin/sh\n{body}\n").as_bytes(), 0o755, &[])
}

#[track_caller]
fn assert_refused(run: &Run, cause: &str, remedy: &str) {
    let unwrapped = run.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    let (error, help) = unwrapped.split_once("help: ").unwrap_or_else(|| panic!("{run:?}"));
    assert!(error.contains(cause) && help.contains(remedy), "{run:?}");
    assert_eq!(run.code, Some(2), "{run:?}");
    assert!(!run.stdout.contains("PASSED"), "{run:?}");
}

#[test]
fn a_missing_file() {
    let run = Project::new("", 6).run(&[PROGRAM]);
    assert_refused(&run, "terraform-provider-x does not exist", "check the path");
}

#[test]
fn a_file_with_no_run_bit() {
    let run = check_program(&Project::new("", 6), b"#!/bin/sh\n", 0o644, &[]);
    assert_refused(&run, "is not executable", "chmod +x");
}

#[test]
fn a_binary_for_another_platform() {
    let mut windows = vec![0; 256];
    windows[..2].copy_from_slice(b"MZ");
    windows[0x3c] = 0x80;
    windows[0x80..0x86].copy_from_slice(b"PE\0\0\x64\x86");
    let run = check_program(&Project::new("", 6), &windows, 0o755, &[]);
    assert_refused(&run, "is built for", "download or build the provider for");
}

#[test]
fn a_program_that_is_no_provider() {
    assert_refused(&check_script("echo hello"), "hello", "give the provider's binary");
}

#[test]
fn a_program_that_ends_without_a_word() {
    let run = check_script("exit 3");
    assert_refused(&run, "before it printed a plugin handshake", "check that this is a provider");
}

/// Idles for the minute that core gives a provider to start.
#[test]
fn a_program_that_stays_silent() {
    let run = check_script("exec sleep 900");
    assert_refused(&run, "printed no plugin handshake", "give the provider's binary");
}

#[test]
fn a_program_that_prints_without_end() {
    let run = check_script("while :; do printf 'on and on and on and on '; done");
    assert_refused(&run, "prints without end", "give the provider's binary");
    assert!(run.stderr.len() < 2_000);
}

#[test]
fn a_provider_block_that_the_provider_cannot_take() {
    let project = Project::new("", 6);
    project.configure("provider \"specimen\" {\n  lable = \"hunter2\"\n}");
    let run = project.run(&[SPECIMEN]);
    assert_refused(&run, "provider-check.hcl:3", "label");
    assert!(!run.stderr.contains("hunter2"), "{run:?}");
}

#[test]
fn a_type_that_matches_nothing() {
    let run = Project::new("", 6).run(&[SPECIMEN, "--type", "specimen_thng"]);
    assert_refused(&run, "matches `--type specimen_thng`", "specimen_thing");
}

#[test]
fn a_misspelt_type_is_refused_beside_one_that_matches() {
    let run = Project::new("", 6).run(&[SPECIMEN, "--type", "shout", "--type", "specimen_thng"]);
    assert_refused(&run, "matches `--type specimen_thng`", "specimen_thing");
}
