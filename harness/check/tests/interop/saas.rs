//! The realistic resources of both Go providers: with a log-in, ids that have a shape, and retries.

use serde_json::{Value, json};

use crate::go_provider::GoProvider;
use crate::support::findings;

const PROVIDERS: [&str; 2] = ["framework", "sdkv2"];
const TYPES: [&str; 2] = ["--type=*_project", "--type=*_webhook"];

fn outline(found: &Value) -> Value {
    json!([found["rule"], found["level"], found["reach"]])
}

/// Finds the mistake and nothing else, and its reproducer shows it again.
fn finds(mistake: &str, kind: &str, expected: [&str; 3]) {
    for name in PROVIDERS {
        let provider = GoProvider::new(name, mistake);
        let (_, report) = provider.check(&[&format!("--type={name}_{kind}")]);
        let [found] = findings(&report) else { panic!("{name}: {:#}", report["findings"]) };
        assert_eq!(outline(found), json!(expected), "{name}");
        let scenario = format!("{}/scenario.hcl", found["reproducer"].as_str().unwrap());
        let (_, replay) = provider.check(&["--scenario", &scenario]);
        let replayed = findings(&replay).iter().find(|again| again["id"] == found["id"]);
        assert_eq!(replayed.map(outline), Some(json!(expected)), "{name}");
    }
}

#[test]
fn a_nil_dereference_in_update() {
    finds("update-derefs-nil", "project", ["provider-crashed", "error", "config"]);
}

#[test]
fn a_delete_without_its_context() {
    finds("delete-without-context", "webhook", ["stop-ignored", "error", "api"]);
}

#[test]
fn a_create_that_swallows_an_error() {
    finds("create-swallows-error", "webhook", ["error-swallowed", "error", "api"]);
}

#[test]
fn a_delete_that_swallows_an_error() {
    finds("delete-swallows-error", "project", ["error-swallowed", "error", "api"]);
}

#[test]
fn a_read_that_takes_any_error_for_gone() {
    finds("read-drops-on-error", "project", ["object-dropped", "error", "api"]);
}

#[test]
fn a_read_that_ignores_404() {
    finds("read-ignores-404", "webhook", ["vanished-not-noticed", "warning", "api"]);
}

#[test]
fn an_import_that_crashes_on_a_reset() {
    finds("import-crashes-on-reset", "project", ["provider-crashed", "error", "api"]);
}

#[test]
fn a_crash_that_also_shows_by_chance_at_a_likelier_reach() {
    let provider = GoProvider::new("sdkv2", "panics-also-by-chance");
    let (_, report) = provider.check(&["--type=sdkv2_project"]);
    let expected =
        json!([["provider-crashed", "error", "api"], ["provider-crashed", "warning", "config"]]);
    assert_eq!(Value::from_iter(findings(&report).iter().map(outline)), expected);
}

#[test]
fn an_update_that_omits_a_field() {
    finds("update-omits-field", "project", ["update-not-sent", "warning", "config"]);
}

#[test]
fn an_attribute_that_should_force_a_replacement() {
    finds("missing-replace", "webhook", ["update-not-sent", "warning", "config"]);
}

#[test]
fn an_id_that_is_unknown_in_every_update() {
    finds("unknown-id-in-update", "webhook", ["update-impossible", "warning", "config"]);
}

#[test]
fn a_read_that_forgets_an_attribute() {
    finds("read-forgets-attribute", "project", ["drift-not-noticed", "warning", "config"]);
}

#[test]
fn an_import_that_drops_an_attribute() {
    finds("import-drops-attribute", "project", ["import-diff", "warning", "config"]);
}

#[test]
fn the_healthy_ones_live_on_the_simulator_and_the_printed_settings_do_the_same() {
    for name in PROVIDERS {
        let provider = GoProvider::new(name, "");
        provider.project.write("provider-check.hcl", "");
        let (run, report) = provider.check(&TYPES);
        assert_eq!(findings(&report), [Value::Null; 0], "{}", run.stderr);
        let operations = |report: &Value| {
            let rows = report["coverage"].as_array().unwrap().iter();
            Vec::from_iter(
                rows.flat_map(|row| row["operations"].as_object().unwrap().values().cloned()),
            )
        };
        assert_eq!(operations(&report), ["simulated"; 10], "{}", run.stderr);

        provider.project.write("provider-check.hcl", report["made_up_settings"].as_str().unwrap());
        let (run, pasted) = provider.check(&[TYPES[0], TYPES[1], "--cases=0"]);
        assert_eq!(operations(&pasted), ["simulated"; 10], "{}", run.stderr);
        assert_eq!(pasted["made_up_settings"], Value::Null);
    }
}

#[test]
fn a_scenario_of_the_users_gets_credentials_and_a_log_in_only_if_it_asks() {
    let provider = GoProvider::new("sdkv2", "");
    let block = "provider \"sdkv2\" {\nclient_id = \"a\"\nclient_secret = \"b\"\n}";
    for (block, api, expected) in [
        ("", "", r#"error = "no credentials""#),
        (block, "", "error = \"400\"\nrequests = [\"POST /oauth/token\"]"),
        ("", "api { log_in = true }", "error = \"400\"\nrequests = [\"POST /projects\"]"),
    ] {
        let project = r#"resource "sdkv2_project" "a" { name = "a" }"#;
        let step = format!("apply {{\n{project}\nexpect {{\n{expected}\n}}\n}}");
        provider
            .project
            .write("create.hcl", &format!("{block}\nscenario \"create\" {{\n{api}\n{step}\n}}\n"));
        let (run, report) = provider.check(&["--scenario", "create.hcl"]);
        assert_eq!(findings(&report), [Value::Null; 0], "{}", run.stderr);
        assert_eq!(report["incomplete"], Value::Null);
    }
}

#[test]
fn a_provider_that_cannot_be_configured_is_still_validated() {
    let provider = GoProvider::new("framework", "");
    let settings = "provider \"framework\" {\nendpoint = api_url()\ntoken = \"a\"\n}\napi { log_in = false }\n";
    provider.project.write("provider-check.hcl", settings);
    let (run, report) = provider.check(&[TYPES[0], "--cases=10"]);
    assert_eq!(run.code, Some(2), "{}", run.stderr);
    assert_eq!(report["coverage"][0]["reached"], "validated", "{}", run.stderr);
    for part in ["could not be configured", "Ways tried", "`env", "`route`"] {
        assert!(run.stderr.contains(part), "{part}: {}", run.stderr);
    }
}
