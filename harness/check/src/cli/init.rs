//! `init`: gives a repository its settings, a baseline and a workflow.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::args::InitArgs;
use super::output::{Output, refuse};
use super::workflow::{self, UNKNOWN_ACTION};
use super::{Status, print, signals};
use crate::report::{Progress, Stream};
use crate::run::{self, BaselineFile, Options, RunError, SETTINGS_FILE};

const BASELINE_FILE: &str = "provider-check.baseline.json";
const WORKFLOW_FILE: &str = ".github/workflows/provider-check.yml";

const SETTINGS_HEAD: &str = "# The settings of provider-check.\n";
const MADE_UP: &str =
    "# These values are made up. They get the provider to the API that the tool plays.\n\n";

/// A link counts too, wherever it leads.
fn is_taken(file: &str) -> bool {
    fs::symlink_metadata(file).is_ok()
}

fn create(file: &str, text: &str) -> Result<(), RunError> {
    let folder = Path::new(file).parent().unwrap_or(Path::new(""));
    let written = fs::create_dir_all(folder)
        .and_then(|()| File::create_new(file)?.write_all(text.as_bytes()));
    written.map_err(|error| RunError::io("write", Path::new(file), &error))
}

pub fn run(args: &InitArgs) -> Status {
    set_up(args).unwrap_or_else(refuse)
}

fn set_up(args: &InitArgs) -> Result<Status, RunError> {
    let options = args.options();
    signals::install(&options.abort)
        .map_err(|error| RunError::new(format!("cannot handle Ctrl-C: {error}"), "run it again"))?;
    let kept = [SETTINGS_FILE, BASELINE_FILE, WORKFLOW_FILE].map(|file| (file, is_taken(file)));
    let progress = Progress::new();
    let found = run::find_settings(&options, &|event| progress.on_event(event));
    progress.clear();
    let found = found?;
    // The baseline must be of the settings that later runs have.
    if !is_taken(SETTINGS_FILE) {
        let made_up = found.made_up_settings.map(|it| format!("{MADE_UP}{it}"));
        create(SETTINGS_FILE, &format!("{SETTINGS_HEAD}{}", made_up.unwrap_or_default()))?;
    }
    if !is_taken(BASELINE_FILE) {
        let baseline = Some(BaselineFile { path: PathBuf::from(BASELINE_FILE), update: true });
        let progress = Progress::new();
        let (report, error) =
            run::run(&Options { baseline, ..options }, &|event| progress.on_event(event));
        progress.clear();
        error.map_or(Ok(()), Err)?;
        Output::new(&[])?.show(&report);
    }
    let examples =
        Vec::from_iter(args.examples.iter().map(|it| format!("--examples {}", it.display())));
    if !is_taken(WORKFLOW_FILE) {
        create(
            WORKFLOW_FILE,
            &workflow::text(&found.provider.name, &args.action, BASELINE_FILE, &examples),
        )?;
    }
    let mut said = String::from("\n");
    for (file, was_there) in kept {
        said += &if was_there {
            format!("Kept {file}, which was there.\n")
        } else {
            format!("Wrote {file}.\n")
        };
    }
    if args.action == UNKNOWN_ACTION && !kept[2].1 {
        said += &format!(
            "In the workflow, put the repository that you have the tool from in place of {UNKNOWN_ACTION}.\n"
        );
    }
    let command =
        [format!("provider-check {}", args.provider.display())].into_iter().chain(examples);
    let command = Vec::from_iter(command).join(" ");
    said += &format!(
        "Commit them. This lists what the baseline has accepted:\n  {command}\n\
         And this is the gate, which fails only on what is new:\n  {command} --baseline {BASELINE_FILE}\n"
    );
    Ok(print(Stream::Stdout, &said))
}
