//! Learns the replies to a provider's own kind of log-in.

use crate::api::{ApiRequest, LogIns};
use crate::model::script::{Answer, Route};
use crate::synth::ReplyDraft;

const MAX_ROUTES: usize = 6;

#[derive(Clone)]
struct Learnt {
    request: String,
    reply: ReplyDraft,
    is_in_configure: bool,
}

#[derive(Clone, Default)]
pub(super) struct LogInDraft(Vec<Learnt>);

impl LogInDraft {
    /// Gives whether the request is new, and there is room for it.
    pub fn answer(&mut self, request: &ApiRequest, is_in_configure: bool) -> bool {
        let request = request.line();
        let is_due = self.0.len() < MAX_ROUTES && self.0.iter().all(|it| it.request != request);
        if is_due {
            self.0.push(Learnt { request, reply: ReplyDraft::of_identity(), is_in_configure });
        }
        is_due
    }

    /// The one that an error is likeliest to be about.
    pub fn last_reply(&mut self) -> Option<&mut ReplyDraft> {
        self.0.last_mut().map(|last| &mut last.reply)
    }

    pub fn to_log_ins(&self) -> LogIns {
        let routes = |is_in_configure| {
            let learnt = self.0.iter().filter(move |it| it.is_in_configure == is_in_configure);
            learnt.filter_map(|it| Route::new(&it.request, vec![Answer::of_json(&it.reply.json)]))
        };
        LogIns { in_configure: routes(true).collect(), in_any_call: routes(false).collect() }
    }
}
