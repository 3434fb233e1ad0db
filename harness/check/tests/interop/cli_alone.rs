//! A core on the specimen, with no part for the tool. It runs in namespaces of its own, so it has
//! no network and leaves no process behind.

use std::time::Duration;

use crate::corpus::Core;
use crate::support::{Project, Run};

pub const REQUIRED_PROVIDERS: &str = r#"
terraform {
  required_providers {
    specimen = { source = "hashicorp/specimen" }
  }
}
"#;

/// The specimen's log of requests, in the project's folder.
pub const LOG: &str = "requests.log";
/// Only turns a hang into a failure.
const GIVE_UP_AFTER: Duration = Duration::from_secs(600);

/// Runs a command such as `apply -refresh=false` on this main.tf.
pub fn run(core: Core, project: &Project, faults: &str, config: &str, command: &str) -> Run {
    let folder = project.path("");
    let overrides = format!("dev_overrides {{\n\"hashicorp/specimen\" = {folder:?}\n}}");
    project.write("cli.tfrc", &format!("provider_installation {{\n{overrides}\n}}\n"));
    project.write("main.tf", config);
    let changes_things = command.starts_with("apply") || command.starts_with("destroy");
    let is_plaintext = project.read("provider-check.hcl").contains("TF_DISABLE_PLUGIN_TLS");
    let output = assert_cmd::Command::new("unshare")
        .args(["--map-root-user", "--net", "--pid", "--kill-child"])
        .arg(core.program())
        .args(command.split(' ').chain(["-no-color"]))
        .args(changes_things.then_some("-auto-approve"))
        .current_dir(&folder)
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .envs([("HOME", &folder), ("TMPDIR", &folder)])
        .envs([
            ("TF_CLI_CONFIG_FILE", project.path("cli.tfrc")),
            ("SPECIMEN_LOG", project.path(LOG)),
        ])
        .envs([("SPECIMEN_FAULTS", faults), ("TF_INPUT", "0"), ("CHECKPOINT_DISABLE", "1")])
        .envs(is_plaintext.then_some(("TF_DISABLE_PLUGIN_TLS", "1")))
        .timeout(GIVE_UP_AFTER)
        .output()
        .expect("unshare, of util-linux, is installed");
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

pub fn passes(
    core: Core,
    project: &Project,
    faults: &str,
    config: &str,
    command: &str,
) -> Result<(), String> {
    match run(core, project, faults, config, command) {
        Run { code: Some(0), .. } => Ok(()),
        Run { code, stdout, stderr } => {
            Err(format!("{core:?} {command}: {code:?}\n{stdout}{stderr}"))
        }
    }
}

/// Whether the command fails, and says these words.
pub fn fails_with(run: &Run, words: &str) -> Result<(), String> {
    let said = format!("{} {}", run.stdout, run.stderr);
    let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
    if run.code != Some(0) && said.contains(words) {
        return Ok(());
    }
    Err(format!("expected {words:?}, and got {:?}: {said}", run.code))
}
