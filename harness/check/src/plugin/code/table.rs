//! The table by which Go prints stack traces. A stripped binary has it too.

use std::ops::Range;

use crate::elf::Image;

/// The words at the start of the runtime's `moduledata`, as far as the address of the code.
const MODULE_WORDS: usize = 23;
const MAX_NAME_BYTES: usize = 4096;
const MAX_FUNCTIONS: u64 = 1 << 24;
const MAX_FUNCTION_BYTES: u64 = 1 << 25;

/// The addresses of its parts.
pub(super) struct Table<'a> {
    image: &'a Image,
    function_names: u64,
    file_index: u64,
    file_names: u64,
    /// Where the lists of `runs` are.
    runs: u64,
    records: u64,
    index: u64,
    functions: u64,
    /// Since Go 1.16 each package numbers its files on its own.
    has_units: bool,
    /// Since Go 1.18 an entry is an offset of four bytes from the start of the code.
    entry_bytes: u64,
    entry_base: u64,
    instruction_bytes: u64,
}

pub(super) struct Record {
    pub code: Range<u64>,
    name: u64,
    files: u64,
    lines: u64,
    pub unit: u64,
}

/// A value that holds from the end of the run before.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub end: u64,
    pub value: u32,
}

impl<'a> Table<'a> {
    /// Section names differ between linkers, so this goes by the runtime's own pointers.
    pub fn find(image: &'a Image, variables: &Image) -> Option<Self> {
        let mut found = None;
        variables.scan(8 * MODULE_WORDS, |_, bytes| {
            let words = bytes.as_chunks().0;
            let word = |at: usize| u64::from_le_bytes(words[at]);
            let is_full_slice = |at| word(at + 1) > 0 && word(at + 1) == word(at + 2);
            let has_slices = |all: [usize; 3]| all.into_iter().all(is_full_slice);
            if found.is_none() && (has_slices([1, 4, 7]) || has_slices([0, 3, 6])) {
                found = Self::of_module(image, &std::array::from_fn(word));
            }
        });
        found
    }

    fn of_module(image: &'a Image, words: &[u64; MODULE_WORDS]) -> Option<Self> {
        let start = words[0];
        let &[version, 0xff, 0xff, 0xff, 0, 0, step @ (1 | 4), 8] = &image.read(start, 8)?[..]
        else {
            return None;
        };
        let since_1_16 = Self {
            image,
            function_names: words[1],
            file_index: words[4],
            file_names: words[7],
            runs: words[10],
            records: words[13],
            index: words[16],
            functions: words[17].wrapping_sub(1),
            has_units: true,
            entry_bytes: 8,
            entry_base: 0,
            instruction_bytes: step.into(),
        };
        let (table, code) = match version {
            0xf0 | 0xf1 => (
                Self { entry_bytes: 4, entry_base: words[22], ..since_1_16 },
                [words[20], words[21]],
            ),
            0xfa => (since_1_16, [words[20], words[21]]),
            0xfb => {
                let table = Self {
                    function_names: start,
                    file_index: words[6],
                    file_names: start,
                    runs: start,
                    records: start,
                    index: words[3],
                    functions: words[4].wrapping_sub(1),
                    has_units: false,
                    ..since_1_16
                };
                (table, [words[10], words[11]])
            }
            _ => return None,
        };
        // A breakpoint at a wrong address would crash the provider.
        let is_sound = table.functions <= MAX_FUNCTIONS
            && [table.entry(0)?, table.entry(table.functions)?] == code
            // With all code in the file, no table is more work than the file is long.
            && image.shift_at(code[0]).is_some()
            && image.shift_at(code[0]) == image.shift_at(code[1].checked_sub(1)?)
            && image.read(code[1] - 1, 1).is_some();
        is_sound.then_some(table)
    }

    fn number(&self, base: u64, offset: u64, bytes: u64) -> Option<u64> {
        self.image.number(base.checked_add(offset)?, bytes)
    }

    fn entry(&self, function: u64) -> Option<u64> {
        let width = self.entry_bytes;
        self.entry_base.checked_add(self.number(self.index, 2 * width * function, width)?)
    }

    pub fn is_of_x86(&self) -> bool {
        self.instruction_bytes == 1
    }

    pub fn functions(&self) -> Range<u64> {
        0..self.functions
    }

    pub fn record(&self, function: u64) -> Option<Record> {
        let width = self.entry_bytes;
        let offset = self.number(self.index, (2 * function + 1) * width, width)?;
        let fields = self.image.read(self.records.checked_add(offset)?.checked_add(width)?, 32)?;
        let field = |at: usize| Some(u32::from_le_bytes(*fields.as_chunks().0.get(at)?).into());
        let code = self.entry(function)?..self.entry(function + 1)?;
        code.end.checked_sub(code.start).filter(|size| *size <= MAX_FUNCTION_BYTES)?;
        Some(Record {
            code,
            name: field(0)?,
            files: field(4)?,
            lines: field(5)?,
            unit: if self.has_units { field(7)? } else { 0 },
        })
    }

    fn text(&self, base: u64, offset: u64) -> Option<String> {
        let bytes = self.image.bytes_from(base.checked_add(offset)?).take(MAX_NAME_BYTES);
        Some(String::from_utf8_lossy(&Vec::from_iter(bytes.take_while(|it| *it != 0))).into())
    }

    pub fn name(&self, record: &Record) -> Option<String> {
        self.text(self.function_names, record.name)
    }

    /// `file` is a record's unit plus a value of its `files`.
    pub fn file_name(&self, file: u64) -> Option<String> {
        self.text(self.file_names, self.number(self.file_index, 4 * file, 4)?)
    }

    pub fn files(&self, record: &Record) -> Vec<Run> {
        self.runs_at(record.files, record)
    }

    pub fn lines(&self, record: &Record) -> Vec<Run> {
        self.runs_at(record.lines, record)
    }

    fn runs_at(&self, offset: u64, record: &Record) -> Vec<Run> {
        let start = self.runs.checked_add(offset).filter(|_| offset != 0);
        let bytes = start.into_iter().flat_map(|start| self.image.bytes_from(start));
        runs(bytes, &record.code, self.instruction_bytes)
    }
}

/// Each is two varints: the zigzag change of the value, and the number of instructions.
fn runs(mut bytes: impl Iterator<Item = u8>, code: &Range<u64>, step: u64) -> Vec<Run> {
    let mut last = Run { end: code.start, value: u32::MAX };
    let next = || {
        let (change, length) = (varint(&mut bytes)?, varint(&mut bytes)?);
        let is_over = last.end >= code.end || length == 0 || (change == 0 && last.end > code.start);
        last = Run {
            end: last.end.checked_add(u64::from(length) * step)?.min(code.end),
            value: last.value.wrapping_add((change >> 1) ^ (change & 1).wrapping_neg()),
        };
        (!is_over).then_some(last)
    };
    std::iter::from_fn(next).collect()
}

pub(super) fn varint(bytes: &mut impl Iterator<Item = u8>) -> Option<u32> {
    let mut value = 0;
    for (shift, byte) in (0..32).step_by(7).zip(bytes) {
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8], step: u64) -> Vec<(u64, u32)> {
        let all = runs(bytes.iter().copied(), &(100..200), step);
        all.into_iter().map(|run| (run.end, run.value)).collect()
    }

    #[test]
    fn runs_go_up_and_down_and_end_at_no_change() {
        let bytes = [0x82, 0x01, 3, 5, 2, 0, 9];
        assert_eq!(decoded(&bytes, 1), [(103, 64), (105, 61)]);
        assert_eq!(decoded(&bytes, 4), [(112, 64), (120, 61)]);
    }

    #[test]
    fn damaged_runs_stay_within_their_function() {
        assert_eq!(decoded(&[4, 0xff, 0x7f, 2, 1], 1), [(200, 1)]);
        assert_eq!(decoded(&[4, 0, 2, 1], 1), []);
        assert_eq!(decoded(&[0xff; 20], 1), []);
    }
}
