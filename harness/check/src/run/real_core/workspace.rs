//! A scratch folder in which the real CLI runs, inside the sandbox.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::api::{Responder, Session, Setup, StandIn};
use crate::model::script::Script;
use crate::play::{Stage, masker_for, write_samples};
use crate::run::steps::CliStep;
use crate::sandbox::{self, Exit, Scratch};

/// For one command; the largest providers take several seconds to start and load.
const COMMAND_TIME_OUT: Duration = Duration::from_secs(180);
const POLL: Duration = Duration::from_millis(50);
const MAX_OUTPUT_BYTES: u64 = 4 << 20;

/// All that is run where the provider can reach a real API.
const READ_ONLY_COMMANDS: [&str; 3] = ["version", "validate", "plan"];

pub struct Trial<'a> {
    pub stage: &'a Stage,
    pub cli: &'a Path,
    pub steps: &'a [CliStep],
    pub state: Option<&'a str>,
    pub logs_in: bool,
    /// The scenario's.
    pub api: Option<&'a Script>,
    /// What the steps read, by paths that stay below the working folder.
    pub files: &'a BTreeMap<PathBuf, Vec<u8>>,
}

pub struct Workspace<'a> {
    trial: &'a Trial<'a>,
    scratch: Scratch,
    stand_in: Option<StandIn>,
    session: Arc<Session>,
    env: Vec<(OsString, OsString)>,
}

pub struct Ran {
    /// Absent for a command that had to be killed.
    pub exit: Option<Exit>,
    pub output: String,
}

impl Ran {
    pub fn succeeded(&self) -> bool {
        self.exit == Some(Exit::Code(0))
    }
}

impl<'a> Workspace<'a> {
    /// Lays the providers out as development overrides, which need no `init` and no registry.
    pub fn new(trial: &'a Trial<'a>) -> io::Result<Self> {
        let scratch = trial.stage.sandbox.scratch()?;
        let stand_in = trial.stage.authority.clone().map(StandIn::start).transpose()?;
        let log_ins = trial.logs_in.then(|| trial.stage.api.log_ins.clone());
        let setup = trial.stage.api.setup_for(trial.api);
        let masker = masker_for(trial.stage, trial.api);
        let session = Session::new(Setup { log_ins, masker, steps_inject: true, ..setup }).into();
        stand_in.iter().for_each(|stand_in| stand_in.attend(&session));
        let mut settings = "provider_installation {\n  dev_overrides {\n".to_owned();
        let mut env = Vec::new();
        for (index, provider) in trial.stage.providers.iter().enumerate() {
            let Some(launch) = provider.launcher.program() else { continue };
            let folder = scratch.home().join(format!("provider-{index}"));
            let name = provider.name.replace('/', "_");
            std::fs::create_dir(&folder)?;
            std::os::unix::fs::symlink(
                launch.program.canonicalize()?,
                folder.join(format!("terraform-provider-{name}")),
            )?;
            settings += &format!("    {:?} = {folder:?}\n", provider.address);
            env.clone_from(&launch.env);
        }
        let file = scratch.home().join("cli.tfrc");
        std::fs::write(&file, settings + "  }\n}\n")?;
        write_samples(scratch.work())?;
        for (path, contents) in trial.files {
            if !path
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            {
                return Err(io::Error::other(format!(
                    "{} leads out of the folder",
                    path.display()
                )));
            }
            let file = scratch.work().join(path);
            std::fs::create_dir_all(file.parent().unwrap_or(scratch.work()))?;
            std::fs::write(file, contents)?;
        }
        trial
            .state
            .map(|state| std::fs::write(scratch.work().join("terraform.tfstate"), state))
            .transpose()?;
        env.extend([
            ("TF_CLI_CONFIG_FILE".into(), file.into()),
            ("TF_LOG_SDK".into(), "off".into()),
        ]);
        Ok(Self { trial, scratch, stand_in, session, env })
    }

    pub fn configure(&self, CliStep { text, api, .. }: &CliStep) -> io::Result<()> {
        self.session
            .begin_step(0, api.as_ref().map(|it| Responder::new(it, None)).unwrap_or_default());
        // A provider may have left a link under this name, and we are not confined.
        let file = self.scratch.work().join("main.tf");
        _ = std::fs::remove_file(&file);
        std::fs::File::create_new(file)?.write_all(text.as_bytes())
    }

    pub fn run(&self, arguments: &[&str]) -> io::Result<Ran> {
        let Trial { stage, cli, .. } = self.trial;
        let name = arguments.first().unwrap_or(&"");
        if stage.has_real_api && !READ_ONLY_COMMANDS.contains(name) {
            return Err(io::Error::other(format!("`{name}` could change objects of a real API")));
        }
        let command = sandbox::Command {
            trail: None,
            program: cli.to_path_buf(),
            args: arguments.iter().chain(&["-no-color"]).map(OsString::from).collect(),
            env: self.env.clone(),
            api: self.stand_in.as_ref().map(StandIn::access),
        };
        let child = stage.sandbox.spawn(&self.scratch, &command).map_err(io::Error::other)?;
        let (stdout, stderr) = (child.take_stdout(), child.take_stderr());
        Ok(std::thread::scope(|scope| {
            let readers = [scope.spawn(|| drain(stdout)), scope.spawn(|| drain(stderr))];
            let mut polls = (0..COMMAND_TIME_OUT.as_millis() / POLL.as_millis())
                .take_while(|_| !stage.is_aborted());
            let exit = polls.find_map(|_| child.wait_timeout(POLL));
            drop(child);
            Ran { exit, output: readers.map(|reader| reader.join().unwrap_or_default()).join("\n") }
        }))
    }
}

fn drain(stream: Option<impl Read>) -> String {
    let mut bytes = Vec::new();
    if let Some(mut stream) = stream {
        _ = stream.by_ref().take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes);
        _ = io::copy(&mut stream, &mut io::sink());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
