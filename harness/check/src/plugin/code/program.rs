//! What every reading of a Go binary starts from.

use std::path::Path;

use super::module::{self, Module};
use super::table::Table;
use crate::elf::Image;

const NOT_GO: &str = "the provider is no 64-bit Go program for Linux with a line table";
const NO_MODULE: &str = "the binary names no module; build its package, as `go build .` does";
pub(super) const DAMAGED: &str = "the binary's line table is damaged, or too large";

pub(super) struct Program<'a> {
    pub image: &'a Image,
    pub table: Table<'a>,
    pub module: Module<'a>,
    pub build_info: &'a str,
}

impl Program<'_> {
    /// Also gives the image back, with the address of its first instruction. Fails with why this
    /// program's code can't be told from the rest.
    pub fn read<T>(
        path: &Path,
        read: impl FnOnce(&Program<'_>) -> Result<T, &'static str>,
    ) -> Result<(T, Image, u64), &'static str> {
        // To open a pipe would wait for its writer.
        path.is_file().then_some(()).ok_or(NOT_GO)?;
        let (image, entry) = Image::of_segments(path, 0).ok_or(NOT_GO)?;
        let (variables, _) = Image::of_segments(path, object::elf::PF_W).ok_or(NOT_GO)?;
        let table = Table::find(&image, &variables).ok_or(NOT_GO)?;
        // The linker puts the runtime first, and the main package near the end.
        let runtime_file = file_with(&table, "runtime.main", table.functions()).ok_or(NOT_GO)?;
        let main_file = file_with(&table, "main.main", table.functions().rev()).ok_or(NOT_GO)?;
        let build_info = &module::build_info(&image, &variables).ok_or(NO_MODULE)?;
        let root = module::root(build_info, &main_file).ok_or(NO_MODULE)?;
        let module = Module::new(root, &runtime_file);
        let result = read(&Program { image: &image, table, module, build_info })?;
        Ok((result, image, entry))
    }
}

fn file_with(table: &Table<'_>, name: &str, among: impl Iterator<Item = u64>) -> Option<String> {
    let mut records = among.map_while(|function| table.record(function));
    let found = records.find(|record| table.name(record).is_some_and(|it| it == name))?;
    table.file_name(found.unit + u64::from(table.files(&found).first()?.value))
}
