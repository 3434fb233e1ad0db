//! `--confirm-with`: has the real CLI play a finding's steps, and judges what it shows.

mod release;
mod workspace;

use std::io;
use std::path::{Path, PathBuf};

use self::release::Release;
pub use self::workspace::Trial;
use self::workspace::{Ran, Workspace};
use super::steps::{CliStep, Command};
use crate::contract::{ONLY_LOGGED, Rule, Symptom};
use crate::model::{Finding, Kind};
use crate::sandbox::Exit;

/// Providers are random too.
const ATTEMPTS: usize = 3;

/// The exit status of `plan -detailed-exitcode` when there are changes.
const HAS_CHANGES: Exit = Exit::Code(2);

/// A longer line is left out whole, since a secret that is cut can't be masked.
const MAX_QUOTED_BYTES: usize = 400;

/// Looks the CLI up on `PATH` unless it is given as a path.
pub fn locate(cli: &Path) -> Option<PathBuf> {
    let path =
        std::env::var_os("PATH").filter(|_| cli.components().count() == 1).unwrap_or_default();
    let folders = std::env::split_paths(&path).chain([PathBuf::new()]);
    folders.map(|folder| folder.join(cli)).find(|file| file.is_file())
}

enum Verdict {
    Shown,
    /// Every command succeeded without the symptom.
    Clean,
    /// With the reason.
    Unclear(String),
}

impl Trial<'_> {
    /// Gives nothing where the CLI can't tell. If it was tried, the finding's details say why.
    pub fn confirms(&self, finding: &mut Finding) -> io::Result<Option<bool>> {
        let Some(symptom) = self.symptom_of(finding) else { return Ok(None) };
        let release = Release::named_in(&Workspace::new(self)?.run(&["version"])?.output);
        let verdict = match release {
            None => Verdict::Unclear("its `version` names neither OpenTofu nor Terraform".into()),
            Some(it) if finding.only_in.is_some_and(|only| only != it.core) => return Ok(None),
            Some(_) if self.stage.has_real_api && self.may_change_objects() => {
                Verdict::Unclear("the steps could change objects of a real API".into())
            }
            Some(release) => match self.attempts(symptom, finding)? {
                Verdict::Clean => release.doubt().map_or(Verdict::Clean, Verdict::Unclear),
                verdict => verdict,
            },
        };
        Ok(match verdict {
            Verdict::Shown => Some(true),
            _ if self.stage.is_aborted() => None,
            Verdict::Clean => Some(false),
            Verdict::Unclear(why) => {
                finding.details.insert(0, format!("the real CLI could not tell: {why}"));
                None
            }
        })
    }

    /// Gives nothing if no run of these steps could show the finding.
    fn symptom_of(&self, finding: &Finding) -> Option<Symptom> {
        let symptom = Rule::from_id(&finding.rule)?.symptom();
        let uses_provider =
            |step: &CliStep| step.text.contains("\nresource ") || step.text.contains("\ndata ");
        let is_idle = finding.kind == Kind::Provider && !self.steps.iter().any(uses_provider);
        let is_hidden =
            symptom == Symptom::Hidden || finding.user_sees.as_deref() == Some(ONLY_LOGGED);
        let is_manual = self.steps.iter().any(|step| step.is_manual);
        (!(is_idle || is_hidden || is_manual || self.stage.no_apply)).then_some(symptom)
    }

    /// A plan only reads, also where it imports or refreshes, but it opens ephemeral resources.
    fn may_change_objects(&self) -> bool {
        let opens =
            |step: &CliStep| step.command == Command::Plan && step.text.contains("\nephemeral ");
        self.applies() || self.steps.iter().any(opens)
    }

    fn attempts(&self, symptom: Symptom, finding: &Finding) -> io::Result<Verdict> {
        for _ in 0..ATTEMPTS {
            match self.attempt(symptom, finding)? {
                Verdict::Clean => {}
                verdict => return Ok(verdict),
            }
        }
        let lacks_state = symptom == Symptom::CorruptState && !self.applies();
        let left_out = self.steps.iter().find_map(|step| step.leaves_out);
        let left_out = left_out.or(lacks_state.then_some("save a state"));
        let spares_objects = self.has_objects() && !self.destroys();
        Ok(match left_out.or(spares_objects.then_some("destroy the objects of a real API")) {
            Some(what) => Verdict::Unclear(format!("the steps pass, but they don't {what}")),
            None => Verdict::Clean,
        })
    }

    fn applies(&self) -> bool {
        self.steps.iter().any(|step| step.command == Command::Apply)
    }

    fn has_objects(&self) -> bool {
        self.applies() || self.state.is_some()
    }

    /// On a real API the state's objects are the user's, and the CLI would not spare them.
    fn destroys(&self) -> bool {
        self.has_objects() && !self.stage.has_real_api
    }

    fn attempt(&self, symptom: Symptom, finding: &Finding) -> io::Result<Verdict> {
        let workspace = Workspace::new(self)?;
        let mut verdict = Verdict::Clean;
        for (index, step) in self.steps.iter().enumerate() {
            workspace.configure(step)?;
            let mut commands = commands_of(step, symptom);
            // We end by destroying what is left, and may have met the fault there.
            if index + 1 == self.steps.len() && self.destroys() {
                commands.push(vec!["destroy", "-input=false", "-auto-approve"]);
            }
            for command in commands {
                let ran = workspace.run(&command)?;
                if shows(symptom, finding, &command, &ran) {
                    return Ok(Verdict::Shown);
                }
                if ran.succeeded() {
                    continue;
                }
                if matches!(verdict, Verdict::Clean) {
                    verdict = Verdict::Unclear(failure(&command, index + 1, &ran));
                }
                if ran.exit.is_none() {
                    return Ok(verdict);
                }
                // A scenario may expect this step to fail, and go on.
                break;
            }
        }
        Ok(verdict)
    }
}

/// The step's own command, and those that do what we do after it.
fn commands_of(step: &CliStep, symptom: Symptom) -> Vec<Vec<&'static str>> {
    let refresh = if step.refresh { "-refresh=true" } else { "-refresh=false" };
    let after_apply = match symptom {
        Symptom::ChangesAfterApply => vec!["plan", "-input=false", "-detailed-exitcode"],
        Symptom::CorruptState => vec!["show", "-json"],
        _ => vec!["plan", "-input=false"],
    };
    match step.command {
        Command::Validate => vec![vec!["validate"]],
        Command::Plan => vec![vec!["plan", "-input=false", refresh]],
        Command::Apply => {
            vec![vec!["apply", "-input=false", "-auto-approve", refresh], after_apply]
        }
    }
}

fn shows(symptom: Symptom, finding: &Finding, command: &[&str], ran: &Ran) -> bool {
    // The CLI wraps its lines.
    let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let output = unwrapped(&ran.output);
    let fails_with = |phrase: &str| !ran.succeeded() && output.contains(&unwrapped(phrase));
    match symptom {
        Symptom::Fails(phrases) => phrases.iter().copied().any(fails_with),
        Symptom::FailsAsQuoted => finding.message.split(':').next().is_some_and(fails_with),
        Symptom::Prints(phrase) => output.contains(phrase),
        Symptom::ChangesAfterApply => {
            command.contains(&"-detailed-exitcode") && ran.exit == Some(HAS_CHANGES)
        }
        Symptom::ChangesOnImport => {
            output.contains(" to import, ") && !output.contains(" to import, 0 to add, 0 to change")
        }
        Symptom::CorruptState => {
            command.contains(&"show") && (output.contains('\u{fffd}') || output.contains("\\ufffd"))
        }
        Symptom::Hidden => false,
    }
}

/// Quotes only an error's summary. Its detail is wrapped, which would hide a secret from masking.
fn failure(command: &[&str], step: usize, ran: &Ran) -> String {
    let name = command.first().unwrap_or(&"");
    let summary = ran.output.lines().find_map(|line| line.strip_prefix("Error: "));
    match (ran.exit, summary.filter(|summary| summary.len() <= MAX_QUOTED_BYTES)) {
        (None, _) => format!("`{name}` of step {step} did not end"),
        (_, Some(summary)) => format!("`{name}` of step {step} failed in another way: {summary}"),
        (_, None) => format!("`{name}` of step {step} failed in another way"),
    }
}
