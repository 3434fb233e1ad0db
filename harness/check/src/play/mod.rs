//! The fake core: plays a scenario against provider processes and has each reply judged.

mod answers;
mod apply;
mod caller;
mod cause;
mod clean_up;
mod configure;
mod destroy;
mod edit_state;
mod expect;
mod file_secrets;
mod fresh_names;
mod function;
mod graph;
mod import;
mod journal;
mod leftovers;
mod lost_objects;
mod other_kinds;
mod phase;
mod plan;
mod player;
mod pool;
mod raw;
mod release;
mod resource;
mod scope;
mod secrets;
mod stage;
mod state;
mod state_copy;
mod state_store;
mod step;
mod terraform_data;
mod tfstate;
mod traffic;
mod workdir;
mod written;

pub use cause::stable_hash;
pub use expect::UNCHECKED;
pub use file_secrets::{SecretPlaces, secrets_of_file};
pub use journal::{Observation, Played, Refusal};
pub use leftovers::Leftovers;
pub use player::{play, play_with_fresh_names};
pub use pool::Pool;
pub use scope::read_small_file;
pub use stage::{ApiSettings, Provider, Source as ProviderSource, Stage, Timing};
pub use state_copy::{copy_of_state_file, starting_state};
pub use terraform_data::TYPE_NAME as TERRAFORM_DATA;
pub use workdir::{samples, write_samples};
pub use written::{locate_file, mask_expressions, written_secrets};

use crate::model::Diagnostic;
pub use crate::model::Redactor;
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
enum Halt {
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

type Flow<T = ()> = Result<T, Halt>;
