//! The specimen passes when it is healthy, and each planted fault gives its own finding.

use std::sync::Mutex;

use serde_json::{Value, json};
use specimen::{FAULTS, Fault, UNREACHABLE};

use crate::support::{Project, findings};

/// Some runs mostly wait for a time-out, so more than one to a core pays.
const RUNS_AT_ONCE: usize = 4;

/// The built-in move starts from made-up state, on which only a crash counts.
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

/// The built-in scenario that is meant to find the fault.
fn scenario_for(fault: &Fault) -> &'static str {
    match fault.name {
        "panic-on-null-element" | "internal-error" => "a null element",
        "panic-on-unknown" | "final-plan-inconsistent" => "every value unknown",
        "panic-on-empty-block" | "plan-wrong-type" | "plan-presence-changed" => "an empty block",
        "panic-on-damaged-state" => "state with a wrong type",
        "panic-on-old-state" => "state of an older schema version",
        "panic-on-malformed-msgpack" => "a reserved msgpack byte",
        "panic-on-stop" | "stop-ignored" => "stop during create",
        "memory-exceeded" => "an empty value",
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

fn type_arguments(fault: &Fault) -> Vec<&'static str> {
    match fault.type_name {
        "" => vec!["--type", "specimen_delay"],
        // A type whose schema is refused isn't played, and a run needs something to play.
        name if fault.name.starts_with("schema-") => vec!["--type", name, "--type", "shout"],
        name => vec!["--type", name],
    }
}

fn project_with(fault: &Fault, protocol: u8) -> Project {
    let project = Project::new(fault.name, protocol);
    project.configure(match fault.rule {
        "stop-ignored" => r#"stop_grace = "1s""#,
        "memory-exceeded" => r#"memory_limit = "256MiB""#,
        _ => "",
    });
    project
}

fn only_its_own(fault: &Fault, report: &Value) -> Result<(), String> {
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

fn replays(project: &Project, fault: &Fault, finding: &Value) -> Result<(), String> {
    let Some(folder) = finding["reproducer"].as_str() else {
        // Without a handshake or a schema there is nothing that a scenario could be played on.
        let needs_none = fault.rule == "bad-handshake" || fault.rule.starts_with("schema-");
        return if needs_none { Ok(()) } else { Err("there is no reproducer".to_owned()) };
    };
    let (_, report) = project.check(&["--scenario", &format!("{folder}/scenario.hcl")]);
    let ids: Vec<_> = findings(&report).iter().map(|found| &found["id"]).collect();
    if ids == [&finding["id"]] {
        return Ok(());
    }
    Err(format!("the replay of {} gave {ids:?}, {}", finding["id"], report["incomplete"]))
}

/// Fails with all the faults that fail, not only the first.
fn for_each_fault(protocol: u8, check: impl Fn(&Fault, &Project) -> Result<(), String> + Sync) {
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

fn play_its_scenario(fault: &Fault, project: &Project) -> Result<Value, String> {
    let text = if fault.needs_move { MOVE } else { built_in_text(scenario_for(fault)) };
    project.write("played.hcl", text);
    let arguments = [type_arguments(fault), vec!["--jobs", "1", "--scenario", "played.hcl"]];
    let (_, report) = project.check(&arguments.concat());
    only_its_own(fault, &report).map(|()| report)
}

#[test]
fn each_fault_gives_its_own_finding_on_protocol_5() {
    for_each_fault(5, |fault, project| play_its_scenario(fault, project).map(drop));
}

#[test]
fn each_fault_gives_its_own_finding_on_protocol_6_and_replays() {
    for_each_fault(6, |fault, project| {
        let report = play_its_scenario(fault, project)?;
        findings(&report).iter().try_for_each(|finding| replays(project, fault, finding))
    });
}

#[test]
#[ignore = "plays the whole suite for each fault, which takes many minutes"]
fn the_whole_suite_gives_each_fault_its_own_finding() {
    for protocol in [5, 6] {
        for_each_fault(protocol, |fault, project| {
            if fault.needs_move {
                project.write("move.hcl", MOVE);
                project.configure(r#"scenarios = ["move.hcl"]"#);
            }
            only_its_own(fault, &project.check(&type_arguments(fault)).1)
        });
    }
}

#[test]
fn the_healthy_specimen_passes_and_every_type_is_applied() {
    for (protocol, types) in [(5, 9), (6, 10)] {
        let (run, report) = Project::new("", protocol).check(&["--cases", "5"]);
        assert_eq!((run.code, findings(&report)), (Some(0), &[][..]), "{}", run.stdout);
        assert_eq!(report["provider"]["protocol"], protocol, "{}", run.stderr);
        let coverage = report["coverage"].as_array().unwrap();
        assert!(coverage.len() >= types, "{coverage:#?}");
        for covered in coverage {
            assert_eq!(covered["reached"], "applied", "{covered:#}");
        }
    }
}

#[test]
fn every_rule_has_a_planted_fault() {
    let listing = Project::new("", 6).run(&["explain"]).stdout;
    let rows = listing.lines().take_while(|line| !line.is_empty());
    let rules: Vec<_> = rows.filter_map(|row| row.split_whitespace().next()).collect();
    let planted = FAULTS.iter().map(|fault| fault.rule).filter(|rule| !rule.is_empty());
    // That rule is broken by a scenario's claim, not by a provider.
    let excused = UNREACHABLE.iter().map(|(rule, _)| *rule).chain(["expectation-failed"]);
    let covered: Vec<_> = planted.chain(excused).collect();
    let lacking: Vec<_> = rules.iter().filter(|rule| !covered.contains(rule)).collect();
    assert!(lacking.is_empty(), "the specimen has no fault for {lacking:?}");
    let unknown: Vec<_> = covered.iter().filter(|rule| !rules.contains(rule)).collect();
    assert!(unknown.is_empty(), "the specimen names rules that don't exist: {unknown:?}");
}
