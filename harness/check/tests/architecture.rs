//! The rules of docs/architecture.md that the compiler doesn't hold us to.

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
                all.insert(path, text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned());
            }
            _ => {}
        }
    }
    all
}

fn source_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name).join("src")
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn a_module_imports_only_those_above_it() {
    let root = source_folder("check");
    let order = captures(r"(?m)^mod (\w+);", &std::fs::read_to_string(root.join("lib.rs")).unwrap());
    for (position, module) in order.iter().enumerate() {
        for (file, text) in sources(&root.join(module)) {
            let used = captures(r"crate::(\w+)", &text);
            let below = used.iter().find(|used| order[position + 1..].contains(used));
            assert_eq!(below, None, "in {}", file.display());
        }
    }
}

#[test]
fn no_struct_has_methods_in_more_than_two_files() {
    for name in ["check", "cty", "specimen"] {
        let all = sources(&source_folder(name));
        let structs = Vec::from_iter(all.values().flat_map(|text| captures(r"\bstruct (\w+)", text)));
        let mut files: BTreeMap<String, BTreeSet<&PathBuf>> = BTreeMap::new();
        for (file, text) in &all {
            for owner in captures(r"(?m)^impl(?:<.*?>)? (\w+)(?:<.*>)? \{", text) {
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
        let mut imports = BTreeMap::new();
        for (file, text) in &all {
            let (folder, own) = (file.parent().unwrap(), file.with_extension(""));
            let siblings = captures(r"super::(\w+|\{)", text).into_iter().map(|it| folder.join(it));
            let others = captures(&format!(r"crate::{module}::(\w+|\{{)"), text).into_iter().map(|it| root.join(it));
            let children = captures(r"(?m)^mod (\w+);", text).into_iter();
            let children = children.flat_map(|it| [own.join(&it), folder.join(&it)]);
            let file_of = |path: PathBuf| {
                [path.with_extension("rs"), path.join("mod.rs")].into_iter().find(|it| all.contains_key(it))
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
        assert_eq!(Vec::from_iter(imports.keys()), [&&PathBuf::new(); 0], "in or above a circle");
    }
}
