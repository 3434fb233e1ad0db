//! Why a run can't be compared.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum GateError {
    #[error("{} is not a folder", .0.display())]
    NotAFolder(PathBuf),
    #[error("can't {action} {}: {cause}", .path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("the snapshot {} is damaged: {cause}", .path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("the snapshot {} has format {format}, which is too new for this program", .path.display())]
    NewerFormat { path: PathBuf, format: u32 },
}

impl GateError {
    /// The remedy.
    pub fn help(&self) -> &'static str {
        match self {
            Self::NotAFolder(_) => "give --snapshots a folder; --update-snapshots creates it",
            Self::Io { .. } => "check the path, its permissions and the free space on its disk",
            Self::Damaged { .. } => {
                "restore it from version control, or delete it and run with --update-snapshots"
            }
            Self::NewerFormat { .. } => "update provider-check to the version that wrote it",
        }
    }
}
