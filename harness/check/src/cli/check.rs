//! The main command.

use super::args::CheckArgs;
use super::output::{Output, refuse};
use super::{Status, fail, signals};
use crate::model::Report;
use crate::report::Progress;
use crate::run::{self, Options, RunError};

pub fn run(args: &CheckArgs, options: Options) -> (Status, Option<Report>) {
    if let Err(error) = signals::install(&options.abort) {
        return (fail(&format!("cannot handle Ctrl-C: {error}"), None), None);
    }
    let output = match Output::new(&args.gate.report) {
        Ok(output) => output,
        Err(error) => return (refuse(error), None),
    };
    let progress = Progress::new();
    let (report, error) = run::run(&options, &|event| progress.on_event(event));
    progress.clear();
    // A summary of nothing would only bury the error.
    let has_results = error.is_none()
        || report.stats.scenarios > 0
        || matches!(error, Some(RunError::Interrupted))
        || (!report.findings.is_empty() && report.provider.protocol.is_some());
    let shown = if has_results { output.show(&report) } else { Status::Passed };
    (output.finish(&report, error).max(shown), Some(report))
}
