//! The parts that a run is divided into, in the order in which their findings are merged.

use crate::model::Subject;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Schema,
    Type(Subject),
    /// A type of the old release.
    Upgrade(Subject),
    /// The stem of a scenario file's name.
    File(String),
}

impl Section {
    pub fn examples() -> Self {
        Self::File("examples".to_owned())
    }
}
