//! Tells whether a provider's memory keeps growing.
//!
//! Such a call ends by itself, in a stack overflow or at the memory limit. That is its finding, on a
//! slow machine too, so it is waited for.

use super::process::Process;

/// From one look to the next.
const LEAST_BYTES: u64 = 4 << 20;
const MAX_LOOKS: u32 = 20;

pub(super) struct Growth<'a> {
    process: Option<&'a Process>,
    resident_bytes: u64,
    looks: u32,
}

impl<'a> Growth<'a> {
    pub fn of(process: Option<&'a Process>) -> Self {
        let resident_bytes = process.map_or(0, |it| it.child.resident_bytes());
        Self { process, resident_bytes, looks: 0 }
    }

    /// Since the last look.
    pub fn goes_on(&mut self) -> bool {
        let last =
            std::mem::replace(self, Self { looks: self.looks + 1, ..Self::of(self.process) });
        self.looks <= MAX_LOOKS && self.resident_bytes >= last.resident_bytes + LEAST_BYTES
    }
}
