//! Answers that need not be asked for twice. Core repeats its validations and upgrades only
//! because each of its phases has a new process.

use std::collections::HashMap;

use bytes::Bytes;

use super::caller::Caller;
use super::pool::lock;
use super::{Flow, Halt};
use crate::model::call::Encoded;
use crate::model::{Rpc, Subject};
use crate::scenario::ProviderName;

/// A long scenario starts afresh now and then, and so doesn't grow without end.
const MAX_ANSWERS: usize = 256;

#[derive(PartialEq, Eq, Hash)]
struct Question {
    provider: ProviderName,
    is_configured: bool,
    subject: Subject,
    rpc: Rpc,
    /// All that can differ between two requests.
    payload: Bytes,
}

#[derive(Default)]
pub(super) struct Answers(HashMap<Question, Encoded>);

impl Caller<'_> {
    /// As `ask`. An answer with diagnostics is never reused, since a later step may expect them.
    pub fn ask_once<C: crate::plugin::Wire>(
        &self,
        call: C,
        payload: Bytes,
        keep: impl FnOnce(C::Body) -> Encoded,
    ) -> Flow<Encoded> {
        let role = &self.process.role;
        let question = Question {
            provider: role.name.clone(),
            is_configured: role.config.is_some(),
            subject: self.subject().clone(),
            rpc: call.rpc(),
            payload,
        };
        if let Some(known) = lock(&self.player.answers).0.get(&question) {
            return Ok(known.clone());
        }
        let reply = self.send(call)?;
        if reply.has_errors() {
            return Err(Halt::Rejected);
        }
        let answer = keep(reply.body);
        let is_settled = role.config.as_ref().is_none_or(cty::Value::is_wholly_known);
        if reply.diagnostics.is_empty() && is_settled && self.player.may_reuse_answers() {
            let answers = &mut lock(&self.player.answers).0;
            if answers.len() >= MAX_ANSWERS {
                answers.clear();
            }
            answers.insert(question, answer.clone());
        }
        Ok(answer)
    }
}
