//! The rule that a provider breaks when a call gets no reply.

use crate::contract::{Rule, Violation};
use crate::plugin::{Crash, Failure};
use crate::sandbox::Limit;

/// With the provider's stack, if there is one. Gives nothing if the failure is our own doing.
pub fn violation_of(failure: Failure) -> Option<(Violation, Option<Crash>)> {
    let plain = |rule, message: String| (Violation::new(rule, message), None);
    Some(match failure {
        Failure::Aborted | Failure::Abandoned | Failure::BadRequest(_) => return None,
        Failure::Status { code, message, .. } => {
            plain(Rule::RpcFailed, format!("answered with gRPC status {code}: {message}"))
        }
        Failure::Malformed(why) => plain(Rule::RpcFailed, why),
        Failure::Crashed(crash) => {
            (Violation::new(Rule::ProviderCrashed, crash.message.clone()), Some(*crash))
        }
        Failure::ConnectionLost { detail } => plain(Rule::ConnectionLost, detail),
        Failure::LimitHit(limit) => {
            let what = match limit {
                Limit::Memory => "memory",
                Limit::Disk => "disk space",
                Limit::Processes => "processes",
            };
            plain(Rule::MemoryExceeded, format!("went over the sandbox's cap on {what}"))
        }
        Failure::StopIgnored { computing, stuck_at, stop_error } => {
            let doing = if computing { "computing" } else { "waiting" };
            let mut message = format!("was still {doing} when the grace period after Stop ended");
            if let Some(error) = stop_error {
                message += &format!("; Stop itself failed, so it may cancel nothing: {error}");
            }
            let violation = Violation::new(Rule::StopIgnored, message);
            (Violation { doubtful: computing, ..violation }, stuck_at.map(|at| *at))
        }
    })
}
