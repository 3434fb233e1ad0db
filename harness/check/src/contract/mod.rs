//! What core demands of a provider: its algorithms, its checks and the registry of rules.
//!
//! Everything here is pure. Verdicts are OpenTofu's, except where a violation says that only
//! Terraform objects.

mod rules;
mod violation;

pub use rules::Rule;
pub use violation::Violation;
