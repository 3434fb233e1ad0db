//! The lines that `--report lcov` gives, against Go's own coverage and on other kinds of build.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};

use crate::corpus;
use crate::go_provider::GoProvider;
use crate::mock_api::MockApi;
use crate::support::{Project, findings};

const LCOV: [&str; 2] = ["--report", "lcov=lines.info"];

type Reached = BTreeMap<(String, u32), bool>;

fn lcov(project: &Project) -> Reached {
    let (text, mut file, mut all) = (project.read("lines.info"), "", Reached::new());
    for line in text.lines() {
        file = line.strip_prefix("SF:").unwrap_or(file);
        if let Some((number, hits)) = line.strip_prefix("DA:").and_then(|it| it.split_once(',')) {
            all.insert((file.to_owned(), number.parse().unwrap()), hits != "0");
        }
    }
    all
}

/// A line counts as reached if any block that it has a part in ran.
fn go_cover(project: &Project) -> Reached {
    let mut convert = Command::new("go");
    convert.args(["tool", "covdata", "textfmt", "-i=.", "-o=cover.txt"]);
    assert!(convert.current_dir(project.path("")).status().unwrap().success());
    let mut all = Reached::new();
    for block in project.read("cover.txt").lines().skip(1) {
        let (file, rest) =
            block.trim_start_matches("provider-check/interop/").split_once(':').unwrap();
        let numbers = Vec::from_iter(rest.split(['.', ',', ' ']).map(|it| it.parse().unwrap()));
        for line in numbers[0]..=numbers[2] {
            *all.entry((file.to_owned(), line)).or_default() |= numbers[5] > 0;
        }
    }
    all
}

/// Outside the sandbox, since a cover build writes its counts to a folder.
fn play_live(build: &'static str, args: &[&str]) -> GoProvider {
    let (provider, api) = (GoProvider::new(build, ""), MockApi::start(&[]));
    let (name, port, folder) = (provider.name, api.port, provider.project.path(""));
    provider.project.write("provider-check.hcl", &format!("env = {{ GOCOVERDIR = {folder:?} }}\n"));
    let text = format!(
        r#"provider "{name}" {{
          endpoint      = "http://127.0.0.1:{port}"
          client_id     = "a"
          client_secret = "b"
        }}
        scenario "notes" {{
          apply {{
            resource "{name}_note" "a" {{ title = "a" }}
          }}
          apply {{
            resource "{name}_note" "a" {{
              title  = "b"
              author = "c"
            }}
          }}
        }}
        scenario "a refused log-in" {{
          apply {{
            resource "{name}_project" "a" {{ name = "a" }}
            expect {{ error = "." }}
          }}
        }}"#
    );
    provider.project.write("own.hcl", &text);
    let (run, _) = provider.check(&[&["--scenario", "own.hcl", "--live"], args].concat());
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    provider
}

#[test]
fn they_agree_with_a_cover_build() {
    for (build, cover) in [("sdkv2", "sdkv2-cover"), ("framework", "framework-cover")] {
        let ours = lcov(&play_live(build, &LCOV).project);
        let theirs = go_cover(&play_live(cover, &[]).project);
        let shared = Vec::from_iter(ours.iter().filter(|(at, _)| theirs.contains_key(at)));
        let differing = Vec::from_iter(shared.iter().filter(|(at, seen)| theirs[at] != **seen));
        eprintln!("{build}: {} of {} lines differ: {differing:?}", differing.len(), shared.len());
        assert!(shared.len() * 10 > ours.len() * 9 && shared.iter().any(|(_, seen)| **seen));
        assert!(differing.len() * 100 <= shared.len() * 3);
    }
}

#[test]
fn measuring_changes_no_finding_and_no_coverage() {
    let provider = GoProvider::new("sdkv2", "update-derefs-nil,delete-without-context");
    let types = ["--type=*_project", "--type=*_webhook"];
    let (_, plain) = provider.check(&[&types[..], &["--no-lines"]].concat());
    let (run, measured) =
        provider.check(&[&types[..], &LCOV, &["--report", "html=a.html"]].concat());
    let outline = |report: &Value| {
        let found =
            findings(report).iter().map(|it| json!([it["id"], it["level"], it["location"]]));
        let rows = report["coverage"].as_array().unwrap().iter();
        Vec::from_iter(found.chain(rows.map(|row| row["operations"].clone())))
    };
    assert_eq!((findings(&plain).len(), outline(&measured)), (2, outline(&plain)));

    let lines = lcov(&provider.project);
    let reached = lines.values().filter(|seen| **seen).count();
    assert_eq!(plain["stats"]["lines"], Value::Null);
    assert_eq!(measured["stats"]["lines"], json!({ "reached": reached, "total": lines.len() }));
    assert!(run.stderr.contains(&format!("{reached} of the provider's")), "{}", run.stderr);
    let page = provider.project.read("a.html");
    assert!(provider.project.read("lines.info").contains("FNDA:0,main.upgradeHeading\n"));
    assert!(
        page.contains("<code>main.upgradeHeading</code>")
            && !page.contains("<code>main.provider</code>")
    );
}

#[test]
fn merged_shards_have_the_lines_of_both() {
    let provider = GoProvider::new("sdkv2", "");
    let [first, second] = [1, 2].map(|index| {
        let (shard, json) = (format!("--shard={index}/2"), format!("--report=json={index}.json"));
        provider.check(&[&LCOV[..], &["--no-apply", "--cases=0", &shard, &json]].concat());
        lcov(&provider.project)
    });
    provider.project.run(&["merge", "1.json", "2.json", LCOV[0], LCOV[1]]);
    let both = Reached::from_iter(first.iter().map(|(at, seen)| (at.clone(), *seen || second[at])));
    assert_ne!(first, second);
    assert_eq!(lcov(&provider.project), both);
}

#[test]
fn released_binaries_of_old_and_new_go_are_measured() {
    for version in ["3.1.0", "3.4.1", "3.9.0"] {
        let (project, random) = (Project::new("", 6), corpus::provider("random", version));
        project.run(&[
            random.to_str().unwrap(),
            "--type=random_pet",
            "--cases=0",
            LCOV[0],
            LCOV[1],
        ]);
        let lines = lcov(&project);
        let share = |name: &str| {
            let of_file =
                Vec::from_iter(lines.iter().filter(|((file, _), _)| file.ends_with(name)));
            of_file.iter().filter(|(_, seen)| **seen).count() * 100 / of_file.len()
        };
        assert!(share("/resource_pet.go") > share("/resource_shuffle.go"), "{version}");
        assert_eq!(
            lines.iter().find(|((file, _), _)| file == "main.go").map(|it| it.1),
            Some(&true)
        );
    }
}

#[test]
fn a_provider_in_another_language_is_checked_without() {
    let project = Project::new("", 6);
    let run = project.run(&["demo", "--cases=0", LCOV[0], LCOV[1]]);
    assert_eq!(run.stdout.matches("No lines were measured, since").count(), 1, "{run:?}");
    assert_eq!(project.read("lines.info"), "");
}
