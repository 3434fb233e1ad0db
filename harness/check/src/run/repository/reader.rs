//! Goes through a repository's files, one folder at a time.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::choice::Choice;
use super::contents::{Repository, Skipped};
use super::files::{self, Sort};
use super::go_file::GoFile;
use super::go_tests::History;
use super::{go_tests, import_ids, markdown};
use crate::explore::{Authority, Neighbourhood, Sample};
use crate::model::{pattern, stable_hash};
use crate::run::error::RunError;
use crate::scenario::{Module, Source, SourceError, parse_module};

const MAX_IDS_OF_A_TYPE: usize = 4;
const MAX_PROVIDER_BLOCKS: usize = 200;

struct Reader<'a> {
    roots: &'a [PathBuf],
    /// Of the files at hand.
    sort: Sort,
    found: Repository,
    /// Each sample comes after its place in the order of reading.
    choice: Choice<(usize, Sample)>,
    documented: Vec<Rc<(usize, Sample)>>,
    /// Digests of what has been offered.
    texts: HashSet<u64>,
}

/// One odd file is remarked on, and never stops the rest.
pub fn read(roots: &[PathBuf]) -> Result<Repository, RunError> {
    let (files, odd) = files::find(roots)?;
    let skipped = odd
        .into_iter()
        .map(|remark| Skipped { remark, is_configuration: false, source: None })
        .collect();
    let found = Repository { skipped, ..Repository::default() };
    let mut reader = Reader {
        roots,
        sort: Sort::Configuration,
        found,
        choice: Choice::new(),
        documented: Vec::new(),
        texts: HashSet::new(),
    };
    for ((sort, folder), paths) in files {
        reader.sort = sort;
        let read = |path: &PathBuf| Source::read(path).map_err(|it| reader.skip(it, None)).ok();
        let sources = Vec::from_iter(paths.iter().filter_map(read));
        match sort {
            Sort::Configuration => {
                reader.add_neighbours(&folder, &sources);
                reader.found.folders.push(folder);
            }
            Sort::Test => reader.add_tests(&folder, sources),
            Sort::Script | Sort::Page => {
                for source in sources {
                    reader.add_ids(import_ids::imports(&source.text));
                    if sort == Sort::Page {
                        reader.add_neighbours(&folder, &markdown::fenced_blocks(&source));
                    }
                }
            }
        }
        reader.found.files.extend(paths);
    }
    Ok(reader.finish())
}

/// The last two parts name it the same wherever the repository is checked out.
fn name_of(file: &Path) -> String {
    let folder = file.parent().and_then(Path::file_name).unwrap_or_default();
    Path::new(folder).join(file.file_name().unwrap_or_default()).display().to_string()
}

fn authority_of(file: &Path, roots: &[PathBuf]) -> Authority {
    // These show what is no longer valid, or was never meant to be.
    let is_special = pattern!(concat!(
        r"(?i)(^|/)(testdata|test-?fixtures|fixtures|contributing|templates)/|guides/.*version",
        r"|(^|/)([^/]*\b)?(changelog|contributing|upgrad(e|ing)|migrat(e|ion|ing))\b[^/]*\.(mdx?|markdown)$",
        r"|guides/.*(upgrad|migrat)",
    ));
    let below = roots.iter().find_map(|root| file.strip_prefix(root).ok()).unwrap_or(file);
    match is_special.is_match(&below.to_string_lossy()) {
        true => Authority::Aside,
        false => Authority::Documentation,
    }
}

impl Reader<'_> {
    fn skip(&mut self, error: SourceError, source: Option<&Arc<Source>>) {
        let remark = format!("{}; that part was skipped", RunError::from(error));
        self.found.skipped.push(Skipped {
            remark,
            is_configuration: self.sort == Sort::Configuration,
            source: source.cloned(),
        });
    }

    fn add_ids(&mut self, ids: impl IntoIterator<Item = (String, String)>) {
        for (type_name, id) in ids {
            let known = self.found.import_ids.entry(type_name).or_default();
            known.extend((known.len() < MAX_IDS_OF_A_TYPE && !known.contains(&id)).then_some(id));
        }
    }

    fn parse(&mut self, source: &Arc<Source>) -> Module {
        let module = parse_module(source);
        let ids = module
            .imports
            .iter()
            .filter_map(|(to, id)| Some((to.subject.name.to_string(), id.as_ref()?.to_string())));
        self.add_ids(ids);
        let room = MAX_PROVIDER_BLOCKS - self.found.providers.len();
        self.found.providers.extend(module.providers.iter().take(room).cloned());
        module
    }

    /// Gives its place in the order of reading, unless the same has come before.
    fn number(&mut self, sources: &[Arc<Source>]) -> Option<usize> {
        let words = Vec::from_iter(sources.iter().flat_map(|it| it.text.split_ascii_whitespace()));
        self.texts.insert(stable_hash(&words)).then_some(self.texts.len())
    }

    fn offer(&mut self, number: usize, sample: Sample) -> Rc<(usize, Sample)> {
        let offered = Rc::new((number, sample));
        self.choice.offer(&offered, offered.1.modules().map(|it| &it.config));
        offered
    }

    /// Each is an example of its own: neighbours often declare the same names.
    fn add_neighbours(&mut self, folder: &Path, sources: &[Arc<Source>]) {
        let modules = sources.iter().map(|source| self.parse(source)).collect();
        let neighbourhood = Arc::new(Neighbourhood::new(folder, modules));
        let mut named = None;
        for (index, source) in sources.iter().enumerate() {
            let Some(number) = self.number(std::slice::from_ref(source)) else { continue };
            let error = neighbourhood.modules[index].skipped.first();
            if let Some(error) = error.filter(|_| named != Some(&source.path)) {
                self.skip(error.clone(), Some(source));
                named = Some(&source.path);
            }
            // Not by its line, which any sentence above it would change.
            let block = (self.sort == Sort::Page).then(|| format!(", block {}", index + 1));
            let name = name_of(&source.path) + &block.unwrap_or_default();
            let authority = authority_of(&source.path, self.roots);
            let sample = Sample {
                name,
                authority,
                neighbourhood: neighbourhood.clone(),
                steps: index..index + 1,
            };
            let offered = self.offer(number, sample);
            self.documented.push(offered);
        }
    }

    fn add_tests(&mut self, folder: &Path, sources: Vec<Arc<Source>>) {
        let read = |it: &Arc<Source>| {
            GoFile::read(it.clone()).map_err(|error| self.skip(error, Some(it))).ok()
        };
        let tests = go_tests::read(&Vec::from_iter(sources.iter().filter_map(read)));
        self.add_ids(tests.import_ids);
        for History { test, steps } in tests.histories {
            let Some(number) = self.number(&steps) else { continue };
            let modules = Vec::from_iter(steps.iter().map(|source| self.parse(source)));
            self.found.tests += 1;
            self.found.lost_tests += usize::from(modules.iter().any(|it| !it.skipped.is_empty()));
            let (name, neighbourhood) = (
                format!("{}, {test}", name_of(&steps[0].path)),
                Neighbourhood::new(folder, modules).into(),
            );
            self.offer(
                number,
                Sample { name, authority: Authority::Test, neighbourhood, steps: 0..steps.len() },
            );
        }
    }

    fn finish(self) -> Repository {
        let chosen = self.choice.finish();
        let all = self.documented.iter().chain(chosen.iter().map(|(owner, _)| owner));
        let samples = BTreeMap::from_iter(all.map(|it| (it.0, it.1.clone())));
        let numbers = Vec::from_iter(samples.keys().copied());
        let index = |owner: &(usize, Sample)| numbers.partition_point(|it| *it < owner.0);
        let seeds = chosen.iter().map(|(owner, address)| (index(owner), address.clone())).collect();
        Repository { samples: samples.into_values().collect(), seeds, ..self.found }
    }
}
