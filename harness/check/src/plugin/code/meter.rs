//! Finds out which lines the processes reach that are given its breakpoints.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::survey::Survey;
use crate::elf::Image;
use crate::model::{Function, LineCount, Lines};
use crate::sandbox::Breakpoints;

pub struct LineMeter {
    pub breakpoints: Arc<Breakpoints>,
    /// Each with the number that each of its lines has among the breakpoints.
    files: Vec<(String, BTreeMap<u32, u32>)>,
    /// By a line's number, its place in `files`.
    file_of: Vec<u32>,
    functions: Vec<Function>,
    first_statements: HashMap<u32, u32>,
}

impl LineMeter {
    pub(super) fn new(survey: Survey, image: Image, entry: u64) -> Option<Self> {
        let Survey { files, functions, sites, first_statements, line_count, .. } = survey;
        let shifts = [sites.first(), sites.last()].map(|site| image.shift_at(site?.address));
        let shift = shifts[0].filter(|_| shifts[0] == shifts[1])?;
        let breakpoints = Breakpoints::new(image.into_file(), entry, shift, sites).into();
        let (files, mut file_of) = (Vec::from_iter(files), vec![0; line_count as usize]);
        for (file, (_, lines)) in (0..).zip(&files) {
            lines.values().for_each(|number| file_of[*number as usize] = file);
        }
        Some(Self { breakpoints, files, file_of, functions, first_statements })
    }

    /// Files and lines go by numbers here.
    pub fn file_of(&self, line: u32) -> usize {
        self.file_of[line as usize] as usize
    }

    pub fn count_in(&self, file: usize) -> LineCount {
        LineCount::of(self.files[file].1.values().map(|it| self.breakpoints.is_reached(*it)))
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
        Ok(Lines { files, functions: self.functions.clone() })
    }
}
