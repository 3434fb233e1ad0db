//! Exploring the specimen in memory.

mod respelling;
mod searching;
mod shrinking;
mod suite;

use std::sync::Arc;

use super::*;
use crate::play::Stage;
use crate::play::testing::TIMING;
use crate::scenario::{Source, parse_scenarios};

fn built_in_templates() -> Vec<Template> {
    let files = builtin_scenarios::FILES.iter().map(|(name, text)| Source::new(*name, *text));
    let all = files.flat_map(|file| parse_scenarios(&file).unwrap());
    all.map(|scenario| Template::new(scenario, true).unwrap()).collect()
}

fn plan_of<'a>(stage: &'a Stage, templates: &'a [Template]) -> Plan<'a> {
    Plan {
        schema: &stage.providers[0].schema,
        templates,
        timing: TIMING,
        seed: 0,
        searches: true,
        follows_lines: false,
        keeps_transcripts: false,
        no_apply: false,
        is_configured: true,
        is_recorded: false,
        is_of_old_release: false,
        circumstances: String::new(),
    }
}

fn targets(stage: &Stage) -> Vec<Arc<Target>> {
    let provider = &stage.providers[0];
    Target::all(&provider.name, &provider.schema).into_iter().map(Arc::new).collect()
}

fn thing(stage: &Stage) -> Arc<Target> {
    let is_it = |it: &Arc<Target>| it.subject.to_string() == "resource specimen_thing";
    targets(stage).into_iter().find(is_it).unwrap()
}
