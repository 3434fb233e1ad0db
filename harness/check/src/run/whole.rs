//! One run, from its options to its report.

use std::sync::atomic::Ordering;
use std::time::Instant;

use super::baseline::Gate;
use super::error::RunError;
use super::inputs::Inputs;
use super::options::Options;
use super::replays::Replays;
use super::shard::Shard;
use super::{
    changed, conditions, coverage, findings, leftovers, measuring, package, program, real_core,
    reproducer, secrets, setup, snapshots, work,
};
use crate::explore::Candidate;
use crate::judge::rank_findings;
use crate::model::{Cases, Event, Listener, ProviderInfo, Redactor, Report, ShardInfo, Subject};
use crate::play::Stage;
use crate::plugin::LineMeter;
use crate::sandbox::{own_cpu_time, own_peak_memory};

/// There is a report whatever happens; with an error it is marked as incomplete.
pub fn run(options: &Options, listener: Listener<'_>) -> (Report, Option<RunError>) {
    let started = Instant::now();
    let mut report = Report {
        format_version: Report::FORMAT_VERSION,
        seed: options.seed,
        provider: ProviderInfo { name: program::name_of(options).to_string(), protocol: None },
        fail_on: options.fail_on,
        scope: options.scope(),
        ..Report::default()
    };
    let had_out = options.out.exists();
    let error = gated(options, listener, &mut report).err();
    if !had_out && let Err(failure) = reproducer::keep_out_of_git(&options.out) {
        report.notes.push(format!("Git may pick up the reproducers: {failure}."));
    }
    report.incomplete = error.as_ref().map(ToString::to_string);
    report.stats.seconds = started.elapsed().as_secs_f64();
    report.stats.own_cpu_seconds = own_cpu_time().as_secs_f64();
    report.stats.own_peak_megabytes = own_peak_memory() / 1_000_000;
    (report, error)
}

/// Only gets the provider going. The report has its name, and the settings that were made up.
pub fn find_settings(options: &Options, listener: Listener<'_>) -> Result<Report, RunError> {
    let inputs = Inputs::load(options)?;
    let (options, _unpacked) = package::unpack_all(options)?;
    let mut report = Report::default();
    let staged = setup::stage(&options, &inputs, None, listener, &mut report);
    let mut redactor = secrets::in_env(&inputs.settings, false);
    let mut error = staged.map_or_else(Some, |stage| {
        redactor = stage.redactor;
        Some(RunError::unconfigured(&stage.providers[0].name, &stage.unconfigured?))
    });
    secrets::remove(&mut report, error.as_mut(), &redactor);
    error.map_or(Ok(report), Err)
}

/// Files that can't be used stop the run before it starts.
fn gated(options: &Options, listener: Listener<'_>, report: &mut Report) -> Result<(), RunError> {
    let inputs = Inputs::load(options)?;
    let gate = options.baseline.as_ref().map(Gate::open).transpose()?;
    let command = reproducer::command(options);
    let (options, _unpacked) = package::unpack_all(options)?;
    let mut redactor = secrets::in_env(&inputs.settings, options.live);
    let mut cases = Cases::default();
    let mut error =
        check(&options, &inputs, &command, listener, report, &mut redactor, &mut cases).err();
    secrets::remove(report, error.as_mut(), &redactor);
    report.incomplete = error.as_ref().map(ToString::to_string);
    let gated = gate.map_or(Ok(()), |gate| gate.apply(report, &cases));
    if let Some(shard) = &mut report.shard {
        shard.cases = cases;
    }
    error.map_or(gated, Err)
}

/// `redactor` learns the secrets of the provider blocks, once a schema tells which they are.
fn check(
    options: &Options,
    inputs: &Inputs,
    command: &str,
    listener: Listener<'_>,
    report: &mut Report,
    redactor: &mut Redactor,
    cases: &mut Cases,
) -> Result<(), RunError> {
    let snapshots = snapshots::open(options, inputs)?;
    let locate = |cli| {
        let message = || format!("there is no program {}", std::path::Path::display(cli));
        real_core::locate(cli).ok_or_else(|| {
            RunError::new(message(), "`--confirm-with` takes `tofu`, `terraform` or a path")
        })
    };
    let cli = options.confirm_with.as_deref().map(locate).transpose()?;
    let measuring::Prepared { words, sources, meter } = measuring::prepare(options, inputs);
    let why_no_meter = meter.as_ref().and_then(|it| it.as_ref().err().copied());
    let meter = meter.and_then(Result::ok);
    let stage = Stage { words, ..setup::stage(options, inputs, meter, listener, report)? };
    redactor.clone_from(&stage.redactor);
    report.scope.no_apply = stage.no_apply;
    if options.changed {
        listener(&Event::Preparing("comparing the two binaries"));
        let (unchanged, notes) = changed::unchanged(options, &stage);
        for Subject { kind, name } in inputs.unchanged.get_or_init(|| unchanged) {
            report.scope.unchanged.entry(*kind).or_default().insert(name.to_string());
            report.scope.all_types = false;
        }
        report.notes.extend(notes);
    }
    // Read now, since a binary may be built anew while the run lasts.
    let conditions = options.shard.map(|_| conditions::of(options, inputs, &stage)).transpose()?;
    let mut outcome = work::play_all(options, inputs, &stage, snapshots.as_ref(), listener)?;
    *cases = std::mem::take(&mut outcome.cases);
    let mut error = outcome.error.take();
    report.notes.append(&mut outcome.notes);
    report.findings.append(&mut outcome.findings);
    report.coverage = coverage::of(&outcome, &stage);
    report.stats.scenarios = outcome.tallies.iter().map(|(_, tally)| tally.scenarios).sum();
    if let Some(snapshots) = snapshots.filter(|_| error.is_none()) {
        error = snapshots::compare(&snapshots, options, &outcome, report).err();
    }
    listener(&Event::Preparing("replaying findings"));
    let candidates = findings::merge(outcome.tallies, &inputs.settings);
    report.shard = options.shard.zip(conditions).map(|(Shard { index, count }, conditions)| {
        let rank = |batch, Candidate { witness, .. }: &Candidate| {
            (witness.observation.id(), (witness.observation.level, outcome.division.rank(batch)))
        };
        let ranks = candidates.iter().flat_map(|(batch, first)| {
            std::iter::once(first).chain(first.reserves.values()).map(move |it| rank(batch, it))
        });
        let ranks = ranks.collect();
        let fingerprint = outcome.division.fingerprint();
        ShardInfo {
            index,
            count,
            fingerprint,
            ranks,
            conditions,
            cases: Cases::default(),
            lines: None,
        }
    });
    let replays = Replays { options, inputs, stage: &stage, command, cli: cli.as_deref() };
    error = error.or(replays.report(candidates, report).err());
    error = leftovers::account_for(&stage, options, &mut report.notes).or(error);
    report.findings.iter_mut().for_each(|finding| findings::add_source(finding, &sources));
    rank_findings(&mut report.findings);
    match why_no_meter.map(Err).or(stage.meter.as_ref().map(LineMeter::read)) {
        Some(Ok(lines)) => report.set_lines(Some(lines)),
        Some(Err(why)) => {
            report.notes.push(format!("No lines were measured, since {why}."));
        }
        None => {}
    }
    report.stats.calls = stage.call_stats();
    report.stats.rpcs = report.stats.calls.values().map(|calls| calls.count).sum();
    report.stats.provider_cpu_seconds =
        stage.provider_cpu_micros.load(Ordering::Relaxed) as f64 / 1e6;
    error.or_else(|| stage.is_aborted().then_some(RunError::Interrupted)).map_or(Ok(()), Err)
}
