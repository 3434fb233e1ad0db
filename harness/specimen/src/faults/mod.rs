//! Faults, planted in hooks around the healthy provider, which knows nothing of them.
//!
//! Most need one optional attribute to be set. A minimal configuration then stays healthy, so the
//! fault doesn't come back as a second finding when state is damaged or a call is interrupted.

pub mod apply;
mod catalog;
pub mod kinds;
pub mod plan;
pub mod process;
mod release;
mod remote;
pub mod schema;
pub mod state;
mod tamper;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use cty::Value;
use proto::v6::DynamicValue;

pub use self::catalog::{FAULTS, Fault, UNREACHABLE};
use crate::call::Call;
use crate::provider::{Protocol, Provider, wire};

/// The faults that are turned on.
#[derive(Default)]
pub struct Faults {
    names: BTreeSet<&'static str>,
    process: process::State,
}

impl Faults {
    pub fn parse(list: &str, protocol: Protocol) -> Result<Self, String> {
        let find = |name| match FAULTS.iter().find(|fault| fault.name == name) {
            Some(fault) if fault.needs_protocol_6 && protocol != Protocol::V6 => {
                Err(format!("The fault {name} needs protocol 6. Set SPECIMEN_PROTOCOL=6."))
            }
            Some(fault) => Ok(fault.name),
            None => {
                let known = FAULTS.iter().map(|fault| fault.name).collect::<Vec<_>>().join(", ");
                Err(format!("SPECIMEN_FAULTS names {name:?}, which is no fault. Use: {known}."))
            }
        };
        let names = list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(find);
        Ok(Self { names: names.collect::<Result<_, _>>()?, ..Self::default() })
    }

    pub fn first_that_needs_process(&self) -> Option<&'static str> {
        FAULTS.iter().find(|fault| fault.needs_process && self.on(fault.name)).map(|it| it.name)
    }

    pub fn around<'a>(&'a self, provider: &'a Provider, call: &'a Call) -> Hooks<'a> {
        Hooks { faults: self, provider, call }
    }

    fn on(&self, name: &str) -> bool {
        debug_assert!(FAULTS.iter().any(|fault| fault.name == name), "no fault is named {name}");
        self.names.contains(name)
    }
}

/// What each hook is given: the faults, the healthy provider and the call at hand.
pub struct Hooks<'a> {
    faults: &'a Faults,
    provider: &'a Provider,
    call: &'a Call,
}

impl Hooks<'_> {
    fn on(&self, name: &str) -> bool {
        self.faults.on(name)
    }

    /// The resource object in a message, unless it is null or malformed.
    fn object(&self, type_name: &str, message: &Option<DynamicValue>) -> Option<Value> {
        let block = &self.provider.resource(type_name).ok()?.block;
        block.decode(message).ok().filter(|object| !object.is_null())
    }

    /// Whether a note was applied. The id tells: a note in the state may be damage.
    fn has_note(&self, type_name: &str, state: &Value) -> bool {
        let resource = self.provider.resource(type_name).ok();
        let applied = resource.zip(wire::text(state, "id")).and_then(|(it, id)| it.find(id).ok());
        applied.is_some_and(|applied| wire::text(&applied, "note").is_some())
    }
}
