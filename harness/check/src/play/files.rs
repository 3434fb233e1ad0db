//! The user's files that `file()` reads.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::player::Player;
use super::stage::Stage;
use crate::model::secrets::signs;
use crate::scenario::Span;

/// The most that `file()` reads.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Where `file()` finds a file of the user's: beside the scenario, or else beside the settings.
pub fn locate_file(stage: &Stage, scenario: &Span, path: &str) -> Option<PathBuf> {
    let of_settings = stage.blocks.iter().filter_map(|(block, _)| block.body.span.folder());
    let folders = [scenario.folder().unwrap_or(Path::new("."))].into_iter().chain(of_settings);
    folders.map(|folder| folder.join(path)).find(|file| file.exists())
}

/// What `file()` gives.
pub fn read_small_file(file: &Path) -> Result<Vec<u8>, String> {
    let metadata = file.metadata().map_err(|error| error.to_string())?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err(format!("it is not a file of at most {} MiB", MAX_FILE_BYTES >> 20));
    }
    let mut bytes = Vec::new();
    let read = std::fs::File::open(file)
        .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| error.to_string())
}

/// Also learns the secrets that the file holds.
pub(super) fn read_for_scenario(player: &Player<'_>, path: &str) -> Result<Vec<u8>, String> {
    let failed = |error: std::io::Error| format!("cannot read `{path}`: {error}");
    let own = locate_file(player.stage, &player.scenario.span, path);
    let file = if let Some(own) = own {
        player.recorder.note_file(path);
        own
    } else if player.stage.is_live() || Path::new(path).is_absolute() {
        path.into()
    } else {
        // The provider may have written it, and so may have made it a link to anywhere.
        let written = player.pool.work_folder().join(path).canonicalize().map_err(failed)?;
        if !written.starts_with(player.pool.work_folder().canonicalize().map_err(failed)?) {
            return Err(format!("`{path}` leads out of the scratch folder"));
        }
        written
    };
    let bytes = read_small_file(&file).map_err(|why| format!("cannot read `{path}`: {why}"))?;
    let (text, mut secrets) = (String::from_utf8_lossy(&bytes), player.recorder.secrets());
    match signs::is_secret_file(Path::new(path)) {
        true => secrets.redactor.add(&text),
        false => secrets.learn_from_document(&text),
    }
    Ok(bytes)
}
