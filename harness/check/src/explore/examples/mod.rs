//! Makes a repository's configurations playable, whole and with each of their types.

mod adapt;
mod as_written;
mod context;
mod example;
mod json_blocks;
mod sample;
mod secrets;

pub use as_written::{Rejection, rejections};
pub use example::Example;
pub use sample::{Authority, HOLE, ImportIds, Neighbourhood, Sample, Unparsed};
pub use secrets::{import_ids, provider_settings};
