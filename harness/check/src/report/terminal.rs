//! What a person sees of a run.

use std::io::{self, ErrorKind, Write};

use super::progress::Progress;
use super::{Palette, render_error, render_findings, render_summary};
use crate::model::Event;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    /// A reader that has left, as `head` does, is no error.
    pub fn write(self, text: &str) -> io::Result<()> {
        match self {
            Self::Stdout => write_to(io::stdout().lock(), text),
            Self::Stderr => write_to(io::stderr().lock(), text),
        }
    }

    pub fn palette(self) -> Palette {
        match self {
            Self::Stdout => Palette::of(&io::stdout()),
            Self::Stderr => Palette::of(&io::stderr()),
        }
    }
}

fn write_to(mut stream: impl Write, text: &str) -> io::Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub struct Terminal {
    results: Stream,
    progress: Progress,
}

impl Terminal {
    /// `results` is standard output, unless a report goes there.
    pub fn new(results: Stream) -> Self {
        Self { results, progress: Progress::new() }
    }

    pub fn on_event(&self, event: &Event) {
        self.progress.on_event(event);
        if let Event::Finished(report) = event {
            let palette = self.results.palette();
            let text =
                render_findings(&report.findings, palette) + &render_summary(report, palette);
            if let Err(error) = self.results.write(&text) {
                let message = render_error(&format!("can't print the results: {error}"), None);
                // If this fails too there is nobody left to tell.
                let _ = Stream::Stderr.write(&message);
            }
        }
    }

    /// Removes the progress bar, so that an error can be printed. Dropping does so too.
    pub fn clear(&self) {
        self.progress.clear();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_pipe_is_no_error_but_a_full_disk_is() {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        write_to(writer, "results").unwrap();
        write_to(&mut [0; 2][..], "results").unwrap_err();
    }
}
