//! Writes the reproducer that gives least away and still shows its finding.

use std::io;
use std::path::{Path, PathBuf};

use super::kit::{self, Candour, Kit};
use super::layout::SCENARIO_FILE;
use super::{command, excerpt, folder};
use crate::explore::{Witness, play};
use crate::gate::write_atomically;
use crate::model::Finding;
use crate::play::{Pool, Stage};
use crate::run::confirm::{Confirmed, takes_long};
use crate::run::error::RunError;
use crate::run::options::DEFAULT_OUT;
use crate::run::without_simulator::RECORDING_FILE;
use crate::scenario::{Source, parse_scenarios, print_scenario};

/// A longer scenario is left out of reports.
const MAX_TEXT_BYTES: usize = 64 << 10;

pub struct Writer<'a> {
    pub out: &'a Path,
    /// The folders that this run reads scenarios from.
    pub inputs: &'a [PathBuf],
    /// Replays a scenario, once that is added to it.
    pub command: &'a str,
    pub stage: &'a Stage,
}

impl Writer<'_> {
    /// Also fills in where the finding points to. That is done even if nothing can be written.
    pub fn write(
        &self,
        pool: &Pool<'_>,
        Confirmed { witness, flaky, .. }: &Confirmed,
        folder_name: &str,
        finding: &mut Finding,
    ) -> io::Result<()> {
        let own_file = (witness.scenario.span.0.as_ref().map(|(source, _)| &source.path))
            .filter(|file| !witness.is_ours && file.is_file());
        let (kit, replays) = self.kit(pool, witness, *flaky);
        let replayed = own_file
            .filter(|file| file.ends_with(SCENARIO_FILE))
            .and(witness.scenario.span.folder());
        let saved = match replayed.filter(|folder| folder::is_for(folder, &finding.id)) {
            Some(folder) => Ok(folder.to_owned()),
            None => folder::save(self.out, folder_name, &kit.all_files(), self.inputs),
        };
        let file = saved.as_ref().ok().map(|folder| folder.join(SCENARIO_FILE));
        finding.excerpt = match witness.is_ours {
            true => {
                let name = file.as_deref().unwrap_or(Path::new(SCENARIO_FILE));
                excerpt::of_generated(name, &kit.text, witness)
            }
            false => excerpt::of_written(self.stage, witness),
        };
        // Where the finding needs a secret as it is, only the user's own file shows it.
        let best = file.as_ref().filter(|_| replays).or(own_file).or(file.as_ref());
        finding.replay =
            best.map(|it| format!("{} --scenario {}", self.command, command::word(it)));
        finding.scenario_text = Some(kit.text).filter(|text| text.len() <= MAX_TEXT_BYTES);
        finding.reproducer = Some(saved?.display().to_string());
        Ok(())
    }

    /// The kit that gives least away and still shows the finding, and whether there is one.
    fn kit(&self, pool: &Pool<'_>, witness: &Witness, flaky: bool) -> (Kit, bool) {
        let mut tried: Vec<Kit> = Vec::new();
        let as_played = print_scenario(&kit::needed_part(self.stage, witness));
        let is_made_up = witness.scenario.api.as_ref().is_some_and(|it| it.unsaved.is_some());
        for candour in Candour::all() {
            let kit = Kit::new(pool, self.stage, witness, candour);
            let has_own_files =
                kit.files.keys().any(|it| !(is_made_up && it.ends_with(RECORDING_FILE)));
            let is_as_played = !has_own_files && kit.text == as_played;
            let may_harm = self.stage.is_live() || witness.has_leftovers;
            let cannot_tell = flaky || may_harm || self.stage.is_aborted();
            let is_costly = cannot_tell || takes_long(witness.observation.violation.rule);
            // A provider may read files beside the user's scenario.
            if is_as_played && (witness.is_ours || is_costly) {
                return (kit, true);
            }
            if cannot_tell {
                return (kit, false);
            }
            if !tried.iter().any(|other| other.is_like(&kit)) {
                if shows(pool, self.stage, &kit, witness).unwrap_or(false) {
                    return (kit, true);
                }
                tried.push(kit);
            }
        }
        (tried.swap_remove(0), false)
    }
}

/// Plays the kit from a folder that holds nothing else.
fn shows(pool: &Pool<'_>, stage: &Stage, kit: &Kit, witness: &Witness) -> Option<bool> {
    let empty = tempfile::tempdir().ok()?;
    let folder = folder::save(empty.path(), "replay", &kit.files, &[]).ok()?;
    let source = Source::new(folder.join(SCENARIO_FILE), kit.text.as_str());
    let mut scenario = parse_scenarios(&source).ok()?.pop()?;
    // The run holds each recording under the path that it was read from.
    if let Some((script, given)) = scenario.api.as_mut().zip(witness.scenario.api.as_ref()) {
        script.recording.clone_from(&given.recording);
        script.unsaved.clone_from(&given.unsaved);
    }
    let played = play(pool, &scenario, stage.timing);
    Some(played.verdict.observations.iter().any(|seen| seen.is_like(&witness.observation)))
}

/// For a folder that this run made. One that the user named may be meant for a commit.
pub fn keep_out_of_git(out: &Path) -> Result<(), RunError> {
    if !out.ends_with(DEFAULT_OUT) || !out.is_dir() {
        return Ok(());
    }
    let file = out.join(".gitignore");
    write_atomically(&file, b"*\n").map_err(|error| RunError::io("write", &file, &error))
}
