//! What a handler knows of the call that it serves. Each call has a thread of its own.

use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{Notify, mpsc};

/// go-plugin forwards printed output in pieces of at most this size.
const STDIO_PIECE: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    /// The client sent Stop, and still waits for the answer.
    Stopped,
    /// The client cancelled the call or went away.
    Cancelled,
}

pub struct Call {
    interruption: Mutex<Option<Interruption>>,
    interrupted: Condvar,
    medium: Medium,
}

enum Medium {
    Connection {
        hang_up: Arc<Notify>,
        stdout: mpsc::Sender<Bytes>,
    },
    /// Sleeps are only counted. No time is left once one has gone past the limit.
    Memory {
        time_left: Mutex<Option<Duration>>,
    },
}

impl Call {
    pub fn new(hang_up: Arc<Notify>, stdout: mpsc::Sender<Bytes>) -> Self {
        Self::over(Medium::Connection { hang_up, stdout })
    }

    /// A call that never waits, and that gets Stop if it would sleep past the limit.
    pub fn in_memory(limit: Duration) -> Self {
        Self::over(Medium::Memory { time_left: Mutex::new(Some(limit)) })
    }

    fn over(medium: Medium) -> Self {
        Self { interruption: Mutex::default(), interrupted: Condvar::new(), medium }
    }

    pub fn ran_out_of_time(&self) -> bool {
        let Medium::Memory { time_left } = &self.medium else { return false };
        time_left.lock().unwrap_or_else(PoisonError::into_inner).is_none()
    }

    pub fn interrupt(&self, how: Interruption) {
        self.interruption.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(how);
        self.interrupted.notify_all();
    }

    pub fn interruption(&self) -> Option<Interruption> {
        *self.interruption.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for that long, unless the call is interrupted first.
    pub fn sleep(&self, duration: Duration) -> Result<(), Interruption> {
        let mut state = self.interruption.lock().unwrap_or_else(PoisonError::into_inner);
        if let Medium::Memory { time_left } = &self.medium {
            if state.is_none() {
                let mut left = time_left.lock().unwrap_or_else(PoisonError::into_inner);
                *left = left.and_then(|left| left.checked_sub(duration));
                *state = left.is_none().then_some(Interruption::Stopped);
            }
            return state.map_or(Ok(()), Err);
        }
        let waited = self.interrupted.wait_timeout_while(state, duration, |how| how.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.map_or(Ok(()), Err)
    }

    /// Closes the connection that the call came on.
    pub fn hang_up(&self) {
        if let Medium::Connection { hang_up, .. } = &self.medium {
            hang_up.notify_one();
        }
    }

    /// Prints to the stdio stream. Like a full pipe, this blocks while nobody reads.
    pub fn print(&self, text: &[u8]) {
        let Medium::Connection { stdout, .. } = &self.medium else { return };
        for piece in text.chunks(STDIO_PIECE) {
            if stdout.blocking_send(Bytes::copy_from_slice(piece)).is_err() {
                return;
            }
        }
    }
}

/// The calls that a Stop would reach.
#[derive(Default)]
pub struct InFlight(Mutex<Vec<Weak<Call>>>);

impl InFlight {
    pub fn add(&self, call: &Arc<Call>) {
        let mut calls = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        calls.retain(|call| call.strong_count() > 0);
        calls.push(Arc::downgrade(call));
    }

    pub fn stop(&self) {
        let calls = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for call in calls.iter().filter_map(Weak::upgrade) {
            call.interrupt(Interruption::Stopped);
        }
    }
}
