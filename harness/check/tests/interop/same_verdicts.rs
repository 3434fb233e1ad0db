//! Each core and the tool give the same verdict on each planted fault.

use serde_json::Value;
use specimen::{FAULTS, Fault};

use crate::cli_alone::{REQUIRED_PROVIDERS, fails_with, passes, run};
use crate::corpus::Core;
use crate::planted::{for_each_fault, listed_in_docs, plaintext_project, play_its_scenario};
use crate::support::{Project, findings};

/// Uses each kind of thing that OpenTofu has.
const EVERY_KIND: &str = r#"
ephemeral "specimen_lease" "l" {
  name  = "one"
  scope = "all"
}
resource "specimen_thing" "t" {
  name     = provider::specimen::shout("one")
  note     = specimen_record.r.id
  size     = 3
  enabled  = true
  token_wo = ephemeral.specimen_lease.l.token
  aliases  = ["a", null]
  disks    = [{ size = 1 }]
  rule { port = 80 }
  route "home" { target = "here" }
  limits {}
}
resource "specimen_record" "r" { name = "one" }
resource "specimen_delay" "d" { duration = "1ms" }
data "specimen_echo" "e" { text = specimen_thing.t.id }
"#;

fn every_kind() -> String {
    format!("{REQUIRED_PROVIDERS}{EVERY_KIND}")
}

const ACTION: &str = r#"
action "specimen_ping" "p" {}
resource "terraform_data" "d" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.specimen_ping.p]
    }
  }
}
"#;

const QUERY: &str = r#"list "specimen_thing" "all" {
  provider = specimen
  config {}
}"#;

/// The id is that of a thing named `a`.
const IMPORT_BY_IDENTITY: &str = r#"
import {
  to       = specimen_thing.t
  identity = { id = "eyJuYW1lIjoiYSJ9" }
}
resource "specimen_thing" "t" { name = "a" }
"#;

/// For a fault whose finding has no steps: a configuration, the command, and core's error.
fn written_out(core: Core, fault: &Fault) -> Option<(&'static str, &'static str, &'static str)> {
    Some(match (fault.name, core) {
        ("bad-handshake", _) => (EVERY_KIND, "validate", "Unrecognized remote plugin message"),
        ("tls-ignored" | "tls-misnamed", _) => (EVERY_KIND, "validate", "Plugin did not respond"),
        ("action-event-unknown", Core::Terraform) => (ACTION, "apply", "unexpected event type"),
        ("list-identity-missing", Core::Terraform) => ("", "query", "missing identity data"),
        ("import-identity-missing", Core::Terraform) => {
            (IMPORT_BY_IDENTITY, "plan", "didn't return an identity")
        }
        _ => return None,
    })
}

fn passes_its_steps(
    core: Core,
    project: &Project,
    fault: &Fault,
    finding: &Value,
) -> Result<(), String> {
    let folder = finding["reproducer"].as_str().ok_or("there is no reproducer")?;
    let files = (1..).map(|number| format!("{folder}/steps/{number}.tf"));
    let files: Vec<_> = files.take_while(|file| project.path(file).exists()).collect();
    if files.is_empty() {
        return Err("there are no steps".to_owned());
    }
    files.iter().map(|file| project.read(file)).try_for_each(|config| {
        let command = config.lines().find_map(|line| line.split_once("run: tofu ")).unwrap().1;
        passes(core, project, fault.name, &config, command)
    })
}

fn agree(core: Core, fault: &Fault, project: &Project) -> Result<(), String> {
    let cli = core.program();
    let report = play_its_scenario(fault, project, &["--confirm-with", cli.to_str().unwrap()])?;
    let Some(finding) = findings(&report).first() else {
        return passes(core, project, fault.name, &every_kind(), "apply");
    };
    if let Some((config, command, error)) = written_out(core, fault) {
        if command == "query" {
            project.write("main.tfquery.hcl", QUERY);
        }
        let config = format!("{REQUIRED_PROVIDERS}{config}");
        fails_with(&run(core, project, fault.name, &config, command), error)?;
        // It is the fault that core objects to, and not the configuration.
        return passes(core, project, "", &config, command);
    }
    match finding["confirmed"].as_bool() {
        Some(true) => Ok(()),
        Some(false) => Err(format!("{core:?} doesn't show {}", finding["user_sees"])),
        None if is_said_to_pass(core, finding) => passes_its_steps(core, project, fault, finding),
        None => Err(format!("`--confirm-with` can't tell: {}", finding["details"])),
    }
}

fn is_said_to_pass(core: Core, finding: &Value) -> bool {
    let row = format!("| [`{}`]", finding["rule"].as_str().unwrap());
    let row = include_str!("../../../../docs/rules.md").lines().find(|it| it.starts_with(&row));
    let is_the_others = finding["only_in"].as_str().is_some_and(|only| only != core.name());
    let is_only_logged = finding["user_sees"].as_str().unwrap().contains("only logs this");
    is_the_others || is_only_logged || row.unwrap().contains("| neither")
}

fn on_each_planted_fault(core: Core) {
    let mut left_out = listed_in_docs("Faults that are not compared");
    if core == Core::OpenTofu {
        left_out.extend(listed_in_docs("Faults that are compared with Terraform alone"));
    }
    for name in &left_out {
        assert!(FAULTS.iter().any(|fault| fault.name == *name), "there is no fault {name}");
    }
    for_each_fault(6, |fault, project| {
        if left_out.contains(&fault.name) || fault.needs_old_release() {
            Ok(())
        } else {
            agree(core, fault, project)
        }
    });
}

#[test]
fn opentofu_on_each_planted_fault() {
    on_each_planted_fault(Core::OpenTofu);
}

#[test]
fn terraform_on_each_planted_fault() {
    on_each_planted_fault(Core::Terraform);
}

#[test]
fn terraform_passes_over_a_deferred_action() {
    let (project, config) = (plaintext_project("", 6), format!("{REQUIRED_PROVIDERS}{ACTION}"));
    passes(Core::Terraform, &project, "action-deferral-invalid", &config, "apply").unwrap();
}

#[test]
fn on_the_healthy_specimen() {
    let project = plaintext_project("", 6);
    project
        .write("played.hcl", &format!("scenario \"every kind\" {{\napply {{{EVERY_KIND}}}\n}}\n"));
    let (run, report) = project.check(&["--scenario", "played.hcl"]);
    assert_eq!((run.code, findings(&report)), (Some(0), &[][..]), "{}{}", run.stdout, run.stderr);
    for core in Core::BOTH {
        for command in ["apply", "plan -detailed-exitcode", "destroy"] {
            let ran = crate::cli_alone::run(core, &project, "", &every_kind(), command);
            assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{core:?} {command}");
        }
    }
}
