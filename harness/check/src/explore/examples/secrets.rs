//! A secret that never enters a scenario can't show in any output.

use std::path::Path;

use super::adapt::disguise;
use crate::model::Redactor;
use crate::play::{SecretPlaces, Stage, mask_expressions, written_secrets};
use crate::scenario::{Config, Module, Scenario, Source, Step};

fn holder(folder: &Path, config: Config) -> Scenario {
    Scenario {
        span: Source::new(folder.join("example.tf"), "").span(0..0),
        steps: vec![Step { config, ..Step::default() }],
        ..Scenario::default()
    }
}

/// Of all files of a folder, with the blocks that are never played.
pub(super) fn places(stage: &Stage, folder: &Path, modules: &[&Module]) -> SecretPlaces {
    let lenders: Vec<&Config> = modules.iter().map(|module| &module.config).collect();
    let mut places = SecretPlaces::default();
    for Module { config, providers, .. } in modules {
        let of_objects = config.objects.iter().flat_map(|object| object.references());
        let of_providers = providers.iter().flat_map(|block| block.body.references());
        let of_locals = config.locals.iter().flat_map(|local| local.value.references());
        let wanted = of_objects.chain(of_providers).chain(of_locals).collect();
        let mut config = config.clone();
        super::context::borrow(&mut config, wanted, &lenders);
        let whole = Scenario { providers: providers.clone(), ..holder(folder, config) };
        places.add(written_secrets(stage, &whole, false, &mut Redactor::default()));
    }
    places
}

pub(super) fn replace(stage: &Stage, folder: &Path, places: &SecretPlaces, config: &mut Config) {
    let mut holder = holder(folder, std::mem::take(config));
    mask_expressions(stage, &mut holder, places, false, &mut disguise(&Redactor::default()));
    *config = holder.steps.remove(0).config;
}
