//! `--examples`: what a repository's configurations, pages and tests hold. No schema is needed for that.

mod choice;
mod contents;
mod files;
mod go_file;
mod go_strings;
mod go_tests;
mod import_ids;
mod markdown;
mod reader;
mod recognition;
#[cfg(test)]
mod tests;

pub use contents::Repository;
pub use reader::read;
