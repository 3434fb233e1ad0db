//! A folder in which the binary checks the specimen.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_provider-check");
/// The specimen, from a project's folder. The binary serves it when started under this name.
pub const SPECIMEN: &str = "./terraform-provider-specimen";
const REPORT: &str = "report.json";
/// Only turns a hang into a failure.
const GIVE_UP_AFTER: Duration = Duration::from_secs(1200);

pub struct Project {
    folder: TempDir,
}

/// A finished run of the binary.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// A folder with the specimen, and settings that plant `faults`, separated by commas.
    pub fn new(faults: &str, protocol: u8) -> Self {
        let project = Self { folder: TempDir::new().unwrap() };
        std::os::unix::fs::symlink(BINARY, project.path(SPECIMEN)).unwrap();
        let env = format!(r#"SPECIMEN_FAULTS = "{faults}", SPECIMEN_PROTOCOL = "{protocol}""#);
        project.write("provider-check.hcl", &format!("env = {{ {env} }}\n"));
        project
    }

    /// A folder with files that release 0.1.0 wrote, and what they were written for.
    pub fn of_first_release(fixture: &str) -> Self {
        let project = Self::new("", 6);
        let from = format!("{}/tests/fixtures/0.1.0/{fixture}/.", env!("CARGO_MANIFEST_DIR"));
        let copy =
            std::process::Command::new("cp").args(["-R", &from]).arg(project.path("")).status();
        assert!(copy.unwrap().success());
        project
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn write_program(&self, name: &str, text: &str) {
        self.write(name, text);
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(self.path(name), executable).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Adds lines to provider-check.hcl.
    pub fn configure(&self, lines: &str) {
        self.write("provider-check.hcl", &format!("{}{lines}\n", self.read("provider-check.hcl")));
    }

    /// The binary, ready to start in this folder as from a user's shell.
    pub fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(BINARY);
        command.current_dir(self.folder.path());
        for name in ["CI", "GITHUB_ACTIONS", "CLICOLOR_FORCE", "RUST_BACKTRACE"] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        let mut command = assert_cmd::Command::from_std(self.command());
        let output = command.args(args).timeout(GIVE_UP_AFTER).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Checks the specimen, and reads the JSON report.
    pub fn check(&self, args: &[&str]) -> (Run, Value) {
        let _ = std::fs::remove_file(self.path(REPORT));
        let run = self.run(&[&[SPECIMEN, "--report", &format!("json={REPORT}")], args].concat());
        assert!(self.path(REPORT).exists(), "no report:\n{}{}", run.stdout, run.stderr);
        (run, serde_json::from_str(&self.read(REPORT)).unwrap())
    }
}

pub fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().unwrap()
}

/// The `hcl` code blocks of a page of the docs.
pub fn hcl_examples(page: &str) -> impl Iterator<Item = &str> {
    page.split("```hcl\n").skip(1).map(|rest| rest.split("```").next().unwrap())
}
