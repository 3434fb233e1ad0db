//! Output formats.

mod annotations;
mod blockers;
mod coverage;
mod depth;
mod errors;
mod explain;
mod faulty_line;
mod finding;
mod findings;
mod format;
#[cfg(test)]
mod generated_docs;
mod group;
mod html;
mod html_filter;
mod json;
mod junit;
mod lines;
mod markdown;
mod palette;
mod progress;
mod ranking;
mod sarif;
mod stream;
mod summary;
#[cfg(test)]
mod tests;
mod text;
mod verdict;

pub use annotations::render_annotations;
pub use errors::{render_error, render_source_error};
pub use explain::explain;
pub use findings::render_findings;
pub use format::{Format, render};
pub use palette::Palette;
pub use progress::Progress;
pub use stream::Stream;
pub use summary::render_summary;
