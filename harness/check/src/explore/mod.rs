//! Turns templates into scenarios for one type, searches beyond them, and shrinks what fails.

mod attributes;
mod base;
mod blanket;
mod budget;
mod case;
mod chance;
mod damage;
mod examples;
mod explorer;
mod harvest;
mod injection;
mod ledger;
mod provider;
mod random;
mod shrink;
mod sweep;
mod take;
mod target;
mod variation;

pub use attributes::Attributes;
pub use base::blockage;
pub use budget::{Budget, size};
pub use examples::Example;
pub use explorer::{Explorer, Plan};
pub use harvest::{Harvest, Sighted};
pub use injection::{MAX_DISTURBANCES, disturbed};
pub use ledger::{Horizon, file_of, note_case, portable_name};
pub use provider::find_provider_block;
pub use shrink::shrink;
pub use sweep::{Template, check_template};
pub use take::{Take, again_if_slow};
pub use target::Target;
