//! `--corpus`: the inputs that every run plays, and that `--time` adds to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::error::RunError;
use super::options::Options;
use super::paths::files_in;
use crate::explore::{History, Target, portable_name};
use crate::gate::CorpusFile;
use crate::model::{Kind, Subject};
use crate::play::Stage;
use crate::synth::Synth;

/// A note names this many files, and counts the rest.
const MAX_NAMED: usize = 3;

pub type Files = Vec<(PathBuf, CorpusFile)>;

/// By type, each with its scenario's name.
pub type Playable = BTreeMap<Subject, Vec<(String, History)>>;

pub fn load(options: &Options) -> Result<Files, RunError> {
    let Some(folder) = &options.corpus else { return Ok(Vec::new()) };
    if options.time.is_some() && !folder.exists() {
        std::fs::create_dir_all(folder).map_err(|error| RunError::io("create", folder, &error))?;
    }
    if !folder.is_dir() {
        let message = format!("there is no folder {}", folder.display());
        return Err(RunError::new(message, "`--corpus DIR` with `--time` creates and fills it"));
    }
    let read = |path: PathBuf| Ok(CorpusFile::read(&path).map(|file| (path, file))?);
    files_in(folder, "json")?.into_iter().map(read).collect()
}

/// Those that this provider can be played with, and notes on the others.
pub fn sort(files: &Files, stage: &Stage) -> (Playable, Vec<String>) {
    let provider = &stage.providers[0];
    let mut targets = Target::all(&provider.name, &provider.schema);
    targets.retain(|it| it.subject.kind != Kind::Provider);
    let (mut playable, mut remarks) = (Playable::new(), BTreeMap::<&str, Vec<&Path>>::new());
    for (path, file) in files {
        let (subject, input) = (file.subject(), &file.input);
        let mut remark = |text| remarks.entry(text).or_default().push(path);
        let Ok(found) = targets.binary_search_by_key(&&subject, |it| &it.subject) else {
            remark("set aside, since the provider lacks the type");
            continue;
        };
        let version = provider.schema.types.get(&subject).map_or(0, |it| it.version);
        if !input.suits(subject.kind, version) {
            remark("set aside, since the type can't have such a state or steps");
        } else if stage.has_real_api
            && (input.starts_from_state() || input.has_text(&|it| stage.words.has(it)))
        {
            remark("set aside, since an id or a value may name an object on your server");
        } else {
            if input.clone().fit(&Synth::new(&targets[found].block)) {
                remark("adapted to the schema as played; the files stay as they are");
            }
            let name =
                format!("the corpus: {}", path.file_stem().unwrap_or_default().to_string_lossy());
            playable.entry(subject).or_default().push((name, input.clone()));
        }
    }
    (playable, remarks.into_iter().map(note).collect())
}

fn note((remark, files): (&str, Vec<&Path>)) -> String {
    let mut names = Vec::from_iter(files.iter().take(MAX_NAMED).map(|it| portable_name(it)));
    names.extend((files.len() > MAX_NAMED).then(|| format!("{} more", files.len() - MAX_NAMED)));
    format!("Inputs of the corpus were {remark}: {}.", names.join(", "))
}

/// Gives whether it is new there.
pub fn add(
    folder: &Path,
    subject: &Subject,
    input: History,
    stage: &Stage,
) -> Result<bool, RunError> {
    // A value may be from a diagnostic, and that may quote the settings.
    if input.has_text(&|text| stage.redactor.redact(text) != text) {
        return Ok(false);
    }
    Ok(CorpusFile::new(subject, input).add_to(folder)?.is_some())
}
