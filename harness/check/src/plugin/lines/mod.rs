//! The lines of a Go provider's own module, read from its binary.

mod module;
mod table;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use self::module::Module;
use self::table::{Record, Table};
use super::printable::printable;
use crate::elf::Image;
use crate::model::{Function, Lines};
use crate::sandbox::{Breakpoints, Site};

/// Several times what the largest provider has.
const MAX_SITES: usize = 30_000_000;
const MAX_NAME_CHARS: usize = 400;

const NOT_GO: &str = "the provider is no 64-bit Go program for Linux with a line table";
const NO_MODULE: &str = "the binary names no module; build its package, as `go build .` does";
const DAMAGED: &str = "the binary's line table is damaged, or too large";

/// Finds out which lines the processes reach that are given its breakpoints.
pub struct LineMeter {
    pub breakpoints: Arc<Breakpoints>,
    /// The number that each line of each file has among the breakpoints.
    files: BTreeMap<String, BTreeMap<u32, u32>>,
    functions: Vec<Function>,
    /// From a function's `func` line to its first statement. Where it is inlined only that one runs.
    first_statements: HashMap<u32, u32>,
}

impl LineMeter {
    /// Fails with why this program's lines can't be measured.
    pub fn of(program: &Path) -> Result<Self, &'static str> {
        // To open a pipe would wait for its writer.
        program.is_file().then_some(()).ok_or(NOT_GO)?;
        let (image, entry) = Image::of_segments(program, 0).ok_or(NOT_GO)?;
        let (variables, _) = Image::of_segments(program, object::elf::PF_W).ok_or(NOT_GO)?;
        let table = Table::find(&image, &variables).ok_or(NOT_GO)?;
        // The linker puts the runtime first, and the main package near the end.
        let runtime_file = file_with(&table, "runtime.main", table.functions()).ok_or(NOT_GO)?;
        let main_file = file_with(&table, "main.main", table.functions().rev()).ok_or(NOT_GO)?;
        let info = module::build_info(&image, &variables).ok_or(NO_MODULE)?;
        let module = &Module::new(module::root(&info, &main_file).ok_or(NO_MODULE)?, &runtime_file);
        let mut found = Found::default();
        for function in table.functions() {
            table.record(function).and_then(|it| found.add(&table, module, &it)).ok_or(DAMAGED)?;
        }
        let Found { files, mut functions, sites, first_statements, .. } = found;
        functions.sort_by_key(|function| Reverse(function.size));
        let shifts = [sites.first(), sites.last()].map(|site| image.shift_at(site?.address));
        let shift = shifts[0].filter(|_| shifts[0] == shifts[1]).ok_or(DAMAGED)?;
        let breakpoints = Breakpoints::new(image.into_file(), entry, shift, sites).into();
        Ok(Self { breakpoints, files, functions, first_statements })
    }

    /// Fails if some process was not followed, since the count would be too low.
    pub fn read(&self) -> Result<Lines, &str> {
        self.breakpoints.trouble().map_or(Ok(()), Err)?;
        let reached = |lines: &BTreeMap<u32, u32>| {
            let successors = lines.values().skip(1).map(Some).chain([None]);
            let one = |((line, number), next): ((&u32, &u32), Option<&u32>)| {
                // One further down may be that of a helper which the function has inlined.
                let statement = next.filter(|_| next == self.first_statements.get(number));
                (
                    *line,
                    [number]
                        .into_iter()
                        .chain(statement)
                        .any(|it| self.breakpoints.is_reached(*it)),
                )
            };
            lines.iter().zip(successors).map(one).collect()
        };
        let files = self.files.iter().map(|(file, lines)| (file.clone(), reached(lines))).collect();
        Ok(Lines { files, never_entered: self.functions.clone() }.without_entered())
    }
}

fn file_with(table: &Table<'_>, name: &str, among: impl Iterator<Item = u64>) -> Option<String> {
    let mut records = among.map_while(|function| table.record(function));
    let found = records.find(|record| table.name(record).is_some_and(|it| it == name))?;
    table.file_name(found.unit + u64::from(table.files(&found).first()?.value))
}

#[derive(Default)]
struct Found {
    /// The path in the module of each file that has one.
    paths: HashMap<u64, Option<String>>,
    files: BTreeMap<String, BTreeMap<u32, u32>>,
    line_count: u32,
    functions: Vec<Function>,
    first_statements: HashMap<u32, u32>,
    sites: Vec<Site>,
}

impl Found {
    /// A function of another module counts too, since it may have inlined one of ours.
    fn add(&mut self, table: &Table<'_>, module: &Module<'_>, record: &Record) -> Option<()> {
        if self.sites.len() > MAX_SITES {
            return None;
        }
        let (files, file_of) = (table.files(record), |value| record.unit + u64::from(value));
        for file in files.iter().map(|run| file_of(run.value)) {
            self.paths.entry(file).or_insert_with(|| {
                Some(printable(module.path_of(&table.file_name(file)?)?, MAX_NAME_CHARS))
            });
        }
        let path_of = |run: &table::Run| self.paths.get(&file_of(run.value))?.as_ref();
        if files.iter().all(|run| path_of(run).is_none()) {
            return Some(());
        }
        let (lines, first_site) = (table.lines(record), self.sites.len());
        let ends = files.iter().chain(&lines).map(|run| run.end);
        for address in BTreeSet::from_iter(ends.chain([record.code.start])) {
            let at = |runs: &[table::Run]| {
                runs.get(runs.partition_point(|it| it.end <= address)).copied()
            };
            let Some((path, line)) = at(&files).and_then(|it| path_of(&it)).zip(at(&lines)) else {
                continue;
            };
            let of_file = self.files.entry(path.clone()).or_default();
            let number = *of_file.entry(line.value).or_insert(self.line_count);
            self.line_count += u32::from(number == self.line_count);
            self.sites.push(Site { address, line: number });
        }
        if let Some((file, line)) = files.first().and_then(path_of).zip(lines.first()) {
            let name = table.name(record)?;
            let own = BTreeSet::from_iter(self.sites[first_site..].iter().map(|it| it.line));
            let mut from_func =
                self.files.get(file)?.range(line.value..).map(|(_, number)| *number);
            self.first_statements
                .extend(from_func.next().zip(from_func.next().filter(|it| own.contains(it))));
            self.functions.push(Function {
                name: printable(name.rsplit('/').next()?, MAX_NAME_CHARS),
                file: file.clone(),
                line: line.value,
                size: own.len(),
            });
        }
        Some(())
    }
}
