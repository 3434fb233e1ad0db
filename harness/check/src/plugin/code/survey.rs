//! Goes through a line table, and notes where the module's own files, functions and lines are.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::module::Module;
use super::table::{self, Record, Table};
use crate::model::Function;
use crate::plugin::printable::printable;
use crate::sandbox::Site;

/// Several times what the largest provider has.
const MAX_SITES: usize = 30_000_000;
const MAX_NAME_CHARS: usize = 400;

#[derive(Default)]
pub(super) struct Survey {
    /// The path in the module of each file that has one.
    paths: HashMap<u64, Option<String>>,
    /// The number that each line of each file has among the breakpoints.
    pub files: BTreeMap<String, BTreeMap<u32, u32>>,
    pub line_count: u32,
    pub functions: Vec<Function>,
    /// From a function's `func` line to its first statement. Where it is inlined only that one runs.
    pub first_statements: HashMap<u32, u32>,
    pub sites: Vec<Site>,
    /// Each file's functions, whole: the name that `d.Get` is given counts as the inlined SDK's code.
    pub stretches: BTreeMap<String, Vec<Range<u64>>>,
}

impl Survey {
    pub fn of(table: &Table<'_>, module: &Module<'_>) -> Option<Self> {
        let mut survey = Self::default();
        for function in table.functions() {
            survey.add(table, module, &table.record(function)?)?;
        }
        Some(survey)
    }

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
            if !self.files.contains_key(path) {
                self.files.insert(path.clone(), BTreeMap::new());
            }
            let of_file = self.files.get_mut(path)?;
            let number = *of_file.entry(line.value).or_insert(self.line_count);
            self.line_count += u32::from(number == self.line_count);
            self.sites.push(Site { address, line: number });
        }
        if let Some((file, line)) = files.first().and_then(path_of).zip(lines.first()) {
            let name = table.name(record)?;
            self.stretches.entry(file.clone()).or_default().push(record.code.clone());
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
