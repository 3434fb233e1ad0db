//! `merge`: one verdict and one set of reports for all shards.

use std::path::PathBuf;

use super::Status;
use super::args::GateArgs;
use super::output::Output;
use crate::model::Event;
use crate::report::Terminal;
use crate::run::{self, RunError};

pub fn run(files: &[PathBuf], args: &GateArgs) -> Result<Status, RunError> {
    let output = Output::new(&args.report)?;
    let gate = args.baseline().map(|file| file.open()).transpose()?;
    let mut report = run::merge(files)?;
    report.fail_on = args.fail_on().unwrap_or(report.fail_on);
    gate.map(|gate| gate.apply(&mut report)).transpose()?;
    Terminal::new(output.results).on_event(&Event::Finished(&report));
    Ok(output.finish(&report, None))
}
