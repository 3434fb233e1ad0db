//! `--corpus`: the inputs that every run plays, and that `--time` adds to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::error::RunError;
use super::options::Options;
use super::paths::files_in;
use crate::explore::{Explorer, Fit, History, Target, portable_name};
use crate::gate::CorpusFile;
use crate::model::{Kind, Subject};
use crate::play::{PlayError, Pool, Provider};
use crate::synth::Synth;

/// A note names this many files, and counts the rest.
const MAX_NAMED: usize = 20;
const UNPLAYABLE: &str = "set aside, since the type can't have such a state or steps in this run";
const UNDISTURBED: &str =
    "played without their `outage` or `replies`, which the type's requests no longer fit";

pub type Files = Vec<(PathBuf, CorpusFile)>;

/// The inputs that this provider can be played with, and what is to be said of the others.
#[derive(Default)]
pub struct Corpus {
    playable: BTreeMap<Subject, Vec<(PathBuf, History)>>,
    remarks: Mutex<BTreeMap<&'static str, BTreeSet<String>>>,
}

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

impl Corpus {
    pub fn of(files: &Files, provider: &Provider) -> Self {
        let mut corpus = Self::default();
        if files.is_empty() {
            return corpus;
        }
        let mut targets = Target::all(&provider.name, &provider.schema);
        targets.retain(|it| it.subject.kind != Kind::Provider);
        for (path, file) in files {
            let (subject, input) = (file.subject(), &file.input);
            let version = provider.schema.types.get(&subject).map_or(0, |it| it.version);
            match targets.binary_search_by_key(&&subject, |it| &it.subject) {
                Err(_) => corpus.remark("set aside, since the provider lacks the type", path),
                Ok(_) if !input.suits(subject.kind, version) => corpus.remark(UNPLAYABLE, path),
                Ok(found) => {
                    if input.clone().fit(&Synth::new(&targets[found].block)) {
                        corpus.remark(
                            "adapted to the schema as played; the files stay as they are",
                            path,
                        );
                    }
                    corpus.playable.entry(subject).or_default().push((path.clone(), input.clone()));
                }
            }
        }
        corpus
    }

    fn remark(&self, text: &'static str, path: &Path) {
        self.remarks.lock().entry(text).or_default().insert(portable_name(path));
    }

    pub fn play(&self, pool: &Pool<'_>, explorer: &mut Explorer<'_>) -> Result<(), PlayError> {
        let runner = &explorer.runner;
        let own = self.playable.get(&runner.target.subject).filter(|_| runner.plays_corpus());
        for (path, fit) in explorer.play_corpus(pool, own.map_or(&[], Vec::as_slice))? {
            match fit {
                Fit::Whole => {}
                Fit::Undisturbed => self.remark(UNDISTURBED, path),
                Fit::None => self.remark(UNPLAYABLE, path),
            }
        }
        Ok(())
    }

    pub fn notes(self) -> impl Iterator<Item = String> {
        self.remarks.into_inner().into_iter().map(|(remark, files)| {
            let more =
                (files.len() > MAX_NAMED).then(|| format!("{} more", files.len() - MAX_NAMED));
            let names = Vec::from_iter(files.into_iter().take(MAX_NAMED).chain(more));
            format!("Inputs of the corpus were {remark}: {}.", names.join(", "))
        })
    }
}
