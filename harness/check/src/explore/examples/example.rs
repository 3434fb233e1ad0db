//! One file of examples, as a scenario and as seeds for generation.

use std::path::Path;

use super::{adapt, context, secrets};
use crate::explore::target::Target;
use crate::play::{SecretPlaces, Stage};
use crate::scenario::{Action, Config, Module, Scenario, Span, Step};

pub struct Example {
    pub scenario: Scenario,
    /// Each thing that was made up or left out, with its place.
    pub remarks: Vec<String>,
}

impl Example {
    /// One for each of a folder's named files that has a block of the provider under test.
    pub fn of_folder(stage: &Stage, folder: &Path, files: &[(String, Module)]) -> Vec<Self> {
        let modules: Vec<&Module> = files.iter().map(|(_, module)| module).collect();
        let secrets = secrets::places(stage, folder, &modules);
        let neighbours: Vec<&Config> = modules.iter().map(|module| &module.config).collect();
        let example = |(name, own): &(String, Module)| {
            Self::new(stage, name, folder, &own.config, &neighbours, &secrets)
        };
        files.iter().filter_map(example).collect()
    }

    /// `neighbours` are the other files of its folder, which lend what `own` refers to and lacks.
    fn new(
        stage: &Stage,
        name: &str,
        folder: &Path,
        own: &Config,
        neighbours: &[&Config],
        secrets: &SecretPlaces,
    ) -> Option<Self> {
        let offered = &stage.providers[0].schema.types;
        let first =
            own.objects.iter().find(|object| offered.contains_key(&object.address.subject))?;
        let mut config = Config { objects: own.objects.clone(), ..Config::default() };
        let mut lenders = vec![own];
        lenders.extend(neighbours);
        context::borrow(
            &mut config,
            own.objects.iter().flat_map(|object| object.references()).collect(),
            &lenders,
        );
        secrets::replace(stage, folder, secrets, &mut config);
        let remarks = adapt::adapt(stage, folder, &mut config);
        let step =
            |action, config| Step { action, config, span: first.span.clone(), ..Step::default() };
        let scenario = Scenario {
            name: format!("example {name}"),
            span: Span::default(),
            generated: true,
            api: stage.api.generated_script(),
            steps: vec![step(Action::Apply, config), step(Action::Destroy, Config::default())],
            ..Scenario::default()
        };
        Some(Self { scenario, remarks })
    }

    /// The target, started from this example's first block of its type.
    pub fn seed(&self, target: &Target) -> Option<Target> {
        let config = &self.scenario.steps.first()?.config;
        let mut single = config
            .objects
            .iter()
            .filter(|object| object.meta.count.is_none() && object.meta.for_each.is_none());
        let object = single.find(|object| object.address.subject == target.subject)?;
        let mut needed = Config::default();
        context::borrow(&mut needed, object.body.references(), &[config]);
        let clashes = needed.objects.iter().any(|other| other.address == target.address());
        (!clashes).then(|| target.seeded(self.scenario.name.clone(), object.body.clone(), needed))
    }
}
