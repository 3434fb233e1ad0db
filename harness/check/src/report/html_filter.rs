//! The page's filter by type, rule and level. Without scripts it stays hidden.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use super::text::html_line;
use crate::model::{Finding, Report};

pub const SCRIPT: &str = include_str!("page.js");

/// Lets that script run, and no other.
pub fn policy() -> String {
    let digest = BASE64_STANDARD.encode(Sha256::digest(SCRIPT));
    format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'")
}

/// What the filter goes by.
pub fn attributes(finding: &Finding) -> String {
    let names = finding.occurrences.iter().map(|it| &it.type_name).chain([&finding.type_name]);
    let names =
        Vec::from_iter(BTreeSet::from_iter(names).into_iter().map(|it| html_line(it))).join(" ");
    format!(
        "data-types=\"{names}\" data-rule=\"{}\" data-level=\"{}\"",
        html_line(&finding.rule),
        finding.level.name()
    )
}

pub fn form(report: &Report) -> String {
    let options = |of: fn(&Finding) -> &str| {
        let all = BTreeSet::from_iter(report.findings.iter().map(of));
        String::from_iter(all.into_iter().map(|it| format!("<option>{}</option>", html_line(it))))
    };
    let select = |name: &str, options: String| {
        format!(
            "<select name=\"{name}\" aria-label=\"{name}\"><option value=\"\">any {name}</option>{options}</select>"
        )
    };
    format!(
        "<form hidden><input name=\"type\" type=\"search\" list=\"types\" placeholder=\"any type\" aria-label=\"type\">\n\
         <datalist id=\"types\">{}</datalist>\n{}\n{}\n<output></output></form>\n",
        options(|it| &it.type_name),
        select("rule", options(|it| &it.rule)),
        select("level", options(|it| it.level.name())),
    )
}
