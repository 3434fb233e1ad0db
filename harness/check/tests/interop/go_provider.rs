//! A folder in which the binary checks one of the providers that `ci/interop.sh` builds.

use std::path::Path;

use serde_json::Value;

use crate::support::{Project, Run};

pub struct GoProvider {
    pub project: Project,
    /// From the project's folder.
    pub program: String,
    pub name: &'static str,
}

impl GoProvider {
    /// `build` is a file in target/interop: the provider's name, perhaps with `-race` or `-cover`.
    pub fn new(build: &'static str, mistake: &str) -> Self {
        let built = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/interop").join(build);
        assert!(built.exists(), "{} is missing: run ci/interop.sh", built.display());
        let name = build.split('-').next().unwrap();
        let (project, program) = (Project::new("", 6), format!("./terraform-provider-{name}"));
        std::os::unix::fs::symlink(built, project.path(&program)).unwrap();
        let provider = Self { project, program, name };
        provider.make(mistake);
        provider
    }

    /// Replaces the settings with ones that turn on these mistakes, separated by commas.
    pub fn make(&self, mistakes: &str) {
        self.project
            .write("provider-check.hcl", &format!("env = {{ MISTAKES = \"{mistakes}\" }}\n"));
    }

    pub fn check(&self, args: &[&str]) -> (Run, Value) {
        let run = self.project.run(&[&[&self.program, "--report", "json=-"], args].concat());
        let report = serde_json::from_str(&run.stdout);
        let report = report.unwrap_or_else(|_| panic!("no report: {}", run.stderr));
        (run, report)
    }
}
