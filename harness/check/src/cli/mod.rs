//! The command line.

mod args;
mod check;
mod demo;
mod init;
mod merge;
mod output;
mod signals;
mod workflow;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::report::{self, Stream};
use args::{Cli, Command};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed = 0,
    Findings = 1,
    CouldNotCheck = 2,
}

/// Runs the `provider-check` command with this process's arguments.
pub fn main() -> ExitCode {
    if let Some(status) = crate::sandbox::run_if_supervisor() {
        return status;
    }
    if specimen::is_requested() {
        return specimen::serve();
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(misuse) if misuse.use_stderr() => misuse.exit(),
        Err(help) => {
            let text = help.render();
            let is_styled = anstream::stdout().current_choice() != anstream::ColorChoice::Never;
            let text = if is_styled { text.ansi().to_string() } else { text.to_string() };
            return ExitCode::from(print(Stream::Stdout, &text) as u8);
        }
    };
    crate::sandbox::raise_open_file_limit();
    let status = match (cli.command, cli.provider) {
        (Some(Command::Demo(args)), _) => demo::run(&args),
        (Some(Command::Init(args)), _) => init::run(&args),
        (Some(Command::Explain { rule }), _) => match report::explain(rule.as_deref()) {
            Ok(text) => print(Stream::Stdout, &text),
            Err(message) => fail(&message, None),
        },
        (Some(Command::Merge { reports, gate }), _) => {
            merge::run(&reports, &gate).unwrap_or_else(output::refuse)
        }
        (Some(Command::Completions { shell }), _) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "provider-check", &mut script);
            print(Stream::Stdout, &String::from_utf8_lossy(&script))
        }
        (None, provider) => {
            check::run(&cli.check, cli.check.options(provider.unwrap_or_default(), false)).0
        }
    };
    ExitCode::from(status as u8)
}

fn print(stream: Stream, text: &str) -> Status {
    match stream.write(text) {
        Ok(()) => Status::Passed,
        Err(error) => fail(&format!("cannot write to {stream}: {error}"), None),
    }
}

fn fail(message: &str, help: Option<&str>) -> Status {
    // With no way to say it, the exit status has to do.
    _ = Stream::Stderr.write(&report::render_error(message, help));
    Status::CouldNotCheck
}
