//! The tool sends what core sends: to the same processes, in the same order, byte for byte.

use prost_reflect::{DynamicMessage, Value};
use similar::TextDiff;

use crate::cli_alone::{LOG, REQUIRED_PROVIDERS, passes};
use crate::corpus::Core;
use crate::planted::plaintext_project;
use crate::request_log::{Request, by_process, check_logged};
use crate::support::findings;

const PROVIDER: &str = "provider \"specimen\" { label = \"east\" }\n";
const SCHEMA_CALLS: [&str; 2] = ["GetProviderSchema", "GetResourceIdentitySchemas"];

enum Step {
    Apply(String),
    /// An apply that only destroys, after which the tool has nothing to plan again.
    Remove(String),
    Destroy(String),
    Import(String, String),
}

fn thing(name: &str, more: &str) -> String {
    format!(
        r#"resource "specimen_thing" "t" {{
  name     = "{name}"
  size     = 1.5
  secret   = "hunter2"
  token_wo = "write only"
  aliases  = ["b", null, "a"]
  zones    = ["b", "a"]
  tags     = {{ team = "é" }}
  disks    = [{{ size = 1 }}, {{}}]
  rule {{ port = 80 }}
  mount {{ path = "/b" }}
  mount {{ path = "/a" }}
  route "home" {{ target = "here" }}
  {more}
}}
"#
    )
}

fn is_compared(core: Core, field: &str) -> bool {
    match core {
        Core::OpenTofu => !field.ends_with("identity"),
        Core::Terraform => !["terraform_version", "deferral_allowed"].contains(&field),
    }
}

/// A line for each field that is set.
fn fields(core: Core, message: &DynamicMessage, path: &str) -> String {
    let compared = message.fields().filter(|(field, _)| is_compared(core, field.name()));
    let lines = compared.map(|(field, value)| {
        let path = format!("{path}.{}", field.name());
        match value {
            Value::Message(inner) => fields(core, inner, &path),
            Value::Bytes(bytes) if core == Core::Terraform && field.name() == "json" => {
                let json: serde_json::Value = serde_json::from_slice(bytes).unwrap();
                format!("    {path} = {json}\n")
            }
            Value::Bytes(bytes) => format!("    {path} = {}\n", bytes.escape_ascii()),
            other => format!("    {path} = {other:?}\n"),
        }
    });
    lines.collect()
}

/// The text of each process, but for those that only give the schema.
fn processes(core: Core, log: &str) -> Vec<String> {
    let text =
        |request: &Request| format!("  {}\n{}", request.method, fields(core, &request.message, ""));
    let works = |requests: &&Vec<Request>| {
        requests.iter().any(|request| !SCHEMA_CALLS.contains(&request.method.as_str()))
    };
    by_process(log, 6).iter().filter(works).map(|all| all.iter().map(text).collect()).collect()
}

fn log_of_the_tool(steps: &[Step]) -> String {
    let written = steps.iter().map(|step| match step {
        Step::Apply(config) | Step::Remove(config) => format!("apply {{\n{config}}}\n"),
        Step::Destroy(_) => "destroy {}\n".to_owned(),
        Step::Import(id, config) => format!("import {{\nid = {id:?}\n{config}}}\n"),
    });
    let written: String = written.collect();
    let project = plaintext_project("", 6);
    project.write("s.hcl", &format!("{PROVIDER}scenario \"s\" {{\nrestarts = true\n{written}}}\n"));
    let (run, report, log) = check_logged(&project, &["--scenario", "s.hcl"]);
    assert_eq!((run.code, findings(&report)), (Some(0), &[][..]), "{}{}", run.stdout, run.stderr);
    log
}

fn sent_by(core: Core, steps: &[Step]) -> Vec<String> {
    let project = plaintext_project("", 6);
    let run = |config: &str, command| {
        project.write(LOG, "");
        let config = format!("{REQUIRED_PROVIDERS}{PROVIDER}{config}");
        passes(core, &project, "", &config, command).unwrap_or_else(|why| panic!("{why}"));
        processes(core, &project.read(LOG))
    };
    let sent = steps.iter().flat_map(|step| match step {
        // The tool's plan after an apply has no validate phase.
        Step::Apply(config) => [run(config, "apply"), run(config, "plan").split_off(1)].concat(),
        Step::Remove(config) => run(config, "apply"),
        Step::Destroy(config) => run(config, "destroy"),
        Step::Import(id, config) => {
            run(&format!("{config}import {{\nto = specimen_thing.t\nid = {id:?}\n}}\n"), "plan")
        }
    });
    sent.collect()
}

/// `clean_up` is how many processes the tool then takes to destroy what the steps leave.
fn assert_same(steps: &[Step], clean_up: usize) {
    let log = log_of_the_tool(steps);
    for core in Core::BOTH {
        let (theirs, mut ours) = (sent_by(core, steps), processes(core, &log));
        assert!(theirs.len() >= 2 * steps.len(), "{theirs:#?}");
        ours.truncate(ours.len() - clean_up);
        let text =
            |all: Vec<String>| all.iter().flat_map(|it| ["process\n", it]).collect::<String>();
        let (theirs, ours) = (text(theirs), text(ours));
        let diff = TextDiff::from_lines(&theirs, &ours);
        assert!(
            theirs == ours,
            "{}",
            diff.unified_diff().context_radius(30).header(core.name(), "ours")
        );
    }
}

#[test]
fn for_create_and_update() {
    assert_same(&[Step::Apply(thing("one", "")), Step::Apply(thing("one", "note = \"new\""))], 2);
}

#[test]
fn for_replace() {
    assert_same(&[Step::Apply(thing("one", "")), Step::Apply(thing("two", ""))], 2);
}

#[test]
fn for_replace_that_creates_first() {
    let lifecycle = "lifecycle { create_before_destroy = true }";
    assert_same(&[Step::Apply(thing("one", lifecycle)), Step::Apply(thing("two", lifecycle))], 2);
}

#[test]
fn for_destroy() {
    assert_same(&[Step::Apply(thing("one", "")), Step::Destroy(thing("one", ""))], 0);
}

#[test]
fn for_a_block_that_is_taken_out() {
    let other = "resource \"specimen_record\" \"r\" {\ncount = 0\nname = \"r\"\n}\n";
    assert_same(&[Step::Apply(thing("one", "")), Step::Remove(other.to_owned())], 0);
}

#[test]
fn for_import() {
    let project = plaintext_project("", 6);
    let config = thing("one", "");
    passes(Core::OpenTofu, &project, "", &format!("{REQUIRED_PROVIDERS}{config}"), "apply")
        .unwrap();
    let state: serde_json::Value =
        serde_json::from_str(&project.read("terraform.tfstate")).unwrap();
    let id = state["resources"][0]["instances"][0]["attributes"]["id"].as_str().unwrap();
    // The log takes `--allow-port`, under which an imported object is not destroyed.
    assert_same(&[Step::Import(id.to_owned(), config)], 0);
}
