//! Why a run could not check.

use std::path::Path;

use crate::gate::GateError;
use crate::play::{PlayError, Unconfigured};
use crate::plugin::LaunchError;
use crate::scenario::SourceError;

const REMEDIES: &str = "in provider-check.hcl, or the file that `--config` names, write or correct \
    the `provider` block, pass variables with `env = { .. }`, or answer the provider's requests with \
    `route`s in an `api` block. Use dummy credentials. `--allow-port` opens your own mock";

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("{}{}", .0.span.place().map(|place| format!("{place}: ")).unwrap_or_default(), .0.message)]
    Source(SourceError),
    #[error("{message}")]
    Other { message: String, help: Option<String> },
    #[error("interrupted")]
    Interrupted,
}

impl RunError {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Other { message: message.into(), help: Some(help.into()) }
    }

    pub fn unconfigured(
        provider: &str,
        Unconfigured { reason, tries, made_up }: &Unconfigured,
    ) -> Self {
        let first = match made_up.trim_end() {
            "" => String::new(),
            settings => format!(" The error is from these made-up settings:\n{settings}"),
        };
        let message = format!(
            "provider `{provider}` could not be configured: {reason}\n\
             Ways tried: {tries}. What needs no configured provider was checked.{first}"
        );
        Self::new(message, REMEDIES)
    }

    pub fn io(action: &str, path: &Path, error: &std::io::Error) -> Self {
        Self::Other { message: format!("cannot {action} {}: {error}", path.display()), help: None }
    }
}

impl From<SourceError> for RunError {
    fn from(error: SourceError) -> Self {
        Self::Source(error)
    }
}

impl From<LaunchError> for RunError {
    fn from(error: LaunchError) -> Self {
        Self::new(error.to_string(), error.help())
    }
}

impl From<GateError> for RunError {
    fn from(error: GateError) -> Self {
        Self::new(error.to_string(), error.help())
    }
}

impl From<PlayError> for RunError {
    fn from(error: PlayError) -> Self {
        match error {
            PlayError::Source(error) => error.into(),
            PlayError::Launch(error) => error.into(),
            PlayError::Aborted => Self::Interrupted,
            PlayError::Io(..) => Self::Other { message: error.to_string(), help: None },
            PlayError::Configure { .. } => Self::new(error.to_string(), REMEDIES),
        }
    }
}
