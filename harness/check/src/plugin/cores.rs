//! Shares the cores among more workers than there are cores: one whose provider sleeps holds none.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use parking_lot::{Condvar, Mutex};

pub struct Cores {
    queue: Mutex<Queue>,
    changed: Condvar,
}

struct Queue {
    /// Below zero while sleepers that woke finish their scenarios.
    free: isize,
    /// Workers with work in hand take turns by these numbers.
    drawn: u64,
    served: u64,
}

impl Cores {
    pub fn new(count: usize) -> Arc<Self> {
        let queue =
            Queue { free: isize::try_from(count).unwrap_or(isize::MAX), drawn: 0, served: 0 };
        Arc::new(Self { queue: Mutex::new(queue), changed: Condvar::new() })
    }
}

/// One worker's claim to a core.
pub struct Seat {
    cores: Arc<Cores>,
    is_taken: AtomicBool,
}

impl Seat {
    /// Waits for a core that no other worker wants, since each new one costs memory.
    pub fn new(cores: &Arc<Cores>) -> Self {
        let mut queue = cores.queue.lock();
        cores.changed.wait_while(&mut queue, |it| it.free <= 0 || it.served != it.drawn);
        queue.free -= 1;
        Self { cores: Arc::clone(cores), is_taken: true.into() }
    }

    pub(super) fn leave(&self) {
        if self.is_taken.swap(false, SeqCst) {
            self.cores.queue.lock().free += 1;
            self.cores.changed.notify_all();
        }
    }

    /// Doesn't wait, since a pause inside a scenario could change what the provider does.
    pub(super) fn take_back(&self) {
        if !self.is_taken.swap(true, SeqCst) {
            self.cores.queue.lock().free -= 1;
        }
    }

    /// Waits if there are more workers awake than cores.
    pub fn await_turn(&self) {
        self.take_back();
        let mut queue = self.cores.queue.lock();
        if queue.free >= 0 && queue.served == queue.drawn {
            return;
        }
        let number = queue.drawn;
        (queue.free, queue.drawn) = (queue.free + 1, number + 1);
        self.cores.changed.notify_all();
        self.cores.changed.wait_while(&mut queue, |it| it.free <= 0 || it.served != number);
        (queue.free, queue.served) = (queue.free - 1, number + 1);
        self.cores.changed.notify_all();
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
    fn a_sleeper_lends_its_core_and_gets_its_turn_again() {
        let cores = Cores::new(1);
        let sleeper = Seat::new(&cores);
        sleeper.leave();
        let other = Seat::new(&cores);
        sleeper.take_back();
        assert_eq!(cores.queue.lock().free, -1);
        std::thread::scope(|scope| {
            let woken = scope.spawn(move || sleeper.await_turn());
            while !woken.is_finished() {
                other.await_turn();
            }
        });
        drop(other);
        assert_eq!(cores.queue.lock().free, 1);
    }
}
