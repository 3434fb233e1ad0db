//! The secrets of a whole file. Its scenarios share variables and locals, so what is a secret in
//! one of them is a secret in all.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use cty::Value;

use super::pool::lock;
use super::written::{learn_from_texts, written_secrets};
use super::{Redactor, Stage};
use crate::api::Masker;
use crate::scenario::{Scenario, Source, Span, Written, parse_scenarios};

/// Where secrets are written. One that is too short to look for is still known by its place.
#[derive(Default)]
pub struct SecretPlaces(HashMap<PathBuf, HashMap<Range<usize>, Value>>);

impl SecretPlaces {
    pub fn add(&mut self, written: Vec<Written<'_>>) {
        for Written { expr, value, .. } in written {
            if let Some((source, range)) = &expr.span.0 {
                self.0.entry(source.path.clone()).or_default().insert(range.clone(), value);
            }
        }
    }

    pub(super) fn at(&self, span: &Span) -> Option<&Value> {
        let (source, range) = span.0.as_ref()?;
        self.0.get(&source.path)?.get(range)
    }
}

pub struct FileSecrets {
    /// Also knows the secrets of the stage.
    pub redactor: Redactor,
    pub places: SecretPlaces,
}

/// Each file is searched once.
pub type SearchedFiles = Mutex<Vec<(Arc<Source>, Arc<FileSecrets>)>>;

/// Of the file that has this place.
pub fn secrets_of_file(stage: &Stage, place: &Span) -> Arc<FileSecrets> {
    // Our own scenarios come from no file.
    let Some((source, _)) = place.0.as_ref().filter(|(source, _)| source.path.exists()) else {
        return search(stage, Vec::new());
    };
    let mut searched = lock(&stage.searched_files);
    if let Some((_, found)) = searched.iter().find(|(other, _)| Arc::ptr_eq(other, source)) {
        return found.clone();
    }
    let found = search(stage, parse_scenarios(source).unwrap_or_default());
    searched.push((source.clone(), found.clone()));
    found
}

fn search(stage: &Stage, scenarios: Vec<Scenario>) -> Arc<FileSecrets> {
    let mut masker = Masker { redactor: stage.redactor.clone() };
    let mut places = SecretPlaces::default();
    for mut scenario in scenarios {
        places.add(written_secrets(stage, &scenario, false, &mut masker.redactor));
        learn_from_texts(&mut scenario.providers, &mut masker.redactor);
        for script in scenario.steps.iter().flat_map(|step| &step.api).chain(&scenario.api) {
            masker.learn_script(script);
            let file = script.recording.as_ref();
            if let Some(recording) = file.and_then(|file| stage.api.recordings.get(file)) {
                masker.learn_recording(recording);
            }
        }
    }
    Arc::new(FileSecrets { redactor: masker.redactor, places })
}
