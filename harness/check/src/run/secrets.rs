//! Keeps the user's secrets out of the report, and out of the error that ends a run.

use super::RunError;
use crate::model::Report;
use crate::play::Redactor;
use crate::scenario::Settings;

/// A variable with one of these in its name holds a secret.
const SECRET_WORDS: [&str; 8] =
    ["KEY", "SECRET", "TOKEN", "PASS", "CREDENTIAL", "AUTH", "COOKIE", "PRIVATE"];

/// As in `SKIP_CREDENTIALS_CHECK=1`. To mask these would spoil messages and reproducers.
const SWITCHES: [&str; 4] = ["0", "1", "false", "true"];

pub fn in_env(settings: &Settings) -> Redactor {
    let mut redactor = Redactor::default();
    for (name, value) in &settings.env {
        let name = name.to_uppercase();
        let is_switch = SWITCHES.iter().any(|switch| value.eq_ignore_ascii_case(switch));
        if !is_switch && SECRET_WORDS.iter().any(|word| name.contains(word)) {
            redactor.add(value);
        }
        redactor.add(password_in_url(value).unwrap_or_default());
    }
    redactor
}

fn password_in_url(url: &str) -> Option<&str> {
    let authority = url.split_once("://")?.1.split('/').next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

/// The player redacts what it sees, but a provider also speaks while it starts.
pub fn remove(
    report: &mut Report,
    error: Option<&mut RunError>,
    redactor: &Redactor,
    settings: &Settings,
) {
    let mut texts: Vec<&mut String> = report.notes.iter_mut().collect();
    for finding in &mut report.findings {
        texts.push(&mut finding.message);
        texts.extend(finding.details.iter_mut().chain(&mut finding.user_sees));
        texts.extend(finding.requests.iter_mut().chain(&mut finding.scenario_text));
        texts.extend(finding.excerpt.as_mut().map(|excerpt| &mut excerpt.text));
    }
    for row in &mut report.coverage {
        texts.extend(row.attributes.iter_mut().filter_map(|it| it.blocked_by.as_mut()));
        texts.extend(&mut row.blocked_by);
    }
    match error {
        Some(RunError::Other { message, .. }) => texts.push(message),
        Some(RunError::Source(error)) => texts.push(&mut error.message),
        Some(RunError::Interrupted) | None => {}
    }
    for text in texts {
        *text = redactor.redact(text);
        for pattern in &settings.redactions {
            *text = pattern.replace_all(text, "(redacted)").into_owned();
        }
    }
}
