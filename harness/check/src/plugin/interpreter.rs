//! Finds what a script needs to start, and the sandbox hides.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::executable::HEAD_BYTES;
use crate::sandbox::Sandbox;

/// As many scripts as Linux follows to reach a binary.
const MAX_CHAIN: usize = 5;

/// The paths to name with `--allow-read`. `said` is the program's stderr, in which a launcher
/// names the program that it could not run.
pub fn hidden_needs(sandbox: &Sandbox, program: &Path, said: &str) -> Vec<PathBuf> {
    let words = said.split([' ', ':', '\'', '"']).filter(|_| said.contains("Permission denied"));
    let refused = words.map(PathBuf::from).filter(|path| path.is_absolute() && path.is_file());
    let starts = of_script(program).into_iter().chain(refused);
    let chain = |start| std::iter::successors(Some(start), |it: &PathBuf| of_script(it));
    let mut needs: Vec<PathBuf> = starts
        .flat_map(|start| chain(start).take(MAX_CHAIN))
        // A virtual environment's interpreter is a link into another installation.
        .flat_map(|file| [file.canonicalize().ok(), Some(file)])
        .flatten()
        .map(installation)
        .filter(|path| sandbox.hides_in_home(path))
        .collect();
    needs.sort();
    needs.dedup_by(|later, earlier| later.starts_with(earlier));
    needs
}

fn of_script(script: &Path) -> Option<PathBuf> {
    let mut head = Vec::new();
    let file = File::open(Some(script).filter(|it| it.is_file())?).ok()?;
    file.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    let line = String::from_utf8_lossy(head.strip_prefix(b"#!")?);
    line.split_whitespace().next().map(PathBuf::from)
}

/// The folder with a program's libraries. A shared `bin` has none, and what lies beside it is private.
fn installation(program: PathBuf) -> PathBuf {
    let prefix = program.parent().filter(|it| it.ends_with("bin")).and_then(Path::parent);
    let is_own =
        |prefix: &&Path| ["pyvenv.cfg", "include"].iter().any(|it| prefix.join(it).exists());
    prefix.filter(is_own).map_or_else(|| program.clone(), Path::to_owned)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::sandbox::Policy;

    #[test]
    fn a_virtual_environment_and_its_interpreter_are_named_until_they_are_open() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let (base, venv) = (home.join("base"), home.join("venv"));
        for folder in [base.join("bin"), base.join("include"), venv.join("bin")] {
            fs::create_dir_all(folder).unwrap();
        }
        let (python, script) = (venv.join("bin/python"), venv.join("bin/toy"));
        fs::write(base.join("bin/python"), "").unwrap();
        std::os::unix::fs::symlink(base.join("bin/python"), &python).unwrap();
        fs::write(venv.join("pyvenv.cfg"), "").unwrap();
        fs::write(&script, format!("#!{} -u\n", python.display())).unwrap();
        let needs = |readable: &[PathBuf], program: &Path, said: &str| {
            let policy = Policy { readable: readable.to_vec(), ..Policy::default() };
            hidden_needs(&Sandbox::with_home(policy, &home), program, said)
        };

        let both = [base, venv];
        let refusal = format!("launcher: 2: exec: {}: Permission denied", script.display());
        assert_eq!(needs(&[], &script, ""), both);
        assert_eq!(needs(&[], Path::new("/bin/sh"), &refusal), both);
        assert_eq!(needs(&both[1..], &script, ""), both[..1]);
        assert!(needs(&both, &script, "").is_empty());
    }
}
