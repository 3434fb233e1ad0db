//! Finds the provider's binary in a release zip or a folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::error::RunError;
use super::options::Options;
use super::program::name_in;
use crate::explore::portable_name;
use crate::sandbox::{Sandbox, Scratch};

/// Three times the largest provider.
const MAX_BINARY_BYTES: u64 = 4 << 30;
/// `.terraform/providers/HOST/NAMESPACE/NAME/VERSION/PLATFORM`, with room to spare.
const MAX_DEPTH: usize = 9;
/// Links can make a folder endless.
const MAX_ENTRIES: usize = 200_000;
const MOST_LISTED: usize = 8;

/// The options with a binary in place of each zip and folder, and what keeps those unpacked.
pub fn unpack_all(options: &Options) -> Result<(Options, Vec<Scratch>), RunError> {
    let (mut options, mut unpacked) = (options.clone(), Vec::new());
    options.old_release_name = options.against.as_deref().map(portable_name).unwrap_or_default();
    let Options { provider, with, against, .. } = &mut options;
    for path in std::iter::once(provider).chain(with).chain(against) {
        if path.is_dir() {
            *path = find_in(path)?;
        }
        if is_zip(path) {
            let scratch = Sandbox::live().scratch();
            let scratch =
                scratch.map_err(|error| RunError::io("make a folder for", path, &error))?;
            *path = extract(path, scratch.work()).map_err(|error| {
                let message = format!("cannot unpack {}: {error}", path.display());
                RunError::new(message, "download it again, or unpack it and give the binary")
            })?;
            unpacked.push(scratch);
        }
    }
    Ok((options, unpacked))
}

fn is_zip(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read =
        path.is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut magic)).is_ok();
    read && matches!(&magic, b"PK\x03\x04" | b"PK\x05\x06")
}

/// Writes only the binary, under the last part of its name: no path in the zip is ever followed.
fn extract(zip: &Path, folder: &Path) -> io::Result<PathBuf> {
    let mut archive = zip::ZipArchive::new(File::open(zip)?)?;
    let mut candidates = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        let name = String::from_utf8_lossy(entry.name_raw());
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        if entry.is_file() && name_in(Path::new(&name)).is_some() {
            candidates.push((entry.size(), index, name));
        }
    }
    // Checksums and manifests are named after the provider too.
    let largest = candidates.into_iter().max();
    let (_, index, name) = largest
        .ok_or_else(|| io::Error::other("it holds no file named terraform-provider-NAME"))?;
    let path = folder.join(name);
    let mut file = File::options().write(true).create_new(true).mode(0o755).open(&path)?;
    if io::copy(&mut archive.by_index(index)?.take(MAX_BINARY_BYTES), &mut file)?
        == MAX_BINARY_BYTES
    {
        return Err(io::Error::other(format!("its binary is over {} GiB", MAX_BINARY_BYTES >> 30)));
    }
    Ok(path)
}

fn find_in(folder: &Path) -> Result<PathBuf, RunError> {
    let (mut found, mut entries_left) = (Vec::new(), MAX_ENTRIES);
    collect(folder, MAX_DEPTH, &mut entries_left, &mut found);
    found.sort();
    let os = std::env::consts::OS.replace("macos", "darwin");
    let arch = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    let is_for_host = |path: &PathBuf| path.to_string_lossy().contains(&format!("{os}_{arch}"));
    for is_preferred in [&is_for_host as &dyn Fn(&PathBuf) -> bool, &|path| !is_zip(path)] {
        if found.iter().any(is_preferred) {
            found.retain(is_preferred);
        }
    }
    let names = found.iter().take(MOST_LISTED).map(|path| path.display().to_string());
    match found.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(RunError::new(
            format!("the folder {} holds no provider", folder.display()),
            "build it first; its binary or zip is named terraform-provider-NAME",
        )),
        _ => Err(RunError::new(
            format!(
                "the folder {} holds {} providers:\n{}",
                folder.display(),
                found.len(),
                names.collect::<Vec<_>>().join("\n")
            ),
            "give the one to check, or a folder that holds only that one",
        )),
    }
}

fn collect(folder: &Path, depth: usize, entries_left: &mut usize, found: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let Some(left) = entries_left.checked_sub(1) else { return };
        *entries_left = left;
        let Ok(metadata) = path.metadata() else { continue };
        let is_executable = metadata.permissions().mode() & 0o111 != 0;
        if metadata.is_dir() && depth > 0 && !path.ends_with(".git") {
            collect(&path, depth - 1, entries_left, found);
        } else if metadata.is_file() && name_in(&path).is_some() && (is_executable || is_zip(&path))
        {
            let is_same = |other: &PathBuf| other.canonicalize().ok() == path.canonicalize().ok();
            if !found.iter().any(is_same) {
                found.push(path);
            }
        }
    }
}
