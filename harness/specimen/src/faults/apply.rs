//! Faults in applying.

use cty::{Type, Value};
use proto::v6::ResourceIdentityData;
use proto::v6::apply_resource_change::{Request, Response};

use super::tamper::{self, EMPTY_MAP, set, with_raw, with_unknown};
use super::{Hooks, process};
use crate::provider::names::{DELAY, RECORD, THING};
use crate::provider::resource::identity;
use crate::provider::wire::{self, Problem};

impl Hooks<'_> {
    pub fn apply(&self, request: Request) -> Response {
        let name = request.type_name.as_str();
        self.trust_msgpack(name, &[&request.prior_state, &request.planned_state]);
        let (prior, planned) =
            (self.object(name, &request.prior_state), self.object(name, &request.planned_state));
        match (name, prior, planned) {
            (DELAY, None, Some(_)) => self.create_delay(&request),
            (RECORD, None, Some(planned)) => self.create_record(&request, &planned),
            (THING, prior, Some(planned)) => self.apply_thing(request, &planned, prior.is_none()),
            (THING, Some(prior), None)
                if self.on("apply-destroy-not-null") && self.has_note(THING, &prior) =>
            {
                Response { new_state: request.prior_state, ..Default::default() }
            }
            _ => self.provider.apply(self.call, &request),
        }
    }

    fn create_delay(&self, request: &Request) -> Response {
        let create = || self.provider.apply(self.call, request);
        let reply = if self.on("data-race") { self.report_overlap(create) } else { create() };
        if self.on("stop-ignored") {
            self.hang_if_stopped();
        }
        reply
    }

    fn create_record(&self, request: &Request, planned: &Value) -> Response {
        if self.on("process-leaked") {
            self.leak_child();
        }
        if let Err(problem) = self.create_in_api() {
            return Response { diagnostics: problem.errors(), ..Default::default() };
        }
        let mut reply = self.provider.apply(self.call, request);
        if set(planned, "note").is_some() {
            if self.on("connection-lost") {
                std::process::exit(1);
            }
            if self.on("connection-lost-by-drop") {
                self.hang_up();
            }
            if self.on("identity-undeclared") {
                reply.new_identity = identity(Value::string("undeclared")).ok().flatten();
            }
        }
        reply
    }

    fn apply_thing(&self, mut request: Request, planned: &Value, creates: bool) -> Response {
        if self.on("provider-crashed") && creates && set(planned, "size").is_some() {
            panic!("no pool is large enough for the size");
        }
        if self.on("panic-on-null-element") && tamper::has_null_element(planned, "aliases") {
            panic!("an alias is null, not a string");
        }
        let cpu = planned.get("limits").and_then(|limits| limits.get("cpu"));
        if self.on("panic-on-empty-block") && cpu.is_some_and(Value::is_null) {
            panic!("the limits block has no cpu");
        }
        let note = wire::text(planned, "note").filter(|_| creates);
        if self.on("memory-exceeded") && note == Some("") {
            process::fill_memory();
        }
        let legacy = self.on("legacy-apply-inconsistent");
        if (legacy || self.on("apply-inconsistent")) && note.is_some() {
            // Forgets the checksum that the plan made up.
            request.planned_state = with_unknown(planned, "checksum");
        }
        let mut reply = self.provider.apply(self.call, &request);
        reply.legacy_type_system = legacy;
        if self.on("secret-leaked")
            && let Some(secret) = wire::text(planned, "secret")
        {
            let problem = Problem::new("Weak secret", format!("{secret} is easy to guess."));
            reply.diagnostics.push(problem.at(wire::path("secret")).warning());
        }
        if note.is_some()
            && let Some(state) = self.object(THING, &reply.new_state)
        {
            self.spoil_created(&state, &mut reply);
        }
        reply
    }

    fn spoil_created(&self, state: &Value, reply: &mut Response) {
        for fault in &self.faults.names {
            match *fault {
                "apply-wrong-type" => reply.new_state = with_raw(state, "limits", EMPTY_MAP),
                "apply-unknown" => reply.new_state = with_unknown(state, "checksum"),
                "apply-null" => {
                    reply.new_state = tamper::null(state);
                    reply.new_identity = None;
                    // Without the flag, core would call it an inconsistent result.
                    reply.legacy_type_system = true;
                }
                "identity-wrong-type" => {
                    let identity_data = tamper::raw(EMPTY_MAP);
                    reply.new_identity = Some(ResourceIdentityData { identity_data });
                }
                "identity-unknown" => {
                    reply.new_identity = identity(Value::unknown(Type::String)).ok().flatten();
                }
                _ => {}
            }
        }
    }
}
