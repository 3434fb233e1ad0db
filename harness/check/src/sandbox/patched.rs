//! The code of one process, with breakpoints in it.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux traces"))]

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use super::{Breakpoints, Site};

/// `brk #0`, or `int3`.
const TRAP: &[u8] = if cfg!(target_arch = "aarch64") { &[0, 0, 0x20, 0xd4] } else { &[0xcc] };
/// Breakpoints within one such stretch are set by one write.
const STRETCH_BYTES: u64 = 1 << 16;

#[derive(Debug)]
pub(super) struct Patched {
    pub breakpoints: Arc<Breakpoints>,
    pub memory: File,
    /// How far from its file's addresses it was loaded.
    pub bias: u64,
}

impl Patched {
    fn original(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let (mut code, offset) =
            (vec![0; length], address.wrapping_sub(self.breakpoints.code_shift));
        self.breakpoints.program.read_exact_at(&mut code, offset).map(|()| code)
    }

    fn write(&self, address: u64, code: &[u8]) -> io::Result<()> {
        self.memory.write_all_at(code, address.wrapping_add(self.bias))
    }

    /// Only for a process that hasn't begun to run, since it rewrites the code between them too.
    pub fn plant_all(&self, is_wanted: impl Fn(u32) -> bool) -> io::Result<()> {
        let is_near = |a: &Site, b: &Site| a.address / STRETCH_BYTES == b.address / STRETCH_BYTES;
        self.breakpoints.sites.chunk_by(is_near).try_for_each(|sites| {
            let open = Vec::from_iter(sites.iter().filter(|site| is_wanted(site.line)));
            let Some((first, last)) = open.first().zip(open.last()) else { return Ok(()) };
            let offset = |site: &Site| (site.address - first.address) as usize;
            let mut code = self.original(first.address, offset(last) + TRAP.len())?;
            open.iter().for_each(|site| code[offset(site)..][..TRAP.len()].copy_from_slice(TRAP));
            self.write(first.address, &code)
        })
    }

    pub fn plant(&self, site: &Site) -> io::Result<()> {
        self.write(site.address, TRAP)
    }

    /// Takes out the breakpoint at this address of the process, if one of ours belongs there.
    pub fn remove(&self, trap: u64) -> io::Result<Option<Site>> {
        let (sites, address) = (&self.breakpoints.sites, trap.wrapping_sub(self.bias));
        let Ok(found) = sites.binary_search_by_key(&address, |site| site.address) else {
            return Ok(None);
        };
        let original = self.original(address, TRAP.len())?;
        if original == TRAP {
            return Ok(None);
        }
        self.write(address, &original).map(|()| Some(sites[found]))
    }
}
