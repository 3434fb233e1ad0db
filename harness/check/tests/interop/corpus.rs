//! Where `ci/interop.sh` puts the pinned packages.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

const PINNED: &str = include_str!("../../../../ci/corpus.txt");

/// The binary of a released provider, as in `provider("random", "3.9.0")`.
pub fn provider(name: &str, version: &str) -> PathBuf {
    let package = format!("terraform-provider-{name}");
    program(&package, version, &package)
}

pub fn tofu() -> PathBuf {
    Core::OpenTofu.program()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Core {
    OpenTofu,
    Terraform,
}

impl Core {
    pub const BOTH: [Self; 2] = [Self::OpenTofu, Self::Terraform];

    /// Of its package, and in a finding's `only_in`.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenTofu => "opentofu",
            Self::Terraform => "terraform",
        }
    }

    pub fn program(self) -> PathBuf {
        let pin = pinned().find(|(package, _)| *package == self.name());
        let (package, version) = pin.expect("ci/corpus.txt pins both cores");
        program(package, version, if self == Self::OpenTofu { "tofu" } else { package })
    }
}

fn pinned() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = PINNED.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split_once(' ').expect("ci/corpus.txt holds lines of NAME VERSION"))
}

pub fn folder() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("PROVIDER_CHECK_CORPUS").unwrap_or_else(|| {
        let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        cache.expect("PROVIDER_CHECK_CORPUS or HOME is set").join("provider-check-corpus")
    })
}

fn program(package: &str, version: &str, name: &str) -> PathBuf {
    assert!(
        pinned().any(|pin| pin == (package, version)),
        "{package} {version} is not pinned: add it to ci/corpus.txt"
    );
    let prefix = folder().join(format!("{package}-{version}"));
    let found = ["plugins", "bin"].iter().find_map(|part| find(&prefix.join(part), name));
    found.unwrap_or_else(|| {
        panic!("{} holds no {name}: run ci/interop.sh, which installs it", prefix.display())
    })
}

/// An executable called `NAME` or `NAME_vVERSION`, at any depth.
fn find(path: &Path, name: &str) -> Option<PathBuf> {
    let metadata = fs::metadata(path).ok()?;
    if metadata.is_dir() {
        return fs::read_dir(path).ok()?.flatten().find_map(|entry| find(&entry.path(), name));
    }
    let suffix = path.file_name()?.to_str()?.strip_prefix(name)?;
    let is_executable = metadata.permissions().mode() & 0o111 != 0;
    (is_executable && (suffix.is_empty() || suffix.starts_with("_v"))).then(|| path.to_owned())
}

#[test]
fn every_pinned_package_is_installed() {
    for (package, version) in pinned() {
        let program = match package.strip_prefix("terraform-provider-") {
            Some(name) => provider(name, version),
            None => Core::BOTH.iter().find(|core| core.name() == package).unwrap().program(),
        };
        assert!(program.starts_with(folder().join(format!("{package}-{version}"))));
        assert!(fs::metadata(&program).unwrap().len() > 0, "{} is empty", program.display());
    }
}
