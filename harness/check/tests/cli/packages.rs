//! Zips and folders in place of a binary, and completions.

use std::io::Write;

use zip::write::SimpleFileOptions;

use crate::planted::plaintext_project;
use crate::support::{BINARY, Project, Run};

const PLATFORM: &str = "linux_amd64_linux_arm64_darwin_amd64_darwin_arm64";

fn launcher() -> String {
    format!("#!/bin/sh\nexec '{BINARY}'\n")
}

fn write_zip(project: &Project, file: &str, entries: &[(&str, &str)]) {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(project.path(file)).unwrap());
    for (name, text) in entries {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

fn check(project: &Project, provider: &str) -> Run {
    project.run(&[provider, "--type", "shout", "--cases", "1", "--allow-read", BINARY])
}

#[test]
fn a_zip_is_checked_and_writes_nothing_outside_its_folder() {
    let project = plaintext_project("", 6);
    let (absolute, climbing) =
        (project.path("absolute"), project.path("terraform-provider-specimen_v1"));
    let climber = format!("{}{}", "../".repeat(20), climbing.display());
    write_zip(
        &project,
        "release.zip",
        &[(absolute.to_str().unwrap(), "x"), (&climber, &launcher())],
    );
    let run = check(&project, "release.zip");
    assert!(run.code == Some(0) && run.stdout.contains("Provider specimen"), "{run:?}");
    assert!(!absolute.exists() && !climbing.exists());
}

#[test]
fn a_zip_that_is_cut_or_has_no_provider_is_refused() {
    let project = Project::new("", 6);
    write_zip(&project, "docs.zip", &[("README", "x")]);
    std::fs::write(
        project.path("cut.zip"),
        &std::fs::read(project.path("docs.zip")).unwrap()[..20],
    )
    .unwrap();
    for (file, cause) in [("docs.zip", "holds no file named"), ("cut.zip", "cannot unpack cut.zip")]
    {
        let run = check(&project, file);
        assert!(run.code == Some(2) && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn a_folder_must_hold_one_provider_for_this_platform() {
    let project = plaintext_project("", 6);
    project.write("all/README", "");
    assert!(check(&project, "all").stderr.contains("holds no provider"));
    let add = |path: &str| project.write_program(&format!("all/{path}"), &launcher());
    add("specimen/windows_386/terraform-provider-specimen_v1.exe");
    add(&format!("specimen/{PLATFORM}/terraform-provider-specimen_v1"));
    assert_eq!(check(&project, "all").code, Some(0));
    add(&format!("other/{PLATFORM}/terraform-provider-other"));
    let run = check(&project, "all");
    assert!(run.code == Some(2) && run.stderr.contains("holds 2 providers"), "{run:?}");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            Project::new("", 6).run(&["completions", shell]).stdout.contains("update-baseline")
        );
    }
}
