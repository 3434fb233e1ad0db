//! Why a run can't be compared.

use std::io;
use std::path::PathBuf;

use super::stored::Artifact;

#[derive(Debug, thiserror::Error)]
pub enum GateError {
    #[error("{} is not a folder", .0.display())]
    NotAFolder(PathBuf),
    #[error("can't {action} {}: {cause}", .path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("there is no {what} {}", .path.display())]
    Missing { what: Artifact, path: PathBuf },
    #[error("the {what} {} is damaged: {cause}", .path.display())]
    Damaged { what: Artifact, path: PathBuf, cause: String },
    #[error("the {what} {} has format {format}, which is too new for this program", .path.display())]
    NewerFormat { what: Artifact, path: PathBuf, format: u32 },
}

impl GateError {
    /// The remedy.
    pub fn help(&self) -> &'static str {
        match self {
            Self::NotAFolder(_) => "give --snapshots a folder; --update-snapshots creates it",
            Self::Io { .. } => "check the path, its permissions and the free space on its disk",
            Self::Missing { what: Artifact::Baseline, .. } => "--update-baseline creates it",
            Self::Missing { what: Artifact::Recording, .. } => {
                "make it with --record, and --allow-port or --live"
            }
            Self::Damaged { what: Artifact::Recording, .. } => {
                "restore it from version control, or delete it and run with --record"
            }
            Self::Damaged { what: Artifact::Cassette, .. } => {
                "a YAML file is read as go-vcr writes it; your tests can record it again"
            }
            Self::Missing { what: Artifact::Input, .. }
            | Self::Damaged { what: Artifact::Input, .. } => {
                "correct it, restore it from version control, or take it out of the corpus"
            }
            Self::Missing { .. } | Self::Damaged { what: Artifact::Report, .. } => {
                "give a file that --report json=FILE wrote"
            }
            Self::Damaged { what: Artifact::Baseline, .. } => {
                "correct it, restore it from version control, or delete it and run with \
                 --update-baseline"
            }
            Self::Damaged { .. } => {
                "restore it from version control, or delete it and run with --update-snapshots"
            }
            Self::NewerFormat { .. } => "update provider-check to the version that wrote it",
        }
    }
}
