//! `--confirm-with` lowers a finding only when the CLI runs everything cleanly.

use serde_json::Value;

use crate::corpus::Core;
use crate::planted::plaintext_project;
use crate::support::{Project, findings};

/// Crashes the specimen under `provider-crashed`.
const SIZED: &str = "resource \"specimen_thing\" \"t\" {\nname = \"a\"\nsize = 1\n}\n";

fn apply(config: &str) -> String {
    format!("apply {{\n{config}\n}}\n")
}

fn only_finding(project: &Project, steps: &str, cli: &str) -> Value {
    only_finding_with(project, steps, &["--confirm-with", cli])
}

fn only_finding_with(project: &Project, steps: &str, flags: &[&str]) -> Value {
    project.write("s.hcl", &format!("scenario \"s\" {{\n{steps}}}\n"));
    let (run, report) = project.check(&[&["--scenario", "s.hcl"], flags].concat());
    let [finding] = findings(&report) else { panic!("{run:?}") };
    finding.clone()
}

fn assert_confirmed(fault: &str, settings: &str, steps: &str) {
    for core in Core::BOTH {
        let project = plaintext_project(fault, 6);
        project.configure(settings);
        let finding = only_finding(&project, steps, core.program().to_str().unwrap());
        assert_eq!(finding["confirmed"], true, "{core:?}: {finding:#}");
    }
}

/// The finding of these steps, with a CLI that prints `version` and otherwise runs `script`.
fn with_script(version: &str, script: &str, steps: &str) -> Value {
    let project = plaintext_project("provider-crashed", 6);
    let text = format!("#!/bin/sh\n[ \"$1\" = version ] && echo '{version}' && exit\n{script}\n");
    project.write_program("tofu", &text);
    only_finding(&project, steps, project.path("tofu").to_str().unwrap())
}

#[track_caller]
fn assert_left_as_it_is(finding: &Value, why: &str) {
    assert!(finding["confirmed"].is_null() && finding["level"] == "error", "{finding:#}");
    assert!(finding["details"][0].as_str().unwrap().contains(why), "{finding:#}");
}

#[test]
fn a_clean_run_refutes() {
    let finding = with_script("OpenTofu v1.11.5", "true", &apply(SIZED));
    assert!(finding["confirmed"] == false && finding["level"] == "warning", "{finding:#}");
}

#[test]
fn an_older_release_confirms_but_does_not_refute() {
    let finding = with_script("Terraform v1.11.4", "true", &apply(SIZED));
    assert_left_as_it_is(&finding, "only Terraform 1.15.5 or later can refute");
    let crash = "echo 'Error: Plugin did not respond'; false";
    assert_eq!(with_script("Terraform v1.11.4", crash, &apply(SIZED))["confirmed"], true);
}

#[test]
fn with_a_real_api_the_cli_changes_nothing_and_then_refutes_nothing() {
    let mock = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = mock.local_addr().unwrap().port().to_string();
    let state = "state \"specimen_thing\" \"t\" {\nattributes = { id = \"1\", name = \"a\" }\n}\n";
    let plan = |more: &str| {
        let thing = "resource \"specimen_thing\" \"t\" { name = \"a\" }";
        format!("plan {{\n{thing}\ndata \"specimen_echo\" \"e\" {{ text = \"a\" }}\n{more}\n}}\n")
    };
    let lease = "ephemeral \"specimen_lease\" \"l\" { name = \"a\" }";
    for (steps, why) in [
        (format!("{state}{}", plan("")), "don't destroy the objects of a real API"),
        (plan("").replace("plan", "apply"), "could change objects of a real API"),
        (plan(lease), "could change objects of a real API"),
    ] {
        let project = plaintext_project("data-null", 6);
        let script = "#!/bin/sh\necho 'OpenTofu v1.11.5'\n\
                case $1 in apply|destroy) echo 'Error: It changed something'; false; esac\n";
        project.write_program("tofu", script);
        let flags = ["--allow-port", &port, "--confirm-with", "./tofu"];
        assert_left_as_it_is(&only_finding_with(&project, &steps, &flags), why);
    }
}

#[test]
fn a_failure_in_other_words_refutes_nothing() {
    for command in ["apply", "plan", "destroy"] {
        let script = format!("[ \"$1\" != {command} ] || ! echo 'Error: Out of paper' >&2");
        let finding = with_script("Terraform v1.15.5", &script, &apply(SIZED));
        let why = format!("`{command}` of step 1 failed in another way: Out of paper");
        assert_left_as_it_is(&finding, &why);
    }
}

#[test]
fn a_program_that_is_no_core_refutes_nothing() {
    assert_left_as_it_is(&with_script("Other v1", "true", &apply(SIZED)), "neither OpenTofu nor");
}

#[test]
fn steps_that_do_less_than_the_scenario_refute_nothing() {
    let steps = format!("deferral = true\n{}", apply(SIZED));
    assert_left_as_it_is(&with_script("OpenTofu v1.11.5", "true", &steps), "allow deferrals");
}

#[test]
fn a_core_is_known_by_its_answer_and_not_by_its_name() {
    for (core, name, confirmed) in
        [(Core::Terraform, "tofu", Value::Bool(true)), (Core::OpenTofu, "terraform", Value::Null)]
    {
        let project = plaintext_project("identity-unknown", 6);
        std::os::unix::fs::symlink(core.program(), project.path(name)).unwrap();
        let steps = apply(&SIZED.replace("size = 1", "note = \"n\""));
        let finding = only_finding(&project, &steps, project.path(name).to_str().unwrap());
        assert!(finding["confirmed"] == confirmed && finding["level"] == "error", "{finding:#}");
    }
}

#[test]
fn the_steps_spell_out_the_stand_ins_url() {
    let steps = apply(&SIZED.replace("\"a\"", "\"${api_url()}/a\""));
    assert_confirmed("provider-crashed", "provider \"specimen\" { label = api_url() }", &steps);
}

#[test]
fn the_steps_declare_the_variables_that_they_use() {
    let variables = "variable \"label\" { default = \"a\" }\nvariable \"unused\" {}\n";
    let provider = "provider \"specimen\" { label = var.label }\n";
    let steps = format!("{variables}{provider}refresh {{}}\n{}", apply(SIZED));
    assert_confirmed("provider-crashed", "", &steps);
}

#[test]
fn a_fault_of_the_final_destroy_is_confirmed() {
    let steps = apply(&SIZED.replace("size = 1", "note = \"n\""));
    assert_confirmed("apply-destroy-not-null", "", &steps);
}

#[test]
fn a_diff_after_an_early_step_is_confirmed() {
    assert_confirmed("perpetual-diff", "", &format!("{}destroy {{}}\n", apply(SIZED)));
}

#[test]
fn a_fault_after_a_step_that_is_meant_to_fail_is_confirmed() {
    let failing =
        "resource \"specimen_delay\" \"d\" { duration = \"soon\" }\nexpect { error = \".\" }";
    assert_confirmed("provider-crashed", "", &(apply(failing) + &apply(SIZED)));
}
