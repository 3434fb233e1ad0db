//! A finding's folder, and the command that replays it.

mod command;
mod excerpt;
mod folder;
mod kit;
mod layout;
mod luggage;
mod masking;
mod provider_values;
mod with_cli;
mod writer;

pub use command::command;
pub use folder::MANIFEST_FILE;
pub use with_cli::confirm;
pub use writer::{Writer, keep_out_of_git};
