//! Finds a way into a provider: a block, variables, and replies to its log-in.

mod attempt;
mod log_ins;
mod search;
mod trial;
mod way_in;

pub use attempt::Aim;
pub use search::find_way_in;
