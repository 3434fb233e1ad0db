//! Generates the rules page and the JSON report's schema, and keeps them from going stale.

use std::path::Path;
use std::{env, fs};

use super::explain::sections;
use crate::contract::Rule;
use crate::gate::write_atomically;
use crate::model::{Core, Report};

const REWRITE: &str = "UPDATE_DOCS=1 cargo test --workspace --lib generated_docs";

fn page() -> String {
    let mut page = format!(
        "<!-- Generated from harness/check/src/contract/rules by `{REWRITE}`. -->\n\n\
        # Rules\n\n\
        Every finding names one of these rules, and `provider-check explain RULE` prints the same \
        text. [What a finding rests on](findings.md#levels-and-reach) can lower its level.\n"
    );
    page += "\n## Index\n\n| Rule | Level | Rejected by | Fault |\n|---|---|---|---|\n";
    for &rule in Rule::ALL {
        let (level, cores, title) = (rule.level().name(), rejected_by(rule), rule.title());
        page += &format!("| [`{rule}`](#{rule}) | {level} | {cores} | {title} |\n");
    }
    for &rule in Rule::ALL {
        page += &format!("\n## {rule}\n");
        for (heading, body) in sections(rule) {
            page += &format!("\n**{heading}.** {body}\n");
        }
    }
    page
}

fn rejected_by(rule: Rule) -> &'static str {
    match rule.only_in() {
        Some(Core::OpenTofu) => "OpenTofu only",
        Some(Core::Terraform) => "Terraform only",
        None if rule.is_advisory() => "neither core",
        None => "both cores",
    }
}

fn assert_current(file: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file);
    if env::var_os("UPDATE_DOCS").is_some() {
        write_atomically(&path, text.as_bytes()).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap_or_default();
    assert!(stored.lines().eq(text.lines()), "{file} is stale; rewrite it: {REWRITE}");
}

#[test]
fn the_rules_page_is_current() {
    assert_current("docs/rules.md", &page());
}

#[test]
fn the_schema_of_the_json_report_is_current() {
    assert_current("docs/report.schema.json", &super::json::safe(&schemars::schema_for!(Report)));
}
