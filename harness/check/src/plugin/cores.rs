//! Shares the cores among more workers than there are cores: one whose provider sleeps holds none.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use parking_lot::{Condvar, Mutex};

pub struct Cores {
    /// Below zero while sleepers that woke finish their scenarios.
    free: Mutex<isize>,
    freed: Condvar,
}

impl Cores {
    pub fn new(count: usize) -> Arc<Self> {
        let free = Mutex::new(isize::try_from(count).unwrap_or(isize::MAX));
        Arc::new(Self { free, freed: Condvar::new() })
    }
}

/// One worker's claim to a core.
pub struct Seat {
    cores: Arc<Cores>,
    is_taken: AtomicBool,
}

impl Seat {
    /// Waits for a free core.
    pub fn new(cores: &Arc<Cores>) -> Self {
        let seat = Self { cores: Arc::clone(cores), is_taken: false.into() };
        seat.await_turn();
        seat
    }

    pub(super) fn leave(&self) {
        if self.is_taken.swap(false, SeqCst) {
            *self.cores.free.lock() += 1;
            self.cores.freed.notify_one();
        }
    }

    /// Doesn't wait, since a pause inside a scenario could change what the provider does.
    pub(super) fn take_back(&self) {
        if !self.is_taken.swap(true, SeqCst) {
            *self.cores.free.lock() -= 1;
        }
    }

    /// Waits if there are more workers awake than cores.
    pub fn await_turn(&self) {
        let mut free = self.cores.free.lock();
        *free += isize::from(self.is_taken.swap(true, SeqCst));
        self.cores.freed.wait_while(&mut free, |free| *free <= 0);
        *free -= 1;
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.leave();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sleeper_lends_its_core_and_waits_only_before_its_next_scenario() {
        let cores = Cores::new(1);
        let sleeper = Seat::new(&cores);
        sleeper.leave();
        let other = Seat::new(&cores);
        sleeper.take_back();
        assert_eq!(*cores.free.lock(), -1);
        std::thread::scope(|scope| {
            scope.spawn(|| sleeper.await_turn());
            drop(other);
        });
        assert_eq!(*cores.free.lock(), 0);
        drop(sleeper);
        assert_eq!(*cores.free.lock(), 1);
    }
}
