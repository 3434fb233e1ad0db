//! Where results go, and the exit status that they come to.

use std::path::{Path, PathBuf};

use super::{Status, fail, print};
use crate::gate::write_atomically;
use crate::model::Report;
use crate::report::{self, Format, Stream};
use crate::run::RunError;

pub struct Output<'a> {
    reports: &'a [(Format, PathBuf)],
    /// Where a person reads: standard output, unless a report goes there.
    results: Stream,
}

fn is_stdout(file: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|name| file == Path::new(name))
}

pub fn refuse(error: RunError) -> Status {
    match error {
        RunError::Interrupted => {}
        RunError::Other { message, help } => _ = fail(&message, help.as_deref()),
        RunError::Source(error) => _ = print(Stream::Stderr, &report::render_source_error(&error)),
    }
    Status::CouldNotCheck
}

impl<'a> Output<'a> {
    pub fn new(reports: &'a [(Format, PathBuf)]) -> Result<Self, RunError> {
        match reports.iter().filter(|(_, file)| is_stdout(file)).count() {
            0 => Ok(Self { reports, results: Stream::Stdout }),
            1 => Ok(Self { reports, results: Stream::Stderr }),
            _ => Err(RunError::new("only one report can go to stdout", "give the others a file")),
        }
    }

    /// Prints the findings and the summary.
    pub fn show(&self, report: &Report) -> Status {
        let palette = self.results.palette();
        let findings = report::render_findings(&report.findings, palette);
        print(self.results, &(findings + &report::render_summary(report, palette)))
    }

    pub fn finish(&self, report: &Report, error: Option<RunError>) -> Status {
        let annotated = match std::env::var_os("GITHUB_ACTIONS").is_some_and(|it| it == "true") {
            true => print(self.results, &report::render_annotations(report)),
            false => Status::Passed,
        };
        let mut status = match error {
            Some(error) => refuse(error),
            None if report.failures().next().is_some() => Status::Findings,
            None => Status::Passed,
        };
        for (format, file) in self.reports {
            let text = report::render(*format, report);
            let written = match is_stdout(file) {
                true => Stream::Stdout.write(&text),
                false => write_atomically(file, text.as_bytes()),
            };
            if let Err(error) = written {
                status = fail(&format!("cannot write {}: {error}", file.display()), None);
            }
        }
        status.max(annotated)
    }
}
