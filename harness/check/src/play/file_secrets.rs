//! The secrets of a whole file. Its scenarios share variables and locals, so what is a secret in
//! one of them is a secret in all.

use std::sync::Arc;

use super::secret_places::{FileSecrets, SecretPlaces};
use super::stage::Stage;
use super::written::{learn_from_texts, written_secrets};
use crate::api::Masker;
use crate::scenario::{Scenario, Span, parse_scenarios};

/// Of the file that has this place.
pub fn secrets_of_file(stage: &Stage, place: &Span) -> Arc<FileSecrets> {
    // Our own scenarios come from no file.
    let Some((source, _)) = place.0.as_ref().filter(|(source, _)| source.path.exists()) else {
        return search(stage, Vec::new());
    };
    let mut searched = stage.searched_files.lock();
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
    for scenario in scenarios {
        places.add(written_secrets(stage, &scenario, false, &mut masker.redactor));
        learn_from_texts(stage, &scenario, &mut masker.redactor);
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
