//! A stage with the specimen in memory, for the tests of this module and of those that use it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::stage::{Provider, Stage};
use super::terms::Timing;
use crate::model::call::{GetProviderSchema, GetResourceIdentitySchemas};
use crate::plugin::{self, InMemory, Launcher, Manner, Surroundings, Watch};
use crate::sandbox::{Policy, Sandbox};
use crate::scenario::{Scenario, Source, parse_scenarios};

pub const TIMING: Timing = Timing::new(Duration::from_secs(10), Duration::from_secs(3));

pub fn stage_with(faults: &str) -> Stage {
    stage_of(&InMemory::new(6, faults))
}

pub fn stage_of(specimen: &InMemory) -> Stage {
    let sandbox = Sandbox::with_home(Policy::default(), Path::new("/nonexistent"));
    let (scratch, abort) = (&sandbox.scratch().unwrap(), &AtomicBool::new(false));
    let given = Surroundings {
        sandbox: &sandbox,
        scratch,
        stand_in: None,
        manner: Manner::default(),
        trail: None,
        abort,
    };
    let connection = specimen.start(given).unwrap();
    let watch = &Watch::new(TIMING.limit, TIMING.grace, abort);
    let mut schema = plugin::call(&*connection, GetProviderSchema {}, watch).result.unwrap().body;
    let identities = plugin::call(&*connection, GetResourceIdentitySchemas {}, watch).result;
    schema.identities = identities.unwrap().body.items;
    let provider = Provider {
        shapes: Default::default(),
        name: "specimen".into(),
        address: "hashicorp/specimen".into(),
        launcher: Arc::new(specimen.clone()),
        shared_attributes: schema.shared_attributes(),
        schema,
    };
    Stage { providers: vec![provider], ..Stage::new(sandbox, TIMING) }
}

/// `body` is what stands inside a `scenario` block.
pub fn scenario(body: &str) -> Scenario {
    let text = format!("scenario \"s\" {{\n{body}\n}}\n");
    parse_scenarios(&Source::new("s.hcl", text.as_str())).unwrap().remove(0)
}

/// A step on one `specimen_thing` with these further arguments. `rest` follows it in the step.
pub fn step_on_thing(keyword: &str, arguments: &str, rest: &str) -> String {
    let thing = format!("resource \"specimen_thing\" \"a\" {{\nname = \"a\"\n{arguments}\n}}");
    format!("{keyword} {{\n{thing}\n{rest}\n}}\n")
}
