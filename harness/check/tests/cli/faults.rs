//! Each planted fault gives its own finding.

use serde_json::Value;
use specimen::{FAULTS, Fault, UNREACHABLE};

use crate::planted::{
    for_each_fault, listed_in_docs, old_release, only_its_own, plaintext_project,
    play_its_scenario, project_with, type_arguments,
};
use crate::support::{Project, SPECIMEN, findings};

const NEED_A_STORE: [&str; 3] = ["object-orphaned", "wants-uuids", "retries-not-found"];

fn replays(project: &Project, fault: &Fault, finding: &Value) -> Result<(), String> {
    let Some(folder) = finding["reproducer"].as_str() else {
        // Without a handshake or a schema there is nothing that a scenario could be played on.
        let needs_none = fault.rule == "bad-handshake" || fault.rule.starts_with("schema-");
        return if needs_none { Ok(()) } else { Err("there is no reproducer".to_owned()) };
    };
    let (_, report) = project.check(
        &[&["--scenario", &format!("{folder}/scenario.hcl")], old_release(fault, project)].concat(),
    );
    let ids: Vec<_> = findings(&report).iter().map(|found| &found["id"]).collect();
    if ids == [&finding["id"]] {
        return Ok(());
    }
    Err(format!("the replay of {} gave {ids:?}, {}", finding["id"], report["incomplete"]))
}

#[test]
fn each_fault_gives_its_own_finding_on_protocol_5() {
    for_each_fault(5, |fault, project| play_its_scenario(fault, project, &[]).map(drop));
}

#[test]
fn each_fault_gives_its_own_finding_on_protocol_6_and_replays() {
    for_each_fault(6, |fault, project| {
        let report = play_its_scenario(fault, project, &[])?;
        findings(&report).iter().try_for_each(|finding| replays(project, fault, finding))
    });
}

/// The library's tests play the whole suite for all other faults, in memory.
#[test]
fn the_whole_suite_gives_each_fault_of_the_process_its_own_finding() {
    for_each_fault(6, |fault, project| {
        if !fault.needs_process || NEED_A_STORE.contains(&fault.name) {
            return Ok(());
        }
        only_its_own(fault, &project.check(&type_arguments(fault)).1)
    });
}

fn finding_of(name: &str) -> Value {
    let fault = FAULTS.iter().find(|fault| fault.name == name).unwrap();
    findings(&play_its_scenario(fault, &project_with(fault, 6), &[]).unwrap())[0].clone()
}

#[test]
fn an_orphan_comes_with_the_providers_error() {
    let details = finding_of("object-orphaned")["details"].to_string();
    assert!(details.contains("Not ready: The record can't be fetched."), "{details}");
}

#[test]
fn a_fault_of_tls_is_called_so() {
    for finding in ["tls-ignored", "tls-misnamed"].map(finding_of) {
        assert!(finding["message"].as_str().unwrap().contains("TLS certificate"), "{finding:#}");
    }
}

#[test]
fn a_binary_against_itself_breaks_nothing() {
    let flags = ["--against", SPECIMEN, "--type", "specimen_{record,echo}", "--cases", "15"];
    let (run, report) = plaintext_project("", 6).check(&flags);
    assert_eq!((run.code, findings(&report)), (Some(0), &[][..]), "{run:?}");
}

#[test]
fn every_rule_has_a_planted_fault() {
    let listing = Project::new("", 6).run(&["explain"]).stdout;
    let rows = listing.lines().take_while(|line| !line.is_empty());
    let rules: Vec<_> = rows.filter_map(|row| row.split_whitespace().next()).collect();
    let planted = FAULTS.iter().map(|fault| fault.rule).filter(|rule| !rule.is_empty());
    // These are broken by a scenario, a baseline or an example, not by a provider.
    let excused = UNREACHABLE.iter().map(|(rule, _)| *rule).chain([
        "expectation-failed",
        "coverage-dropped",
        "example-rejected",
    ]);
    let covered: Vec<_> = planted.chain(excused).collect();
    let lacking: Vec<_> = rules.iter().filter(|rule| !covered.contains(rule)).collect();
    assert!(lacking.is_empty(), "the specimen has no fault for {lacking:?}");
    let unknown: Vec<_> = covered.iter().filter(|rule| !rules.contains(rule)).collect();
    assert!(unknown.is_empty(), "the specimen names rules that don't exist: {unknown:?}");
}

#[test]
fn the_docs_say_why_a_rule_of_terraforms_is_only_a_warning() {
    let index = include_str!("../../../../docs/rules.md").lines();
    let rows = index.filter(|row| row.contains("| warning | Terraform only |"));
    let rules: Vec<_> = rows.filter_map(|row| row.split('`').nth(1)).collect();
    assert_eq!(
        listed_in_docs("Terraform's rules that are warnings"),
        rules,
        "in docs/agreement.md"
    );
}
