//! What is taken from a repository has none of its secrets, and all its other values.

use super::{Repository, read};
use crate::explore::{Example, import_ids, provider_settings};
use crate::play::testing::stage_with;
use crate::scenario::print_scenario;

const SECRET: &str = "secret = \"hunter2hunter2\"";

fn thing(arguments: &str) -> String {
    format!("resource \"specimen_thing\" \"t\" {{\nname = \"a\"\n{arguments}\n}}\n")
}

/// Gives what was read, and the examples as they are played.
fn taken(files: &[(&str, &str)]) -> (Repository, Vec<String>) {
    let (folder, stage) = (tempfile::tempdir().unwrap(), stage_with(""));
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let repository = read(&[folder.path().into()]).unwrap();
    let examples = repository.samples.iter().filter_map(|it| Example::of(&stage, it));
    let played = examples.map(|it| print_scenario(&it.scenario)).collect();
    (repository, played)
}

#[test]
fn a_file_that_an_example_reads_loses_the_secrets_of_its_folder() {
    let example = thing(&format!("{SECRET}\nnote = file(\"init.txt\")"));
    let (_, played) = taken(&[("a.tf", &example), ("init.txt", "./setup hunter2hunter2")]);
    assert!(played[0].contains("./setup ") && !played[0].contains("hunter2"), "{played:?}");
}

#[test]
fn a_provider_block_loses_the_secrets_of_its_folder() {
    let block = |label| format!("provider \"specimen\" {{ label = \"{label}\" }}\n");
    let (repository, _) = taken(&[
        ("a.tf", &thing(SECRET)),
        ("b.tf", &block("ci-hunter2hunter2")),
        ("b.md", &format!("```hcl\n{}```\n", block("hunter2hunter2-ci"))),
        ("c.tf", &block("plain")),
    ]);
    assert_eq!(provider_settings(&stage_with(""), 0, &repository.providers).len(), 1);
}

#[test]
fn an_import_id_with_a_secret_of_its_example_is_left_out() {
    let ids = ["a/hunter2hunter2", "a/plain"];
    let each = |write: &dyn Fn(&str) -> String| ids.map(write).concat();
    let commands = each(&|id| format!("terraform import specimen_thing.t {id}\n"));
    let blocks = each(&|id| format!("import {{\nto = specimen_thing.t\nid = \"{id}\"\n}}\n"));
    let steps =
        each(&|id| format!("{{ResourceName: \"specimen_thing.t\", ImportStateId: {id:?}}},"));
    let example = thing(SECRET);
    let test =
        format!("package a\nfunc TestA() {{ run([]Step{{ {{Config: `{example}`}}, {steps} }}) }}");
    let page = format!("```hcl\n{example}```\n\n{commands}");
    for files in [
        &[("a.tf", &*example), ("import.sh", &commands)][..],
        &[("a.tf", &example), ("b.tf", &blocks)],
        &[("a_test.go", &test)],
        &[("a.md", &page)],
        &[("a.tf", &example), ("a.md", &commands)],
        &[("a_test.go", &test), ("import.sh", &commands)],
        &[("a.md", &format!("```hcl\n{example}```\n")), ("import.sh", &commands)],
    ] {
        let found = &taken(files).0.import_ids["specimen_thing"];
        assert_eq!(found.ids.len(), 2, "{files:?}");
        assert_eq!(import_ids(&stage_with(""), found), ["a/plain"], "{files:?}");
    }
}

#[test]
fn an_import_id_with_a_secret_of_a_test_that_is_not_chosen_is_left_out() {
    let test = |number: usize| {
        let example = thing(&format!("secret = \"Bearer hunter2hunter{number}\""));
        format!("func Test{number}() {{ run([]Step{{ {{Config: `{example}`}} }}) }}\n")
    };
    let tests = String::from_iter((10..40).map(test));
    let ids = ["a/hunter2hunter10", "a/hunter2hunter39", "a/plain"];
    let commands = ids.map(|id| format!("terraform import specimen_thing.t {id}\n")).concat();
    let (repository, played) =
        taken(&[("a_test.go", &format!("package a\n{tests}")), ("import.sh", &commands)]);
    assert!(played.len() < 30);
    assert_eq!(import_ids(&stage_with(""), &repository.import_ids["specimen_thing"]), ["a/plain"]);
}

#[test]
fn an_import_id_with_a_secret_of_a_late_step_or_with_a_random_part_is_left_out() {
    let step = |arguments: &str| format!("{{Config: `{}`}},", thing(arguments));
    let early = String::from_iter((0..6).map(|size| step(&format!("size = {size}"))));
    let long = format!("func TestA() {{ run([]Step{{ {early} {} }}) }}", step(SECRET));
    let import = |id| format!("{{ResourceName: \"specimen_thing.t\", ImportStateId: {id}}},");
    let steps = step("secret = \"` + word + `\"")
        + &["\"a/\" + word", "\"a/hunter2hunter2\"", "\"a/\" + name"].map(import).concat();
    let random = "name := random()\nword := \"opensesame-\" + random()";
    let test = format!("package a\n{long}\nfunc TestB() {{\n{random}\nrun([]Step{{ {steps} }}) }}");
    let found = &taken(&[("a_test.go", &test)]).0.import_ids["specimen_thing"];
    let kept = import_ids(&stage_with(""), found);
    assert_eq!(found.ids.len(), 3);
    assert!(matches!(&kept[..], [id] if id.starts_with("a/example")), "{kept:?}");
}

#[test]
fn an_overlong_import_id_is_left_out() {
    let ids = ["a".repeat(4097), "b".repeat(4096)];
    let commands = ids.each_ref().map(|id| format!("terraform import specimen_thing.t {id}\n"));
    let (repository, _) = taken(&[("import.sh", &commands.concat())]);
    assert_eq!(repository.import_ids["specimen_thing"].ids, ids[1..]);
}

#[test]
fn a_value_stays_where_another_block_of_its_page_has_a_secret() {
    // Both values take the same bytes of their blocks.
    let blocks = [SECRET, "note   = \"ordinary words\""];
    let page = blocks.map(|it| format!("```hcl\n{}```\n\n", thing(it))).concat();
    let (_, played) = taken(&[("a.md", &page)]);
    assert!(played[1].contains("ordinary words"), "{played:?}");
}

#[test]
fn a_dummy_password_is_replaced_only_as_the_password() {
    let (_, played) = taken(&[("a.tf", &thing("secret = \"password\"\nnote = \"by-password\""))]);
    assert!(played[0].contains("by-password") && !played[0].contains("\"password"), "{played:?}");
}
