//! Finds the files of a repository that may hold examples.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::run::error::RunError;
use crate::run::reproducer::MANIFEST_FILE;

/// These hold other projects.
const FOREIGN: [&str; 2] = ["vendor", "node_modules"];
/// Of another checkout, and of a reproducer.
const MARKS: [&str; 2] = [".git", MANIFEST_FILE];

/// In the order in which they are read. Pages often repeat a configuration's file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Configuration,
    Script,
    Page,
    Test,
}

const ENDINGS: [(&str, Sort); 7] = [
    (".tf", Sort::Configuration),
    (".tf.json", Sort::Configuration),
    (".sh", Sort::Script),
    (".md", Sort::Page),
    (".mdx", Sort::Page),
    (".markdown", Sort::Page),
    ("_test.go", Sort::Test),
];

/// By sort and folder.
pub type Files = BTreeMap<(Sort, PathBuf), Vec<PathBuf>>;

fn sort_of(file: &Path) -> Option<Sort> {
    let name = file.file_name()?.to_string_lossy().to_lowercase();
    let sort = ENDINGS.iter().find(|(ending, _)| name.ends_with(ending))?.1;
    (sort != Sort::Script || name.contains("import")).then_some(sort)
}

fn is_own(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let has_mark =
        || entry.file_type().is_dir() && MARKS.iter().any(|it| entry.path().join(it).exists());
    entry.depth() == 0 || !(name.starts_with('.') || FOREIGN.contains(&&*name) || has_mark())
}

/// Also gives a word on each file and folder that can't be read.
pub fn find(roots: &[PathBuf]) -> Result<(Files, Vec<String>), RunError> {
    let (mut files, mut odd) = (Files::new(), Vec::new());
    for root in roots {
        root.metadata().map_err(|error| RunError::io("read", root, &error))?;
        let mut has_any = false;
        for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_own) {
            let Ok(entry) = entry.map_err(|error| odd.push(error.to_string())) else { continue };
            let path = entry.path().strip_prefix(".").unwrap_or(entry.path());
            let named = (entry.depth() == 0).then_some(Sort::Configuration);
            let Some(sort) = sort_of(path).or(named).filter(|_| !entry.path().is_dir()) else {
                continue;
            };
            has_any = true;
            // To open a pipe would wait for its writer.
            if !path.is_file() {
                odd.push(format!("{} is not a plain file", path.display()));
                continue;
            }
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            files
                .entry((sort, folder.unwrap_or(Path::new(".")).into()))
                .or_default()
                .push(path.into());
        }
        if !has_any {
            let message = format!("{} holds no examples", root.display());
            return Err(RunError::new(
                message,
                "their names end in `.tf`, `.tf.json`, `.md` or `_test.go`",
            ));
        }
    }
    for of_folder in files.values_mut() {
        of_folder.sort();
        of_folder.dedup();
    }
    Ok((files, odd))
}
