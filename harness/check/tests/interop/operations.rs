//! A resource whose create is refused still has its other operations taken to the API.

use serde_json::{Value, json};

use crate::corpus::provider;
use crate::go_provider::GoProvider;
use crate::support::{Project, findings};

const MEMBER: [&str; 2] = ["--type", "sdkv2_member"];
const SOURCE: &str = include_str!("../../../../interop/sdkv2/member.go");

const NO_SIMULATOR: &str = "api { simulate = false }";

fn all_at_the_api() -> Value {
    json!({ "create": "api", "read": "api", "update": "api", "delete": "api", "import": "api" })
}

#[test]
fn an_id_is_made_from_the_shape_in_an_error_and_a_crash_on_a_guess_is_no_finding() {
    let provider = GoProvider::new("sdkv2", "");
    provider.project.configure(NO_SIMULATOR);
    let (run, report) = provider.check(&MEMBER);
    assert_eq!(report["coverage"][0]["operations"], all_at_the_api(), "{}", run.stderr);
    assert_eq!(findings(&report), [Value::Null; 0]);
}

#[test]
fn a_crash_in_update_before_any_request_rests_on_the_configuration() {
    let provider = GoProvider::new("sdkv2", "nil-in-update");
    let (_, report) = provider.check(&MEMBER);
    let [found] = findings(&report) else { panic!("{report:#}") };
    let line = 1 + SOURCE.lines().position(|line| line.ends_with("// nil-in-update")).unwrap();
    assert!(
        found["location"].as_str().unwrap().ends_with(&format!("member.go:{line}")),
        "{found:#}"
    );
    assert_eq!([&found["level"], &found["reach"]], ["error", "config"]);

    let scenario = format!("{}/scenario.hcl", found["reproducer"].as_str().unwrap());
    let (_, replay) = provider.check(&["--scenario", &scenario]);
    assert_eq!(findings(&replay)[0]["id"], found["id"]);
}

#[test]
fn nothing_is_updated_or_deleted_from_a_guess_beside_a_server_of_the_users() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = format!("--allow-port={}", server.local_addr().unwrap().port());
    let (_, report) = GoProvider::new("sdkv2", "").check(&[&MEMBER[..], &[&port]].concat());
    let operations = &report["coverage"][0]["operations"];
    assert_eq!([&operations["update"], &operations["delete"]], ["none"; 2], "{operations}");
}

#[test]
fn a_released_providers_composite_id_is_found() {
    let (project, kubernetes) = (Project::new("", 6), provider("kubernetes", "3.1.0"));
    project.configure(NO_SIMULATOR);
    let flags = ["--type=kubernetes_secret_v1", "--cases=0", "--report=json=-"];
    let run = project.run(&[&[kubernetes.to_str().unwrap()][..], &flags].concat());
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(report["coverage"][0]["operations"], all_at_the_api(), "{}", run.stderr);
}
