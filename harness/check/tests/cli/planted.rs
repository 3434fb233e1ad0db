//! Plays each planted fault with the built-in scenario that is meant to find it.

use std::sync::Mutex;

use serde_json::{Value, json};
use specimen::{FAULTS, Fault};

use crate::support::{BINARY, Project, findings};

/// Some runs mostly wait for a time-out, so more than one to a core pays.
const RUNS_AT_ONCE: usize = 4;

/// TLS is most of what a new process of the specimen costs, and has tests of its own.
const PLAINTEXT: &str = r#"PLUGIN_CLIENT_CERT = "", TF_DISABLE_PLUGIN_TLS = "1""#;

/// To fill even this may take a busy machine long.
const LITTLE_MEMORY: &str =
    "memory_limit = \"128MiB\"\ncall_timeout = \"120s\"\nstop_grace = \"20s\"";

/// A provider need not offer moves, so only a user's scenario can hold that against it.
const MOVE: &str = r#"
scenario "move a thing to a record" {
  apply {
    resource "specimen_thing" "one" { name = "one" }
  }
  move {
    from = specimen_thing.one
    to   = specimen_record.one
    resource "specimen_record" "one" { name = "one" }
  }
}
"#;

/// On a busy machine the usual create may be over before it gets Stop.
const LONG_CREATE: &str = r#"
scenario "stop a long create" {
  apply {
    resource "specimen_delay" "one" { duration = "1h" }
    interrupt {
      during = "ApplyResourceChange"
      by     = "stop"
    }
  }
}
"#;

/// Only an API that works can create an object.
const WITH_API: &str = r#"
scenario "a record" {
  api {
    inject_faults = true
    store "/records" {}
  }
  apply {
    resource "specimen_record" "one" { name = "one" }
  }
}
"#;

/// The note changes in the API, and then in the configuration.
const WITH_SIMULATOR: &str = r#"
scenario "a record" {
  generated = true
  api { simulate = true }
  apply {
    resource "specimen_record" "one" {
      name = "one"
      note = "first"
    }
  }
  apply {
    api {
      drift {
        from = "first"
        to   = "other"
      }
    }
    resource "specimen_record" "one" {
      name = "one"
      note = "first"
    }
  }
  apply {
    resource "specimen_record" "one" {
      name = "one"
      note = "second"
    }
  }
}
"#;

/// The store's id is "1", which a real API of this provider would never give.
const WITH_UNFIT_IDS: &str = r#"
scenario "a record" {
  api {
    store "/records" {}
  }
  apply {
    resource "specimen_record" "one" { name = "one" }
    expect { error = "no UUID" }
  }
}
"#;

/// The read is still asking when its time is up.
const WITH_MISSING_RECORD: &str = r#"
scenario "a record" {
  state "specimen_record" "one" { attributes = { id = "1", name = "one" } }
  refresh {
    api {
      store "/records" {}
    }
    expect { error = "Interrupted" }
  }
}
"#;

const OF_BEHAVIOUR: [&str; 5] = [
    "release-forces-replace",
    "release-diff",
    "release-state-rejected",
    "release-config-rejected",
    "release-default-changed",
];

/// The flags that name the healthy specimen as the old release, for a fault that needs one.
pub fn old_release(fault: &Fault, project: &Project) -> &'static [&'static str] {
    if !fault.needs_old_release() {
        return &[];
    }
    let launcher = format!("#!/bin/sh\nSPECIMEN_FAULTS= exec '{BINARY}'\n");
    project.write_program("old/terraform-provider-specimen", &launcher);
    &["--against", "old"]
}

/// The built-in scenario that is meant to find the fault.
fn scenario_for(fault: &Fault) -> &'static str {
    match fault.name {
        "panic-on-null-element" | "internal-error" => "a null element",
        "panic-on-unknown" | "final-plan-inconsistent" => "every value unknown",
        "panic-on-empty-block" | "plan-wrong-type" | "plan-presence-changed" => "an empty block",
        "panic-on-damaged-state" => "state with a wrong type",
        "panic-on-old-state" => "state of an older schema version",
        "panic-on-malformed-msgpack" => "a reserved msgpack byte",
        "panic-on-stop" => "stop during create",
        "memory-exceeded" | "panic-on-empty-label" => "an empty value",
        "data-race" => "ten at once",
        "process-leaked" => "a new process for each phase",
        "chatty-stdio" | "perpetual-diff" => "create and destroy",
        "plan-sets-non-computed" => "turn every flag off",
        "plan-resolves-unknown-block" => "an unknown block",
        "plan-replace-path-missing" => "add",
        "final-plan-action-changed" => "update to an unknown value",
        "secret-leaked" => "keep secrets out of logs",
        "identity-upgrade-invalid" => "an identity of an older version",
        "import-identity-missing" => "import by identity",
        "vanished-not-noticed" | "object-dropped" => "the API fails on read",
        "error-swallowed" => "the API fails",
        "release-default-changed" => "upgrade",
        _ if fault.needs_old_release() => "upgrade with every attribute set",
        _ if fault.needs_move => "move from another type",
        name if name.starts_with("plan-block-") => "an empty block",
        name if name.starts_with("import-") => "import what was created",
        _ => "set every attribute",
    }
}

fn built_in_text(name: &str) -> &'static str {
    let opening = format!("scenario \"{name}\" {{");
    let rest = builtin_scenarios::FILES
        .iter()
        .find_map(|(_, text)| Some(&text[text.find(&opening)?..]))
        .unwrap_or_else(|| panic!("no built-in scenario is named {name:?}"));
    rest.split_inclusive("\n}\n").next().unwrap()
}

pub fn type_arguments(fault: &Fault) -> Vec<&'static str> {
    match fault.type_name {
        "" => vec!["--type", "specimen_delay"],
        // A type whose schema is refused isn't played, and a run needs something to play.
        name if fault.name.starts_with("schema-") => vec!["--type", name, "--type", "shout"],
        name => vec!["--type", name],
    }
}

/// Adds to the provider's environment, as in `NAME = "value"`.
pub fn add_env(project: &Project, entries: &str) {
    let settings = project.read("provider-check.hcl");
    project.write("provider-check.hcl", &settings.replacen('{', &format!("{{ {entries},"), 1));
}

pub fn plaintext_project(faults: &str, protocol: u8) -> Project {
    let project = Project::new(faults, protocol);
    add_env(&project, PLAINTEXT);
    project
}

pub fn project_with(fault: &Fault, protocol: u8) -> Project {
    if fault.name.starts_with("tls-") {
        return Project::new(fault.name, protocol);
    }
    let project = plaintext_project(fault.name, protocol);
    project.configure(match fault.name {
        "retries-not-found" => r#"call_timeout = "3s""#,
        "stop-ignored" => r#"stop_grace = "1s""#,
        "memory-exceeded" => LITTLE_MEMORY,
        _ => "",
    });
    project
}

pub fn only_its_own(fault: &Fault, report: &Value) -> Result<(), String> {
    let outline = |found: &Value| json!([found["rule"], found["reach"], found["flaky"]]);
    let own = (!fault.rule.is_empty()).then(|| json!([fault.rule, fault.reach, false]));
    if findings(report).iter().map(outline).eq(own) {
        return Ok(());
    }
    let describe =
        |found: &Value| format!("{} at {}: {}", outline(found), found["path"], found["message"]);
    let found: Vec<_> = findings(report).iter().map(describe).collect();
    Err(format!("found [{}], incomplete: {}", found.join("; "), report["incomplete"]))
}

/// Fails with all the faults that fail, not only the first.
pub fn for_each_fault(protocol: u8, check: impl Fn(&Fault, &Project) -> Result<(), String> + Sync) {
    // The slowest come last in the list, and should start first.
    let faults = FAULTS.iter().rev().filter(|fault| protocol == 6 || !fault.needs_protocol_6);
    let (queue, failed) = (Mutex::new(faults), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..RUNS_AT_ONCE {
            scope.spawn(|| {
                while let Some(fault) = next() {
                    let result = check(fault, &project_with(fault, protocol));
                    eprintln!("{}: {}", fault.name, result.as_ref().err().map_or("ok", |why| why));
                    failed.lock().unwrap().extend(result.err().map(|_| fault.name));
                }
            });
        }
    });
    assert_eq!(failed.into_inner().unwrap(), [""; 0], "on protocol {protocol}");
}

pub fn play_its_scenario(
    fault: &Fault,
    project: &Project,
    flags: &[&str],
) -> Result<Value, String> {
    let text = match fault.name {
        "move-unsupported" => MOVE,
        "stop-ignored" => LONG_CREATE,
        "object-orphaned" => WITH_API,
        "update-not-sent" | "update-impossible" | "drift-not-noticed" => WITH_SIMULATOR,
        "wants-uuids" => WITH_UNFIT_IDS,
        "retries-not-found" => WITH_MISSING_RECORD,
        // The specimen can't serve what these schemas promise.
        _ if fault.needs_old_release() && !OF_BEHAVIOUR.contains(&fault.name) => {
            "scenario \"schemas\" {}"
        }
        _ => built_in_text(scenario_for(fault)),
    };
    project.write("played.hcl", text);
    let flags = [flags, old_release(fault, project)].concat();
    let arguments = [type_arguments(fault), vec!["--jobs", "1", "--scenario", "played.hcl"], flags];
    let (_, report) = project.check(&arguments.concat());
    only_its_own(fault, &report).map(|()| report)
}

/// The names in backquotes under a heading of docs/agreement.md.
pub fn listed_in_docs(heading: &str) -> Vec<&'static str> {
    let mut sections = include_str!("../../../../docs/agreement.md").split("\n#");
    let section = sections.find(|text| text.trim_start_matches(['#', ' ']).starts_with(heading));
    section.expect("the heading is there").split('`').skip(1).step_by(2).collect()
}
