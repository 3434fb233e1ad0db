//! The ways to get a connection to a provider.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Connection, Launch, LaunchError, Manner, Plugin};
use crate::api::StandIn;
use crate::sandbox::{Sandbox, Scratch, Trail};

/// What one start of a provider is given.
pub struct Surroundings<'a> {
    pub sandbox: &'a Sandbox,
    pub scratch: &'a Scratch,
    pub stand_in: Option<&'a StandIn>,
    pub manner: Manner,
    /// Stands in for the launcher's own, if that has one.
    pub trail: Option<&'a Arc<Trail>>,
    pub abort: &'a AtomicBool,
}

pub trait Launcher: Send + Sync {
    fn start(&self, given: Surroundings<'_>) -> Result<Box<dyn Connection>, LaunchError>;

    /// The program, if a real CLI could start it too.
    fn program(&self) -> Option<&Launch> {
        None
    }
}

impl Launcher for Launch {
    fn start(&self, given: Surroundings<'_>) -> Result<Box<dyn Connection>, LaunchError> {
        let api = given.stand_in.map(StandIn::access);
        let trail = self.trail.as_ref().map(|own| given.trail.unwrap_or(own).clone());
        let launch = Self { manner: given.manner, api, trail, ..self.clone() };
        Ok(Box::new(Plugin::start(given.sandbox, given.scratch, &launch, given.abort)?))
    }

    fn program(&self) -> Option<&Launch> {
        Some(self)
    }
}

/// A process that already runs.
pub struct Attached {
    /// The value of `TF_REATTACH_PROVIDERS`.
    pub description: String,
    pub name: String,
}

impl Launcher for Attached {
    fn start(&self, _: Surroundings<'_>) -> Result<Box<dyn Connection>, LaunchError> {
        Ok(Box::new(Plugin::attach(&self.description, &self.name)?))
    }
}
