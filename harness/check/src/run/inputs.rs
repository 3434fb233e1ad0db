//! The files that a run reads before it starts a provider.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet, GlobSetBuilder};

use super::options::SETTINGS_FILE;
use super::{Options, RunError, examples};
use crate::explore::{Template, check_template};
use crate::scenario::{Scenario, Settings, Source, parse_scenarios, parse_settings};

/// Deeper than anyone nests scenarios, and an end to links that loop.
const MAX_FOLDER_DEPTH: usize = 16;

pub struct Inputs {
    pub settings: Settings,
    pub settings_file: Option<PathBuf>,
    pub scenario_files: Vec<PathBuf>,
    pub templates: Vec<Template>,
    /// The user's scenarios that name their own types.
    pub scenarios: Vec<Scenario>,
    pub examples: examples::Files,
    /// Empty when all types are wanted.
    pub types: GlobSet,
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
        let examples = examples::find(options)?;
        let folders = examples.keys().cloned().collect();
        let mut inputs = Self {
            settings,
            settings_file,
            scenario_files: Vec::new(),
            templates: Vec::new(),
            scenarios: Vec::new(),
            types,
            examples,
            folders,
        };
        if options.plays_built_ins() {
            for (name, text) in builtin_scenarios::FILES {
                let built_in = parse_scenarios(&Source::new(*name, *text))?;
                let is_playable =
                    |it: &Scenario| options.against.is_some() || !it.needs_old_release();
                inputs.templates.extend(
                    built_in
                        .into_iter()
                        .filter(is_playable)
                        .map(|scenario| Template { scenario, built_in: true }),
                );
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
            inputs.scenarios.retain(|scenario| super::recordings::file_of(scenario).is_some());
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
                let error = crate::scenario::SourceError::new(message, &scenario.span);
                return Err(error.with_help("made-up values must not reach a real account").into());
            }
            if scenario.each.is_empty() {
                self.scenarios.push(scenario);
            } else {
                check_template(&scenario)?;
                self.templates.push(Template { scenario, built_in: false });
            }
        }
        Ok(())
    }

    pub fn wants(&self, type_name: &str) -> bool {
        self.types.is_empty() || self.types.is_match(type_name)
    }
}

pub fn globs(patterns: &[String]) -> Result<GlobSet, RunError> {
    let refuse = |error: globset::Error| {
        RunError::new(error.to_string(), "a pattern looks like `example_*`")
    };
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(Glob::new(pattern).map_err(refuse)?);
    }
    set.build().map_err(refuse)
}

/// The file itself, or the visible files of this extension below the folder, sorted.
pub fn files_in(path: &Path, extension: &str) -> Result<Vec<PathBuf>, RunError> {
    let mut files = Vec::new();
    if path.is_dir() {
        collect(path, extension, MAX_FOLDER_DEPTH, &mut files)?;
        files.sort();
    } else {
        files.push(path.to_owned());
    }
    Ok(files)
}

fn collect(
    folder: &Path,
    extension: &str,
    depth: usize,
    files: &mut Vec<PathBuf>,
) -> Result<(), RunError> {
    for entry in folder.read_dir().map_err(|error| RunError::io("read", folder, &error))? {
        let entry = entry.map_err(|error| RunError::io("read", folder, &error))?;
        let (name, path) = (entry.file_name(), entry.path());
        if name.to_string_lossy().starts_with('.') || name == SETTINGS_FILE {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if let Some(depth) = depth.checked_sub(1) {
                collect(&path, extension, depth, files)?;
            }
        } else if path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
            files.push(path);
        }
    }
    Ok(())
}
