//! The parts that a run is divided into, in the order in which their findings are merged.

use crate::model::Subject;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Batch {
    Schema,
    Type(Subject),
    /// A type of the old release.
    Upgrade(Subject),
    /// The stem of a scenario file's name.
    File(String),
}

impl Batch {
    pub fn examples() -> Self {
        Self::File("examples".to_owned())
    }
}
