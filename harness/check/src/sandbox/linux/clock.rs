//! Spares a Go provider its sleeps, by setting its monotonic clock forward to its next timer.
//!
//! Go reads that clock through a pointer to the kernel's `clock_gettime`. We point it at a few
//! instructions that call the same function and add an offset. They go into the provider's own copy
//! of the kernel's page, so it gains no right by them, and no other process's time changes.

use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Duration;

use object::LittleEndian;
use object::elf::{FileHeader64, SHT_DYNSYM};
use object::read::elf::{FileHeader, Sym};

use super::{link_to, tree};

/// For x86-64. The function's address and the offset in nanoseconds follow. Go adds up the seconds
/// and nanoseconds that it gets, so those may exceed a second.
const DETOUR: [u8; 32] = [
    0x57, 0x56, 0x56, // push rdi; push rsi; push rsi
    0xff, 0x15, 0x17, 0, 0, 0, // call [rip + 23]
    0x5e, 0x5e, 0x5f, // pop rsi; pop rsi; pop rdi
    0x83, 0xff, 0x01, // cmp edi, CLOCK_MONOTONIC
    0x75, 0x0b, // jne to the ret
    0x48, 0x8b, 0x0d, 0x10, 0, 0, 0, // mov rcx, [rip + 16]
    0x48, 0x01, 0x4e, 0x08, // add [rsi + 8], rcx
    0xc3, 0, 0, 0, // ret
];
/// The end of the kernel's pages is padding or section headers, which nothing runs or reads.
const ROOM: u64 = 48;
const MAX_PAGE_BYTES: u64 = 1 << 16;
const MAX_DATA_BYTES: u64 = 256 << 20;
const CHUNK_BYTES: u64 = 1 << 20;
const MAX_THREADS: usize = 256;

/// The numbers on x86-64.
const FUTEX: u64 = 202;
const EPOLL_WAITS: [u64; 2] = [232, 281];
const NANOSLEEP: u64 = 35;
/// Go's monitor thread pauses up to this long between its rounds. No goroutine waits for that.
const MONITOR_PAUSE: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub struct Clock {
    main: i32,
    /// Its folder in /proc. Unlike its id, that never comes to mean another process.
    folder: File,
    detour: Option<Detour>,
    is_out_of_reach: bool,
    /// A thread that waits for its tracer still shows the system call that it has left.
    is_traced: bool,
    /// What the threads did at the last look.
    last_seen: Vec<Thread>,
}

#[derive(Debug)]
struct Detour {
    memory: File,
    offset_at: u64,
    offset: Duration,
}

#[derive(Debug, PartialEq)]
struct Thread {
    id: i32,
    /// Its system call's number and arguments.
    call: Vec<u64>,
    /// Changes whenever it runs.
    statistics: Vec<u8>,
}

impl Clock {
    /// Gives nothing unless the process is a child of this supervisor.
    pub fn of(main: i32, supervisor: u32, is_traced: bool) -> Option<Self> {
        let folder =
            File::open(format!("/proc/{main}")).ok().filter(|_| cfg!(target_arch = "x86_64"))?;
        let status = fs::read_to_string(link_to(&folder).join("status")).ok()?;
        let is_ours = status.contains(&format!("\nPPid:\t{supervisor}\n"));
        is_ours.then(|| Self {
            main,
            folder,
            detour: None,
            is_out_of_reach: false,
            is_traced,
            last_seen: Vec::new(),
        })
    }

    /// Skips to the next timer if that is at most `limit` away, and no thread has run since the last call.
    pub fn skip_sleep(&mut self, limit: Duration) -> Option<Duration> {
        let seen = self.waiting_threads().unwrap_or_default();
        let is_still = std::mem::replace(&mut self.last_seen, seen) == self.last_seen;
        if !is_still || self.last_seen.is_empty() {
            return None;
        }
        if self.detour.is_none() {
            self.detour = Detour::install(&link_to(&self.folder));
            self.is_out_of_reach = self.detour.is_none();
        }
        let (detour, threads) = (self.detour.as_mut()?, std::mem::take(&mut self.last_seen));
        if threads.iter().any(|it| it.has_sleep_of_its_own(&detour.memory)) {
            return None;
        }
        let timed = Vec::from_iter(
            threads.iter().filter_map(|it| Some((it.id, it.time_out(&detour.memory)?))),
        );
        let nearest = timed.iter().map(|it| it.1).min().filter(|it| *it <= limit)?;
        detour.advance(nearest)?;
        for (thread, _) in timed {
            // SAFETY: the call takes no pointer. Go answers this signal with a look at its timers,
            // and other programs ignore it.
            unsafe { libc::syscall(libc::SYS_tgkill, self.main, thread, libc::SIGURG) };
        }
        Some(nearest)
    }

    /// Gives nothing unless each waits for a timer, a socket or another thread.
    fn waiting_threads(&self) -> Option<Vec<Thread>> {
        if self.is_out_of_reach {
            return None;
        }
        let read = |(count, folder): (usize, fs::DirEntry)| {
            let line = fs::read_to_string(folder.path().join("syscall"))
                .ok()
                .filter(|_| count < MAX_THREADS)?;
            let number = |word: &str| match word.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16).ok(),
                None => word.parse().ok(),
            };
            let call: Vec<_> = line.split_whitespace().map(number).collect::<Option<_>>()?;
            call.first()
                .filter(|it| [FUTEX, NANOSLEEP].contains(it) || EPOLL_WAITS.contains(it))?;
            (!self.is_traced || tree::sleeps(&folder)?).then_some(())?;
            let statistics = fs::read(folder.path().join("schedstat")).unwrap_or_default();
            Some(Thread { id: folder.file_name().to_str()?.parse().ok()?, call, statistics })
        };
        fs::read_dir(link_to(&self.folder).join("task"))
            .ok()?
            .flatten()
            .enumerate()
            .map(read)
            .collect()
    }
}

impl Thread {
    /// One on the kernel's clock, which would go on while Go's timers ran out.
    fn has_sleep_of_its_own(&self, memory: &File) -> bool {
        let [NANOSLEEP, length, ..] = self.call[..] else { return false };
        read_time(memory, length).is_none_or(|it| it > MONITOR_PAUSE)
    }

    fn time_out(&self, memory: &File) -> Option<Duration> {
        match self.call[..] {
            [FUTEX, _, _, _, time, ..] => read_time(memory, time),
            [call, _, _, _, milliseconds, ..] if EPOLL_WAITS.contains(&call) => {
                u64::try_from(milliseconds as i32).ok().map(Duration::from_millis)
            }
            _ => None,
        }
    }
}

/// Takes the address of a `timespec`.
fn read_time(memory: &File, address: u64) -> Option<Duration> {
    let mut words = [[0; 8]; 2];
    memory.read_exact_at(words.as_flattened_mut(), address).ok()?;
    let [seconds, nanoseconds] = words.map(u64::from_le_bytes);
    Duration::from_secs(seconds).checked_add(Duration::from_nanos(nanoseconds))
}

impl Detour {
    fn install(folder: &Path) -> Option<Self> {
        let memory = File::options().read(true).write(true).open(folder.join("mem")).ok()?;
        let maps = fs::read_to_string(folder.join("maps")).ok()?;
        let pages = maps.lines().find(|line| line.ends_with("[vdso]")).and_then(addresses)?;
        let function = pages.start.checked_add(clock_function(&memory, &pages)?)?;
        let program = fs::read_link(folder.join("exe")).ok()?;
        // Its variables are in its own writable mappings, and in the nameless one after each. Go's
        // come after those of a C library that is linked in.
        let is_own =
            |line: &str| line.contains(" rw-p ") && line.ends_with(&*program.to_string_lossy());
        let is_data = |pair: &&[&str]| {
            is_own(pair[1]) || (is_own(pair[0]) && pair[1].trim_end().ends_with(" 0"))
        };
        let lines = Vec::from_iter(maps.lines());
        let data = lines.windows(2).filter(is_data).filter_map(|pair| addresses(pair[1]));
        let pointer = data.rev().find_map(|range| find(&memory, range, function))?;
        let start = pages.end.checked_sub(ROOM)?;
        memory
            .write_all_at(&[&DETOUR[..], &function.to_le_bytes(), &[0; 8]].concat(), start)
            .ok()?;
        memory.write_all_at(&start.to_le_bytes(), pointer).ok()?;
        Some(Self { memory, offset_at: pages.end - 8, offset: Duration::ZERO })
    }

    fn advance(&mut self, time: Duration) -> Option<()> {
        self.offset = self.offset.checked_add(time)?;
        let nanoseconds = i64::try_from(self.offset.as_nanos()).ok()?;
        self.memory.write_all_at(&nanoseconds.to_le_bytes(), self.offset_at).ok()
    }
}

fn addresses(mapping: &str) -> Option<Range<u64>> {
    let (start, end) = mapping.split(' ').next()?.split_once('-')?;
    Some(u64::from_str_radix(start, 16).ok()?..u64::from_str_radix(end, 16).ok()?)
}

/// Its offset in the kernel's pages.
fn clock_function(memory: &File, pages: &Range<u64>) -> Option<u64> {
    let mut image = vec![0; pages.end.checked_sub(pages.start)?.min(MAX_PAGE_BYTES) as usize];
    memory.read_exact_at(&mut image, pages.start).ok()?;
    let sections =
        FileHeader64::<LittleEndian>::parse(&*image).ok()?.sections(LittleEndian, &*image).ok()?;
    let symbols = sections.symbols(LittleEndian, &*image, SHT_DYNSYM).ok()?;
    let mut all = symbols.iter();
    let found =
        all.find(|it| symbols.symbol_name(LittleEndian, it) == Ok(b"__vdso_clock_gettime"))?;
    Some(found.st_value(LittleEndian))
}

/// The address of the first word with this value.
fn find(memory: &File, range: Range<u64>, value: u64) -> Option<u64> {
    let end = range.end.min(range.start.saturating_add(MAX_DATA_BYTES));
    (range.start..end).step_by(CHUNK_BYTES as usize).find_map(|start| {
        let mut chunk = vec![0; (end - start).min(CHUNK_BYTES) as usize];
        memory.read_exact_at(&mut chunk, start).ok()?;
        let position = chunk.chunks_exact(8).position(|word| word == value.to_le_bytes())?;
        Some(start + 8 * position as u64)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sleep_longer_than_the_monitors_keeps_the_clock_still() {
        let memory = File::open("/proc/self/mem").unwrap();
        let keeps_still = |call: u64, time: [u64; 2]| {
            let address = std::hint::black_box(&time).as_ptr() as u64;
            let thread = Thread { id: 1, call: vec![call, address, 0, 0, 0], statistics: vec![] };
            assert_eq!(thread.time_out(&memory), None);
            thread.has_sleep_of_its_own(&memory)
        };
        assert!(!keeps_still(NANOSLEEP, [0, 10_000_000]));
        assert!(keeps_still(NANOSLEEP, [0, 10_000_001]));
        assert!(keeps_still(NANOSLEEP, [1, 0]));
        assert!(!keeps_still(FUTEX, [1, 0]));
    }
}
