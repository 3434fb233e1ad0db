//! The simulator in a scenario of the user's, and what it leaves in a reproducer.

use serde_json::{Value, json};

use crate::corpus;
use crate::go_provider::GoProvider;
use crate::support::findings;

const PROJECT: &str = r#"resource "sdkv2_project" "a" { name = "a" }"#;

fn play(provider: &GoProvider, api: &str, steps: &str) -> Value {
    let block = "provider \"sdkv2\" {\nclient_id = \"a\"\nclient_secret = \"b\"\n}";
    let scenario = format!("{block}\nscenario \"a\" {{\napi {{\n{api}\n}}\n{steps}\n}}\n");
    provider.project.write("own.hcl", &scenario);
    provider.check(&["--scenario", "own.hcl"]).1
}

#[test]
fn a_scenario_of_the_users_gets_a_dialect_for_all_its_types() {
    let webhook = "resource \"sdkv2_webhook\" \"a\" {\nproject_id = \"11111111-1111-4111-8111-111111111111\"\nurl = \"u\"\nactive = true\n}";
    let report =
        play(&GoProvider::new("sdkv2", ""), "simulate = true", &format!("apply {{\n{webhook}\n}}"));
    assert_eq!(
        (findings(&report), &report["coverage"][0]["reached"]),
        (&[][..], &json!("simulated"))
    );
}

#[test]
fn the_settings_turn_it_off_for_generated_cases() {
    let provider = GoProvider::new("sdkv2", "");
    provider.project.configure("api { simulate = false }");
    let (run, report) = provider.check(&["--type=sdkv2_project", "--cases=0"]);
    assert_eq!(report["coverage"][0]["reached"], "api", "{}", run.stderr);
}

#[test]
fn an_example_is_varied_where_nothing_made_up_can_be_created() {
    let provider = GoProvider::new("sdkv2", "wants-real-name,update-omits-field");
    provider.project.write("examples/a.tf", &PROJECT.replace("= \"a\"", "= \"orchard::pears\""));
    let is_found = [&[][..], &["--examples=examples"]].map(|flags| {
        let (_, report) = provider.check(&[&["--type=sdkv2_project"], flags].concat());
        findings(&report).iter().any(|it| it["rule"] == "update-not-sent")
    });
    assert_eq!(is_found, [false, true]);
}

#[cfg(target_arch = "x86_64")]
const TEN_MINUTES_LIMITED: &str = r#"log_in = true
    store "/projects" { uuid_ids = true }
    disturb {
      request = 1
      reply {
        status  = 429
        headers = { Retry-After = "600" }
      }
    }"#;

#[cfg(target_arch = "x86_64")]
#[test]
fn a_provider_is_spared_a_long_sleep_only_under_the_simulator() {
    let provider = GoProvider::new("sdkv2", "");
    let reached = ["simulate = true", ""].map(|switch| {
        let report = play(
            &provider,
            &format!("{switch}\n{TEN_MINUTES_LIMITED}"),
            &format!("apply {{\n{PROJECT}\n}}"),
        );
        report["coverage"][0]["operations"]["read"] != "none"
    });
    assert_eq!(reached, [true, false]);
}

#[test]
fn calls_that_overlap_meet_no_time_out_on_the_skipped_clock() {
    let provider = GoProvider::new("sdkv2", "");
    let items = "resource \"sdkv2_item\" \"a\" {\ncount = 20\nname = \"a${count.index}\"\n}";
    let round = format!("apply {{\nparallelism = 20\n{items}\n}}\ndestroy {{}}\nrestart {{}}\n");
    let report = play(&provider, "simulate = true", &round.repeat(3));
    assert_eq!(findings(&report), [] as [Value; 0]);
    // An error under the simulator would end the scenario with no finding.
    assert!(report["stats"]["calls"]["ApplyResourceChange"]["count"].as_u64() >= Some(120));
}

#[cfg(target_arch = "x86_64")]
#[test]
fn an_interrupt_goes_by_the_providers_clock() {
    let provider = GoProvider::new("sdkv2", "");
    let api = format!("simulate = true\n{TEN_MINUTES_LIMITED}");
    let created = ["1s", "15m"].map(|after| {
        let interrupt = format!(
            "interrupt {{\nby = \"stop\"\nduring = \"ApplyResourceChange\"\nafter = \"{after}\"\n}}"
        );
        let report = play(&provider, &api, &format!("apply {{\n{PROJECT}\n{interrupt}\n}}"));
        // Only what was created is cleaned up.
        report["coverage"][0]["operations"]["delete"] != "none"
    });
    assert_eq!(created, [false, true]);
}

#[test]
fn the_real_cli_gets_the_recording_of_a_crash_on_simulated_state() {
    let provider = GoProvider::new("sdkv2", "update-derefs-nil");
    let changed = PROJECT.replace("{ name = \"a\" }", "{\nname = \"a\"\ndescription = \"b\"\n}");
    play(
        &provider,
        "simulate = true",
        &format!("apply {{\n{PROJECT}\n}}\napply {{\n{changed}\n}}"),
    );
    let tofu = corpus::tofu();
    let (run, report) =
        provider.check(&["--scenario", "own.hcl", "--confirm-with", tofu.to_str().unwrap()]);
    let [found] = findings(&report) else { panic!("{}", run.stderr) };
    let outline = json!([found["rule"], found["level"], found["reach"], found["confirmed"]]);
    assert_eq!(outline, json!(["provider-crashed", "error", "config", true]), "{}", run.stderr);
    let folder = found["reproducer"].as_str().unwrap();
    assert!(provider.project.read(&format!("{folder}/scenario.recording.json")).contains("POST"));
    assert!(!provider.project.read(&format!("{folder}/scenario.hcl")).contains("simulate"));
}
