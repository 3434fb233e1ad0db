//! What release 0.1.0 wrote still opens whole.

use serde_json::Value;

use crate::support::{Project, findings};

const GATE: [&str; 3] =
    ["--baseline=baseline.json", "--type=specimen_{thing,delay,echo}", "--type=shout"];

fn json_in(project: &Project, file: &str) -> Value {
    serde_json::from_str(&project.read(file)).unwrap()
}

#[test]
fn the_findings_of_a_baseline_stay_known_and_keep_their_reasons() {
    let project = Project::of_first_release("specimen");
    let (run, report) = project.check(&GATE);
    let standings: Vec<_> = findings(&report).iter().map(|found| &found["standing"]).collect();
    assert_eq!((run.code, standings), (Some(0), vec![&Value::from("known"); 4]), "{run:?}");

    let with_reasons =
        project.read("baseline.json").replace("\"id\":", "\"reason\":\"mine\",\"id\":");
    project.write("baseline.json", &with_reasons);
    project.check(&[&GATE[..], &["--update-baseline"]].concat());
    let updated = json_in(&project, "baseline.json");
    let entries: Vec<_> = findings(&updated).iter().map(|it| (&it["id"], &it["reason"])).collect();
    assert_eq!(entries.len(), 4, "{updated:#}");
    assert!(
        findings(&report).iter().all(|it| entries.contains(&(&it["id"], &"mine".into()))),
        "{updated:#}"
    );
}

#[test]
fn a_scenarios_snapshot_still_matches() {
    let project = Project::of_first_release("specimen");
    let (run, report) = project.check(&["--scenario=own.hcl", "--snapshots=snapshots"]);
    let is_of_own_scenario = |found: &Value| found["scenario"] != "";
    assert!(
        findings(&report).len() == 2 && findings(&report).iter().all(is_of_own_scenario),
        "{run:?}"
    );
}

#[test]
fn a_types_snapshot_is_condensed_and_then_compared() {
    let (project, file) = (Project::of_first_release("specimen"), "snapshots/function.join.snap");
    let args = ["--type=join", "--cases=0", "--snapshots=snapshots"];
    let (_, report) = project.check(&args);
    let mismatch = findings(&report).iter().find(|it| it["rule"] == "expectation-failed").unwrap();
    assert!(
        mismatch["details"].to_string().contains("\"   function-impure in CallFunction\""),
        "{mismatch:#}"
    );
    project.check(&[&args[..], &["--update-snapshots"]].concat());
    let after = project.read(file);
    assert!(
        after.contains("format 3") && after.contains("\n  function-impure in CallFunction\n"),
        "{after}"
    );
    assert!(findings(&project.check(&args).1).iter().all(|it| it["rule"] != "expectation-failed"));
}

#[test]
fn the_reports_of_shards_merge_with_all_their_findings() {
    let project = Project::of_first_release("specimen");
    let run = project.run(&["merge", "shard-1.json", "shard-2.json", "--report=json=all.json"]);
    assert_eq!(run.code, Some(1), "{run:?}");
    let merged = json_in(&project, "all.json");
    let shards = ["shard-1.json", "shard-2.json"].map(|file| json_in(&project, file));
    assert_eq!(findings(&merged).len(), 3);
    for stored in shards.iter().flat_map(findings) {
        let kept = findings(&merged).iter().find(|it| it["id"] == stored["id"]).unwrap();
        assert!(
            stored.as_object().unwrap().iter().all(|(name, value)| kept[name] == *value),
            "{kept:#}"
        );
    }
}
