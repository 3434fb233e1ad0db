//! The Landlock rules: what may be read and written.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};

use super::checked;
use crate::sandbox::protocol::{Confinement, Job};

/// The first ABI that guards truncation.
pub const TRUNCATE_ABI: i32 = 3;
/// The first ABI that keeps signals inside, and the newest whose rules are used.
pub const SIGNAL_ABI: i32 = 6;

/// Hidden like the user's home folder.
const PRIVATE_FOLDERS: &[&str] = &["/home", "/root", "/mnt/c/Users", "/dev"];

/// Their content is hidden; their names are not.
const SECRETS: &[&str] = &[
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/krb5.keytab",
    "/etc/ssh",
    "/etc/ssl/private",
    "/etc/pki/tls/private",
    "/etc/letsencrypt",
    "/etc/kubernetes",
    "/etc/rancher",
    "/run/credentials",
    "/run/secrets",
    "/run/user",
    "/var/run/secrets",
    "/var/lib/cloud",
    "/var/lib/docker",
    "/var/lib/kubelet",
];

const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// What system accounts have for a home folder. No program starts without these.
const NOT_HOMES: &[&str] = &["/", "/bin", "/sbin", "/usr", "/usr/bin", "/usr/sbin"];

/// The ABI to use: 0 without Landlock.
pub fn landlock_abi(at_most: i32) -> i32 {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory.
    let abi =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    (abi as i32).min(at_most).clamp(0, SIGNAL_ABI)
}

/// Puts the calling thread under `rules`, one level deeper each time.
pub fn enforce(rules: &OwnedFd) -> io::Result<()> {
    // SAFETY: the call takes no pointer.
    checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) })?;
    Ok(())
}

pub fn rules(job: &Job, confinement: &Confinement, abi: i32) -> io::Result<OwnedFd> {
    let abi = ABI::from(abi);
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi));
    if !Scope::from_all(abi).is_empty() {
        ruleset = ruleset.and_then(|ruleset| ruleset.scope(Scope::from_all(abi)));
    }
    let mut rules = Rules {
        ruleset: ruleset.and_then(Ruleset::create).map_err(io::Error::other)?,
        abi,
        private: private_folders(&confinement.homes),
        secrets: canonical(SECRETS).collect(),
    };
    rules.allow_reading_around_hidden(Path::new("/"))?;
    for folder in &confinement.project_folders {
        rules.allow_reading_around_hidden(Path::new(folder))?;
    }
    let program = fs::canonicalize(&job.program).ok().filter(|program| program.is_file());
    let opened = confinement.readable.iter().chain([&job.scratch]).map(Path::new);
    for path in opened.chain(program.as_deref()) {
        rules.allow(path, AccessFs::from_read(abi))?;
    }
    for device in DEVICES {
        rules.allow(Path::new(device), AccessFs::ReadFile | AccessFs::WriteFile)?;
    }
    let writing = AccessFs::from_all(abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    for folder in &confinement.writable {
        rules.allow(Path::new(folder), writing)?;
    }
    Option::from(rules.ruleset).ok_or_else(|| io::Error::other("Landlock is not available"))
}

fn canonical(paths: &[&str]) -> impl Iterator<Item = PathBuf> {
    paths.iter().filter_map(|path| fs::canonicalize(path).ok())
}

fn private_folders(homes: &[OsString]) -> Vec<PathBuf> {
    let is_home = |home: &PathBuf| !NOT_HOMES.iter().any(|other| home == Path::new(other));
    homes.iter().map(PathBuf::from).filter(is_home).chain(canonical(PRIVATE_FOLDERS)).collect()
}

struct Rules {
    ruleset: RulesetCreated,
    abi: ABI,
    private: Vec<PathBuf>,
    secrets: Vec<PathBuf>,
}

impl Rules {
    /// Landlock can only allow, so a folder with something hidden in it is allowed entry by entry.
    fn allow_reading_around_hidden(&mut self, path: &Path) -> io::Result<()> {
        let prefix = path.as_os_str().as_encoded_bytes();
        // Comparing bytes first spares most of the slower comparisons of components.
        let is_inside = |hidden: &PathBuf| {
            hidden.as_os_str().as_encoded_bytes().starts_with(prefix) && hidden.starts_with(path)
        };
        let holds_private = self.private.iter().any(is_inside);
        if !holds_private && !self.secrets.iter().any(is_inside) {
            return self.allow(path, AccessFs::from_read(self.abi));
        }
        if self.private.iter().chain(&self.secrets).any(|hidden| hidden == path) {
            return Ok(());
        }
        if !holds_private {
            self.allow(path, AccessFs::ReadDir.into())?;
        }
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            self.allow_reading_around_hidden(&entry.path())?;
        }
        Ok(())
    }

    /// Passes over what is missing, and over links: those are judged by where they lead.
    fn allow(&mut self, path: &Path, access: BitFlags<AccessFs>) -> io::Result<()> {
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let Ok(file) = rustix::fs::open(path, flags, Mode::empty()) else { return Ok(()) };
        let access = match rustix::fs::fstat(&file).map(|it| FileType::from_raw_mode(it.st_mode)) {
            Ok(FileType::Directory) => access,
            Ok(FileType::Symlink) | Err(_) => return Ok(()),
            Ok(_) => access & AccessFs::from_file(self.abi),
        };
        (&mut self.ruleset).add_rule(PathBeneath::new(file, access)).map_err(io::Error::other)?;
        Ok(())
    }
}
