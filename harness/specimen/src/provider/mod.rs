//! The healthy provider. It has no API behind it: all that it computes follows from its input.

pub mod action;
pub mod block;
pub mod data;
pub mod functions;
pub mod lease;
pub mod lifecycle;
pub mod list;
pub mod migration;
pub mod names;
pub mod private;
pub mod resource;
pub mod schemas;
pub mod store;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod wire;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use cty::Value;
use proto::v6::{self, configure_provider, stop_provider, validate_provider_config};

use self::resource::Resource;
use self::schemas::Schemas;
use self::wire::{Outcome, Problem, diagnostics};
use crate::call::InFlight;

const LONGEST_DURATION: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    V5,
    V6,
}

impl Protocol {
    pub fn number(self) -> u8 {
        match self {
            Self::V5 => 5,
            Self::V6 => 6,
        }
    }

    pub fn service_path(self) -> &'static str {
        match self {
            Self::V5 => "/tfplugin5.Provider/",
            Self::V6 => "/tfplugin6.Provider/",
        }
    }
}

pub struct Provider {
    pub protocol: Protocol,
    pub in_flight: InFlight,
    pub schemas: Schemas,
    /// The provider block. Null until it is configured.
    config: Mutex<Value>,
    store: Mutex<Option<store::Store>>,
    /// What the state store keeps its files below. Empty for the working directory.
    folder: PathBuf,
}

impl Provider {
    pub fn new(protocol: Protocol) -> Self {
        Self::in_folder(protocol, Path::new(""))
    }

    pub fn in_folder(protocol: Protocol, folder: &Path) -> Self {
        let schemas = Schemas::new(protocol);
        let config = Mutex::new(Value::Null(schemas.provider.ty().clone()));
        Self {
            protocol,
            in_flight: InFlight::default(),
            schemas,
            config,
            store: Mutex::default(),
            folder: folder.to_owned(),
        }
    }

    pub fn validate_provider(
        &self,
        request: &validate_provider_config::Request,
    ) -> validate_provider_config::Response {
        let checked = self.schemas.provider.config(&request.config);
        validate_provider_config::Response { diagnostics: diagnostics(checked) }
    }

    pub fn configure(&self, request: &configure_provider::Request) -> configure_provider::Response {
        let stored = self.schemas.provider.config(&request.config).map(|config| {
            *self.config.lock().unwrap_or_else(PoisonError::into_inner) = config;
        });
        configure_provider::Response { diagnostics: diagnostics(stored) }
    }

    pub fn stop(&self) -> stop_provider::Response {
        self.in_flight.stop();
        stop_provider::Response::default()
    }

    pub fn resource(&self, name: &str) -> Outcome<&Resource> {
        let found = self.schemas.resources.iter().find(|resource| resource.name == name);
        found.ok_or_else(|| Problem::no_such("resource type", name))
    }

    fn config(&self) -> Value {
        self.config.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn deferral(&self, client: &Option<v6::ClientCapabilities>) -> Option<v6::Deferred> {
        let allowed = client.as_ref().is_some_and(|client| client.deferral_allowed);
        let reason = v6::deferred::Reason::ProviderConfigUnknown.into();
        (allowed && !self.config().is_wholly_known()).then_some(v6::Deferred { reason })
    }
}

/// The duration in an attribute, if it is set and known.
fn duration(object: &Value, attribute: &str) -> Outcome<Option<Duration>> {
    let Some(text) = wire::text(object, attribute) else { return Ok(None) };
    match humantime::parse_duration(text) {
        Ok(duration) if duration <= LONGEST_DURATION => Ok(Some(duration)),
        _ => {
            let detail = "Give a duration of at most an hour, such as \"100ms\" or \"2s\".";
            Err(Problem::new("Invalid duration", detail).at(wire::path(attribute)))
        }
    }
}
