//! The main command.

use std::path::Path;

use super::args::CheckArgs;
use super::{Status, fail, print, signals};
use crate::gate::write_atomically;
use crate::model::{Event, Report};
use crate::report::{self, Stream, Terminal};
use crate::run::{self, Options, RunError};

fn is_stdout(file: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|name| file == Path::new(name))
}

pub fn run(args: &CheckArgs, options: Options) -> (Status, Option<Report>) {
    if let Err(error) = signals::install(&options.abort) {
        return (fail(&format!("cannot handle Ctrl-C: {error}"), None), None);
    }
    let on_stdout = args.report.iter().filter(|(_, file)| is_stdout(file)).count();
    if on_stdout > 1 {
        return (fail("only one report can go to stdout", Some("give the others a file")), None);
    }
    let terminal =
        Terminal::new(if on_stdout == 0 { Stream::Stdout } else { Stream::Stderr }, args.fail_on());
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
    let fails = report.findings.iter().any(|finding| finding.level >= args.fail_on());
    let mut status = match error {
        None if fails => Status::Findings,
        None => Status::Passed,
        Some(RunError::Interrupted) => Status::CouldNotCheck,
        Some(RunError::Other { message, help }) => fail(&message, help.as_deref()),
        Some(RunError::Source(error)) => {
            print(Stream::Stderr, &report::render_source_error(&error));
            Status::CouldNotCheck
        }
    };
    for (format, file) in &args.report {
        let text = report::render(*format, &report);
        let written = if is_stdout(file) {
            Stream::Stdout.write(&text)
        } else {
            write_atomically(file, text.as_bytes())
        };
        if let Err(error) = written {
            status = fail(&format!("cannot write {}: {error}", file.display()), None);
        }
    }
    (status, Some(report))
}
