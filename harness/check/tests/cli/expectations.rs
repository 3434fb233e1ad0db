//! An expectation passes only if it was checked, and a known failure hides no other.

use serde_json::Value;

use crate::support::{Project, SPECIMEN, findings};

fn messages(report: &Value) -> Vec<&str> {
    findings(report).iter().map(|found| found["message"].as_str().unwrap()).collect()
}

fn template(steps: &str) -> String {
    format!("scenario \"t\" {{\neach = \"resource\"\n{steps}\n}}\n")
}

const ONE_TYPE: [&str; 2] = ["--scenario=t.hcl", "--type=specimen_delay"];
const REJECTED: &str = "resource \"specimen_delay\" \"b\" { duration = \"soon\" }";

#[test]
fn a_template_whose_step_dies_before_its_expect_fails() {
    let project = Project::new("", 6);
    let expect = "expect { that = [subject.id != null] }";
    for (steps, reason) in [
        (format!("apply {{\nsubject {{}}\n{REJECTED}\n{expect}\n}}"), "Invalid duration"),
        (
            format!("apply {{\n{REJECTED}\n}}\napply {{\nsubject {{}}\n{expect}\n}}"),
            "Invalid duration",
        ),
        ("apply {\nsubject {}\nexpect { that = [subject.nope == 1] }\n}".to_owned(), "nope"),
    ] {
        project.write("t.hcl", &template(&steps));
        let (run, report) = project.check(&ONE_TYPE);
        assert_eq!(run.code, Some(1), "{run:?}");
        let [message] = messages(&report)[..] else { panic!("{run:?}") };
        assert!(message.contains("never checked") && message.contains(reason), "{message}");
    }
}

#[test]
fn a_template_on_the_simulator_gets_the_whole_time_out() {
    let project = Project::new("update-not-sent", 6);
    let steps = r#"api {
                     simulate = true
                     route "PUT *" {
                       reply { delay = "3s" }
                     }
                   }
                   apply {
                     subject {}
                   }
                   destroy {
                     expect { requests = ["PUT /nothing"] }
                   }"#;
    project.write("t.hcl", &template(steps));
    let (run, report) = project.check(&["--scenario=t.hcl", "--type=specimen_record"]);
    assert_eq!(run.code, Some(1), "{run:?}");
    assert!(messages(&report).iter().any(|it| it.contains("PUT /nothing")), "{run:?}");
}

/// The rules of the errors, when a thing is made after a record on the simulator.
fn errors_beside_the_simulator(faults: &str) -> Vec<Value> {
    let project = Project::new(faults, 6);
    let scenario = r#"scenario "a" {
      api { simulate = true }
      apply {
        resource "specimen_record" "r" {
          name = "one"
          note = "first"
        }
        resource "specimen_thing" "t" {
          name    = specimen_record.r.name
          note    = "x"
          size    = 3
          enabled = true
        }
      }
    }"#;
    project.write("s.hcl", scenario);
    let (_, report) = project.check(&["--scenario=s.hcl"]);
    let errors = findings(&report).iter().filter(|it| it["level"] == "error");
    errors.map(|it| it["rule"].clone()).collect()
}

#[test]
fn the_simulator_hides_no_fault_of_a_type_that_calls_no_api() {
    for rule in ["perpetual-diff", "apply-inconsistent"] {
        assert_eq!(errors_beside_the_simulator(&format!("update-not-sent,{rule}")), [rule]);
    }
}

#[test]
fn a_warning_does_not_excuse_a_step_that_died() {
    let faults = "update-not-sent,connection-lost,identity-unknown-in-plan";
    assert_eq!(errors_beside_the_simulator(faults).len(), 1);
}

#[test]
fn a_template_passes_once_any_of_its_cases_meets_its_expect() {
    let project = Project::new("", 6);
    let steps = "plan {\nsubject { vary = \"text\" }\nexpect { that = [true] }\n}\n\
                 apply {\nsubject {}\nexpect { that = [subject.id != null] }\n}";
    project.write("t.hcl", &template(steps));
    let (run, _) = project.check(&["--scenario=t.hcl", "--type=specimen_record"]);
    assert_eq!(run.code, Some(0), "{run:?}");
}

#[test]
fn a_templates_requests_are_checked() {
    let project = Project::new("", 6);
    project
        .write("t.hcl", &template("apply {\nsubject {}\nexpect { requests = [\"POST /a\"] }\n}"));
    let (run, report) = project.check(&ONE_TYPE);
    assert!(messages(&report).concat().contains("POST /a"), "{run:?}");
}

#[test]
fn each_error_of_a_step_is_a_finding_of_its_own() {
    let project = Project::new("release-config-rejected", 6);
    let gate = ["--scenario=s.hcl", "--baseline=known.json"];
    let write = |arguments: &str| {
        let thing = format!("resource \"specimen_thing\" \"a\" {{\nname = \"a\"\n{arguments}\n}}");
        project.write("s.hcl", &format!("scenario \"s\" {{\napply {{\n{thing}\n}}\n}}\n"));
    };
    write("note = \"a\"");
    project.check(&[&gate[..], &["--update-baseline"]].concat());
    write("note = \"b\"");
    assert_eq!(project.check(&gate).0.code, Some(0));
    write("id = \"mine\"");
    let (run, _) = project.check(&gate);
    assert_eq!(run.code, Some(1), "{run:?}");
}

#[test]
fn a_rejection_by_the_new_release_has_its_error_in_its_id() {
    let project = Project::new("", 6);
    let new = format!(
        "#!/bin/sh\nSPECIMEN_FAULTS=release-state-rejected exec {}\n",
        project.path(SPECIMEN).display()
    );
    project.write_program("new/terraform-provider-specimen", &new);
    let thing = "resource \"specimen_thing\" \"a\" {\nname = \"a\"\nenabled = true\n}";
    let steps = format!("apply {{\nrelease = \"old\"\n{thing}\n}}\nplan {{\n{thing}\n}}");
    project.write("s.hcl", &format!("scenario \"s\" {{\n{steps}\n}}\n"));
    let args = ["new/terraform-provider-specimen", "--against", SPECIMEN, "--scenario=s.hcl"];
    let readable = format!("--allow-read={}", crate::support::BINARY);
    let run = project.run(&[&args[..], &[&readable, "--report=json=-"]].concat());
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let is_rejection = |found: &&Value| found["rule"] == "release-state-rejected";
    let found = findings(&report).iter().find(is_rejection).unwrap_or_else(|| panic!("{run:?}"));
    assert!(
        found["former_ids"][0].is_string() && found["former_ids"][0] != found["id"],
        "{found:#}"
    );
}

#[test]
fn an_object_with_nothing_to_import_it_by_ends_only_its_scenario() {
    let project = Project::new("", 6);
    let steps = "state \"specimen_record\" \"a\" { attributes = { name = \"a\" } }\n\
                 import {\nresource \"specimen_record\" \"a\" { name = \"a\" }\n}";
    for (generated, code) in [(true, 0), (false, 1)] {
        project
            .write("s.hcl", &format!("scenario \"s\" {{\ngenerated = {generated}\n{steps}\n}}\n"));
        let (run, _) = project.check(&["--scenario=s.hcl"]);
        assert_eq!(run.code, Some(code), "{run:?}");
    }
}

/// Gives the exit status for `now`, against a baseline that was written for `known`.
fn status_after(known: &str, now: &str) -> Option<i32> {
    let project = Project::new("release-config-rejected", 6);
    let gate = ["--scenario=s.hcl", "--baseline=known.json"];
    let write = |steps: &str| project.write("s.hcl", &format!("scenario \"s\" {{\n{steps}\n}}\n"));
    write(known);
    let (run, report) = project.check(&[&gate[..], &["--update-baseline"]].concat());
    assert!(!findings(&report).is_empty() && project.check(&gate).0.code == Some(0), "{run:?}");
    write(now);
    project.check(&gate).0.code
}

#[test]
fn a_known_miss_of_an_expect_block_covers_no_new_error() {
    for expect in ["requests = [\"POST /a\"]", "error = \"never\"", "finding = \"data-race\""] {
        let step = |block: &str| format!("apply {{\n{block}\nexpect {{ {expect} }}\n}}");
        let accepted = REJECTED.replace("soon", "1ms");
        assert_eq!(status_after(&step(&accepted), &step(REJECTED)), Some(1), "{expect}");
    }
}

#[test]
fn a_known_error_of_one_instance_covers_no_other_instances() {
    let step = |id: &str| {
        format!(
            "plan {{\nresource \"specimen_thing\" \"a\" {{\ncount = 2\nname = \"a\"\n\
             note = count.index == 0 ? \"a\" : null\nid = count.index == 0 ? null : {id}\n}}\n}}"
        )
    };
    assert_eq!(status_after(&step("null"), &step("\"mine\"")), Some(1));
}

#[test]
fn a_template_fails_when_an_ignored_crash_keeps_it_from_its_expect() {
    let project = Project::new("panic-on-null-element", 6);
    project.configure("ignore { rules = [\"provider-crashed\"] }");
    let steps = "apply {\nsubject { vary = \"null-element\" }\nexpect { that = [false] }\n}";
    project.write("t.hcl", &template(steps));
    let (run, _) = project.check(&["--scenario=t.hcl", "--type=specimen_thing"]);
    assert_eq!(run.code, Some(1), "{run:?}");
}

#[test]
fn an_expect_block_sees_the_names_that_the_template_has() {
    let project = Project::new("", 6);
    let steps = "apply {\nsubject {}\nresource \"specimen_record\" \"b\" { name = \"fixed\" }\n\
                 expect { that = [specimen_record.b.name == \"fixed\"] }\n}";
    project.write("t.hcl", &template(steps));
    let mock = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = format!("--allow-port={}", mock.local_addr().unwrap().port());
    let (run, _) = project.check(&[&ONE_TYPE[..], &[&port]].concat());
    assert_eq!(run.code, Some(0), "{run:?}");
}
