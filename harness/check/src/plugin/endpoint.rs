//! The announced address. We connect from outside the sandbox, so a provider must not be able to
//! point us at what it can't reach itself.

use std::fs;
use std::io;
use std::net::SocketAddr;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::handshake::Address;
use super::launch_error::LaunchError;

#[derive(Debug)]
pub enum Endpoint {
    /// `_pin` is the open file that `path` goes through.
    Unix {
        path: PathBuf,
        _pin: Option<OwnedFd>,
    },
    Tcp(SocketAddr),
}

impl Endpoint {
    /// For a provider that has the user's own rights.
    pub fn trusted(address: Address) -> Self {
        match address {
            Address::Unix(path) => Self::Unix { path, _pin: None },
            Address::Tcp(address) => Self::Tcp(address),
        }
    }

    /// Accepts a socket below `root`, or a loopback port. `work` is the provider's working folder.
    pub fn confined(address: Address, root: &Path, work: &Path) -> Result<Self, LaunchError> {
        let announced = match address {
            Address::Tcp(address) if address.ip().is_loopback() => return Ok(Self::Tcp(address)),
            Address::Tcp(address) => {
                let reason = format!("{address}, which is not a loopback address");
                return Err(LaunchError::AddressRefused(reason));
            }
            Address::Unix(path) => path,
        };
        let refuse =
            |why: &str| LaunchError::AddressRefused(format!("the socket {announced:?}, {why}"));
        let missing = |error: io::Error| refuse(&format!("which can't be found: {error}"));
        let (path, pin) = pin(&work.join(&announced)).map_err(missing)?;
        if !fs::canonicalize(&path)
            .map_err(missing)?
            .starts_with(root.canonicalize().map_err(missing)?)
        {
            return Err(refuse("which is outside its scratch folder"));
        }
        if !fs::metadata(&path).map_err(missing)?.file_type().is_socket() {
            return Err(refuse("which is another kind of file"));
        }
        Ok(Self::Unix { path, _pin: pin })
    }
}

/// A path that keeps leading to the same file, even if a link takes that file's place later.
#[cfg(target_os = "linux")]
fn pin(path: &Path) -> io::Result<(PathBuf, Option<OwnedFd>)> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{Mode, OFlags};

    let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    Ok((format!("/proc/self/fd/{}", file.as_raw_fd()).into(), Some(file)))
}

#[cfg(not(target_os = "linux"))]
fn pin(path: &Path) -> io::Result<(PathBuf, Option<OwnedFd>)> {
    Ok((path.canonicalize()?, None))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;
    use std::os::unix::net::{UnixListener, UnixStream};

    use super::*;

    fn folder() -> tempfile::TempDir {
        tempfile::tempdir_in("/tmp").unwrap()
    }

    fn check(path: impl Into<PathBuf>, root: &Path) -> Result<Endpoint, String> {
        Endpoint::confined(Address::Unix(path.into()), root, root).map_err(|it| it.to_string())
    }

    #[test]
    fn only_a_socket_inside_the_scratch_folder_is_accepted() {
        let (scratch, outside) = (folder(), folder());
        let (root, foreign) = (scratch.path(), outside.path().join("s"));
        let _listeners = [&root.join("s"), &foreign].map(|path| UnixListener::bind(path).unwrap());
        symlink(&foreign, root.join("link")).unwrap();
        fs::write(root.join("file"), "").unwrap();

        let Ok(Endpoint::Unix { path, _pin }) = check("s", root) else { panic!("refused") };
        UnixStream::connect(path).unwrap();
        let climbing = Path::new("..").join(outside.path().file_name().unwrap()).join("s");
        for path in [foreign, root.join("link"), climbing] {
            assert!(check(path, root).unwrap_err().contains("outside its scratch folder"));
        }
        assert!(check("file", root).unwrap_err().contains("another kind of file"));
        assert!(check("none", root).unwrap_err().contains("can't be found"));
    }

    #[test]
    fn only_loopback_ports_are_accepted() {
        let accepts = |address: &str| {
            let address = Address::Tcp(address.parse().unwrap());
            Endpoint::confined(address, Path::new("/"), Path::new("/")).is_ok()
        };
        assert!(accepts("127.0.0.1:1") && accepts("[::1]:1"));
        assert!(!accepts("192.0.2.1:1") && !accepts("0.0.0.0:1"));
    }
}
