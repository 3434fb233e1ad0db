//! The examples of the page on APIs, with a released provider.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::corpus;
use crate::support::{Project, Run, hcl_examples};

const GUIDE: &str = include_str!("../../../../docs/api.md");
const STORE: &str = "store \"/items\" {}";

/// A project, and the examples.
fn guide() -> (Project, Vec<&'static str>) {
    let project = Project::new("", 6);
    let examples: Vec<_> = hcl_examples(GUIDE).collect();
    assert_eq!(examples.len(), 5);
    project.write("provider-check.hcl", examples[0]);
    (project, examples[1..].to_vec())
}

fn play(project: &Project, scenario: &str, args: &[&str]) -> Run {
    project.write("scenario.hcl", scenario);
    let restapi = corpus::provider("restapi", "3.0.0");
    project.run(&[&[restapi.to_str().unwrap(), "--scenario", "scenario.hcl"], args].concat())
}

#[test]
fn every_example_passes() {
    let (project, examples) = guide();
    for example in examples {
        let run = play(&project, example, &[]);
        assert_eq!(run.code, Some(0), "{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_lifecycle_is_recorded_and_replays_without_its_server() {
    let (project, examples) = guide();
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/interop/restserver");
    let mut command = Command::new(program);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let settings = project.read("provider-check.hcl");
    let settings = settings.replace("api_url()", &format!("\"http://127.0.0.1:{port}\""));
    project.write("provider-check.hcl", &settings);
    assert!(examples[0].contains(STORE));
    let scenario = examples[0].replace(STORE, "recording = \"items.json\"");

    let recorded = play(&project, &scenario, &["--record", "--allow-port", &port]);
    drop(server.stdin.take());
    server.wait().unwrap();
    assert_eq!(recorded.code, Some(0), "{recorded:?}");
    let recording = project.read("items.json");
    assert!(recording.contains("DELETE") && recording.contains("signed in with"), "{recording}");
    assert!(!recording.contains("dummy-secret"), "{recording}");

    let replayed = play(&project, &scenario, &[]);
    assert_eq!(replayed.code, Some(0), "{replayed:?}");
    let changed = play(&project, &scenario.replace("\"two\"", "\"three\""), &[]);
    let output = format!("{}{}", changed.stdout, changed.stderr);
    assert!(changed.code != Some(0) && output.contains("nearest: PUT"), "{output}");
}

#[test]
fn a_cassette_is_replayed_and_never_recorded_over() {
    let (project, _) = guide();
    let exchange = |method: &str, path: &str, body: &str| {
        format!(
            "- request: {{method: {method}, url: 'https://a.test/items{path}', body: '{body}'}}\n  \
               response: {{code: 200, body: '{{\"id\": \"7\"}}'}}\n"
        )
    };
    let all = [exchange("POST", "", "{}"), exchange("GET", "/7", ""), exchange("DELETE", "/7", "")];
    let cassette = format!("---\nversion: 2\ninteractions:\n{}", all.concat());
    project.write("items.yaml", &cassette);
    project.write(
        "provider-check.hcl",
        &project.read("provider-check.hcl").replace("api_url()", "\"https://a.test\""),
    );
    let scenario = r#"scenario "replayed" {
      api { recording = "items.yaml" }
      apply {
        resource "restapi_object" "a" {
          path                    = "/items"
          data                    = "{}"
          ignore_server_additions = true
        }
        expect { that = [restapi_object.a.id == "7"] }
      }
    }"#;
    let replayed = play(&project, scenario, &[]);
    assert_eq!(replayed.code, Some(0), "{replayed:?}");
    let recorded = play(&project, scenario, &["--record", "--allow-port", "9"]);
    assert!(
        recorded.code == Some(2) && recorded.stderr.contains("over the cassette"),
        "{recorded:?}"
    );
    assert_eq!(project.read("items.yaml"), cassette);
}
