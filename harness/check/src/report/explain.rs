//! The `explain` command.

use super::finding::only_in;
use super::text;
use crate::contract::Rule;

/// Lists all rules or describes one. The error is a message that suggests the nearest ids.
pub fn explain(id: Option<&str>) -> Result<String, String> {
    let Some(id) = id else { return Ok(list()) };
    let tidied = id.trim().to_lowercase().replace('_', "-");
    Rule::from_id(&tidied).map(describe).ok_or_else(|| {
        let remedy = match nearest(&tidied).as_slice() {
            [] => "`provider-check explain` lists them all".to_owned(),
            ids => format!("did you mean `{}`?", ids.join("` or `")),
        };
        format!("there is no rule `{}`; {remedy}", text::line(id))
    })
}

fn list() -> String {
    let width = Rule::ALL.iter().map(|rule| rule.id().len()).max().unwrap_or(0);
    let row = |rule: &Rule| {
        format!("{:width$}  {:7}  {}\n", rule.id(), rule.level().name(), rule.title())
    };
    Rule::ALL.iter().map(row).collect::<String>()
        + "\nFor more about one of them: provider-check explain RULE\n"
}

fn describe(rule: Rule) -> String {
    let mut page = format!("{}[{}]: {}\n", rule.level().name(), rule.id(), rule.title());
    for (heading, body) in sections(rule) {
        page += &format!("\n{heading}\n{}", text::hanging("  ", &text::wrap(body).join("\n")));
    }
    if let Some(core) = rule.only_in() {
        page += &format!("\nnote: {}\n", only_in(core));
    }
    page
}

pub fn sections(rule: Rule) -> [(&'static str, &'static str); 3] {
    [
        ("Why it matters", rule.why()),
        ("What a user sees", rule.user_sees()),
        ("How to fix it", rule.fix()),
    ]
}

/// The id that `given` is a typo of, or else a few that contain it.
fn nearest(given: &str) -> Vec<&'static str> {
    let ids = Rule::ALL.iter().map(|rule| rule.id());
    match ids.clone().map(|id| (strsim::damerau_levenshtein(given, id), id)).min() {
        Some((distance, id)) if distance <= (given.len() / 3).max(2) => vec![id],
        _ => ids.filter(|id| given.len() > 2 && id.contains(given)).take(3).collect(),
    }
}
