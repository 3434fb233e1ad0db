//! The files that a provider finds in its working directory.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::synth::{SAMPLE_FILE, SAMPLE_FOLDER};

/// More entries than this beside a scenario are not its fixtures.
const MAX_LINKS: usize = 500;

/// The files that generated configurations name.
pub fn samples() -> [(PathBuf, &'static str); 2] {
    [SAMPLE_FILE.into(), Path::new(SAMPLE_FOLDER).join(SAMPLE_FILE)].map(|path| (path, "sample\n"))
}

pub fn write_samples(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder.join(SAMPLE_FOLDER))?;
    samples().iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))
}

/// Links what lies beside a scenario into `work`, so that relative paths can be read, while new
/// files land in the scratch folder. The sandbox stops writes through the links.
pub(super) fn fill(work: &Path, beside: Option<&Path>) -> io::Result<()> {
    if let Some(folder) = beside.and_then(|folder| folder.canonicalize().ok()) {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        for entry in visible.take(MAX_LINKS) {
            std::os::unix::fs::symlink(entry.path(), work.join(entry.file_name()))?;
        }
    }
    // We are not confined ourselves, so we must never write through one of those links.
    let is_taken = |name| work.join(name).symlink_metadata().is_ok();
    if is_taken(SAMPLE_FILE) || is_taken(SAMPLE_FOLDER) {
        return Ok(());
    }
    write_samples(work)
}
