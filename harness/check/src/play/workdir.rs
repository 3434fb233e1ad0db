//! The files that a provider finds in its working directory.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};

use crate::synth::{SAMPLE_FILE, SAMPLE_FOLDER};

/// More entries than this beside a scenario are not its fixtures.
const MAX_LINKS: usize = 500;

/// Any change gives a file another time than this, however soon it comes.
const LONG_AGO: i64 = 1_600_000_000;

/// Tells whether a folder that has only the samples is still as we left it.
#[derive(PartialEq)]
pub(super) struct Seal(Vec<(u64, u32, i64)>);

impl Seal {
    fn entries(work: &Path) -> impl Iterator<Item = PathBuf> {
        let files = samples().map(|(path, _)| work.join(path));
        [work.to_owned(), work.join(SAMPLE_FOLDER)].into_iter().chain(files)
    }

    pub fn of(work: &Path) -> io::Result<Self> {
        let stamp =
            |path: PathBuf| path.symlink_metadata().map(|it| (it.ino(), it.mode(), it.mtime()));
        Self::entries(work).map(stamp).collect::<io::Result<_>>().map(Self)
    }

    pub fn put_on(work: &Path) -> io::Result<Self> {
        let time = Timespec { tv_sec: LONG_AGO, tv_nsec: 0 };
        let times = Timestamps { last_access: time, last_modification: time };
        Self::entries(work)
            .try_for_each(|path| utimensat(CWD, &path, &times, AtFlags::SYMLINK_NOFOLLOW))?;
        Self::of(work)
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_change_breaks_the_seal() {
        let changes: [fn(&Path) -> io::Result<()>; 4] = [
            |work| fs::write(work.join("new"), ""),
            |work| fs::write(work.join(SAMPLE_FILE), "SAMPLE\n"),
            |work| fs::write(work.join(SAMPLE_FOLDER).join("new"), ""),
            |work| fs::remove_file(work.join(SAMPLE_FOLDER).join(SAMPLE_FILE)),
        ];
        for change in changes {
            let folder = tempfile::tempdir().unwrap();
            write_samples(folder.path()).unwrap();
            let seal = Seal::put_on(folder.path()).unwrap();
            assert!(Seal::of(folder.path()).unwrap() == seal);
            change(folder.path()).unwrap();
            assert!(Seal::of(folder.path()).ok() != Some(seal));
        }
    }
}
