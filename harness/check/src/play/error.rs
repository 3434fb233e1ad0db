//! Why a scenario or a step ends early.

use crate::model::Diagnostic;
use crate::plugin::LaunchError;
use crate::scenario::SourceError;

/// Why a scenario could not be played. A provider's fault is never one of these.
#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Launch(#[from] LaunchError),
    #[error("provider `{provider}` could not be configured: {reason}")]
    Configure { provider: String, reason: String, diagnostics: Vec<Diagnostic> },
    #[error("{0}: {1}")]
    Io(&'static str, std::io::Error),
    #[error("interrupted")]
    Aborted,
}

/// Why a step ended early.
#[derive(Debug)]
pub(super) enum Halt {
    /// Core would show an error for this object, and go on with those that don't depend on it.
    Rejected,
    /// The process or the call is gone.
    Lost,
    /// The next call has effects, and those are turned off.
    Withheld,
    Fatal(Box<PlayError>),
}

impl<E: Into<PlayError>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Fatal(Box::new(error.into()))
    }
}

pub(super) type Flow<T = ()> = Result<T, Halt>;
