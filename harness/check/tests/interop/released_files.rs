//! Baselines and a recording that release 0.1.0 wrote for real providers.

use serde_json::Value;

use crate::corpus::provider;
use crate::support::{Project, findings};

fn check(project: &Project, name: &str, version: &str, args: &[&str]) -> (Option<i32>, Value) {
    let program = provider(name, version);
    let run = project.run(&[&[program.to_str().unwrap(), "--report=json=-"], args].concat());
    (run.code, serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}")))
}

#[test]
fn the_crashes_of_a_baseline_stay_known() {
    let gate = ["--baseline=baseline.json", "--type=random_{id,shuffle}"];
    let (_, report) = check(&Project::of_first_release("random"), "random", "3.9.0", &gate);
    let known = findings(&report).iter().filter(|found| found["standing"] == "known");
    let mut ids: Vec<_> = known.map(|found| found["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    assert_eq!(ids, ["33c012b3", "86d7b15e"], "{report:#}");
}

#[test]
fn a_finding_behind_a_healthy_api_stays_known_at_its_new_reach() {
    let gate = ["--baseline=baseline.json", "--scenario=stored.hcl"];
    let (code, report) = check(&Project::of_first_release("restapi"), "restapi", "3.0.0", &gate);
    let [found] = findings(&report) else { panic!("{report:#}") };
    assert_eq!(
        (code, &found["reach"], &found["former_ids"][0]),
        (Some(0), &"config".into(), &"b8f14044".into())
    );
}

#[test]
fn a_recording_replays() {
    let project = Project::of_first_release("restapi");
    let (code, report) = check(&project, "restapi", "3.0.0", &["--scenario=recorded.hcl"]);
    assert_eq!(
        (code, &report["coverage"][0]["reached"]),
        (Some(0), &"applied".into()),
        "{report:#}"
    );
}

#[test]
fn a_healthy_store_gives_generated_scenarios_the_findings_of_the_users_own() {
    let project = Project::of_first_release("restapi");
    let stored = project.read("stored.hcl");
    for (text, rule) in [
        (stored.clone(), "apply-inconsistent"),
        (stored.replace("ignore_server_additions = true", ""), "perpetual-diff"),
    ] {
        let [own, generated] =
            [text.clone(), text.replacen('{', "{\ngenerated = true", 1)].map(|text| {
                project.write("s.hcl", &text);
                let (_, report) = check(&project, "restapi", "3.0.0", &["--scenario=s.hcl"]);
                let outline =
                    |it: &Value| ["rule", "level", "reach", "id"].map(|name| it[name].clone());
                Vec::from_iter(findings(&report).iter().map(outline))
            });
        assert_eq!(own, generated);
        assert!(own.iter().any(|found| found[..3] == [rule, "error", "config"]), "{own:?}");
    }
}
