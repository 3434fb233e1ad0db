//! `--confirm-with`: has the real CLI play a finding's steps, inside the sandbox.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::steps::{ANCHOR, CliStep, Command};
use crate::api::StandIn;
use crate::contract::Rule;
use crate::model::{Core, Finding, Level};
use crate::play::{ProviderSource, Stage, write_samples};
use crate::sandbox::{self, Exit, Scratch};

/// For one command; the largest providers take several seconds to start and load.
const COMMAND_TIME_OUT: Duration = Duration::from_secs(180);
const POLL: Duration = Duration::from_millis(50);
const MAX_OUTPUT_BYTES: u64 = 4 << 20;

/// Providers are random too.
const ATTEMPTS: usize = 3;

/// The exit status of `plan -detailed-exitcode` when there are changes.
const HAS_CHANGES: Exit = Exit::Code(2);

/// Part of the banner that either CLI prints when it panics.
const CORE_CRASH: &str = "CRASH !!!";

/// What the real CLI must show for a finding to stand.
enum Sign {
    /// One of these phrases, in the output of a command that fails.
    Error(Vec<String>),
    Changes,
    CorruptState,
}

fn sign_of(finding: &Finding, cli: &Path) -> Option<Sign> {
    let rule = Rule::from_id(&finding.rule)?;
    let is_tofu = cli.file_name()?.to_string_lossy().contains("tofu");
    let other_core = if is_tofu { Core::Terraform } else { Core::OpenTofu };
    let quoted =
        |text: &str| text.split('`').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
    let one_of = |phrases: &[&str]| Sign::Error(phrases.iter().map(|&it| it.to_owned()).collect());
    // These are warnings when the id was our guess, and fail in core all the same.
    let found_nothing = matches!(rule, Rule::ImportEmpty | Rule::ImportNull | Rule::ImportNotFound);
    Some(match rule {
        Rule::PerpetualDiff | Rule::ImportDiff => Sign::Changes,
        Rule::InvalidUtf8 => Sign::CorruptState,
        Rule::InternalError => Sign::Error(vec![finding.message.split(':').next()?.to_owned()]),
        Rule::ProviderCrashed | Rule::ConnectionLost => one_of(&[
            "Plugin did not respond",
            "plugin crashed",
            "Request cancelled",
            "Plugin error",
        ]),
        Rule::ValueCrashesCore => one_of(&[CORE_CRASH]),
        _ if rule.is_advisory() || finding.only_in == Some(other_core) => return None,
        Rule::StopIgnored | Rule::DataRace | Rule::MemoryExceeded | Rule::ExpectationFailed => {
            return None;
        }
        // What core only logs, it doesn't show.
        _ if finding.level == Level::Warning && finding.only_in.is_none() && !found_nothing => {
            return None;
        }
        // Core passes on the decoder's words, with none of its own.
        Rule::ValueUndecodable => {
            one_of(&["is required", "unsupported attribute", "msgpack", "failed to decode", "EOF"])
        }
        // The wording depends on which part of core first asks for the schema.
        _ if rule.id().starts_with("schema-") => one_of(&[
            "Failed to load plugin schemas",
            "failed to retrieve schema",
            "has invalid",
            CORE_CRASH,
        ]),
        _ => {
            Sign::Error([quoted(finding.user_sees.as_deref()?), quoted(rule.user_sees())].concat())
        }
    })
}

/// Looks the CLI up on `PATH` unless it is given as a path.
pub fn locate(cli: &Path) -> Option<PathBuf> {
    let path =
        std::env::var_os("PATH").filter(|_| cli.components().count() == 1).unwrap_or_default();
    let folders = std::env::split_paths(&path).chain([PathBuf::new()]);
    folders.map(|folder| folder.join(cli)).find(|file| file.is_file())
}

pub struct Trial<'a> {
    pub stage: &'a Stage,
    pub cli: &'a Path,
    pub steps: &'a [CliStep],
    pub state: Option<&'a str>,
    /// What the steps read, by paths that stay below the working folder.
    pub files: &'a BTreeMap<PathBuf, Vec<u8>>,
}

impl Trial<'_> {
    /// Gives nothing where the CLI can't tell: core doesn't check that rule, or not this core.
    pub fn confirms(&self, finding: &Finding) -> io::Result<Option<bool>> {
        let Some(sign) = sign_of(finding, self.cli) else { return Ok(None) };
        let is_idle = finding.kind == crate::model::Kind::Provider
            && !self
                .steps
                .iter()
                .any(|step| step.text.contains("\nresource ") || step.text.contains("\ndata "));
        if is_idle || self.stage.no_apply || self.steps.iter().any(|step| step.is_manual) {
            return Ok(None);
        }
        for _ in 0..ATTEMPTS {
            match self.shows(&sign)? {
                Some(false) => {}
                verdict => return Ok(verdict),
            }
        }
        Ok((!self.stage.is_aborted()).then_some(false))
    }

    /// Gives nothing if the CLI stumbled over the block that we added.
    fn shows(&self, sign: &Sign) -> io::Result<Option<bool>> {
        let scratch = self.stage.sandbox.scratch()?;
        let stand_in = self.stage.authority.clone().map(StandIn::start).transpose()?;
        let env = self.prepare(&scratch)?;
        let run = |arguments: &[&str]| {
            let args = arguments.iter().chain(&["-no-color"]).map(OsString::from).collect();
            let api = stand_in.as_ref().map(StandIn::access);
            self.run(
                &scratch,
                &sandbox::Command { program: self.cli.to_owned(), args, env: env.clone(), api },
            )
        };
        let mut outcome = (Some(Exit::Code(0)), String::new());
        for step in self.steps {
            // A provider may have left a link under this name, and we are not confined.
            let file = scratch.work().join("main.tf");
            _ = std::fs::remove_file(&file);
            io::Write::write_all(&mut std::fs::File::create_new(file)?, step.text.as_bytes())?;
            let refresh = if step.refresh { "-refresh=true" } else { "-refresh=false" };
            outcome = run(&match step.command {
                Command::Validate => vec!["validate"],
                Command::Plan => vec!["plan", "-input=false", refresh],
                Command::Apply => vec!["apply", "-input=false", "-auto-approve", refresh],
            })?;
            if outcome.0 != Some(Exit::Code(0)) {
                break;
            }
        }
        let succeeded = outcome.0 == Some(Exit::Code(0));
        let last_applied = self.steps.last().is_some_and(|step| step.command == Command::Apply);
        let plan = || run(&["plan", "-input=false", "-detailed-exitcode"]);
        let is_our_doing = !succeeded && outcome.1.contains(ANCHOR);
        let shown = match sign {
            Sign::Error(phrases) => {
                // We plan once more after each apply, and may have met it there.
                let (exit, output) = if succeeded && last_applied { plan()? } else { outcome };
                let output = output.split_whitespace().collect::<Vec<_>>().join(" ");
                exit != Some(Exit::Code(0)) && phrases.iter().any(|phrase| output.contains(phrase))
            }
            Sign::Changes if last_applied => succeeded && plan()?.0 == Some(HAS_CHANGES),
            Sign::Changes => {
                succeeded
                    && !outcome.1.contains("0 to add, 0 to change")
                    && outcome.1.contains("Plan:")
            }
            Sign::CorruptState => {
                let (_, state) = run(&["show", "-json"])?;
                state.contains('\u{fffd}') || state.contains("\\ufffd")
            }
        };
        Ok((shown || !is_our_doing).then_some(shown))
    }

    /// Lays the providers out as development overrides, which need no `init` and no registry.
    fn prepare(&self, scratch: &Scratch) -> io::Result<Vec<(OsString, OsString)>> {
        let mut settings = "provider_installation {\n  dev_overrides {\n".to_owned();
        let mut env = Vec::new();
        for (index, provider) in self.stage.providers.iter().enumerate() {
            let ProviderSource::Program(launch) = &provider.source else { continue };
            let folder = scratch.home().join(format!("provider-{index}"));
            let name = provider.name.replace('/', "_");
            std::fs::create_dir(&folder)?;
            std::os::unix::fs::symlink(
                launch.program.canonicalize()?,
                folder.join(format!("terraform-provider-{name}")),
            )?;
            settings += &format!("    \"hashicorp/{name}\" = {folder:?}\n");
            env.clone_from(&launch.env);
        }
        let file = scratch.home().join("cli.tfrc");
        std::fs::write(&file, settings + "  }\n}\n")?;
        write_samples(scratch.work())?;
        for (path, contents) in self.files {
            let file = scratch.work().join(path);
            std::fs::create_dir_all(file.parent().unwrap_or(scratch.work()))?;
            std::fs::write(file, contents)?;
        }
        self.state
            .map(|state| std::fs::write(scratch.work().join("terraform.tfstate"), state))
            .transpose()?;
        env.extend([
            ("TF_CLI_CONFIG_FILE".into(), file.into()),
            ("TF_LOG_SDK".into(), "off".into()),
        ]);
        Ok(env)
    }

    /// Gives no exit status for a command that had to be killed.
    fn run(
        &self,
        scratch: &Scratch,
        command: &sandbox::Command,
    ) -> io::Result<(Option<Exit>, String)> {
        fn drain(stream: Option<impl Read>) -> String {
            let mut bytes = Vec::new();
            if let Some(mut stream) = stream {
                _ = stream.by_ref().take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes);
                _ = io::copy(&mut stream, &mut io::sink());
            }
            String::from_utf8_lossy(&bytes).into_owned()
        }
        let child = self.stage.sandbox.spawn(scratch, command).map_err(io::Error::other)?;
        let (stdout, stderr) = (child.take_stdout(), child.take_stderr());
        Ok(std::thread::scope(|scope| {
            let readers = [scope.spawn(|| drain(stdout)), scope.spawn(|| drain(stderr))];
            let mut polls = (0..COMMAND_TIME_OUT.as_millis() / POLL.as_millis())
                .take_while(|_| !self.stage.is_aborted());
            let exit = polls.find_map(|_| child.wait_timeout(POLL));
            drop(child);
            (exit, readers.map(|reader| reader.join().unwrap_or_default()).concat())
        }))
    }
}
