//! OpenTofu and the tool give the same verdict on each planted fault.

use serde_json::Value;
use specimen::{FAULTS, Fault};

use crate::corpus;
use crate::planted::{for_each_fault, listed_in_docs, plaintext_project, play_its_scenario};
use crate::support::{Project, findings};
use crate::tofu_alone::{REQUIRED_PROVIDERS, passes, run};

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

fn not_compared() -> Vec<&'static str> {
    listed_in_docs("Faults that are not compared")
}

fn passes_its_steps(project: &Project, fault: &Fault, finding: &Value) -> Result<(), String> {
    let folder = finding["reproducer"].as_str().ok_or("there is no reproducer")?;
    let files = (1..).map(|number| format!("{folder}/steps/{number}.tf"));
    let files: Vec<_> = files.take_while(|file| project.path(file).exists()).collect();
    if files.is_empty() {
        return Err("there are no steps".to_owned());
    }
    files.iter().map(|file| project.read(file)).try_for_each(|config| {
        let command = config.lines().find_map(|line| line.split_once("run: tofu ")).unwrap().1;
        passes(project, fault.name, &config, command)
    })
}

fn agree(fault: &Fault, project: &Project) -> Result<(), String> {
    let tofu = corpus::tofu();
    let report = play_its_scenario(fault, project, &["--confirm-with", tofu.to_str().unwrap()])?;
    let Some(finding) = findings(&report).first() else {
        return passes(project, fault.name, &every_kind(), "apply");
    };
    match finding["confirmed"].as_bool() {
        Some(true) if finding["only_in"] == "terraform" => Err("tofu rejects it too".to_owned()),
        Some(true) => Ok(()),
        Some(false) => Err(format!("tofu doesn't show {}", finding["user_sees"])),
        // With no handshake there is no schema to write steps from.
        None if fault.rule == "bad-handshake" => {
            let run = run(project, fault.name, &every_kind(), "validate");
            let is_refused = run.stderr.contains("Unrecognized remote plugin message");
            if is_refused { Ok(()) } else { Err(format!("{run:?}")) }
        }
        None if is_said_to_pass(finding) => passes_its_steps(project, fault, finding),
        None => Err("`--confirm-with` can't tell".to_owned()),
    }
}

fn is_said_to_pass(finding: &Value) -> bool {
    let row = format!("| [`{}`]", finding["rule"].as_str().unwrap());
    let row = include_str!("../../../../docs/rules.md").lines().find(|it| it.starts_with(&row));
    finding["level"] == "warning" || row.unwrap().contains("| neither")
}

#[test]
fn on_each_planted_fault() {
    let left_out = not_compared();
    for name in &left_out {
        assert!(FAULTS.iter().any(|fault| fault.name == *name), "there is no fault {name}");
    }
    for_each_fault(6, |fault, project| {
        if left_out.contains(&fault.name) || fault.needs_old_release() {
            Ok(())
        } else {
            agree(fault, project)
        }
    });
}

#[test]
fn on_the_healthy_specimen() {
    let project = plaintext_project("", 6);
    project
        .write("played.hcl", &format!("scenario \"every kind\" {{\napply {{{EVERY_KIND}}}\n}}\n"));
    let (run, report) = project.check(&["--scenario", "played.hcl"]);
    assert_eq!((run.code, findings(&report)), (Some(0), &[][..]), "{}{}", run.stdout, run.stderr);
    for command in ["apply", "plan -detailed-exitcode", "destroy"] {
        passes(&project, "", &every_kind(), command).unwrap_or_else(|why| panic!("{why}"));
    }
}
