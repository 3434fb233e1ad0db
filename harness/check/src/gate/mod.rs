//! What a run is compared with.

mod atomic;
mod baseline;
mod error;
mod file_name;
mod printable;
mod scrub;
mod snapshot_file;
mod snapshots;
mod stored;
mod transcript_text;

pub use atomic::write_atomically;
pub use baseline::Baseline;
pub use error::GateError;
pub use printable::{is_unprintable, printable};
pub use scrub::scrub;
pub use snapshots::Snapshots;
pub use stored::{read_recording, read_report};
