//! From files to scenarios, settings and modules.

mod address;
mod api;
mod config;
mod declaration;
mod expect;
mod fields;
mod module;
mod scenario;
mod settings;
mod step;
mod types;

pub(super) use config::PROVIDER_WORDS;
pub(super) use declaration::DECLARATION_WORDS;
pub use module::{Module, parse_module};
pub use scenario::parse_scenarios;
pub use settings::{Settings, parse_settings};

/// The newest `format_version` of scenario and settings files.
const FORMAT_VERSION: usize = 1;

type Parsed<T> = Result<T, super::SourceError>;
