//! Answers that need not be asked for twice. Core repeats its validations and upgrades only
//! because each of its phases has a new process.

use std::collections::HashMap;

use bytes::Bytes;
use parking_lot::Mutex;

use crate::model::call::Encoded;
use crate::model::{Rpc, Subject};
use crate::scenario::ProviderName;

/// A long scenario starts afresh now and then, and so doesn't grow without end.
const MAX_ANSWERS: usize = 256;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Question {
    pub provider: ProviderName,
    pub is_old_release: bool,
    pub is_configured: bool,
    pub subject: Subject,
    pub rpc: Rpc,
    /// All that can differ between two requests.
    pub payload: Bytes,
}

#[derive(Default)]
pub(super) struct Answers(Mutex<HashMap<Question, Encoded>>);

impl Answers {
    pub fn get(&self, question: &Question) -> Option<Encoded> {
        self.0.lock().get(question).cloned()
    }

    pub fn keep(&self, question: Question, answer: Encoded) {
        let mut answers = self.0.lock();
        if answers.len() >= MAX_ANSWERS {
            answers.clear();
        }
        answers.insert(question, answer);
    }
}
