//! Parts of an ELF file, by address.

pub mod descriptor;

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use object::LittleEndian;
use object::elf::{FileHeader64, PT_LOAD};
use object::read::ReadCache;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use parking_lot::Mutex;

const CHUNK_BYTES: u64 = 1 << 20;
const SMALL_CHUNK_BYTES: u64 = 256;
const PAGE_BYTES: u64 = 2048;
const MAX_PAGES: usize = 1024;

/// A provider may have a gigabyte, so only what is asked for is read.
pub struct Image {
    file: File,
    /// The addresses of each, and its offset in the file.
    sections: Vec<(Range<u64>, u64)>,
    /// By address. A table is read a few bytes at a time.
    pages: Mutex<HashMap<u64, Vec<u8>>>,
}

impl Image {
    pub fn of_sections(path: &Path, names: &[&[u8]]) -> Option<Self> {
        let data = ReadCache::new(File::open(path).ok()?);
        let table =
            FileHeader64::<LittleEndian>::parse(&data).ok()?.sections(LittleEndian, &data).ok()?;
        let place = |name: &&[u8]| {
            let (_, section) = table.section_by_name(LittleEndian, name)?;
            let (start, (offset, size)) =
                (section.sh_addr(LittleEndian), section.file_range(LittleEndian)?);
            Some((start..start.checked_add(size)?, offset))
        };
        let sections = names.iter().filter_map(place).collect();
        Some(Self { sections, file: data.into_inner(), pages: Mutex::default() })
    }

    /// What is loaded with all these permissions, and the address of the first instruction.
    pub fn of_segments(path: &Path, flags: u32) -> Option<(Self, u64)> {
        let data = ReadCache::new(File::open(path).ok()?);
        let header = FileHeader64::<LittleEndian>::parse(&data).ok()?;
        let loaded = (header.program_headers(LittleEndian, &data).ok()?.iter()).filter(|it| {
            it.p_type(LittleEndian) == PT_LOAD && it.p_flags(LittleEndian) & flags == flags
        });
        let sections = Vec::from_iter(loaded.filter_map(|segment| {
            let (start, (offset, size)) =
                (segment.p_vaddr(LittleEndian), segment.file_range(LittleEndian));
            Some((start..start.checked_add(size).filter(|end| *end < 1 << 62)?, offset))
        }));
        let entry = header.e_entry(LittleEndian);
        Some((Self { sections, file: data.into_inner(), pages: Mutex::default() }, entry))
    }

    /// The addresses of each loaded segment, with its zeros that the file lacks, and its permissions.
    pub fn loaded(path: &Path) -> Option<Vec<(Range<u64>, u32)>> {
        let data = ReadCache::new(File::open(path).ok()?);
        let all = FileHeader64::<LittleEndian>::parse(&data)
            .ok()?
            .program_headers(LittleEndian, &data)
            .ok()?;
        let loaded = all.iter().filter(|it| it.p_type(LittleEndian) == PT_LOAD).map(|it| {
            let start = it.p_vaddr(LittleEndian);
            Some((start..start.checked_add(it.p_memsz(LittleEndian))?, it.p_flags(LittleEndian)))
        });
        loaded.collect()
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn into_file(self) -> File {
        self.file
    }

    /// An address, less its offset in the file.
    pub fn shift_at(&self, address: u64) -> Option<u64> {
        let (range, offset) = self.section_at(address)?;
        Some(range.start.wrapping_sub(*offset))
    }

    pub fn number(&self, address: u64, bytes: u64) -> Option<u64> {
        Some(self.read(address, bytes)?.iter().rfold(0, |high, byte| high << 8 | u64::from(*byte)))
    }

    pub fn bytes_from(&self, address: u64) -> impl Iterator<Item = u8> + use<'_> {
        let starts = (address..u64::MAX).step_by(SMALL_CHUNK_BYTES as usize);
        starts.map_while(|start| self.read(start, SMALL_CHUNK_BYTES)).flatten()
    }

    /// Gives fewer bytes at the end of a section.
    pub fn read(&self, address: u64, length: u64) -> Option<Vec<u8>> {
        if length > SMALL_CHUNK_BYTES {
            return self.read_file(address, length);
        }
        let (range, _) = self.section_at(address)?;
        let (start, mut pages) =
            (address - (address - range.start) % PAGE_BYTES, self.pages.lock());
        if !pages.contains_key(&start) {
            if pages.len() >= MAX_PAGES {
                pages.clear();
            }
            // Pages overlap, so that no small read needs two.
            pages.insert(start, self.read_file(start, PAGE_BYTES + SMALL_CHUNK_BYTES)?);
        }
        let rest = pages[&start].get((address - start) as usize..)?;
        Some(rest[..rest.len().min(length as usize)].to_vec())
    }

    fn section_at(&self, address: u64) -> Option<&(Range<u64>, u64)> {
        self.sections.iter().find(|(range, _)| range.contains(&address))
    }

    fn read_file(&self, address: u64, length: u64) -> Option<Vec<u8>> {
        let (range, offset) = self.section_at(address)?;
        let mut bytes = vec![0; usize::try_from(length.min(range.end - address)).ok()?];
        self.file.read_exact_at(&mut bytes, offset.checked_add(address - range.start)?).ok()?;
        Some(bytes)
    }

    /// Shows `visit` the `width` bytes at each address that is a multiple of eight.
    pub fn scan(&self, width: usize, mut visit: impl FnMut(u64, &[u8])) {
        for (range, _) in &self.sections {
            let starts = (range.start.next_multiple_of(8)..range.end).step_by(CHUNK_BYTES as usize);
            let chunks = starts.map_while(|start| {
                Some((start, self.read(start, CHUNK_BYTES + width as u64 - 1)?))
            });
            for (start, chunk) in chunks {
                (start..)
                    .step_by(8)
                    .zip(chunk.windows(width).step_by(8))
                    .for_each(|(at, bytes)| visit(at, bytes));
            }
        }
    }
}
