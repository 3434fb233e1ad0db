//! Goes through a repository's files, one folder at a time.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::choice::Choice;
use super::contents::{Repository, Skipped};
use super::files::{self, Sort};
use super::go_file::GoFile;
use super::go_tests::{History, Imports};
use super::{go_tests, import_ids, markdown};
use crate::explore::{Authority, Neighbourhood, Sample, Unparsed};
use crate::model::{pattern, stable_hash};
use crate::run::error::RunError;
use crate::scenario::{Source, SourceError};

const MAX_IDS_OF_A_TYPE: usize = 4;
const MAX_ID_BYTES: usize = 4096;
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
    /// By their folders.
    configurations: HashMap<PathBuf, Arc<Neighbourhood>>,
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
        configurations: HashMap::new(),
    };
    for ((sort, folder), paths) in files {
        reader.sort = sort;
        let read = |path: &PathBuf| Source::read(path).map_err(|it| reader.skip(it, None)).ok();
        let sources = Vec::from_iter(paths.iter().filter_map(read));
        match sort {
            Sort::Configuration => {
                let neighbourhood = reader.add_neighbours(&reader.origin(&folder, &sources));
                reader.configurations.insert(folder.clone(), neighbourhood);
                reader.found.folders.push(folder);
            }
            Sort::Test => reader.add_tests(&folder, sources),
            Sort::Script => {
                let beside = reader.origin(&folder, &[]);
                for source in sources {
                    reader.add_ids(import_ids::imports(&source.text), &beside);
                }
            }
            Sort::Page => {
                for source in sources {
                    let page = reader.origin(&folder, &markdown::fenced_blocks(&source));
                    reader.add_neighbours(&page);
                    reader.add_ids(import_ids::imports(&source.text), &page);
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
    let is_in_special_folder = pattern!(concat!(
        r"(?i)(^|/)(testdata|test-?fixtures|fixtures|contributing|templates)/",
        r"|(^|/)guides/([^/]*/)?([^/]*[^a-z/])?(versions?([^a-z/][^/]*)?|(upgrad|migrat)[^/]*)/",
    ));
    let is_special_page = pattern!(concat!(
        r"(?i)(^|[^a-z])(changelog|contributing|upgrad(e|ing)|migrat(e|ion|ing))s?",
        r"([^a-z/][^/]*)?\.(mdx?|markdown)$",
        r"|guides/([^/]*/)?[^/]*(version|upgrad|migrat)[^/]*(/[^/]*)?$",
    ));
    let is_of_type = pattern!(r"(^|/)(r|d|functions|actions|[a-z-]*sources)/[^/]*$");
    // Where the repository is checked out says nothing of its files.
    let below = |root: &PathBuf| file.strip_prefix(root.strip_prefix(".").unwrap_or(root)).ok();
    let (below, path) = (roots.iter().find_map(below).unwrap_or(file), file.to_string_lossy());
    match is_in_special_folder.is_match(&below.to_string_lossy())
        || (is_special_page.is_match(&path) && !is_of_type.is_match(&path))
    {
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

    fn origin(&self, folder: &Path, sources: &[Arc<Source>]) -> Arc<Unparsed> {
        Unparsed::new(folder, sources, self.configurations.get(folder).cloned()).into()
    }

    fn add_ids(&mut self, ids: impl IntoIterator<Item = (String, String)>, origin: &Arc<Unparsed>) {
        for (type_name, id) in ids.into_iter().filter(|(_, id)| id.len() <= MAX_ID_BYTES) {
            let known = self.found.import_ids.entry(type_name).or_default();
            if known.ids.len() < MAX_IDS_OF_A_TYPE && !known.ids.contains(&id) {
                known.ids.push(id.clone());
            }
            if known.ids.contains(&id) {
                known.check_against(origin);
            }
        }
    }

    fn note_types(&mut self, neighbourhood: &Neighbourhood, origin: &Arc<Unparsed>) {
        for object in neighbourhood.modules.iter().flat_map(|it| &it.config.objects) {
            let type_name = object.address.subject.name.to_string();
            self.found.import_ids.entry(type_name).or_default().check_against(origin);
        }
    }

    /// Also takes the ids of its `import` blocks, and its `provider` blocks.
    fn parse(&mut self, origin: &Arc<Unparsed>) -> Arc<Neighbourhood> {
        let neighbourhood = Arc::new(origin.parse());
        self.note_types(&neighbourhood, origin);
        for module in &neighbourhood.modules {
            let ids = module.imports.iter().filter_map(|(to, id)| {
                Some((to.subject.name.to_string(), id.as_ref()?.to_string()))
            });
            self.add_ids(ids, origin);
            let room = MAX_PROVIDER_BLOCKS - self.found.providers.len();
            let blocks = module.providers.iter().take(room);
            self.found.providers.extend(blocks.map(|it| (it.clone(), neighbourhood.clone())));
        }
        neighbourhood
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
    fn add_neighbours(&mut self, origin: &Arc<Unparsed>) -> Arc<Neighbourhood> {
        let neighbourhood = self.parse(origin);
        let mut named = None;
        for (index, source) in origin.sources.iter().enumerate() {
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
        neighbourhood
    }

    fn add_tests(&mut self, folder: &Path, sources: Vec<Arc<Source>>) {
        let read = |it: &Arc<Source>| {
            GoFile::read(it.clone()).map_err(|error| self.skip(error, Some(it))).ok()
        };
        let tests = go_tests::read(&Vec::from_iter(sources.iter().filter_map(read)));
        for Imports { ids, configurations } in tests.imports {
            let origin = self.origin(folder, &configurations);
            self.note_types(&origin.parse(), &origin);
            self.add_ids(ids, &origin);
        }
        for History { test, steps } in tests.histories {
            let Some(number) = self.number(&steps) else { continue };
            let neighbourhood = self.parse(&self.origin(folder, &steps));
            self.found.tests += 1;
            let is_lost = neighbourhood.modules.iter().any(|it| !it.skipped.is_empty());
            self.found.lost_tests += usize::from(is_lost);
            let name = format!("{}, {test}", name_of(&steps[0].path));
            self.offer(
                number,
                Sample { name, authority: Authority::Test, neighbourhood, steps: 0..steps.len() },
            );
        }
    }

    fn finish(mut self) -> Repository {
        let chosen = self.choice.finish();
        let all = self.documented.iter().chain(chosen.iter().map(|(owner, _)| owner));
        let samples = BTreeMap::from_iter(all.map(|it| (it.0, it.1.clone())));
        self.found.import_ids.retain(|_, it| !it.ids.is_empty());
        let numbers = Vec::from_iter(samples.keys().copied());
        let index = |owner: &(usize, Sample)| numbers.partition_point(|it| *it < owner.0);
        let seeds = chosen.iter().map(|(owner, address)| (index(owner), address.clone())).collect();
        Repository { samples: samples.into_values().collect(), seeds, ..self.found }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_on_old_releases_is_an_aside_however_its_path_is_given() {
        for (root, file, is_aside) in [
            (".", "UPGRADE_GUIDE.md", true),
            (".", "docs/v2-migrations.md", true),
            ("CHANGELOG.md", "CHANGELOG.md", true),
            ("docs/guides", "docs/guides/version-3.md", true),
            ("/a/docs/guides", "/a/docs/guides/version-3.md", true),
            (".", "docs/resources/migration_job.md", false),
            ("/a/resources/migration_job.md", "/a/resources/migration_job.md", false),
            ("/a/guides/version-3.md", "/a/guides/version-3.md", true),
            (".", "docs/guides/upgrade-v2/examples/main.tf", true),
            (".", "examples/guides/s3/bucket/versions.tf", false),
            (".", "docs/guides/aws/version-2/resources/main.tf", true),
            (".", "examples/guides/bucket-versioning/basic/main.tf", false),
            ("/guides/migration/a", "/guides/migration/a/docs/index.md", false),
            (".", "testdata/a.tf", true),
            ("./fixtures/a", "fixtures/a/main.tf", false),
            (".", "docs/immigration.md", false),
            ("/templates/a", "/templates/a/docs/index.md", false),
        ] {
            let found = authority_of(Path::new(file), &[root.into()]);
            assert_eq!(found == Authority::Aside, is_aside, "{file}");
        }
    }
}
