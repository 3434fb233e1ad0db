//! The files that `recording` names: read before a run, and written by `--record`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::error::RunError;
use super::inputs::Inputs;
use super::options::Options;
use crate::api::Upstream;
use crate::explore::Played;
use crate::gate::{is_cassette, read_recording, write_atomically};
use crate::model::script::{Recording, Script};
use crate::play::ApiSettings;
use crate::scenario::{Scenario, SourceError};

pub fn api_settings(options: &Options, inputs: &Inputs) -> Result<ApiSettings, RunError> {
    let templates = inputs.templates.iter().map(|template| &template.scenario);
    let mut recordings: BTreeMap<PathBuf, Arc<Recording>> = BTreeMap::new();
    let mut writers = BTreeMap::new();
    let is_real = options.live || !options.allowed_ports.is_empty();
    for scenario in inputs.scenarios.iter().chain(templates) {
        if options.live && !options.record && scenario.has_replies() {
            let error = SourceError::new(
                "`--live` has no stand-in API to follow this scenario's `api`",
                &scenario.span,
            );
            return Err(error
                .with_help("play it without `--live`, or record it with `--record`")
                .into());
        }
        if is_real && scenario.api.as_ref().is_some_and(Script::is_simulated) {
            let error = SourceError::new(
                "this scenario is for a simulated API, and the run has a real one",
                &scenario.span,
            );
            return Err(error
                .with_help("take `simulate`, `dialect` and `made_up` out of its `api` block")
                .into());
        }
        let Some(file) = scenario.recording_file() else { continue };
        if options.record
            && let Some(other) = writers.insert(file, &scenario.name)
        {
            let message = format!("the scenario {other:?} records to {} too", file.display());
            return Err(SourceError::new(message, &scenario.span)
                .with_help("give each its own file")
                .into());
        }
        if options.record && is_cassette(file) {
            let message = format!("`--record` would write over the cassette {}", file.display());
            let error = SourceError::new(message, &scenario.span);
            return Err(error
                .with_help("give `--scenario` only those that it is to record")
                .into());
        }
        // What is no recording, or a newer one, must not be written over.
        if !options.record || file.exists() {
            recordings.insert(file.clone(), read_recording(file)?.into());
        }
    }
    if options.record {
        recordings.clear();
    }
    let upstream = match options.live {
        true => Upstream::Anywhere,
        false => Upstream::Loopback(options.allowed_ports.clone()),
    };
    Ok(ApiSettings {
        shared: inputs.settings.api.clone().map(|script| match is_real {
            true => Script { simulates: Some(false), ..script },
            false => script,
        }),
        recordings,
        upstream: options.record.then_some(upstream),
        ..ApiSettings::default()
    })
}

/// Gives a note on what became of the file. A scenario that failed leaves the old one alone.
pub fn save(scenario: &Scenario, played: &Played) -> Result<Option<String>, RunError> {
    let Some(file) = scenario.recording_file() else { return Ok(None) };
    if played.has_failed() {
        return Ok(Some(format!("{} was not written, since its scenario failed.", file.display())));
    }
    let recording = played.trace.recording.as_ref().filter(|it| !it.exchanges.is_empty()).ok_or_else(|| {
        RunError::new(
            format!("scenario {:?} made no request that could be recorded, or too many", scenario.name),
            "a provider must use the proxy variables for `--live`; for an API on loopback, use `--allow-port`",
        )
    })?;
    let text = serde_json::to_string_pretty(recording).unwrap_or_default() + "\n";
    write_atomically(file, text.as_bytes()).map_err(|error| RunError::io("write", file, &error))?;
    let requests = recording.exchanges.len();
    Ok(Some(format!(
        "{} now holds {requests} requests. Read it for secrets before you commit it.",
        file.display()
    )))
}
