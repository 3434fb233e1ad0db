//! `--allow-port`, `--live` and attaching, with a Go provider and a mock of its API.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use crate::go_provider::GoProvider;
use crate::mock_api::{BOTCHED, LOCKED, MockApi, SLOW, TOKEN};

const SCENARIO: [&str; 2] = ["--scenario", "scenario.hcl"];
const LIVE: [&str; 3] = ["--scenario", "scenario.hcl", "--live"];
const NONE: [&str; 0] = [];

fn provider(api: &MockApi, token: &str, steps: &[String]) -> GoProvider {
    let provider = GoProvider::new("framework", "");
    provider.project.configure(&format!(
        "provider \"framework\" {{\nendpoint = \"http://127.0.0.1:{}\"\ntoken = \"{token}\"\n}}",
        api.port
    ));
    provider.project.write("scenario.hcl", &format!("scenario \"s\" {{\n{}}}\n", steps.concat()));
    provider
}

fn object(name: &str) -> String {
    format!("resource \"framework_object\" \"{name}\" {{ name = \"{name}\" }}\n")
}

fn apply(names: &[&str]) -> String {
    format!("apply {{\n{}}}\n", names.iter().copied().map(object).collect::<String>())
}

fn import(name: &str) -> String {
    format!("import {{\nid = \"{name}\"\n{}}}\n", object(name))
}

#[test]
fn the_mock_is_reached_only_with_allow_port() {
    let api = MockApi::start(&[]);
    let provider = provider(&api, TOKEN, &[apply(&["a"])]);
    let (run, _) = provider.check(&SCENARIO);
    assert_ne!(run.code, Some(0), "{}", run.stderr);
    for part in ["refused by provider-check", "--allow-port"] {
        assert!(run.stderr.contains(part), "{}", run.stderr);
    }
    assert_eq!(api.requests(), NONE);

    let port = api.port.to_string();
    let (run, _) = provider.check(&[&SCENARIO[..], &["--allow-port", &port]].concat());
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(api.saw("PUT", "a") && api.saw("DELETE", "a"), "{:?}", api.requests());
}

#[test]
fn a_configure_error_ends_the_run_without_showing_the_token() {
    let (api, token) = (MockApi::start(&[]), "dummy-old-token");
    let (provider, port) = (provider(&api, token, &[apply(&["a"])]), api.port.to_string());
    for args in [&["--allow-port", &port, "--scenario", "scenario.hcl"][..], &LIVE] {
        let (run, _) = provider.check(args);
        assert_eq!(run.code, Some(2), "{}", run.stderr);
        for part in ["Could not sign in", "expired", "help:"] {
            assert!(run.stderr.contains(part), "{}", run.stderr);
        }
        assert!(!run.stderr.contains(token) && !run.stdout.contains(token), "{run:?}");
    }
}

#[test]
fn a_live_run_destroys_what_it_created_and_not_what_it_imported() {
    let api = MockApi::start(&["old"]);
    let (run, _) = provider(&api, TOKEN, &[import("old"), apply(&["old", "new"])]).check(&LIVE);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(api.saw("GET", "old") && api.saw("PUT", "new"), "{:?}", api.requests());
    assert_eq!(api.objects(), ["old"]);
}

#[test]
fn a_live_run_keeps_what_it_imported_whatever_a_later_step_plans() {
    let replace = apply(&["old"]).replace("= \"old\"", "= \"new\"");
    for (last, code) in [(apply(&["new"]), 0), ("destroy {}\n".to_owned(), 0), (replace, 2)] {
        let api = MockApi::start(&["old"]);
        let (run, _) = provider(&api, TOKEN, &[import("old"), last]).check(&LIVE);
        assert_eq!(run.code, Some(code), "{}", run.stderr);
        assert_eq!(api.objects(), ["old"], "{}", run.stderr);
    }
}

#[test]
fn state_that_is_edited_to_name_another_object_destroys_only_the_created_one() {
    let api = MockApi::start(&["old"]);
    let edit = "state \"framework_object\" \"a\" { set = { id = \"old\", name = \"old\" } }\n";
    let (run, _) = provider(&api, TOKEN, &[apply(&["a"]), edit.to_owned()]).check(&LIVE);
    assert_eq!(api.objects(), ["old"], "{}", run.stderr);
}

#[test]
fn a_live_run_cleans_up_after_ctrl_c() {
    let api = MockApi::start(&[]);
    let provider = provider(&api, TOKEN, &[apply(&["a"]), apply(&["a", SLOW])]);
    let mut command = provider.project.command();
    command.arg(&provider.program).args(LIVE).process_group(0);
    let mut tool = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !api.saw("PUT", SLOW) && tool.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(api.objects(), ["a"]);
    kill_process_group(Pid::from_child(&tool), Signal::INT).unwrap();
    let output = tool.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    assert_eq!(api.objects(), NONE, "{output:?}");
    assert!(!String::from_utf8_lossy(&output.stdout).contains("error["), "{output:?}");
}

#[test]
fn what_a_live_run_cannot_destroy_goes_into_a_state_file() {
    let api = MockApi::start(&[]);
    let provider = provider(&api, TOKEN, &[apply(&["a", LOCKED, "z"])]);
    let (run, _) = provider.check(&LIVE);
    assert_eq!(run.code, Some(2), "{}", run.stderr);
    assert_eq!(api.objects(), [LOCKED]);
    let file = run.stderr.split([' ', '\n']).find(|word| word.contains("leftovers-")).unwrap();
    let state: Value =
        serde_json::from_str(&provider.project.read(file.trim_end_matches('.'))).unwrap();
    let resources = state["resources"].as_array().unwrap();
    let names: Vec<_> =
        resources.iter().map(|it| &it["instances"][0]["attributes"]["name"]).collect();
    assert_eq!(names, [LOCKED]);
}

#[test]
fn generated_cases_leave_a_mock_as_it_was() {
    let api = MockApi::start(&["example", "old"]);
    let (provider, port) = (provider(&api, TOKEN, &[]), api.port.to_string());
    let (run, _) = provider.check(&["--type", "framework_object", "--allow-port", &port]);
    assert_ne!(run.code, Some(2), "{}", run.stderr);
    assert!(api.requests().iter().filter(|it| it.starts_with("DELETE")).count() > 5);
    assert!(!api.saw("PUT", "example") && !api.saw("DELETE", "example"), "{:?}", api.requests());
    assert_eq!(api.objects(), ["example", "old"], "{}", run.stderr);
}

#[test]
fn only_what_a_failed_scenario_created_on_a_mock_is_destroyed() {
    let api = MockApi::start(&["old", "taken"]);
    let steps = [import("old"), apply(&["old", "new"]), apply(&["old", "new", "taken"])];
    for generated in ["", "generated = true\n"] {
        let provider = provider(&api, TOKEN, &[generated.to_owned(), steps.concat()]);
        provider.check(&[&SCENARIO[..], &["--allow-port", &api.port.to_string()]].concat());
        assert_eq!(api.objects(), ["old", "taken"], "{:?}", api.requests());
    }
    assert!(api.saw("PUT", "new"));
}

#[test]
fn an_object_that_was_left_on_a_mock_does_not_make_its_finding_flaky() {
    let api = MockApi::start(&[]);
    let (provider, port) = (provider(&api, TOKEN, &[apply(&[BOTCHED])]), api.port.to_string());
    let (run, report) = provider.check(&[&SCENARIO[..], &["--allow-port", &port]].concat());
    assert_eq!(
        (run.code, &report["findings"][0]["flaky"]),
        (Some(1), &false.into()),
        "{}",
        run.stderr
    );
    assert!(report["findings"][0]["details"].to_string().contains("half made"), "{report:#}");
}

#[test]
fn what_cannot_be_destroyed_on_a_mock_is_named() {
    let api = MockApi::start(&[]);
    let (provider, port) = (provider(&api, TOKEN, &[apply(&[LOCKED])]), api.port.to_string());
    let (_, report) = provider.check(&[&SCENARIO[..], &["--allow-port", &port]].concat());
    assert!(report["notes"].to_string().contains("leftovers-"), "{report:#}");
}

/// A provider that was started with `-debug`.
struct Debugged(Child);

impl Drop for Debugged {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn attaching_needs_live_and_leaves_the_process_running() {
    let api = MockApi::start(&[]);
    let provider = provider(&api, TOKEN, &[apply(&["a"])]);
    let project = &provider.project;
    let mut command = Command::new(project.path(&provider.program));
    command.arg("-debug").env("TMPDIR", project.path("")).stderr(Stdio::null());
    let mut debugged = Debugged(command.stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(debugged.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let line = lines.find(|line| line.contains("TF_REATTACH_PROVIDERS=")).unwrap();
    let description = line.split('\'').nth(1).unwrap();
    // From here on only the running process can serve.
    std::fs::remove_file(project.path(&provider.program)).unwrap();
    std::os::unix::fs::symlink("/bin/false", project.path(&provider.program)).unwrap();
    let run = |args: &[&str]| {
        let mut command = project.command();
        command.arg(&provider.program).args(args).env("TF_REATTACH_PROVIDERS", description);
        command.output().unwrap()
    };

    let refused = run(&SCENARIO);
    assert_eq!(refused.status.code(), Some(2), "{refused:?}");
    assert!(String::from_utf8_lossy(&refused.stderr).contains("--live"), "{refused:?}");
    assert_eq!(api.requests(), NONE);
    for runs in 1..=2 {
        let attached = run(&LIVE);
        assert_eq!(attached.status.code(), Some(0), "{attached:?}");
        assert_eq!(api.requests().iter().filter(|it| *it == "DELETE /objects/a").count(), runs);
    }
    assert!(debugged.0.try_wait().unwrap().is_none());
}
