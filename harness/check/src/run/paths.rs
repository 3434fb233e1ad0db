//! Finds files by their extension, and types by patterns.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet, GlobSetBuilder};

use super::error::RunError;
use super::options::SETTINGS_FILE;

/// Deeper than anyone nests scenarios, and an end to links that loop.
const MAX_FOLDER_DEPTH: usize = 16;

pub fn globs(patterns: &[String]) -> Result<GlobSet, RunError> {
    let refuse = |error: globset::Error| {
        RunError::new(error.to_string(), "a pattern looks like `example_*`")
    };
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(Glob::new(pattern).map_err(refuse)?);
    }
    set.build().map_err(refuse)
}

/// The file itself, or the visible files of this extension below the folder, sorted.
pub fn files_in(path: &Path, extension: &str) -> Result<Vec<PathBuf>, RunError> {
    let mut files = Vec::new();
    if path.is_dir() {
        collect(path, extension, MAX_FOLDER_DEPTH, &mut files)?;
        files.sort();
    } else {
        files.push(path.to_owned());
    }
    Ok(files)
}

fn collect(
    folder: &Path,
    extension: &str,
    depth: usize,
    files: &mut Vec<PathBuf>,
) -> Result<(), RunError> {
    for entry in folder.read_dir().map_err(|error| RunError::io("read", folder, &error))? {
        let entry = entry.map_err(|error| RunError::io("read", folder, &error))?;
        let (name, path) = (entry.file_name(), entry.path());
        if name.to_string_lossy().starts_with('.') || name == SETTINGS_FILE {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if let Some(depth) = depth.checked_sub(1) {
                collect(&path, extension, depth, files)?;
            }
        } else if path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
            // To open a pipe would wait for its writer.
            if path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
                let message = format!("{} is not a plain file", path.display());
                return Err(RunError::new(message, "move it out of that folder"));
            }
            files.push(path);
        }
    }
    Ok(())
}
