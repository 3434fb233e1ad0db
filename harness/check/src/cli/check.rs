//! The main command.

use super::args::CheckArgs;
use super::output::{Output, refuse};
use super::{Status, fail, signals};
use crate::model::{Event, Report};
use crate::report::Terminal;
use crate::run::{self, Options, RunError};

pub fn run(args: &CheckArgs, options: Options) -> (Status, Option<Report>) {
    if let Err(error) = signals::install(&options.abort) {
        return (fail(&format!("cannot handle Ctrl-C: {error}"), None), None);
    }
    let output = match Output::new(&args.gate.report) {
        Ok(output) => output,
        Err(error) => return (refuse(error), None),
    };
    let terminal = Terminal::new(output.results);
    let (report, error) = run::run(&options, &|event| terminal.on_event(event));
    // A summary of nothing would only bury the error.
    if error.is_none()
        || report.stats.scenarios > 0
        || matches!(error, Some(RunError::Interrupted))
        || (!report.findings.is_empty() && report.provider.protocol.is_some())
    {
        terminal.on_event(&Event::Finished(&report));
    }
    terminal.clear();
    (output.finish(&report, error), Some(report))
}
