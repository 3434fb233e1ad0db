//! The code of a Go provider's own module, read from its binary.

mod address;
mod constants;
mod graph;
mod layout;
mod meter;
mod module;
mod parts;
mod program;
mod revision;
mod sources;
mod survey;
mod table;
mod users;
mod words;

use std::path::Path;

pub use self::address::source_address;
pub use self::meter::LineMeter;
use self::program::{DAMAGED, Program};
pub use self::revision::Revision;
pub use self::sources::Sources;
use self::survey::Survey;
pub use self::users::{Entered, Users};
pub use self::words::Words;

pub struct OwnCode {
    pub meter: LineMeter,
    pub words: Words,
    pub sources: Sources,
}

impl OwnCode {
    /// Fails with why this program's code can't be told from the rest.
    pub fn read(path: &Path, wants_words: bool) -> Result<Self, &'static str> {
        let mut words = Words::default();
        let (survey, image, entry) =
            Program::read(path, |Program { image, table, module, .. }| {
                let survey = Survey::of(table, module).ok_or(DAMAGED)?;
                if wants_words && table.is_of_x86() {
                    survey
                        .stretches
                        .values()
                        .for_each(|it| words.add_file(constants::texts(image, it)));
                }
                Ok(survey)
            })?;
        let sources = Sources::of(&survey.functions);
        Ok(Self { words, sources, meter: LineMeter::new(survey, image, entry).ok_or(DAMAGED)? })
    }
}
