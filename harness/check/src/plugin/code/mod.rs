//! The code of a Go provider's own module, read from its binary.

mod constants;
mod meter;
mod module;
mod survey;
mod table;
mod words;

use std::path::Path;

pub use self::meter::LineMeter;
use self::module::Module;
use self::survey::Survey;
use self::table::Table;
pub use self::words::Words;
use crate::elf::Image;

const NOT_GO: &str = "the provider is no 64-bit Go program for Linux with a line table";
const NO_MODULE: &str = "the binary names no module; build its package, as `go build .` does";
const DAMAGED: &str = "the binary's line table is damaged, or too large";

pub struct OwnCode {
    pub meter: LineMeter,
    pub words: Words,
}

impl OwnCode {
    /// Fails with why this program's code can't be told from the rest.
    pub fn read(program: &Path, wants_words: bool) -> Result<Self, &'static str> {
        // To open a pipe would wait for its writer.
        program.is_file().then_some(()).ok_or(NOT_GO)?;
        let (image, entry) = Image::of_segments(program, 0).ok_or(NOT_GO)?;
        let (variables, _) = Image::of_segments(program, object::elf::PF_W).ok_or(NOT_GO)?;
        let table = Table::find(&image, &variables).ok_or(NOT_GO)?;
        // The linker puts the runtime first, and the main package near the end.
        let runtime_file = file_with(&table, "runtime.main", table.functions()).ok_or(NOT_GO)?;
        let main_file = file_with(&table, "main.main", table.functions().rev()).ok_or(NOT_GO)?;
        let info = module::build_info(&image, &variables).ok_or(NO_MODULE)?;
        let module = Module::new(module::root(&info, &main_file).ok_or(NO_MODULE)?, &runtime_file);
        let survey = Survey::of(&table, &module).ok_or(DAMAGED)?;
        let mut words = Words::default();
        if wants_words && table.is_of_x86() {
            survey.stretches.values().for_each(|it| words.add_file(constants::texts(&image, it)));
        }
        Ok(Self { words, meter: LineMeter::new(survey, image, entry).ok_or(DAMAGED)? })
    }
}

fn file_with(table: &Table<'_>, name: &str, among: impl Iterator<Item = u64>) -> Option<String> {
    let mut records = among.map_while(|function| table.record(function));
    let found = records.find(|record| table.name(record).is_some_and(|it| it == name))?;
    table.file_name(found.unit + u64::from(table.files(&found).first()?.value))
}
