//! Sets the stage: the sandbox, the providers and their configuration.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::error::RunError;
use super::inputs::Inputs;
use super::options::Options;
use super::{program, recordings, secrets, ways_in};
use crate::api::Authority;
use crate::explore::play;
use crate::model::{Event, Listener, Report};
use crate::play::{Author, PlayError, Pool, Stage, Timing, learn_secrets_of_blocks};
use crate::plugin::{Attached, Launch, Launcher, LineMeter};
use crate::sandbox::{Limits, Policy, Sandbox, Trail};
use crate::scenario::{Action, Scenario, Step};

const DEFAULT_TIMING: Timing = Timing::new(Duration::from_secs(10), Duration::from_secs(3));

/// Real objects take their time, and to stop one half way does harm.
const LIVE_TIMING: Timing = Timing::new(Duration::from_secs(3_600), Duration::from_secs(60));

/// The specimen's slowest call takes a tenth of a second.
const SPECIMEN_TIMING: Timing = Timing::new(Duration::from_secs(2), Duration::from_millis(500));

const REATTACH_VARIABLE: &str = "TF_REATTACH_PROVIDERS";

/// Gives the sandbox, and whether calls with effects must be held back.
fn sandbox(
    options: &Options,
    inputs: &Inputs,
    notes: &mut Vec<String>,
) -> Result<(Sandbox, bool), RunError> {
    if options.live {
        return Ok((Sandbox::live(), options.no_apply));
    }
    if let Some(missing) = options.readable.iter().find(|path| !path.exists()) {
        return Err(RunError::new(
            format!("{} does not exist", missing.display()),
            "`--allow-read` takes a file or a folder",
        ));
    }
    let folder_of = |program: &PathBuf| Some(program.canonicalize().ok()?.parent()?.to_owned());
    let programs = std::iter::once(&options.provider).chain(&options.with).chain(&options.against);
    let defaults = Limits::default();
    let policy = Policy {
        readable: options.readable.clone(),
        project_folders: programs.filter_map(folder_of).chain(inputs.folders.clone()).collect(),
        // What is to be recorded must pass through the stand-in.
        allowed_ports: if options.record { Vec::new() } else { options.allowed_ports.clone() },
        limits: Limits {
            memory: inputs.settings.memory_limit.unwrap_or(defaults.memory),
            ..defaults
        },
    };
    match Sandbox::confined(policy.clone()) {
        Ok(sandbox) => Ok((sandbox, options.no_apply)),
        // The specimen is our own code, and touches nothing outside its folder.
        Err(_) if options.specimen_faults.is_some() => {
            Ok((Sandbox::best_effort(policy), options.no_apply))
        }
        Err(why) if options.unattended && !options.no_apply => Err(RunError::new(
            format!("the sandbox is not available: {why}"),
            "a gate must not pass by checking less; pass `--no-apply` to accept that",
        )),
        Err(why) => {
            notes.push(format!("The sandbox is not available: {why}."));
            Ok((Sandbox::best_effort(policy), true))
        }
    }
}

/// Go's garbage collector takes half of a large provider's time, unless it is given room.
fn lazy_collector(inputs: &Inputs) -> [(String, String); 2] {
    let cap = inputs.settings.memory_limit.unwrap_or(Limits::default().memory);
    let room = (cap / 4).to_string();
    [("GOGC".to_owned(), "400".to_owned()), ("GOMEMLIMIT".to_owned(), room)]
}

fn launcher(
    options: &Options,
    inputs: &Inputs,
    program: &Path,
    name: Option<&str>,
    meter: Option<&LineMeter>,
) -> Result<Arc<dyn Launcher>, RunError> {
    if let Some(given) = options.launcher.as_ref().filter(|_| program == options.provider) {
        return Ok(given.clone());
    }
    let names_provider =
        |description: &String| name.is_some_and(|name| description.contains(&format!("{name}\"")));
    if let Some(description) = std::env::var(REATTACH_VARIABLE).ok().filter(names_provider) {
        if !options.live {
            return Err(RunError::new(
                format!(
                    "{REATTACH_VARIABLE} names this provider, and a running process can't be sandboxed"
                ),
                "pass `--live` to play your own scenarios against it, or unset the variable",
            ));
        }
        return Ok(Arc::new(Attached { description, name: name.unwrap_or_default().to_owned() }));
    }
    let faults =
        options.specimen_faults.iter().map(|faults| ("SPECIMEN_FAULTS".to_owned(), faults.clone()));
    let env = (lazy_collector(inputs).into_iter().chain(faults).chain(inputs.settings.env.clone()))
        .map(|(name, value)| (name.into(), value.into()));
    Ok(Arc::new(Launch {
        program: program.to_owned(),
        args: Vec::new(),
        env: env.collect(),
        manner: Default::default(),
        api: None,
        trail: meter.map(|meter| Trail::new(meter.breakpoints.clone())),
    }))
}

pub fn stage(
    options: &Options,
    inputs: &Inputs,
    meter: Option<LineMeter>,
    listener: Listener<'_>,
    report: &mut Report,
) -> Result<Stage, RunError> {
    let (sandbox, no_apply) = sandbox(options, inputs, &mut report.notes)?;
    if no_apply {
        report
            .notes
            .push("No apply, import, read or open was sent, as with `--no-apply`.".to_owned());
    }
    let authority = (!options.live || options.record).then(Authority::new).transpose();
    let authority = authority.map_err(|error| RunError::Other {
        message: format!("cannot make the stand-in API's certificate: {error}"),
        help: None,
    })?;
    let timing = match options {
        Options { live: true, .. } => LIVE_TIMING,
        Options { specimen_faults: Some(_), .. } => SPECIMEN_TIMING,
        _ => DEFAULT_TIMING,
    };
    let settings = &inputs.settings;
    let timing = Timing::new(
        settings.call_timeout.unwrap_or(timing.limit),
        settings.stop_grace.unwrap_or(timing.grace),
    );
    let mut stage = Stage {
        api: recordings::api_settings(options, inputs)?,
        authority,
        meter,
        blocks: settings.providers.iter().map(|block| (block.clone(), Author::User)).collect(),
        redactor: secrets::in_env(settings, options.live),
        no_apply,
        has_real_api: options.live || !options.allowed_ports.is_empty(),
        abort: options.abort.first.clone(),
        abort_clean_up: options.abort.second.clone(),
        ..Stage::new(sandbox, timing)
    };
    listener(&Event::Preparing("reading the schema"));
    for program in std::iter::once(&options.provider).chain(&options.with) {
        let is_first = stage.providers.is_empty();
        let name = if is_first && options.specimen_faults.is_some() {
            Some(program::name_of(options))
        } else {
            program::name_in(program)
        };
        let launcher = launcher(
            options,
            inputs,
            program,
            name.as_deref(),
            stage.meter.as_ref().filter(|_| is_first),
        )?;
        let (provider, protocol) = program::load(&stage, name, launcher, report)?;
        if is_first {
            report.provider.name = provider.name.to_string();
            report.provider.protocol = Some(protocol);
        }
        stage.providers.push(provider);
    }
    learn_secrets_of_blocks(&mut stage)?;
    if !inputs.templates.is_empty() {
        check_blocks(&stage)?;
    }
    if !options.live {
        listener(&Event::Preparing("configuring the provider"));
        ways_in::find(&mut stage, inputs, report)?;
    }
    if let Some(old) = &options.against {
        stage.old = Some(old_stage(options, old, inputs, listener)?.into());
    }
    Ok(stage)
}

fn old_stage(
    options: &Options,
    old: &Path,
    inputs: &Inputs,
    listener: Listener<'_>,
) -> Result<Stage, RunError> {
    let options = Options { provider: old.to_owned(), against: None, ..options.clone() };
    let staged = stage(&options, inputs, None, listener, &mut Report::default());
    staged.map(|stage| Stage { is_old: true, ..stage }).map_err(|error| match error {
        RunError::Other { message, help } => {
            RunError::Other { message: format!("with the old release: {message}"), help }
        }
        other => other,
    })
}

/// A generated scenario takes a mistake in the user's block for its own, and would pass over it.
fn check_blocks(stage: &Stage) -> Result<(), RunError> {
    for block in stage.providers.iter().filter_map(|provider| stage.default_block(provider)) {
        let scenario = Scenario {
            providers: vec![block.clone()],
            steps: vec![Step { action: Action::Validate, ..Step::default() }],
            ..Scenario::default()
        };
        if let Some(PlayError::Source(error)) =
            play(&Pool::new(stage)?, &scenario, stage.timing).trace.error
        {
            // The line itself isn't shown: a misspelt argument may hold a password.
            let help =
                error.help.clone().unwrap_or_else(|| "correct the `provider` block".to_owned());
            return Err(RunError::new(RunError::Source(error).to_string(), help));
        }
    }
    Ok(())
}
