//! The read-only data of an ELF file, by address.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use object::LittleEndian;
use object::elf::FileHeader64;
use object::read::ReadCache;
use object::read::elf::{FileHeader, SectionHeader};

/// Where Go's linkers put the descriptions of types.
const SECTIONS: [&[u8]; 3] = [b".go.type", b".data.rel.ro", b".rodata"];
const CHUNK_BYTES: u64 = 1 << 20;

/// A provider may have a gigabyte, so only what is asked for is read.
pub(super) struct Image {
    file: File,
    /// The addresses of each, and its offset in the file.
    sections: Vec<(Range<u64>, u64)>,
}

impl Image {
    pub fn open(path: &Path) -> Option<Self> {
        let data = ReadCache::new(File::open(path).ok()?);
        let table =
            FileHeader64::<LittleEndian>::parse(&data).ok()?.sections(LittleEndian, &data).ok()?;
        let place = |name: &&[u8]| {
            let (_, section) = table.section_by_name(LittleEndian, name)?;
            let (start, (offset, size)) =
                (section.sh_addr(LittleEndian), section.file_range(LittleEndian)?);
            Some((start..start.checked_add(size)?, offset))
        };
        let sections = SECTIONS.iter().filter_map(place).collect();
        Some(Self { sections, file: data.into_inner() })
    }

    /// Gives fewer bytes at the end of a section.
    pub fn read(&self, address: u64, length: u64) -> Option<Vec<u8>> {
        let (range, offset) = self.sections.iter().find(|(range, _)| range.contains(&address))?;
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
