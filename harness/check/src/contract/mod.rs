//! What core demands of a provider: its algorithms, its checks and the registry of rules.
//!
//! Everything here is pure. A violation says so if only one of the cores objects. A check gives
//! its violations in core's order, and stops where OpenTofu stops.

mod codec;
mod compatible;
mod differences;
mod generated_config;
mod identity;
mod ignore_changes;
mod internal_error;
mod normalize;
mod null_elements;
mod plan;
mod plan_validity;
mod proposed;
mod release;
mod release_identity;
mod replace;
mod rules;
mod schema;
mod secrets;
mod set_index;
mod show;
mod state;
mod streams;
#[cfg(test)]
mod tests;
mod values;
mod violation;
mod walk;
mod write_only;

pub use codec::{decode, encode};
pub use differences::differences;
pub use generated_config::generated_config;
pub use identity::{check_identity, check_planned_identity, check_stored_identity};
pub use ignore_changes::apply_ignore_changes;
pub use internal_error::{internal_error, lacks_importer};
pub use normalize::normalize;
pub use plan::{check_destroy_plan, check_final_plan, check_plan, check_plan_shape};
pub use proposed::proposed_new;
pub use release::compare_schemas;
pub use replace::replace_paths;
pub use rules::{Counts, IfSimulated, InGenerated, Rule, RulePolicy, Symptom};
pub use schema::check_schema;
pub use state::{
    check_apply, check_data, check_ephemeral, check_import_count, check_imported, check_move,
    check_read, check_upgrade,
};
pub use streams::{check_action_events, check_chunk_size, check_chunks, check_list};
pub use violation::{ONLY_LOGGED, Violation};
pub use write_only::null_write_only;
