//! Real objects that could not be destroyed must not be forgotten.

use std::io::{self, Write};
use std::path::Path;

use super::error::RunError;
use super::options::Options;
use crate::play::{Stage, leftover_files};

/// Saves the state of those since the last call, and tells of them. A live run fails for them.
pub fn account_for(stage: &Stage, options: &Options, notes: &mut Vec<String>) -> Option<RunError> {
    let taken = std::mem::take(&mut *stage.leftovers.lock());
    notes.extend(taken.untracked.iter().map(|subject| {
        let name = &subject.name;
        format!("An apply of {name} broke down before it gave any state, so its object may be left on your API.")
    }));
    if taken.count() == 0 {
        return None;
    }
    let [whole, masked] = leftover_files(stage, &taken);
    let mut help = format!("their state {}", saved(&options.out, &masked));
    if whole != masked {
        // The output folder is often published.
        help +=
            &format!(", and the same with its secrets {}", saved(&std::env::temp_dir(), &whole));
    }
    let message =
        format!("objects that this run created could not be destroyed ({})", taken.count());
    notes.push(format!("Some {message}; {help}."));
    options.live.then(|| RunError::new(message, help))
}

/// Says where the file is. Only the user can read it.
fn saved(folder: &Path, state: &str) -> String {
    let save = || {
        std::fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().prefix("leftovers-").suffix(".tfstate").tempfile_in(folder)?;
        file.write_all(state.as_bytes())?;
        io::Result::Ok(folder.join(file.keep()?.1.file_name().unwrap_or_default()))
    };
    match save() {
        Ok(file) => format!("is in {}", file.display()),
        Err(error) => format!("could not be written to {}: {error}", folder.display()),
    }
}
