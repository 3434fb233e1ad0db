//! Saves a reproducer without touching any file that the user made or changed.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::luggage::Files;
use crate::gate::write_atomically;

pub const MANIFEST_FILE: &str = ".written.json";
const FORMAT_VERSION: u32 = 1;

/// So many edited copies of one reproducer are more than anyone keeps.
const MAX_FOLDERS: usize = 100;

/// What we last wrote in a folder.
#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    format_version: u32,
    /// The SHA-256 of each file.
    files: BTreeMap<PathBuf, String>,
}

fn digest(contents: &[u8]) -> String {
    hex::encode(Sha256::digest(contents))
}

impl Manifest {
    /// Without one that we can read, nothing in the folder counts as ours.
    fn of(folder: &Path) -> Self {
        let text = fs::read(folder.join(MANIFEST_FILE)).unwrap_or_default();
        let manifest = serde_json::from_slice(&text).ok();
        manifest.filter(|it: &Self| it.format_version == FORMAT_VERSION).unwrap_or_default()
    }

    fn is_untouched(&self, folder: &Path, path: &Path) -> bool {
        let file = folder.join(path);
        let is_inside =
            folder.canonicalize().ok().map(|it| it.join(path)) == file.canonicalize().ok();
        is_inside && fs::read(file).is_ok_and(|it| self.files.get(path) == Some(&digest(&it)))
    }
}

/// Whether this is the folder of the finding, or one of those that stand in for it.
pub(super) fn is_for(folder: &Path, id: &str) -> bool {
    let name = folder.canonicalize().unwrap_or_default();
    name.file_name().unwrap_or_default().to_string_lossy().split('-').next() == Some(id)
}

/// Writes to `ID`, or else to the first of `ID-2`, `ID-3` and so on in which nothing is lost.
/// `inputs` are the folders that this run reads scenarios from.
pub(super) fn save(out: &Path, id: &str, files: &Files, inputs: &[PathBuf]) -> io::Result<PathBuf> {
    let names = [id.to_owned()].into_iter().chain((2..=MAX_FOLDERS).map(|it| format!("{id}-{it}")));
    for folder in names.map(|name| out.join(name)) {
        let is_new = |(path, new): &(&PathBuf, &Vec<u8>)| {
            !fs::read(folder.join(path)).is_ok_and(|old| old == **new)
        };
        let changed: Vec<_> = files.iter().filter(is_new).collect();
        let written = Manifest::of(&folder);
        let is_free = |path: &Path| {
            folder.join(path).symlink_metadata().is_err() || written.is_untouched(&folder, path)
        };
        let real = folder.canonicalize().ok();
        let is_input = real.is_some() && inputs.iter().any(|it| it.canonicalize().ok() == real);
        if is_input && changed.is_empty() {
            return Ok(folder);
        }
        if is_input || !changed.iter().all(|(path, _)| is_free(path)) {
            continue;
        }
        for (path, contents) in changed {
            write_atomically(&folder.join(path), contents)?;
            if path.extension().is_some_and(|it| it == "tfstate") {
                fs::set_permissions(folder.join(path), fs::Permissions::from_mode(0o600))?;
            }
        }
        let stale = written.files.keys().filter(|path| !files.contains_key(*path));
        let mut stale = stale.filter(|path| written.is_untouched(&folder, path));
        stale.try_for_each(|path| fs::remove_file(folder.join(path)))?;
        let files = files.iter().map(|(path, it)| (path.clone(), digest(it))).collect();
        if files != written.files {
            let manifest = serde_json::to_vec(&Manifest { format_version: FORMAT_VERSION, files })?;
            write_atomically(&folder.join(MANIFEST_FILE), &manifest)?;
        }
        return Ok(folder);
    }
    Err(io::Error::other(format!("{MAX_FOLDERS} folders for {id} hold files of yours")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saved(out: &Path, files: &[(&str, &str)]) -> String {
        let files = files.iter().map(|(path, text)| (path.into(), text.as_bytes().to_vec()));
        let folder = save(out, "id", &files.collect(), &[]).unwrap();
        folder.file_name().unwrap().to_string_lossy().into_owned()
    }

    #[test]
    fn only_what_we_wrote_is_replaced_or_removed() {
        let out = tempfile::tempdir().unwrap();
        let file = |path: &str| out.path().join(path);
        assert_eq!(saved(out.path(), &[("a", "1"), ("steps/b", "1"), ("steps/c", "1")]), "id");
        fs::write(file("id/steps/c"), "edited").unwrap();
        fs::write(file("id/steps/notes"), "mine").unwrap();
        assert_eq!(saved(out.path(), &[("a", "2")]), "id");
        assert!(
            !file("id/steps/b").exists()
                && file("id/steps/c").exists()
                && file("id/steps/notes").exists()
        );

        fs::write(file("id/a"), "edited").unwrap();
        assert_eq!(
            [saved(out.path(), &[("a", "3")]), saved(out.path(), &[("a", "4")])],
            ["id-2"; 2]
        );
        assert_eq!(fs::read_to_string(file("id/a")).unwrap(), "edited");
    }

    #[test]
    fn a_manifest_cannot_make_us_remove_a_file_elsewhere() {
        let out = tempfile::tempdir().unwrap();
        saved(out.path(), &[("a", "1")]);
        fs::write(out.path().join("mine"), "1").unwrap();
        let manifest = out.path().join("id").join(MANIFEST_FILE);
        fs::write(
            &manifest,
            fs::read_to_string(&manifest).unwrap().replace("\"a\"", "\"../mine\""),
        )
        .unwrap();
        saved(out.path(), &[("b", "1")]);
        assert!(out.path().join("mine").exists());
    }
}
