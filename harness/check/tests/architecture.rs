//! The rules of docs/architecture.md that the compiler doesn't hold us to.

#![allow(clippy::unwrap_used, reason = "a failed step of a test should end it")]

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

/// The Rust files below a folder of the workspace, without their tests.
fn sources(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut all = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        match path.file_stem().unwrap().to_str().unwrap() {
            "tests" | "testing" => {}
            _ if path.is_dir() => all.extend(sources(&path)),
            _ if path.extension().is_some_and(|it| it == "rs") => {
                let text = std::fs::read_to_string(&path).unwrap();
                all.insert(
                    path,
                    text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned(),
                );
            }
            _ => {}
        }
    }
    all
}

fn source_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name).join("src")
}

fn captures(pattern: &Regex, text: &str) -> Vec<String> {
    pattern.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Finds what follows the prefix in a path: one name, or a list of them in braces.
fn after(prefix: &str) -> impl Fn(&str) -> Vec<String> + use<> {
    let pattern = Regex::new(&format!(r"{prefix}::(\w+|\{{[^}}]*)")).unwrap();
    move |text| {
        let names = captures(&pattern, text).join(",").replace('{', "");
        names.split(',').map(|name| name.trim().to_owned()).filter(|it| !it.is_empty()).collect()
    }
}

fn declared_modules(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect()
}

#[test]
fn a_module_imports_only_those_above_it() {
    let root = source_folder("check");
    let library = std::fs::read_to_string(root.join("lib.rs")).unwrap();
    let (order, imported) = (declared_modules(&library), after("crate"));
    for (position, module) in order.iter().enumerate() {
        for (file, text) in sources(&root.join(module)) {
            let used = imported(&text);
            let below = used.iter().find(|used| order[position + 1..].contains(&used.as_str()));
            assert_eq!(below, None, "in {}", file.display());
        }
    }
}

#[test]
fn no_struct_has_methods_in_more_than_two_files() {
    let declaration = Regex::new(r"\bstruct (\w+)").unwrap();
    let methods = Regex::new(r"(?m)^impl(?:<.*?>)? (\w+)(?:<.*>)? \{").unwrap();
    for name in ["check", "cty", "specimen"] {
        let all = sources(&source_folder(name));
        let structs = Vec::from_iter(all.values().flat_map(|text| captures(&declaration, text)));
        let mut files: BTreeMap<String, BTreeSet<&PathBuf>> = BTreeMap::new();
        for (file, text) in &all {
            for owner in captures(&methods, text) {
                files.entry(owner).or_default().insert(file);
            }
        }
        // Structs of one name have a file each, and one further.
        let count = |name: &String| structs.iter().filter(|it| *it == name).count();
        files.retain(|name, files| count(name) > 0 && files.len() > count(name) + 1);
        assert_eq!(files, BTreeMap::new());
    }
}

#[test]
fn no_files_of_the_core_import_each_other_in_a_circle() {
    for module in ["play", "judge", "explore", "run"] {
        let root = source_folder("check").join(module);
        let all = sources(&root);
        let (beside, in_module) = (after("super"), after(&format!("crate::{module}")));
        let mut imports = BTreeMap::new();
        for (file, text) in &all {
            let (folder, own) = (file.parent().unwrap(), file.with_extension(""));
            let siblings = beside(text).into_iter().map(|it| folder.join(it));
            let others = in_module(text).into_iter().map(|it| root.join(it));
            let children = declared_modules(text).into_iter();
            let children = children.flat_map(|it| [own.join(it), folder.join(it)]);
            let file_of = |path: PathBuf| {
                [path.with_extension("rs"), path.join("mod.rs")]
                    .into_iter()
                    .find(|it| all.contains_key(it))
            };
            // What isn't named by its file comes through the module's root.
            let used = siblings.chain(others).map(|it| file_of(it).unwrap_or(root.join("mod.rs")));
            imports.insert(file, BTreeSet::from_iter(used.chain(children.filter_map(file_of))));
        }
        let is_free = |all: &BTreeMap<&PathBuf, BTreeSet<PathBuf>>, file: &PathBuf| {
            all[file].iter().all(|used| !all.contains_key(used))
        };
        while let Some(free) = imports.keys().copied().find(|file| is_free(&imports, file)) {
            imports.remove(free);
        }
        assert!(imports.is_empty(), "in or above a circle: {:#?}", imports.keys());
    }
}
