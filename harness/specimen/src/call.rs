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
    hang_up: Arc<Notify>,
    stdout: mpsc::Sender<Bytes>,
}

impl Call {
    pub fn new(hang_up: Arc<Notify>, stdout: mpsc::Sender<Bytes>) -> Self {
        Self { interruption: Mutex::default(), interrupted: Condvar::new(), hang_up, stdout }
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
        let state = self.interruption.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.interrupted.wait_timeout_while(state, duration, |how| how.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.map_or(Ok(()), Err)
    }

    /// Closes the connection that the call came on.
    pub fn hang_up(&self) {
        self.hang_up.notify_one();
    }

    /// Prints to the stdio stream. Like a full pipe, this blocks while nobody reads.
    pub fn print(&self, text: &[u8]) {
        for piece in text.chunks(STDIO_PIECE) {
            if self.stdout.blocking_send(Bytes::copy_from_slice(piece)).is_err() {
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
