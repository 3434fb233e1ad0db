//! `merge`: one verdict and one set of reports for all shards.

use std::path::PathBuf;

use super::Status;
use super::args::GateArgs;
use super::output::Output;
use crate::run::{self, Gate, RunError};

pub fn run(files: &[PathBuf], args: &GateArgs) -> Result<Status, RunError> {
    let output = Output::new(&args.report)?;
    let gate = args.baseline().map(|file| Gate::open(&file)).transpose()?;
    let (mut report, cases) = run::merge(files)?;
    report.fail_on = args.fail_on().unwrap_or(report.fail_on);
    if args.wants_lines() && report.lines.is_none() {
        report
            .notes
            .push("Not every shard measured lines, which takes `--report lcov=FILE`.".into());
    }
    gate.map(|gate| gate.apply(&mut report, &cases)).transpose()?;
    let shown = output.show(&report);
    Ok(output.finish(&report, None).max(shown))
}
