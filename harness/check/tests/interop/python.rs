//! A provider that isn't Go: pyvider's, which `ci/interop.sh` installs in a virtual environment.

use crate::corpus::folder;
use crate::support::Project;

const SCENARIO: &str = r#"
scenario "a file is written, changed and removed" {
  apply {
    resource "pyvider_file_content" "f" {
      filename = "note.txt"
      content  = "one"
    }
  }
  apply {
    resource "pyvider_file_content" "f" {
      filename = "note.txt"
      content  = "two"
    }
    expect {
      actions = { "pyvider_file_content.f" = "update" }
      that    = [pyvider_file_content.f.content_hash == sha256("two")]
    }
  }
}
"#;

#[test]
fn a_python_provider_plays_a_lifecycle_in_the_sandbox() {
    let venv = folder().join("pyvider");
    let launcher = venv.join("launcher/terraform-provider-pyvider");
    assert!(launcher.exists(), "{} is missing: run ci/interop.sh", launcher.display());
    let python = venv.join("bin/python").canonicalize().unwrap();
    let project = Project::new("", 6);
    project.write("scenario.hcl", SCENARIO);
    let mut args = vec![launcher.to_str().unwrap(), "--scenario", "scenario.hcl"];
    for needed in [&venv, python.ancestors().nth(2).unwrap()] {
        args.extend(["--allow-read", needed.to_str().unwrap()]);
    }
    let run = project.run(&args);
    assert_eq!(run.code, Some(0), "{}{}", run.stdout, run.stderr);
    assert!(!project.path("note.txt").exists());
}
