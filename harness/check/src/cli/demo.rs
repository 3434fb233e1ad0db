//! `demo`: checks the specimen, which is this program under another role.

use super::args::CheckArgs;
use super::{Status, check, fail, print};
use crate::report::Stream;
use crate::run::Options;

/// A panic, an EOF, ignored cancellation and a crash on invalid state.
const PLANTED: [&str; 4] =
    ["provider-crashed", "connection-lost", "stop-ignored", "panic-on-damaged-state"];

/// Enough to find them, and few enough to be done in seconds.
const CASES: usize = 70;

pub fn run(args: &CheckArgs) -> Status {
    let program = match std::env::current_exe() {
        Ok(program) => program,
        Err(error) => return fail(&format!("cannot find this program's own file: {error}"), None),
    };
    let options =
        Options { specimen_faults: Some(PLANTED.join(",")), ..args.options(program, true) };
    let options = Options { cases: options.cases.or(Some(CASES)), ..options };
    let is_whole = options.scenarios.is_empty()
        && options.types.is_empty()
        && !options.no_apply
        && options.shard.is_none();
    let report = match check::run(args, options) {
        (status, Some(report)) if status != Status::CouldNotCheck && is_whole => report,
        (status, _) => return status,
    };
    let planted = specimen::FAULTS.iter().filter(|fault| PLANTED.contains(&fault.name));
    let is_found = |fault: &&specimen::Fault| {
        report.findings.iter().any(|found| {
            found.rule == fault.rule && found.reach.name() == fault.reach && !found.flaky
        })
    };
    let missed: Vec<&str> =
        planted.filter(|fault| !is_found(fault)).map(|fault| fault.name).collect();
    if !missed.is_empty() {
        fail(&format!("the demo missed planted faults: {}", missed.join(", ")), None);
        return Status::Findings;
    }
    let text = "\nThe demo found all four faults that were planted in its specimen.\n\
                Now try your own: provider-check ./terraform-provider-NAME\n";
    print(if args.gate.report.is_empty() { Stream::Stdout } else { Stream::Stderr }, text)
}
