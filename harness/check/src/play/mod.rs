//! The fake core: plays a scenario against providers, and gives a [`Trace`] of what happened.

mod answers;
mod apply;
mod arrival;
mod caller;
mod clean_up;
mod conditions;
mod configure;
mod destroy;
mod diff;
mod edit_state;
mod ephemeral;
mod error;
mod event;
mod failure;
mod file_secrets;
mod files;
mod fresh_names;
mod function;
mod graph;
mod ignored_failures;
mod import;
mod leftovers;
mod lost_changes;
mod lost_objects;
mod markers;
mod memory;
mod old_release;
mod other_kinds;
mod phase;
mod plan;
mod player;
mod pool;
mod processes;
mod proposal;
mod raw;
mod recorder;
mod requests;
mod resource;
mod scope;
mod secret_places;
mod secrets;
mod stage;
mod state;
mod state_copy;
mod state_store;
mod step;
mod terms;
mod terraform_data;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod tfstate;
mod trace;
mod typist;
mod upgrade;
mod validate;
mod walk;
mod whole;
mod workdir;
mod written;

pub use error::PlayError;
pub use event::{
    Breach, Call, Event, Finish, Given, Halted, Heard, Refusal, Stop, Unmet, Why, breaches, calls,
    distinct_errors, first_planned, first_refusal, heard, may_hold_replies,
};
pub use failure::violation_of;
pub use file_secrets::secrets_of_file;
pub use files::{list_files, locate_file, read_small_file};
pub use markers::mentions;
pub use pool::Pool;
pub use secret_places::{FileSecrets, SecretPlaces};
pub use stage::{ApiSettings, Provider, Stage, Unconfigured};
pub use state_copy::{copy_of_state_file, leftover_files};
pub use terms::{Author, Terms, Timing};
pub use terraform_data::TYPE_NAME as TERRAFORM_DATA;
pub use trace::{Mask, Trace};
pub use whole::{play_scenario, starting_state};
pub use workdir::{samples, write_samples};
pub use written::{
    learn_secrets_of_blocks, mask_expressions, masker_for, masker_for_made_up, written_secrets,
};
