//! Why a run could not check.

use std::path::Path;

use crate::gate::GateError;
use crate::play::PlayError;
use crate::plugin::LaunchError;
use crate::scenario::SourceError;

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
            PlayError::Configure { .. } => Self::new(
                error.to_string(),
                "write or correct the `provider` block in provider-check.hcl, or in the file that \
                 `--config` names; pass variables with `env = { .. }`. Without `--live` every API \
                 call is refused: use dummy credentials and turn off the provider's checks of \
                 them, or open your own mock with `--allow-port`",
            ),
        }
    }
}
