//! The ephemeral resource.

use std::time::{Duration, SystemTime};

use bytes::Bytes;
use cty::Value;
use proto::Timestamp;
use proto::v6::{
    close_ephemeral_resource as close, open_ephemeral_resource as open,
    renew_ephemeral_resource as renew, validate_ephemeral_resource_config as validate,
};

use super::Provider;
use super::names::LEASE;
use super::resource::checksum;
use super::wire::{self, Outcome, Problem, diagnostics, expect_name};

const KIND: &str = "ephemeral resource";
const DEFAULT_TERM: Duration = Duration::from_secs(60);
/// Anything shorter would have core renew without a pause.
const SHORTEST_TERM: Duration = Duration::from_millis(10);

/// An open lease, as its private bytes describe it.
pub struct Lease {
    term_millis: u32,
    renewals: u32,
    pub scope: Option<String>,
}

impl Lease {
    pub fn from_private(private: &Option<Bytes>) -> Outcome<Self> {
        let (term_millis, renewals, scope) =
            serde_json::from_slice(private.as_deref().unwrap_or_default())
                .map_err(|_| Problem::new("Unknown lease", "Its private state can't be read."))?;
        Ok(Self { term_millis, renewals, scope })
    }

    fn private(&self) -> Option<Bytes> {
        Some(serde_json::json!([self.term_millis, self.renewals, self.scope]).to_string().into())
    }

    fn renew_at(&self) -> Option<Timestamp> {
        Some((SystemTime::now() + Duration::from_millis(self.term_millis.into())).into())
    }
}

pub fn validate(provider: &Provider, request: &validate::Request) -> validate::Response {
    let checked = expect_name(KIND, &request.type_name, LEASE)
        .and_then(|()| provider.schemas.lease.config(&request.config))
        .and_then(|config| super::duration(&config, "renew_after"));
    validate::Response { diagnostics: diagnostics(checked) }
}

pub fn open(provider: &Provider, request: &open::Request) -> open::Response {
    try_open(provider, request).unwrap_or_else(|problem| open::Response {
        diagnostics: problem.errors(),
        ..Default::default()
    })
}

fn try_open(provider: &Provider, request: &open::Request) -> Outcome<open::Response> {
    expect_name(KIND, &request.type_name, LEASE)?;
    let config = provider.schemas.lease.known_config(&request.config)?;
    let term = super::duration(&config, "renew_after")?.unwrap_or(DEFAULT_TERM);
    let lease = Lease {
        term_millis: term.max(SHORTEST_TERM).as_millis().try_into().unwrap_or(u32::MAX),
        renewals: 0,
        scope: wire::text(&config, "scope").map(str::to_owned),
    };
    let name = wire::text(&config, "name").unwrap_or_default();
    let token = Value::string(format!("token-{:08x}", checksum(name.as_bytes())));
    Ok(open::Response {
        result: wire::encode(&wire::with(&config, "token", token))?,
        renew_at: lease.renew_at(),
        private: lease.private(),
        deferred: provider.deferral(&request.client_capabilities),
        diagnostics: Vec::new(),
    })
}

pub fn renew(request: &renew::Request) -> renew::Response {
    let lease = expect_name(KIND, &request.type_name, LEASE)
        .and_then(|()| Lease::from_private(&request.private))
        .map(|lease| Lease { renewals: lease.renewals.saturating_add(1), ..lease });
    renew::Response {
        renew_at: lease.as_ref().ok().and_then(Lease::renew_at),
        private: lease.as_ref().ok().and_then(Lease::private),
        diagnostics: diagnostics(lease),
    }
}

pub fn close(request: &close::Request) -> close::Response {
    let lease = expect_name(KIND, &request.type_name, LEASE)
        .and_then(|()| Lease::from_private(&request.private));
    close::Response { diagnostics: diagnostics(lease) }
}
