//! Users' own scenarios on released providers.

use serde_json::Value;

use crate::corpus::provider;
use crate::support::{Project, Run, findings};

const PASSWORD: &str = r#"provider "random" {}

scenario "a password follows its length" {
  apply {
    resource "random_integer" "n" {
      min = 8
      max = 12
    }
    resource "random_password" "p" { length = random_integer.n.result }
  }
  apply {
    resource "random_password" "p" { length = 40 }
    expect {
      actions = { "random_password.p" = "replace", "random_integer.n" = "delete" }
      that    = [length(random_password.p.result) == 40]
    }
  }
  validate {
    resource "random_password" "p" { length = 0 }
    expect { error = "at least 1" }
  }
}
"#;

fn play(project: &Project, text: &str, args: &[&str]) -> (Run, Value) {
    project.write("s.hcl", text);
    let random = provider("random", "3.9.0");
    let fixed = [random.to_str().unwrap(), "--scenario", "s.hcl", "--report", "json=-"];
    let run = project.run(&[&fixed, args].concat());
    let report = serde_json::from_str(&run.stdout).unwrap();
    (run, report)
}

#[test]
fn a_scenario_passes_and_fails_at_the_line_of_a_changed_expectation() {
    let project = Project::new("", 6);
    let (run, _) = play(&project, PASSWORD, &[]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    for (right, wrong, line) in
        [("\"replace\"", "\"update\"", 14), ("== 40", "== 41", 15), ("least 1", "most 1", 20)]
    {
        let (run, report) = play(&project, &PASSWORD.replace(right, wrong), &[]);
        let [finding] = findings(&report) else { panic!("{report:#}") };
        assert_eq!((run.code, finding["excerpt"]["line"].as_u64()), (Some(1), Some(line)));
    }
}

#[test]
fn one_providers_value_feeds_anothers_resource() {
    let text = r#"scenario "two providers" {
      apply {
        resource "local_file" "f" {
          filename = "${path.module}/n.txt"
          content  = "n = ${random_integer.n.result}"
        }
        resource "random_integer" "n" {
          min = 7
          max = 7
        }
        expect { that = [file("n.txt") == "n = 7"] }
      }
    }"#;
    let (project, local) = (Project::new("", 6), provider("local", "2.9.0"));
    let (run, _) = play(&project, text, &["--with", local.to_str().unwrap()]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(!project.path("n.txt").exists());
}

#[test]
fn a_scenario_starts_from_a_state_file() {
    let project = Project::new("", 6);
    project.write(
        "terraform.tfstate",
        r#"{"version": 4, "resources": [{"mode": "managed", "type": "random_pet", "name": "p",
            "provider": "provider[\"example.test/hashicorp/random\"]",
            "instances": [{"schema_version": 0,
                           "attributes": {"id": "kind-cat", "length": 2, "separator": "-"}}]}]}"#,
    );
    let text = r#"scenario "stored" {
      state { file = "terraform.tfstate" }
      plan {
        resource "random_pet" "p" {}
        expect {
          actions = { "random_pet.p" = "no-op" }
          that    = [random_pet.p.id == "kind-cat"]
        }
      }
    }"#;
    let (run, _) = play(&project, text, &[]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
}
