//! `--examples`: reads a repository's .tf files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::RunError;
use super::options::Options;
use super::paths::files_in;
use crate::explore::Example;
use crate::play::Stage;
use crate::scenario::{Source, SourceError, parse_module};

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

/// A file, or a part of one, that could not be read.
pub struct Skipped {
    pub remark: String,
    source: Option<Arc<Source>>,
}

impl Skipped {
    fn new(error: SourceError, source: Option<&Arc<Source>>) -> Self {
        let remark = format!("{}; that part was skipped", RunError::from(error));
        Self { remark, source: source.cloned() }
    }

    /// Only the words of a broken file tell which types it is about.
    pub fn may_be_about(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let ends_word = |it: char| !it.is_alphanumeric() && it != '_' && it != '-';
        self.source.as_ref().is_none_or(|source| source.text.split(ends_word).any(is_wanted))
    }
}

/// Each file is an example of its own: those of one folder often declare the same names.
pub fn load(files: &Files, stage: &Stage) -> (Vec<Example>, Vec<Skipped>) {
    let (mut examples, mut skipped) = (Vec::new(), Vec::new());
    for (folder, files) in files {
        let mut modules = Vec::new();
        for file in files {
            let source = Source::read(file).map_err(|it| skipped.push(Skipped::new(it, None)));
            let Ok(source) = source else { continue };
            let mut module = parse_module(std::slice::from_ref(&source));
            skipped.extend(module.skipped.drain(..).map(|it| Skipped::new(it, Some(&source))));
            // The last two parts name it the same wherever the repository is checked out.
            let name = Path::new(folder.file_name().unwrap_or_default())
                .join(file.file_name().unwrap_or_default());
            modules.push((name.to_string_lossy().into_owned(), module));
        }
        examples.extend(Example::of_folder(stage, folder, &modules));
    }
    (examples, skipped)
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
