//! `--examples`: reads a repository's .tf files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::inputs::files_in;
use super::{Options, RunError};
use crate::explore::Example;
use crate::play::Stage;
use crate::scenario::{Config, Source, SourceError, parse_module};

/// The report lists this many remarks, and counts the rest.
const MAX_REMARKS: usize = 20;

/// The files of each folder.
pub type Files = BTreeMap<PathBuf, Vec<PathBuf>>;

pub fn find(options: &Options) -> Result<Files, RunError> {
    let mut folders = Files::new();
    for path in &options.examples {
        path.metadata().map_err(|error| RunError::io("read", path, &error))?;
        let files = files_in(path, "tf")?;
        if files.is_empty() {
            let message = format!("{} holds no examples", path.display());
            return Err(RunError::new(message, "their names end in `.tf`"));
        }
        for file in files {
            let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
            folders.entry(folder.unwrap_or(Path::new(".")).to_owned()).or_default().push(file);
        }
    }
    Ok(folders)
}

fn skipped(error: SourceError) -> String {
    format!("{}; that part was skipped", RunError::from(error))
}

/// Each file is an example of its own: those of one folder often declare the same names.
pub fn load(files: &Files, stage: &Stage, remarks: &mut Vec<String>) -> Vec<Example> {
    let mut examples = Vec::new();
    for (folder, files) in files {
        let mut configs: Vec<(&PathBuf, Config)> = Vec::new();
        for file in files {
            match Source::read(file).map(|source| parse_module(&[source])) {
                Ok(module) => {
                    remarks.extend(module.skipped.into_iter().map(skipped));
                    configs.push((file, module.config));
                }
                Err(error) => remarks.push(skipped(error)),
            }
        }
        let neighbours: Vec<&Config> = configs.iter().map(|(_, config)| config).collect();
        for (file, own) in &configs {
            // The last two parts name it the same wherever the repository is checked out.
            let name = Path::new(folder.file_name().unwrap_or_default())
                .join(file.file_name().unwrap_or_default());
            examples.extend(Example::new(stage, &name.to_string_lossy(), folder, own, &neighbours));
        }
    }
    examples
}

/// A run that was given examples must not pass without having checked one.
pub fn all_failed(remarks: &[String]) -> RunError {
    let cause = remarks.iter().min().map_or("none has a block of this provider", String::as_str);
    RunError::new(
        format!("none of the examples could be played: {cause}"),
        "correct one of them, or leave `--examples` out",
    )
}

pub fn notes(mut remarks: Vec<String>) -> Vec<String> {
    remarks.sort();
    remarks.dedup();
    let more = remarks.len().saturating_sub(MAX_REMARKS);
    let mut notes: Vec<_> = remarks
        .into_iter()
        .take(MAX_REMARKS)
        .map(|remark| format!("In the examples, {remark}."))
        .collect();
    notes.extend((more > 0).then(|| {
        format!("There are {more} more remarks on the examples; `--type` narrows them down.")
    }));
    notes
}
