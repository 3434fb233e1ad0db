//! The specimen without a process, sockets or real waiting.

use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use tonic::Status;

use crate::call::{Call, Interruption};
use crate::faults::Faults;
use crate::provider::{Protocol, Provider};
use crate::routes;

/// Stands for one process of the specimen, in unit tests of a client.
pub struct InMemory {
    provider: Provider,
    faults: Faults,
}

#[derive(Debug)]
pub struct Answer {
    pub replies: Result<Vec<Bytes>, Status>,
    /// Whether the call would have slept past its limit, and got Stop for that.
    pub ran_out_of_time: bool,
}

impl InMemory {
    /// `faults` is a list as in `SPECIMEN_FAULTS`. The state store's files go below `folder`.
    pub fn new(protocol: u8, faults: &str, folder: &Path) -> Result<Self, String> {
        let protocol = match protocol {
            5 => Protocol::V5,
            6 => Protocol::V6,
            other => return Err(format!("The specimen has no protocol {other}. Use 5 or 6.")),
        };
        let faults = Faults::parse(faults, protocol)?;
        // Some of these would end, hang or fill the caller's own process.
        if let Some(name) = faults.first_that_needs_process() {
            return Err(format!("The fault {name} needs a process, and can't show in memory."));
        }
        Ok(Self { provider: Provider::in_folder(protocol, folder), faults })
    }

    /// Serves the method of that name on the wire. A planted panic unwinds out of it.
    ///
    /// If `is_stopped`, Stop has come before the call first sleeps, so its time never runs out.
    pub fn call(
        &self,
        method: &str,
        requests: Vec<Bytes>,
        is_stopped: bool,
        limit: Duration,
    ) -> Answer {
        let call = Call::in_memory(limit);
        if is_stopped {
            call.interrupt(Interruption::Stopped);
        }
        let replies = routes::dispatch(&self.provider, &self.faults, &call, method, requests);
        Answer { replies, ran_out_of_time: call.ran_out_of_time() }
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use proto::v6::{apply_resource_change as apply, configure_state_store, lock_state};

    use super::*;
    use crate::provider::names::{DELAY, FILES};
    use crate::provider::testing::json;

    const LIMIT: Duration = Duration::from_secs(600);

    fn healthy(protocol: u8) -> InMemory {
        InMemory::new(protocol, "", Path::new("unused")).unwrap()
    }

    fn only(request: impl Message) -> Vec<Bytes> {
        vec![request.encode_to_vec().into()]
    }

    #[test]
    fn a_sleep_takes_no_time_and_ends_at_stop_or_the_limit() {
        for (duration, is_stopped, is_created, ran_out_of_time) in [
            ("10m", false, true, false),
            ("11m", false, false, true),
            ("1ms", true, false, false),
            ("11m", true, false, false),
        ] {
            let planned_state = json(&format!(r#"{{"duration": "{duration}"}}"#));
            let request =
                apply::Request { type_name: DELAY.into(), planned_state, ..Default::default() };
            let answer = healthy(6).call("ApplyResourceChange", only(request), is_stopped, LIMIT);
            let reply = apply::Response::decode(answer.replies.unwrap().remove(0)).unwrap();
            assert_eq!(reply.new_state.is_some(), is_created, "{duration} {is_stopped}");
            assert_eq!(answer.ran_out_of_time, ran_out_of_time, "{duration} {is_stopped}");
        }
    }

    #[test]
    fn a_method_has_the_name_that_its_protocol_gives_it() {
        let serves = |protocol, name| healthy(protocol).call(name, only(()), false, LIMIT).replies;
        assert!(serves(5, "GetSchema").is_ok() && serves(6, "GetProviderSchema").is_ok());
        assert!(serves(6, "GetSchema").is_err() && serves(5, "GetProviderSchema").is_err());
    }

    #[test]
    fn the_store_keeps_its_files_below_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let specimen = InMemory::new(6, "", folder.path()).unwrap();
        let (type_name, config) = (FILES.to_owned(), json("{}"));
        let configure = configure_state_store::Request { type_name, config, capabilities: None };
        let lock = lock_state::Request { type_name: FILES.into(), ..Default::default() };
        specimen.call("ConfigureStateStore", only(configure), false, LIMIT).replies.unwrap();
        specimen.call("LockState", only(lock), false, LIMIT).replies.unwrap();
        assert!(folder.path().join("specimen-states").is_dir());
    }

    #[test]
    fn threads_can_share_it() {
        let _: &(dyn Send + Sync) = &healthy(6);
    }

    #[test]
    fn what_it_cannot_serve_is_refused() {
        let refusal = |protocol, faults| InMemory::new(protocol, faults, Path::new("")).err();
        assert!(refusal(4, "").unwrap().contains("no protocol 4"));
        assert!(refusal(6, "data-null,connection-lost").unwrap().contains("connection-lost needs"));
    }
}
