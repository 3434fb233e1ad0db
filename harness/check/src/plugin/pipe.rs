//! A pipe that tells when its reader has caught up with the writer.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{ioctl_fionread, retry_on_intr};

use super::lock;

pub struct Pipe {
    file: File,
    /// Whether the reader has dealt with all that it took, and has come back for more.
    is_idle: Mutex<bool>,
    idled: Condvar,
}

impl Pipe {
    pub fn new(end: impl Into<OwnedFd>) -> Self {
        Self { file: end.into().into(), is_idle: Mutex::new(true), idled: Condvar::new() }
    }

    /// Returns once the reader has dealt with all that was written.
    pub fn await_reader(&self, timeout: Duration) {
        let is_behind =
            |is_idle: &mut bool| !*is_idle || ioctl_fionread(&self.file).is_ok_and(|it| it > 0);
        drop(self.idled.wait_timeout_while(lock(&self.is_idle), timeout, is_behind));
    }

    fn set_idle(&self, is_idle: bool) {
        *lock(&self.is_idle) = is_idle;
        self.idled.notify_all();
    }
}

impl Read for &Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.set_idle(true);
        // A read that waits would empty the pipe while the reader still counts as idle.
        retry_on_intr(|| poll(&mut [PollFd::new(&self.file, PollFlags::IN)], None))?;
        self.set_idle(false);
        let read = (&self.file).read(buffer);
        if !matches!(read, Ok(1..)) {
            self.set_idle(true);
        }
        read
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    #[test]
    fn a_slow_reader_is_waited_for() {
        let (end, mut writer) = io::pipe().unwrap();
        let (pipe, lines) = (Pipe::new(end), AtomicUsize::new(0));
        let seen = std::thread::scope(|scope| {
            scope.spawn(|| {
                for _ in BufReader::new(&pipe).lines() {
                    std::thread::sleep(Duration::from_millis(20));
                    lines.fetch_add(1, SeqCst);
                }
            });
            writer.write_all(b"one\ntwo\n").unwrap();
            pipe.await_reader(Duration::from_secs(60));
            let seen = lines.load(SeqCst);
            drop(writer);
            seen
        });
        assert_eq!(seen, 2);
    }
}
