//! Standard output and standard error.

use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;

use super::Palette;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    /// A reader that has left, as `head` does, is no error: the exit status stays the verdict.
    pub fn write(self, text: &str) -> io::Result<()> {
        match self {
            // The standard library's handle takes a descriptor that is not writable for success.
            Self::Stdout => write_to(File::from(io::stdout().as_fd().try_clone_to_owned()?), text),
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

impl fmt::Display for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Stdout { "stdout" } else { "stderr" })
    }
}

fn write_to(mut stream: impl Write, text: &str) -> io::Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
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
