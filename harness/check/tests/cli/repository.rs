//! `--examples` on all that a repository has.

use serde_json::{Value, json};

use crate::support::{Project, findings};

const IDLE: [&str; 4] = ["--examples", ".", "--scenario", "idle.hcl"];

fn project(faults: &str) -> Project {
    let project = Project::new(faults, 6);
    project.write("idle.hcl", "scenario \"nothing\" {\n  plan {}\n}\n");
    project
}

fn reached(report: &Value) -> Vec<String> {
    let rows = report["coverage"].as_array().unwrap().iter();
    rows.map(|row| format!("{} {}", row["type"], row["reached"]).replace('"', "")).collect()
}

const TEST: &str = r#"package provider

func config(name string, size int) string {
	return fmt.Sprintf(`
resource "specimen_thing" "t" {
  name   = %q
  size   = %d
  secret = "hunter2hunter2"
}`, name, size)
}

func TestThing(t *testing.T) {
	name := acctest.RandString(8)
	resource.Test(t, resource.TestCase{Steps: []resource.TestStep{
		{Config: config(name, 7)},
		{Config: config(name, 4711)},
	}})
}
"#;

#[test]
fn the_steps_of_a_test_are_played_as_one_history() {
    let project = project("");
    project.write("provider/thing_test.go", TEST);
    let (run, report) = project.check(&["--examples=.", "--type=specimen_thing", "--cases=0"]);
    assert_eq!(run.code, Some(0), "{run:?}");
    assert!(report["notes"].to_string().contains("1 of the 1 in tests"), "{}", report["notes"]);
    assert_eq!(project.check(&IDLE).1["coverage"][0]["operations"]["update"], "applied");
}

#[test]
fn a_secret_of_a_test_or_a_provider_block_shows_nowhere() {
    let project = project("provider-crashed");
    project.write("thing_test.go", TEST);
    project.write(
        "provider.tf",
        "provider \"specimen\" {\n  label = \"https://u:hunter2hunter2@a.test\"\n}\n",
    );
    let again = TEST.replace("size   = %d", "size   = %d\n  note = \"a/hunter2hunter2\"");
    project.write("other/thing_test.go", &again);
    project
        .write("other/a.tf", "provider \"specimen\" { label = sensitive(\"hunter2-marked\") }\n");
    project.write(
        "third/a.tf",
        "provider \"specimen\" {\n  token = \"hunter2-token\"\n  label = \"ci/hunter2-token\"\n}\n",
    );
    let (run, report) =
        project.check(&["--examples=.", "--type=specimen", "--type=specimen_thing", "--cases=0"]);
    assert_eq!(run.code, Some(1), "{run:?}");
    assert!(!format!("{run:?}{report}").contains("hunter2"), "{run:?}");
}

#[test]
fn pages_json_and_functions_are_played_and_a_stub_is_not() {
    let project = project("");
    let page = "# A\n\n```hcl\nresource \"specimen_record\" \"r\" { name = \"a\" }\n```\n\n\
        ```terraform\noutput \"o\" { value = provider::specimen::shout(\"a\") }\n```\n\n\
        ```terraform\nimport {\n  to = specimen_delay.d\n  id = \"a\"\n}\nresource \"specimen_delay\" \"d\" {}\n```\n";
    project.write("docs/a.md", page);
    let thing = json!({ "name": "${var.name}", "//": "a comment", "rule": [{ "port": 80 }] });
    let variable = json!({ "name": { "type": "string", "default": "a" } });
    let file = json!({ "resource": { "specimen_thing": { "t": thing } }, "variable": variable });
    project.write("examples/main.tf.json", &file.to_string());
    let (run, report) = project.check(&IDLE);
    assert_eq!((run.code, findings(&report).len()), (Some(0), 0), "{run:?}");
    assert_eq!(
        reached(&report),
        ["specimen_record applied", "specimen_thing applied", "shout applied"]
    );
    assert_eq!(report["notes"].to_string().matches("In the examples").count(), 0, "{run:?}");
}

#[test]
fn documentation_that_is_rejected_is_a_warning_at_its_line() {
    let project = project("");
    let page = |body: &str| {
        format!("# A\n\n```hcl\nresource \"specimen_delay\" \"d\" {{\n{body}\n}}\n```\n")
    };
    project.write("docs/good.md", &page("duration = var.any"));
    project.write("docs/provider.md", &page("\nduration = \"soon\""));
    project.write("docs/core.md", &page("duration = \"1s\"\nlength = 1"));
    project.write("docs/elided.md", &page("# ..."));
    project.write("docs/guides/upgrade.md", &page("time = 1"));
    project.write("record.tf", "resource \"specimen_record\" \"r\" { name = \"a\" }\n");
    let (run, report) = project.check(&IDLE);
    let found = |it: &Value| json!([it["rule"], it["level"], it["location"]]);
    let mut all = Vec::from_iter(findings(&report).iter().map(found));
    all.sort_by_key(Value::to_string);
    let expected = ["docs/core.md:6", "docs/provider.md:6"]
        .map(|at| json!(["example-rejected", "warning", at]));
    assert_eq!((run.code, &all[..]), (Some(0), &expected[..]), "{run:?}");

    let gate = [&IDLE[..], &["--baseline=b.json", "--fail-on=warning"]].concat();
    project.check(&[&gate[..], &["--update-baseline"]].concat());
    let accepted = project.read("b.json");
    project.check(&[&gate[..], &["--update-baseline", "--type=specimen_record"]].concat());
    assert_eq!(project.read("b.json"), accepted);
    project.write("docs/provider.md", &page("duration = \"1ms\""));
    let (run, report) = project.check(&gate);
    assert_eq!((run.code, &report["fixed"][0]["path"]), (Some(0), &json!("duration")), "{run:?}");
}

#[test]
fn an_odd_file_is_named_once_and_stops_nothing() {
    let project = project("");
    project.write("good_test.go", TEST);
    project.write("open_test.go", "package a\n\nvar a = `resource");
    project.write("a.tf.json", "{\n\"resource\": ,}");
    project
        .write("a.md", "```hcl\nresource \"a\" \"b\" {\n```\n\n```hcl\ndata \"a\" \"b\" {\n```\n");
    std::fs::write(project.path("latin.md"), b"\ncaf\xe9").unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(project.path("pipe.tf"))
            .status()
            .unwrap()
            .success()
    );
    let (run, report) = project.check(&IDLE);
    assert_eq!(
        (run.code, reached(&report)),
        (Some(0), vec!["specimen_thing applied".into()]),
        "{run:?}"
    );
    let notes = report["notes"].to_string();
    for place in ["open_test.go:3:", "a.tf.json:2:", "a.md:2:", "latin.md:2:", "pipe.tf "] {
        let file = place.split([':', ' ']).next().unwrap();
        assert!(notes.contains(place) && notes.matches(file).count() == 1, "{place}: {notes}");
    }
}
