//! The files that a run reads before it starts a provider.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use globset::GlobSet;

use super::corpus;
use super::error::RunError;
use super::options::{Options, SETTINGS_FILE};
use super::paths::{files_in, globs};
use super::repository::{self, Repository};
use crate::explore::Template;
use crate::model::Subject;
use crate::scenario::{Scenario, Settings, Source, SourceError, parse_scenarios, parse_settings};

pub struct Inputs {
    pub settings: Settings,
    pub settings_file: Option<PathBuf>,
    pub scenario_files: Vec<PathBuf>,
    pub templates: Vec<Template>,
    /// The user's scenarios that name their own types.
    pub scenarios: Vec<Scenario>,
    pub examples: Repository,
    pub corpus: corpus::Files,
    /// Empty when all types are wanted.
    pub types: GlobSet,
    /// What `--changed` leaves out, once the providers are known.
    pub unchanged: OnceLock<BTreeSet<Subject>>,
    /// The folders that the scenarios and examples came from.
    pub folders: Vec<PathBuf>,
}

impl Inputs {
    pub fn load(options: &Options) -> Result<Self, RunError> {
        let default = Some(PathBuf::from(SETTINGS_FILE))
            .filter(|file| file.exists() && options.specimen_faults.is_none());
        let settings_file = options.config.clone().or(default);
        let settings = match &settings_file {
            Some(file) => parse_settings(&Source::read(file)?)?,
            None => Settings::default(),
        };
        for ignore in &settings.ignores {
            globs(&ignore.types)?;
        }
        let named = if options.scenarios.is_empty() {
            settings.scenarios.clone()
        } else {
            options.scenarios.clone()
        };
        let types = globs(&options.types)?;
        let examples = repository::read(&options.examples)?;
        let folders = examples.folders.clone();
        let mut inputs = Self {
            settings,
            settings_file,
            scenario_files: Vec::new(),
            templates: Vec::new(),
            scenarios: Vec::new(),
            types,
            unchanged: OnceLock::new(),
            examples,
            corpus: corpus::load(options)?,
            folders,
        };
        if options.plays_built_ins() {
            for (name, text) in builtin_scenarios::FILES {
                let built_in = parse_scenarios(&Source::new(*name, *text))?;
                let is_playable =
                    |it: &Scenario| options.against.is_some() || !it.needs_old_release();
                for scenario in built_in.into_iter().filter(is_playable) {
                    inputs.templates.push(Template::new(scenario, true)?);
                }
            }
        }
        for path in &named {
            let files = files_in(path, "hcl")?;
            if files.is_empty() {
                let message = format!("{} holds no scenario files", path.display());
                return Err(RunError::new(message, "their names end in `.hcl`"));
            }
            files.iter().try_for_each(|file| inputs.add_file(file, options.live))?;
        }
        // A repository's scenarios for upgrades must not fail each run that checks none.
        if options.against.is_none() && options.scenarios.is_empty() {
            inputs.scenarios.retain(|scenario| !scenario.needs_old_release());
        }
        if options.record {
            inputs.templates.clear();
            inputs.scenarios.retain(|scenario| scenario.recording_file().is_some());
        }
        Ok(inputs)
    }

    fn add_file(&mut self, file: &Path, live: bool) -> Result<(), RunError> {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
        self.folders.push(folder.unwrap_or(Path::new(".")).to_owned());
        self.scenario_files.push(file.to_owned());
        for scenario in parse_scenarios(&Source::read(file)?)? {
            if live && (scenario.generated || !scenario.each.is_empty()) {
                let message = "`--live` does not play generated configurations";
                let error = SourceError::new(message, &scenario.span);
                return Err(error.with_help("made-up values must not reach a real account").into());
            }
            if scenario.each.is_empty() {
                self.scenarios.push(scenario);
            } else {
                self.templates.push(Template::new(scenario, false)?);
            }
        }
        Ok(())
    }

    /// Whether it gets generated cases and its examples.
    pub fn explores(&self, subject: &Subject) -> bool {
        self.wants(&subject.name) && self.unchanged.get().is_none_or(|all| !all.contains(subject))
    }

    pub fn wants(&self, type_name: &str) -> bool {
        self.types.is_empty() || self.types.is_match(type_name)
    }
}
