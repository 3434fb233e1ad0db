//! The folder that a provider may write in, and the process that removes it if the tool is killed.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Arc;

use rustix::fs::{FlockOperation, flock};

use super::{folders, role};

const FOLDER_VARIABLE: &str = "PROVIDER_CHECK_INTERNAL_SCRATCH";

/// Keeps socket paths within the 104 bytes of a socket address on macOS.
const MAX_PARENT_LENGTH: usize = 56;

/// Removed when the last clone, and the last process that uses it, is dropped.
#[derive(Clone, Debug)]
pub struct Scratch(Arc<Layout>);

#[derive(Debug)]
struct Layout {
    root: PathBuf,
    work: PathBuf,
    home: PathBuf,
    tmp: PathBuf,
    janitor: Child,
}

impl Scratch {
    pub(super) fn create() -> io::Result<Self> {
        let folder = create_root()?;
        let janitor = role::command(role::JANITOR)?
            .env(FOLDER_VARIABLE, folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let root = folder.keep();
        let [work, home, tmp] = ["work", "home", "tmp"].map(|name| root.join(name));
        let scratch = Self(Arc::new(Layout { root, work, home, tmp, janitor }));
        scratch.writable().iter().try_for_each(fs::create_dir)?;
        Ok(scratch)
    }

    /// Holds the other folders. A confined provider can't write directly in it, so it can't swap
    /// them for links.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// The provider's working directory.
    pub fn work(&self) -> &Path {
        &self.0.work
    }

    /// The provider's `HOME`.
    pub fn home(&self) -> &Path {
        &self.0.home
    }

    /// The provider's `TMPDIR`, short enough for the paths of Unix sockets.
    pub fn socket_dir(&self) -> &Path {
        &self.0.tmp
    }

    /// Empties the working directory, following no link.
    pub fn reset_work(&self) -> io::Result<()> {
        folders::empty(self.work())
    }

    pub(super) fn writable(&self) -> [PathBuf; 3] {
        [self.work(), self.home(), self.socket_dir()].map(Path::to_owned)
    }

    /// An earlier provider may have locked the next one out.
    pub(super) fn restore_access(&self) -> io::Result<()> {
        self.writable().iter().try_for_each(|folder| folders::unlock(folder).map(drop))
    }
}

impl Drop for Layout {
    fn drop(&mut self) {
        let _ = remove(&self.root);
        let _ = self.janitor.kill();
        let _ = self.janitor.wait();
    }
}

/// Uses `TMPDIR` unless it is too long or unusable.
fn create_root() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("provider-check-").permissions(Permissions::from_mode(0o700));
    [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()]
        .iter()
        .filter_map(|parent| parent.canonicalize().ok())
        .filter(|parent| parent.as_os_str().len() <= MAX_PARENT_LENGTH)
        .find_map(|parent| builder.tempdir_in(parent).ok())
        .ok_or_else(|| {
            io::Error::other(format!(
                "no scratch folder can be made in TMPDIR, /tmp or /var/tmp; set TMPDIR to a \
                 writable folder whose path is at most {MAX_PARENT_LENGTH} bytes long"
            ))
        })
}

fn remove(root: &Path) -> io::Result<()> {
    folders::empty(root)?;
    fs::remove_dir(root)
}

/// Keeps the janitor waiting for as long as the returned file is open.
pub fn hold(root: &Path) -> io::Result<File> {
    let folder = File::open(root)?;
    let _ = flock(&folder, FlockOperation::NonBlockingLockShared);
    Ok(folder)
}

/// Waits until the tool and then its supervisors are gone, and removes the folder.
pub fn run_janitor() -> io::Result<()> {
    let root = PathBuf::from(std::env::var_os(FOLDER_VARIABLE).ok_or(io::ErrorKind::NotFound)?);
    // A CI runner that cancels a job signals every process of it.
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    io::copy(&mut io::stdin(), &mut io::sink())?;
    let folder = File::open(&root)?;
    let _ = flock(&folder, FlockOperation::LockExclusive);
    remove(&root)
}
