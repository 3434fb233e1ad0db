//! Output formats.

mod errors;
mod explain;
mod finding;
mod findings;
mod format;
mod json;
mod palette;
mod progress;
#[cfg(test)]
mod rules_page;
mod summary;
mod terminal;
#[cfg(test)]
mod tests;
mod text;
mod verdict;

pub use errors::{render_error, render_source_error};
pub use explain::explain;
pub use findings::render_findings;
pub use format::{Format, render};
pub use palette::Palette;
pub use summary::render_summary;
pub use terminal::{Stream, Terminal};
