//! Flags and subcommands.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::workflow::OWN_ACTION;
use crate::model::{Level, pattern};
use crate::report::Format;
use crate::run::{BaselineFile, DEFAULT_OUT, Measuring, Options, Shard};

const EXIT_STATUS: &str = "Exit status: 0 passed, 1 findings, 2 could not check.";

/// Plays Terraform's part against a provider, in a sandbox, and reports what core would reject.
#[derive(Parser)]
#[command(name = "provider-check", version, after_help = EXIT_STATUS)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
pub struct Cli {
    /// The provider's binary, a release zip, or a folder that holds one
    #[arg(required = true)]
    pub provider: Option<PathBuf>,
    #[command(flatten)]
    pub check: CheckArgs,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write the settings, a baseline and a GitHub workflow into this folder; overwrite nothing
    Init(InitArgs),
    /// Check the built-in specimen, a provider with four planted faults
    Demo(Box<CheckArgs>),
    /// List the rules, or explain one
    Explain { rule: Option<String> },
    /// Join the JSON reports of a run's shards
    Merge {
        #[arg(required = true, value_name = "REPORT")]
        reports: Vec<PathBuf>,
        #[command(flatten)]
        gate: GateArgs,
    },
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct InitArgs {
    /// The provider's binary, a release zip, or a folder that holds one
    #[arg(default_value = ".")]
    pub provider: PathBuf,
    /// Have the gate play these examples too
    #[arg(long, value_name = "DIR", value_parser = path_for_a_workflow)]
    pub examples: Vec<PathBuf>,
    /// Where the workflow takes the tool from
    #[arg(long, value_name = "OWNER/REPOSITORY@REVISION", default_value = OWN_ACTION, value_parser = action)]
    pub action: String,
}

fn path_for_a_workflow(text: &str) -> Result<PathBuf, &'static str> {
    let is_plain = pattern!(r"^[\w.][\w./-]*$").is_match(text);
    is_plain
        .then(|| text.into())
        .ok_or("the workflow needs a relative path without spaces, such as .")
}

fn action(text: &str) -> Result<String, &'static str> {
    let is_valid = pattern!(r"^[\w.-]+/[\w.-]+@[\w./-]+$").is_match(text);
    is_valid.then(|| text.to_owned()).ok_or("expected OWNER/REPOSITORY@REVISION")
}

impl InitArgs {
    /// As in a run without other flags.
    pub fn options(&self) -> Options {
        let usual = Cli::parse_from(["provider-check", "."]).check;
        Options { examples: self.examples.clone(), ..usual.options(self.provider.clone(), false) }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Provider blocks, variables, rule levels and redactions [default: provider-check.hcl]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Play only these scenario files or folders
    #[arg(long, value_name = "PATH", help_heading = "What is played")]
    scenario: Vec<PathBuf>,
    /// Also play the configurations in these .tf files, Markdown pages and Go tests
    #[arg(long, value_name = "DIR", help_heading = "What is played")]
    examples: Vec<PathBuf>,
    /// Another provider that scenarios use
    #[arg(long, value_name = "PROVIDER", help_heading = "What is played")]
    with: Vec<PathBuf>,
    /// Check the upgrade from this release of the provider
    #[arg(long, value_name = "OLD_PROVIDER", help_heading = "What is played")]
    against: Option<PathBuf>,
    /// With --against, leave out the types whose schema and code are the same in both
    #[arg(long, requires = "against", conflicts_with_all = ["no_lines", "scenario"], help_heading = "What is played")]
    changed: bool,
    /// Only the types that match
    #[arg(long = "type", value_name = "GLOB", help_heading = "What is played")]
    types: Vec<String>,
    /// Chooses the generated cases
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "What is played")]
    seed: u64,
    /// Generated cases for each type [default: by the provider's size]
    #[arg(long, value_name = "N", help_heading = "What is played")]
    cases: Option<usize>,
    /// Go on exploring for this long, such as 10m
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration, help_heading = "What is played")]
    time: Option<Duration>,
    /// Inputs that every run plays; --time adds those that reach new lines
    #[arg(long, value_name = "DIR", conflicts_with_all = ["scenario", "live", "record", "allow_port"], help_heading = "What is played")]
    corpus: Option<PathBuf>,
    /// Under --time, search without the guidance of the provider's lines
    #[arg(
        long,
        requires = "time",
        conflicts_with = "corpus",
        hide_short_help = true,
        help_heading = "What is played"
    )]
    no_feedback: bool,
    /// Types that compute at once; others wait for sleeping providers meanwhile [default: the number of cores]
    #[arg(long, value_name = "N", help_heading = "What is played")]
    jobs: Option<NonZeroUsize>,
    /// Play one of N even parts of the work; `merge` joins their reports
    #[arg(
        long,
        value_name = "I/N",
        conflicts_with = "update_baseline",
        help_heading = "What is played"
    )]
    shard: Option<Shard>,
    #[command(flatten)]
    pub gate: GateArgs,
    /// Where reproducers go
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT, help_heading = "Output")]
    out: PathBuf,
    /// Compare diagnostics and outcomes with the snapshots in this folder
    #[arg(long, value_name = "DIR", help_heading = "Gate")]
    snapshots: Option<PathBuf>,
    /// Write the snapshots instead
    #[arg(long, requires = "snapshots", help_heading = "Gate")]
    update_snapshots: bool,
    /// Have this `tofu` or `terraform` confirm each finding, inside the sandbox
    #[arg(long, value_name = "CLI", help_heading = "Gate")]
    confirm_with: Option<PathBuf>,
    /// Let the provider reach your own mock on this loopback port
    #[arg(long, value_name = "N", group = "real_api", help_heading = "Sandbox")]
    allow_port: Vec<u16>,
    /// Let the provider read this file or folder in your home folder
    #[arg(long, value_name = "PATH", help_heading = "Sandbox")]
    allow_read: Vec<PathBuf>,
    /// Send no apply, import, read or open
    #[arg(long, help_heading = "Sandbox")]
    no_apply: bool,
    /// Don't trace the provider to measure its lines, unless for an lcov report
    #[arg(long, help_heading = "Sandbox")]
    no_lines: bool,
    /// Lift the sandbox, and play only your own scenarios against the real API
    #[arg(long, group = "real_api", conflicts_with_all = ["time", "cases", "against", "examples", "confirm_with", "allow_read"], help_heading = "Sandbox")]
    live: bool,
    /// Play the scenarios that name a `recording` against the real API, and write those files
    #[arg(long, requires = "real_api", conflicts_with_all = ["examples", "no_apply", "against"], help_heading = "Sandbox")]
    record: bool,
}

#[derive(Args)]
pub struct GateArgs {
    /// Also write a json, junit, sarif, markdown, html or lcov report; `-` is stdout
    #[arg(long, value_name = "FORMAT=FILE", value_parser = report_target, help_heading = "Output")]
    pub report: Vec<(Format, PathBuf)>,
    /// Fail only on findings that this file lacks
    #[arg(long, value_name = "FILE", help_heading = "Gate")]
    baseline: Option<PathBuf>,
    /// Write the findings to the baseline instead
    #[arg(long, requires = "baseline", help_heading = "Gate")]
    update_baseline: bool,
    /// The lowest level that fails the run [default: error]
    #[arg(long, value_name = "LEVEL", help_heading = "Gate")]
    fail_on: Option<FailOn>,
}

fn report_target(text: &str) -> Result<(Format, PathBuf), String> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    let (format, file) = parts.ok_or("expected FORMAT=FILE, such as json=report.json")?;
    Ok((format.parse()?, file.into()))
}

impl GateArgs {
    pub fn fail_on(&self) -> Option<Level> {
        self.fail_on.map(|level| match level {
            FailOn::Error => Level::Error,
            FailOn::Warning => Level::Warning,
        })
    }

    pub fn wants_lines(&self) -> bool {
        self.report.iter().any(|(format, _)| *format == Format::Lcov)
    }

    pub fn baseline(&self) -> Option<BaselineFile> {
        self.baseline.clone().map(|path| BaselineFile { path, update: self.update_baseline })
    }
}

impl CheckArgs {
    pub fn options(&self, provider: PathBuf, is_specimen: bool) -> Options {
        let is_on = |value: std::ffi::OsString| !["", "0", "false"].iter().any(|off| value == *off);
        Options {
            provider,
            with: self.with.clone(),
            against: self.against.clone(),
            changed: self.changed,
            shard: self.shard,
            baseline: self.gate.baseline(),
            fail_on: self.gate.fail_on().unwrap_or_default(),
            config: self.config.clone(),
            scenarios: self.scenario.clone(),
            examples: self.examples.clone(),
            corpus: self.corpus.clone(),
            types: self.types.clone(),
            seed: self.seed,
            cases: self.cases,
            time: self.time,
            jobs: self
                .jobs
                .or_else(|| std::thread::available_parallelism().ok())
                .map_or(1, NonZeroUsize::get),
            out: self.out.clone(),
            snapshots: self.snapshots.clone(),
            update_snapshots: self.update_snapshots,
            allowed_ports: self.allow_port.clone(),
            readable: self.allow_read.clone(),
            confirm_with: self.confirm_with.clone(),
            no_apply: self.no_apply,
            live: self.live,
            record: self.record,
            measuring: match () {
                () if self.gate.wants_lines() || self.changed => Measuring::Always,
                // A real account is no place for what nobody asked for, and the specimen is not in Go.
                () if self.no_lines || self.live || is_specimen => Measuring::Never,
                () => Measuring::IfCheap,
            },
            is_blind: self.no_feedback,
            unattended: std::env::var_os("CI").is_some_and(is_on),
            ..Options::default()
        }
    }
}
