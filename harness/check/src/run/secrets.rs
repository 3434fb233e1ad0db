//! Keeps the user's secrets out of the report, and out of the error that ends a run.

use super::error::RunError;
use crate::api::Masker;
use crate::model::secrets::signs;
use crate::model::{Finding, MIN_DISTINCT_LENGTH, Redactor, Report};
use crate::scenario::Settings;

/// A variable with one of these in its name holds a secret.
const SECRET_WORDS: [&str; 8] =
    ["KEY", "SECRET", "TOKEN", "PASS", "CREDENTIAL", "AUTH", "COOKIE", "PRIVATE"];

/// As in `SKIP_CREDENTIALS_CHECK=1`. To mask these would spoil messages and reproducers.
const SWITCHES: [&str; 4] = ["0", "1", "false", "true"];

/// Knows the settings' patterns and `api` block, and the variables that the provider gets.
pub fn in_env(settings: &Settings, live: bool) -> Redactor {
    let mut redactor = Redactor::new(&settings.redactions);
    settings.env.iter().for_each(|(name, value)| learn_variable(&mut redactor, name, value));
    let mut masker = Masker { redactor };
    settings.api.iter().for_each(|script| masker.learn_script(script));
    let mut redactor = masker.redactor;
    // Among all of a user's own variables, a short value is no secret.
    for (name, value) in std::env::vars_os().filter(|_| live) {
        if value.len() >= MIN_DISTINCT_LENGTH && name != "PWD" {
            learn_variable(&mut redactor, &name.to_string_lossy(), &value.to_string_lossy());
        }
    }
    redactor
}

fn learn_variable(redactor: &mut Redactor, name: &str, value: &str) {
    let is_switch = SWITCHES.iter().any(|switch| value.eq_ignore_ascii_case(switch));
    let has_word = SECRET_WORDS.iter().any(|word| name.to_uppercase().contains(word));
    if !is_switch && (has_word || signs::is_secret_name(name)) {
        redactor.add(value);
    }
    redactor.learn_from_setting(value);
}

/// All of a finding's text that is the user's or the provider's.
pub fn texts_of(finding: &mut Finding) -> impl Iterator<Item = &mut String> {
    let Finding { message, details, user_sees, requests, scenario, excerpt, .. } = finding;
    let places = finding.occurrences.iter_mut().chain(&mut finding.new_occurrences);
    [message, scenario]
        .into_iter()
        .chain(details.iter_mut().chain(requests).chain(user_sees))
        .chain(excerpt.as_mut().map(|excerpt| &mut excerpt.text))
        .chain(places.filter_map(|place| place.path.as_mut()).chain(&mut finding.path).filter(
            // Only a key can be a secret, and a baseline knows a place by its names.
            |path| path.contains('"'),
        ))
}

/// Every report and message is made from these two. The player masks what it sees, but a
/// provider also speaks while it starts.
pub fn remove(report: &mut Report, error: Option<&mut RunError>, redactor: &Redactor) {
    let mut texts: Vec<&mut String> =
        report.notes.iter_mut().chain(&mut report.made_up_settings).collect();
    texts.extend(report.findings.iter_mut().flat_map(texts_of));
    for row in &mut report.coverage {
        texts.extend(row.attributes.iter_mut().filter_map(|it| it.blocked_by.as_mut()));
        texts.extend(row.blocked_by.iter_mut().chain(&mut row.advice));
    }
    match error {
        Some(RunError::Other { message, help }) => texts.extend(help.iter_mut().chain([message])),
        Some(RunError::Source(error)) => error.conceal(redactor),
        _ => {}
    }
    texts.into_iter().for_each(|text| *text = redactor.conceal(text));
}
