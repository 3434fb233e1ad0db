//! Where the functions and the objects of a Go binary start. A stripped one has no symbols for that.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use iced_x86::{Decoder, DecoderOptions, Mnemonic, OpKind};
use object::elf::PF_X;

use super::module::field;
use super::program::{DAMAGED, Program};
use crate::elf::Image;
use crate::elf::descriptor::{Descriptors, kind};
use crate::model::{pattern, stable_hash};
use crate::plugin::printable::printable;

const NOT_X86: &str = "code is compared on x86-64 only";
const MAX_NAME_CHARS: usize = 200;
/// Several times what the largest provider has.
const MAX_STARTS: usize = 60_000_000;
/// How many numbers in a row may only look like the addresses of objects.
const MAX_FALSE_STARTS: usize = 8;

pub(super) struct Function {
    pub code: Range<u64>,
    /// The same in another build: its name, and which of its namesakes it is.
    pub key: u64,
    /// Absent for one that a version pins.
    pub name: Option<Box<str>>,
    /// Whether it gives the variables of a package their first values.
    pub is_init: bool,
    /// The stretches that are inlined from other files of the module, each with its file.
    pub inlined: Box<[(Range<u64>, u32)]>,
}

pub(super) struct Layout {
    pub image: Image,
    pub entry: u64,
    pub descriptors: Descriptors,
    /// By their addresses.
    pub functions: Vec<Function>,
    /// All that decides what the pinned functions are.
    pub toolchain: Vec<String>,
    loaded: Vec<Range<u64>>,
    /// Each address that something points to, sorted.
    starts: Vec<u64>,
    /// For a variable of a pinned package, where its `init` sets it.
    pub initialisers: HashMap<u64, (u64, u64)>,
    /// The methods of all interfaces. Absent if methods are also called by name.
    dynamic_methods: Option<HashSet<String>>,
}

/// The modules that come from a folder, through `replace` or a workspace.
fn unpinned_modules(build_info: &str) -> Vec<&str> {
    let replaced = pattern!(r"(?m)^dep\t(\S+)\t(?:\(devel\)|.*\n=>\t[./])");
    replaced.captures_iter(build_info).filter_map(|it| Some(it.get(1)?.as_str())).collect()
}

fn functions(
    Program { table, module, build_info, .. }: &Program<'_>,
) -> Option<(Vec<Function>, Vec<u64>)> {
    // The wrappers that the compiler makes have no file, and only their names tell whose they are.
    let unpinned =
        [unpinned_modules(build_info), vec!["main.", field(build_info, "mod")?]].concat();
    let mut own_files = HashMap::new();
    let (mut all, mut namesakes, mut by_name) =
        (Vec::new(), HashMap::<u64, u64>::new(), Vec::new());
    for function in table.functions() {
        let record = table.record(function)?;
        let (name, files) = (table.name(&record)?, table.files(&record));
        let mut is_own = |file| {
            *own_files.entry(file).or_insert_with(|| {
                table.file_name(file).is_some_and(|it| module.path_of(&it).is_some())
            })
        };
        let starts = [record.code.start].into_iter().chain(files.iter().map(|run| run.end));
        let own = starts.zip(&files).filter(|(_, run)| is_own(record.unit + u64::from(run.value)));
        let own = Vec::from_iter(own.map(|(start, run)| (start..run.end, run.value)));
        // Go escapes a dot in the last part of a package's path.
        let plain = name.replace("%2e", ".");
        let is_open = !own.is_empty() || unpinned.iter().any(|it| plain.starts_with(it));
        let inlined = own.into_iter().filter(|(_, file)| *file != files[0].value).collect();
        by_name.extend(name.ends_with("Value.MethodByName").then_some(record.code.start));
        let hash = stable_hash(&[&name]);
        let key = hash.wrapping_add(*namesakes.entry(hash).and_modify(|it| *it += 1).or_default());
        let is_init = name.contains(".init") && pattern!(r"\.init(\.[0-9]+)?$").is_match(&name);
        let name = is_open.then(|| printable(&name, usize::MAX).into());
        all.push(Function { code: record.code, key, name, is_init, inlined });
    }
    Some((all, by_name))
}

impl Function {
    /// The other file that the instruction at this address is inlined from.
    pub fn inlined_at(&self, address: u64) -> Option<u32> {
        let (stretch, file) =
            self.inlined.get(self.inlined.partition_point(|(it, _)| it.end <= address))?;
        stretch.contains(&address).then_some(*file)
    }

    /// Without the path of its package.
    pub fn short_name(&self) -> String {
        let name = self.name.as_deref().unwrap_or_default();
        printable(
            name.split('[').next().and_then(|it| it.rsplit('/').next()).unwrap_or(name),
            MAX_NAME_CHARS,
        )
    }
}

impl Layout {
    pub fn read(path: &Path) -> Result<Self, &'static str> {
        let (((functions, by_name), toolchain), image, entry) = Program::read(path, |program| {
            let is_about_code = |line: &&str| {
                !pattern!(r"^(mod\t|build\t(vcs|-ldflags|-trimpath|-buildid))").is_match(line)
            };
            let toolchain =
                program.build_info.lines().filter(is_about_code).map(str::to_owned).collect();
            program.table.is_of_x86().then_some(()).ok_or(NOT_X86)?;
            Ok((functions(program).ok_or(DAMAGED)?, toolchain))
        })?;
        let mut interfaces = Vec::new();
        let descriptors = Descriptors::find(path, |address, header| {
            interfaces.extend(
                (header.kind() == kind::INTERFACE && header.is_plausible()).then_some(address),
            );
        });
        let (descriptors, segments) = descriptors.zip(Image::loaded(path)).ok_or(DAMAGED)?;
        let dynamic_methods =
            Some(interfaces.iter().flat_map(|it| descriptors.methods_of_interface(*it)).collect());
        let loaded = segments.iter().map(|(range, _)| range.clone()).collect();
        let mut layout = Self {
            image,
            entry,
            descriptors,
            functions,
            toolchain,
            loaded,
            starts: Vec::new(),
            initialisers: HashMap::new(),
            dynamic_methods,
        };
        layout.find_starts(&by_name, |address| {
            segments.iter().any(|(it, flags)| flags & PF_X == 0 && it.contains(&address))
        })?;
        Ok(layout)
    }

    fn find_starts(
        &mut self,
        by_name: &[u64],
        is_data: impl Fn(u64) -> bool,
    ) -> Result<(), &'static str> {
        let mut starts = HashSet::new();
        let mut note = |address| {
            _ = (starts.len() <= MAX_STARTS && is_data(address)).then(|| starts.insert(address))
        };
        for Function { code, name, key, is_init, .. } in &self.functions {
            let bytes = self.image.read(code.start, code.end - code.start).ok_or(DAMAGED)?;
            for instruction in Decoder::with_ip(64, &bytes, code.start, DecoderOptions::NONE) {
                if *is_init
                    && name.is_none()
                    && instruction.is_ip_rel_memory_operand()
                    && instruction.op0_kind() == OpKind::Memory
                    && instruction.mnemonic() == Mnemonic::Mov
                {
                    let place = (*key, instruction.ip() - code.start);
                    self.initialisers.entry(instruction.ip_rel_memory_address()).or_insert(place);
                }
                // A load may be of a field, but a pinned function has no field of ours to load.
                if instruction.is_ip_rel_memory_operand()
                    && (instruction.mnemonic() == Mnemonic::Lea || name.is_none())
                {
                    note(instruction.ip_rel_memory_address());
                } else if name.is_some() && by_name.contains(&instruction.near_branch_target()) {
                    self.dynamic_methods = None;
                }
            }
        }
        self.image.scan(8, |_, word| {
            word.first_chunk().into_iter().for_each(|it| note(u64::from_le_bytes(*it)))
        });
        self.starts = Vec::from_iter(starts);
        self.starts.sort_unstable();
        (self.starts.len() <= MAX_STARTS).then_some(()).ok_or(DAMAGED)
    }

    pub fn function_at(&self, address: u64) -> Option<usize> {
        let index = self.functions.partition_point(|it| it.code.end <= address);
        self.functions.get(index)?.code.contains(&address).then_some(index)
    }

    /// Four booleans in a row make a number that is among the addresses of most providers.
    pub fn pointer_in(&self, word: [u8; 8]) -> Option<u64> {
        let address = u64::from_le_bytes(word);
        let is_loaded = self.loaded.iter().any(|it| it.contains(&address));
        let starts_function = |at: usize| self.functions[at].code.start == address;
        let is_flags = || {
            word.iter().all(|it| *it <= 1)
                && !self.function_at(address).is_some_and(starts_function)
        };
        (is_loaded && !is_flags()).then_some(address)
    }

    /// How far it is to the next thing that something points to. Nothing starts inside a pointer.
    pub fn extent(&self, address: u64) -> u64 {
        let is_in_pointer = |start: u64| {
            let word = self.image.read(start & !7, 8).and_then(|it| it.try_into().ok());
            !start.is_multiple_of(8) && word.and_then(|it| self.pointer_in(it)).is_some()
        };
        let later = &self.starts[self.starts.partition_point(|it| *it <= address)..];
        let next = later.iter().take(MAX_FALSE_STARTS).find(|it| !is_in_pointer(**it));
        let next = next.or(later.first());
        next.map_or(u64::MAX, |next| next - address)
    }

    pub fn may_be_called_dynamically(&self, method: &str) -> bool {
        self.dynamic_methods.as_ref().is_none_or(|all| all.contains(method))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_module_from_a_folder_is_unpinned() {
        let info = "dep\ta.test/x\tv1\th1:a\ndep\ta.test/y\tv1\n=>\t./y\t(devel)\t\ndep\ta.test/z\tv1\n=>\tb.test/z\tv2\th1:b\ndep\ta.test/w\t(devel)\t\n";
        assert_eq!(unpinned_modules(info), ["a.test/y", "a.test/w"]);
    }
}
