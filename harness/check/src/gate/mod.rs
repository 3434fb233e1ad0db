//! What a run is compared with.

mod atomic;
mod baseline;
mod baseline_coverage;
mod baseline_file;
mod cassette;
mod corpus_file;
mod digest;
mod error;
mod file_name;
mod lock;
mod printable;
mod scrub;
mod snapshot_file;
mod snapshot_merge;
mod snapshot_reach;
mod snapshot_replays;
mod snapshots;
mod stored;
mod transcript_text;

pub use atomic::write_atomically;
pub use baseline::Baseline;
pub use baseline_coverage::Drop;
pub use cassette::is_cassette;
pub use corpus_file::CorpusFile;
pub use error::GateError;
pub use printable::{is_unprintable, printable};
pub use scrub::scrub;
pub use snapshot_merge::Selection;
pub use snapshots::Snapshots;
pub use stored::{read_recording, read_report};
