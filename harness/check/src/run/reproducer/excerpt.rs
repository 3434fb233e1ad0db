//! The lines of a scenario that a finding shows.

use std::path::Path;

use crate::explore::Witness;
use crate::model::secrets::signs;
use crate::model::{Excerpt, Reach};
use crate::play::{Stage, written_secrets};
use crate::scenario::{Action, Source, Span, parse_scenarios};

/// Blocks up to this long are shown whole.
const MAX_EXCERPT_LINES: usize = 14;

/// From the user's own file. The lines around the place may be another scenario's.
pub(super) fn of_written(stage: &Stage, witness: &Witness) -> Option<Excerpt> {
    let span = &witness.observation.span;
    let (source, _) = span.0.as_ref()?;
    let scenarios = parse_scenarios(source).unwrap_or_default();
    if scenarios.is_empty() {
        // Of the settings or an example we don't know every secret, so no value is shown.
        let excerpt = span.excerpt()?;
        let line = excerpt.text.lines().nth(excerpt.line - excerpt.first_line)?;
        let text = line.split_once('=').map_or(line.to_owned(), |(name, _)| format!("{name}= ..."));
        return Some(Excerpt { first_line: excerpt.line, text, ..excerpt });
    }
    let mut redactor = witness.redactor.clone();
    let mut parts = Vec::new();
    for scenario in &scenarios {
        let of_providers = written_secrets(stage, scenario, true, &mut Default::default());
        let secrets = written_secrets(stage, scenario, false, &mut redactor);
        for secret in secrets.iter().chain(&of_providers) {
            let Some((_, part)) = &secret.span.0 else { continue };
            let quotes = usize::from(secret.span.text().is_some_and(|it| it.starts_with('"')));
            parts.push(part.start + quotes..part.end - quotes);
        }
    }
    parts.extend(redactor.find(&source.text));
    // A comment has no schema, and a short value in an `api` block is not looked for.
    let named = signs::named_values_in(&source.text).into_iter();
    parts.extend(named.filter(|part| source.text[..part.start].ends_with('"')));
    span.without(&parts).excerpt()
}

/// The failing step as the reproducer has it, pointing at the attribute if one is to blame.
pub(super) fn of_generated(file: &Path, text: &str, witness: &Witness) -> Option<Excerpt> {
    let printed = parse_scenarios(&Source::new(file, text)).ok()?.pop()?;
    let step = printed.steps.get(witness.observation.step).or(printed.steps.last())?;
    let steps = printed.steps.iter().take(witness.observation.step + 1).rev();
    let object = steps
        .flat_map(|step| step.config.objects.iter().rev())
        .find(|object| object.address.subject == witness.observation.subject);
    let is_damaged = witness.observation.reach != Reach::Config;
    let given =
        printed.steps.iter().find(|step| is_damaged && matches!(step.action, Action::State(_)));
    let line_of = |span: &Span| span.position().map(|(line, _)| line);
    let (first_line, line) = match (given, object, printed.providers.first()) {
        (Some(given), ..) => (line_of(&given.span)?, None),
        (_, Some(object), _) => (
            line_of(&object.span)?,
            witness.path.as_ref().and_then(|path| line_of(&object.body.span_of(path))),
        ),
        (.., Some(block)) => (
            line_of(&block.body.span)?,
            witness.path.as_ref().and_then(|path| line_of(&block.body.span_of(path))),
        ),
        _ => (line_of(&step.span)?, None),
    };
    let line = line.unwrap_or(first_line).max(first_line);
    let lines: Vec<&str> = text.lines().collect();
    let indent = |text: &str| text.len() - text.trim_start().len();
    let opening = *lines.get(first_line - 1)?;
    let closes = |text: &&str| indent(text) == indent(opening) && text.ends_with('}');
    let length = lines[first_line - 1..].iter().position(closes)? + 1;
    let skipped = (line - first_line + 3).saturating_sub(MAX_EXCERPT_LINES);
    let shown: Vec<&str> = lines
        .into_iter()
        .skip(first_line - 1)
        .take(length)
        .skip(skipped)
        .take(MAX_EXCERPT_LINES)
        .collect();
    Some(Excerpt {
        file: file.display().to_string(),
        first_line: first_line + skipped,
        text: shown.join("\n"),
        line,
    })
}
