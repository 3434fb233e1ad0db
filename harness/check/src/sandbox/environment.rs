//! The variables that a sandboxed provider starts with.

use std::collections::BTreeMap;
use std::ffi::{CStr, OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{ApiAccess, Scratch};

const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// Where NixOS and Homebrew keep the system's programs.
const OTHER_SYSTEM_FOLDERS: [&str; 2] = ["/run/current-system/sw/bin", "/opt/homebrew/bin"];

/// Turn off cloud metadata look-ups and version checks.
const NO_LOOK_UPS: [(&str, &str); 7] = [
    ("AWS_EC2_METADATA_DISABLED", "true"),
    ("ALIBABA_CLOUD_ECS_METADATA_DISABLED", "true"),
    ("ARM_USE_MSI", "false"),
    ("ARM_USE_CLI", "false"),
    ("NO_GCE_CHECK", "true"),
    ("METADATA_SERVER_DETECTION", "none"),
    ("CHECKPOINT_DISABLE", "1"),
];

/// Google's Go SDK has no switch, only the address to ask.
const METADATA_HOSTS: [&str; 2] = ["GCE_METADATA_HOST", "GCE_METADATA_IP"];

const PROXIES: [&str; 6] =
    ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"];

/// `AWS_CA_BUNDLE` is left out: the AWS SDK refuses it when a provider brings its own HTTP client.
const TRUST_STORES: [&str; 6] = [
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "NODE_EXTRA_CA_CERTS",
    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
];

/// With `direct_loopback`, every client skips the proxy for loopback addresses, as Go's does.
pub fn clean(
    scratch: &Scratch,
    api: Option<&ApiAccess>,
    direct_loopback: bool,
) -> io::Result<BTreeMap<OsString, OsString>> {
    let mut env = BTreeMap::new();
    let mut set = |names: &[&str], value: &dyn AsRef<OsStr>| {
        env.extend(names.iter().map(|name| (OsString::from(name), value.as_ref().to_owned())));
    };
    let mut path = vec![SYSTEM_PATH];
    path.extend(OTHER_SYSTEM_FOLDERS.iter().filter(|folder| Path::new(folder).is_dir()));
    set(&["PATH"], &path.join(":"));
    set(&["HOME"], &scratch.home());
    set(&["TMPDIR"], &scratch.socket_dir());
    for (name, value) in NO_LOOK_UPS {
        set(&[name], &value);
    }
    if let Some(api) = api {
        set(&METADATA_HOSTS, &api.address.to_string());
        // The C library can't use what the sandbox gives in place of a UDP socket.
        set(&["RES_OPTIONS"], &"use-vc");
        // Spares each Go process the parsing of the system's certificates.
        set(&["SSL_CERT_DIR"], &scratch.root().join("no-certificates"));
        if direct_loopback {
            set(&["NO_PROXY", "no_proxy"], &"localhost,127.0.0.1,::1");
        }
        env.extend(through_stand_in(scratch, api)?);
    }
    Ok(env)
}

/// Whether the variable is one of those that keep a provider from the machine and its cloud.
pub fn is_sandbox_variable(name: &str) -> bool {
    let switches = NO_LOOK_UPS.map(|(name, _)| name);
    let others = ["PATH", "HOME", "TMPDIR", "RES_OPTIONS", "SSL_CERT_DIR", "NO_PROXY", "no_proxy"];
    [&switches[..], &METADATA_HOSTS, &PROXIES, &TRUST_STORES, &others].concat().contains(&name)
}

/// The variables that send a client's requests to the stand-in API, and make it trust that.
pub fn through_stand_in(
    scratch: &Scratch,
    api: &ApiAccess,
) -> io::Result<Vec<(OsString, OsString)>> {
    let (proxy, authority) =
        (format!("http://{}", api.address), write_authority(scratch, &api.ca_pem)?);
    let proxies = PROXIES.map(|name| (name.into(), proxy.as_str().into()));
    let stores = TRUST_STORES.map(|name| (name.into(), authority.as_os_str().into()));
    Ok([proxies, stores].concat())
}

fn write_authority(scratch: &Scratch, pem: &str) -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    pem.hash(&mut hasher);
    let path = scratch.root().join(format!("ca-{:016x}.pem", hasher.finish()));
    if !path.exists() {
        let mut file = tempfile::NamedTempFile::new_in(scratch.root())?;
        file.write_all(pem.as_bytes())?;
        file.persist(&path)?;
    }
    Ok(path)
}

/// `$HOME` and the home folder in the user database.
pub fn home_folders() -> Vec<PathBuf> {
    std::env::var_os("HOME").map(PathBuf::from).into_iter().chain(registered_home()).collect()
}

fn registered_home() -> Option<PathBuf> {
    let mut strings = vec![0; 1 << 16];
    let mut entry = std::mem::MaybeUninit::<libc::passwd>::uninit();
    let mut found = std::ptr::null_mut();
    // SAFETY: the buffers are as long as stated and outlive the pointers into them; `found` is
    // null unless the entry was filled in.
    let home = unsafe {
        let user = libc::getuid();
        libc::getpwuid_r(user, entry.as_mut_ptr(), strings.as_mut_ptr(), strings.len(), &mut found);
        CStr::from_ptr(found.as_ref()?.pw_dir.as_ref()?)
    };
    Some(OsStr::from_bytes(home.to_bytes()).into())
}
