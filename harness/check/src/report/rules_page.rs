//! Generates docs/rules.md from the registry, and keeps it from going stale.

use std::path::Path;
use std::{env, fs};

use super::explain::sections;
use super::finding::in_plain_words;
use crate::contract::Rule;
use crate::gate::write_atomically;
use crate::model::{Core, Reach};

const REWRITE: &str = "UPDATE_DOCS=1 cargo test --workspace --lib rules_page";

fn page() -> String {
    let mut page = format!(
        "<!-- Generated from harness/check/src/contract/rules by `{REWRITE}`. -->\n\n\
        # Rules\n\n\
        Every finding names one of these rules. `provider-check explain RULE` prints the same \
        text.\n\n\
        ## Levels\n\n\
        An error is something that a real user can hit, and whatever is doubtful is a warning. \
        A finding has its rule's level, but is lowered to a warning when core only logs the fault \
        (as it does for the legacy SDK), when it does not happen again on replay, or when its \
        reach allows no more:\n\n\
        | Reach | What it takes | Highest level |\n|---|---|---|\n"
    );
    for reach in Reach::ALL {
        let (input, level) = (in_plain_words(reach), reach.highest_level().name());
        page += &format!("| `{}` | {input} | {level} |\n", reach.name());
    }
    page += "\n## Index\n\n| Rule | Level | Rejected by | Fault |\n|---|---|---|---|\n";
    for &rule in Rule::ALL {
        let (level, cores, title) = (rule.level().name(), rejected_by(rule), rule.title());
        page += &format!("| [`{rule}`](#{rule}) | {level} | {cores} | {title} |\n");
    }
    for &rule in Rule::ALL {
        page += &format!("\n## {rule}\n\n{}.\n", rule.title());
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

#[test]
fn the_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/rules.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        write_atomically(&path, page().as_bytes()).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap_or_default();
    assert!(stored.lines().eq(page().lines()), "docs/rules.md is stale; rewrite it: {REWRITE}");
}
