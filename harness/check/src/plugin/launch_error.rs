//! Why a provider could not be started, and what to do about it.

use std::path::PathBuf;
use std::time::Duration;

use super::handshake::HandshakeError;

const NOT_A_PROVIDER: &str = "give the provider's binary, usually named terraform-provider-NAME; \
    a provider must print nothing on stdout before its handshake";

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("{0} does not exist")]
    Missing(String),
    #[error("{0} is a folder, not a program")]
    Folder(String),
    #[error("{0} is not a regular file")]
    NotAFile(String),
    #[error("{0} is not executable")]
    NoRunBit(String),
    #[error("{program} can't be read: {reason}")]
    Unreadable { program: String, reason: String },
    #[error("{program} is built for {built_for}, and this machine is {host}")]
    OtherPlatform { program: String, built_for: String, host: String },
    #[error("{program} needs the interpreter {interpreter:?}, which does not exist")]
    MissingInterpreter { program: String, interpreter: String },
    #[error("{0} is neither a binary nor a script that starts with #!")]
    NotAProgram(String),
    #[error("{program} could not be started: {reason}")]
    Spawn { program: String, reason: String },
    #[error("the program {how} before it printed a plugin handshake{}", quote(.said))]
    Ended { how: String, said: String },
    #[error("{cause}")]
    Hidden { cause: Box<LaunchError>, paths: Vec<PathBuf> },
    #[error("the provider crashed while it started: {0}")]
    Crashed(String),
    #[error("the provider hit the sandbox's limit on {0} while it started")]
    LimitHit(String),
    #[error("the program printed no plugin handshake in {} s{}", .waited.as_secs(), quote(.said))]
    Silent { waited: Duration, said: String },
    #[error("the program prints without end instead of a plugin handshake, starting with {0:?}")]
    Endless(String),
    #[error("the program is no usable provider: {0}")]
    Handshake(#[from] HandshakeError),
    #[error("the provider announced no TLS certificate, though core speaks only TLS to it")]
    Plaintext,
    #[error("the provider's TLS certificate is one that core refuses: {0}")]
    Certificate(String),
    #[error("the provider announced {0}")]
    AddressRefused(String),
    #[error("could not connect to the provider: {0}")]
    Connect(String),
    #[error("TF_REATTACH_PROVIDERS {0}")]
    Reattach(String),
    #[error("could not set up the plugin client: {0}")]
    Setup(String),
    #[error("interrupted while the provider started")]
    Aborted,
}

fn quote(said: &str) -> String {
    if said.is_empty() { String::new() } else { format!("; on stderr it said {said:?}") }
}

impl LaunchError {
    pub fn help(&self) -> String {
        let fixed = match self {
            Self::NoRunBit(program) => return format!("run `chmod +x {program}`"),
            Self::OtherPlatform { host, .. } => {
                return format!("download or build the provider for {host}");
            }
            Self::Hidden { paths, .. } => {
                let flags: Vec<_> = paths.iter().map(|it| format!("--allow-read {it:?}")).collect();
                let flags = flags.join(" ");
                return format!(
                    "the sandbox hides your home folder; if the provider needs these, pass {flags}"
                );
            }
            Self::Missing(_) => "check the path, or build the provider first",
            Self::Folder(_) | Self::NotAFile(_) | Self::NotAProgram(_) => {
                "give the provider's binary, usually named terraform-provider-NAME"
            }
            Self::Unreadable { .. } => "check the permissions of the file and of its folders",
            Self::MissingInterpreter { .. } => {
                "install the interpreter, or correct the script's first line"
            }
            Self::Spawn { .. } | Self::Ended { .. } => {
                "check that this is a provider's binary and that it runs on this machine; \
                 if it needs files in your home folder, name them with --allow-read"
            }
            Self::Crashed(_) => {
                "fix the crash; if the provider needs variables to start, \
                 set them under `env` in provider-check.hcl"
            }
            Self::LimitHit(_) => "for memory, raise `memory_limit` in provider-check.hcl",
            Self::Silent { .. }
            | Self::Endless(_)
            | Self::Handshake(HandshakeError::Unrecognized(_)) => NOT_A_PROVIDER,
            Self::Handshake(HandshakeError::Protocol(_) | HandshakeError::Transport(_)) => {
                "use a release of the provider for Terraform 0.12 or later, which serves \
                 protocol 5 or 6 over gRPC; plugins of other tools can't be checked"
            }
            Self::Handshake(_) => {
                "the handshake must read 1|6|unix|PATH|grpc|CERTIFICATE, or have 5 for 6, \
                 or tcp|127.0.0.1:PORT for the socket"
            }
            Self::Plaintext => {
                "when PLUGIN_CLIENT_CERT is set, serve TLS and put the server's certificate in \
                 the handshake's sixth field; a wrapper script must pass that variable on"
            }
            Self::Certificate(_) => {
                "serve the certificate of the handshake; it must be in date, and have \
                 `localhost` as a DNS name among its subject alternative names"
            }
            Self::AddressRefused(_) => {
                "make the provider listen in the folder that PLUGIN_UNIX_SOCKET_DIR or TMPDIR \
                 names, or on 127.0.0.1"
            }
            Self::Connect(_) => {
                "check that the provider is running, listens where it says, and serves TLS with \
                 the certificate of its handshake"
            }
            Self::Reattach(_) => "start the provider with -debug and copy the value that it prints",
            Self::Setup(_) => "check the limits on open files and threads, or lower --jobs",
            Self::Aborted => "run the command again",
        };
        fixed.to_owned()
    }

    /// Whether the program ran, and failed to introduce itself as a provider.
    pub fn is_bad_handshake(&self) -> bool {
        matches!(
            self,
            Self::Ended { .. }
                | Self::Crashed(_)
                | Self::Silent { .. }
                | Self::Endless(_)
                | Self::Handshake(_)
                | Self::Plaintext
                | Self::Certificate(_)
                | Self::AddressRefused(_)
        )
    }
}
