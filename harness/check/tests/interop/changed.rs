//! `--changed`, against builds of the Go providers with one line edited.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::go_provider::GoProvider;
use crate::support::findings;

const CHANGED: [&str; 3] = ["--against=old", "--changed", "--cases=0"];

/// The provider as it is, with an old release in which a text of this file was another.
fn edited(name: &'static str, file: &str, from: &str, to: &str) -> GoProvider {
    let provider = GoProvider::new(name, "");
    let module =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../interop").canonicalize().unwrap();
    let (project, text) = (&provider.project, std::fs::read_to_string(module.join(file)).unwrap());
    assert!(text.contains(from), "{file} lacks {from}");
    project.write("edited.go", &text.replacen(from, to, 1));
    let overlay =
        json!({ "Replace": { module.join(file).to_str().unwrap(): project.path("edited.go") } });
    project.write("overlay.json", &overlay.to_string());
    let mut build = Command::new("go");
    build.args(["build", "-ldflags=-s -w", "-overlay"]).arg(project.path("overlay.json"));
    build.arg("-o").arg(project.path(format!("old/terraform-provider-{name}")));
    assert!(build.arg(format!("./{name}")).current_dir(module).status().unwrap().success());
    provider
}

/// Without the provider's prefix.
fn played(report: &Value) -> Vec<&str> {
    let rows = report["coverage"].as_array().unwrap().iter();
    rows.map(|row| row["type"].as_str().unwrap().split_once('_').unwrap().1).collect()
}

fn assert_plays(name: &'static str, (file, from, to): (&str, &str, &str), expected: &[&str]) {
    let (run, report) = edited(name, file, from, to).check(&CHANGED);
    assert_eq!(
        (run.code, played(&report)),
        (Some(0), expected.to_vec()),
        "{file}: {}",
        report["notes"]
    );
}

#[test]
fn a_change_to_one_resource_plays_that_one() {
    // The first keeps the length of a text, and the second isn't in the schema that core gets.
    assert_plays(
        "framework",
        ("framework/item.go", "not delete the item", "not remove the item"),
        &["item"],
    );
    assert_plays(
        "sdkv2",
        (
            "sdkv2/note.go",
            "ForceNew: true",
            "ForceNew: true, StateFunc: func(any) string { return \"\" }",
        ),
        &["note"],
    );
}

#[test]
fn a_change_to_a_helper_plays_all_its_users() {
    assert_plays(
        "sdkv2",
        ("items/client.go", "json:\"name\"", "json:\"nome\""),
        &["item", "member"],
    );
    assert_plays(
        "framework",
        ("items/client.go", "http.MethodDelete, \"/\"", "http.MethodPatch, \"/\""),
        &["item"],
    );
}

#[test]
fn types_that_one_piece_of_code_builds_are_played_together() {
    let edit = |from| ("tiny/operations.go", from, "another text");
    assert_plays("tiny", edit("update second"), &["first", "second"]);
    assert_plays("tiny", edit("update right"), &["left", "right"]);
}

#[test]
fn a_change_to_the_configuration_plays_every_type() {
    let edit = ("sdkv2/provider.go", "data.Get(\"client_id\")", "data.Get(\"endpoint\")");
    assert_plays("sdkv2", edit, &["item", "member", "note", "project", "webhook"]);
}

#[test]
fn lines_that_only_move_play_nothing_and_leave_the_gate_as_it_is() {
    let provider =
        edited("sdkv2", "sdkv2/note.go", "var notesSaved int", "\n\n// Moved.\nvar notesSaved int");
    provider.make("exit-on-error");
    let gate = ["--baseline=b.json", "--snapshots=kept", "--type=sdkv2_note", "--cases=20"];
    let update = ["--update-baseline", "--update-snapshots"];
    let (_, whole) = provider.check(&[&gate[..], &update].concat());
    let stored = || ["b.json", "kept/resource.sdkv2_note.snap"].map(|it| provider.project.read(it));
    let before = stored();
    assert!(!findings(&whole).is_empty());
    for more in [&[][..], &update] {
        let (run, report) = provider.check(&[&CHANGED[..], &gate[..2], more].concat());
        assert_eq!(
            (run.code, played(&report).len(), &report["fixed"]),
            (Some(0), 0, &json!([])),
            "{run:?}"
        );
        assert_eq!(report["scope"]["unchanged"]["resource"].as_array().unwrap().len(), 5);
        assert_eq!(stored(), before);
    }
}
