//! The user's files that `file()` and `fileset()` read.

use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::player::Player;
use super::stage::Stage;
use crate::model::secrets::signs;
use crate::scenario::Span;

/// The most that `file()` reads.
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_LISTED: usize = 100_000;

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

/// What `fileset()` chooses from. No link to a folder is followed.
pub fn list_files(folder: &Path, depth: usize) -> Result<Vec<String>, String> {
    let mut files = Vec::new();
    for (count, entry) in WalkDir::new(folder).max_depth(depth).into_iter().flatten().enumerate() {
        if count == MAX_LISTED {
            return Err(format!("the folder holds more than {MAX_LISTED} files"));
        }
        let below = entry.path().strip_prefix(folder).ok().filter(|_| entry.path().is_file());
        files.extend(below.map(|it| it.to_string_lossy().into_owned()));
    }
    Ok(files)
}

/// For a path that is none of the user's.
fn elsewhere(player: &Player<'_>, path: &str) -> Result<PathBuf, String> {
    if player.stage.is_live() || Path::new(path).is_absolute() {
        return Ok(path.into());
    }
    // The provider may have written it, and so may have made it a link to anywhere.
    let failed = |error: std::io::Error| format!("cannot read `{path}`: {error}");
    let written = player.pool.work_folder().join(path).canonicalize().map_err(failed)?;
    match written.starts_with(player.pool.work_folder().canonicalize().map_err(failed)?) {
        true => Ok(written),
        false => Err(format!("`{path}` leads out of the scratch folder")),
    }
}

pub(super) fn list_for_scenario(
    player: &Player<'_>,
    path: &str,
    depth: usize,
) -> Result<Vec<String>, String> {
    let own = locate_file(player.stage, &player.scenario.span, path);
    own.or_else(|| elsewhere(player, path).ok()).map_or(Ok(Vec::new()), |it| list_files(&it, depth))
}

/// Also learns the secrets that the file holds.
pub(super) fn read_for_scenario(player: &Player<'_>, path: &str) -> Result<Vec<u8>, String> {
    let own = locate_file(player.stage, &player.scenario.span, path);
    own.iter().for_each(|_| player.recorder.note_file(path));
    let file = own.map_or_else(|| elsewhere(player, path), Ok)?;
    let bytes = read_small_file(&file).map_err(|why| format!("cannot read `{path}`: {why}"))?;
    let (text, mut secrets) = (String::from_utf8_lossy(&bytes), player.recorder.secrets());
    match signs::is_secret_file(Path::new(path)) {
        true => secrets.redactor.add(&text),
        false => secrets.learn_from_document(&text),
    }
    Ok(bytes)
}
