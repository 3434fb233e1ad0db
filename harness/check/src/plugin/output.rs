//! Keeps what matters of a provider's output, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::{Condvar, Mutex, OnceLock};
use std::time::Duration;

use super::crash::{self, Crash, Language};
use super::lock;
use super::pipe::Pipe;
use super::printable::printable;

/// The rest of a longer line is read as further lines.
const MAX_LINE_BYTES: u64 = 256 * 1024;
/// The newest logs are kept: at least half of this.
const MAX_LOG_BYTES: usize = 4 * 1024 * 1024;
/// Room for a dump of about a thousand goroutines.
const MAX_TRACE_BYTES: usize = 2 * 1024 * 1024;
const MAX_RACES: usize = 64;
const LAST_WORDS_CHARS: usize = 300;
const LAST_WORDS_LINES: usize = 3;
/// A provider that logs without a pause is never caught up with.
const LOG_WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Output {
    state: Mutex<State>,
    ended: Condvar,
    stderr: OnceLock<Pipe>,
}

#[derive(Default)]
struct State {
    logs: Vec<u8>,
    lines_read: u64,
    /// Each with its line's number.
    last_words: Vec<(u64, String)>,
    /// The newest line, if it is a log entry that may come from `log.Fatal`.
    last_entry: Option<String>,
    trace: Option<Trace>,
    open_race: Option<String>,
    races: Vec<Crash>,
    any_race: bool,
    stderr_ended: bool,
}

struct Trace {
    language: Language,
    first_line: u64,
    text: String,
    has_goroutine: bool,
}

/// A place in stderr.
#[derive(Clone, Copy)]
pub struct Mark(u64);

impl Output {
    pub fn connect(&self, stderr: Pipe) {
        self.stderr.get_or_init(|| stderr);
    }

    pub fn drain(&self) {
        self.stderr.get().into_iter().for_each(|pipe| self.drain_stderr(pipe));
    }

    fn drain_stderr(&self, stderr: impl Read) {
        let mut reader = BufReader::new(stderr);
        let mut line = Vec::new();
        while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|n| n > 0)
        {
            let mut state = lock(&self.state);
            state.log(&line);
            state.read_line(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']));
            line.clear();
        }
        lock(&self.state).stderr_ended = true;
        self.ended.notify_all();
    }

    pub fn log(&self, bytes: &[u8]) {
        lock(&self.state).log(bytes);
    }

    pub fn await_stderr_end(&self, timeout: Duration) {
        drop(self.ended.wait_timeout_while(lock(&self.state), timeout, |it| !it.stderr_ended));
    }

    pub fn mark(&self) -> Mark {
        Mark(lock(&self.state).lines_read)
    }

    /// The provider has lived on after what it printed before `mark`, so that explains no death.
    pub fn survived(&self, mark: Mark) {
        let mut state = lock(&self.state);
        // A Rust program goes on serving while it prints its last trace.
        state.trace.take_if(|trace| trace.first_line <= mark.0 && trace.language != Language::Rust);
        state.last_words.retain(|(number, _)| *number > mark.0);
        if state.lines_read <= mark.0 {
            state.last_entry = None;
        }
    }

    /// The newest trace.
    pub fn trace(&self) -> String {
        lock(&self.state).trace.as_ref().map(|trace| trace.text.clone()).unwrap_or_default()
    }

    pub fn last_words(&self) -> String {
        let state = lock(&self.state);
        let mut lines: Vec<_> = state.last_words.iter().map(|(_, line)| line.clone()).collect();
        lines.extend(state.last_entry.as_deref().map(words_of_entry));
        printable(&lines.join(" "), LAST_WORDS_CHARS)
    }

    /// With all that has been written to stderr so far.
    pub fn take_logs(&self) -> String {
        self.stderr.get().into_iter().for_each(|pipe| pipe.await_reader(LOG_WAIT));
        String::from_utf8_lossy(&std::mem::take(&mut lock(&self.state).logs)).into_owned()
    }

    pub fn take_races(&self) -> Vec<Crash> {
        std::mem::take(&mut lock(&self.state).races)
    }

    pub fn any_race(&self) -> bool {
        lock(&self.state).any_race
    }
}

impl io::Write for &Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.log(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl State {
    fn log(&mut self, bytes: &[u8]) {
        self.logs.extend_from_slice(bytes);
        if self.logs.len() > MAX_LOG_BYTES {
            self.logs.drain(..self.logs.len() - MAX_LOG_BYTES / 2);
        }
    }

    fn read_line(&mut self, line: &str) {
        self.lines_read += 1;
        self.last_entry = None;
        if line.starts_with("{\"") {
            self.read_log_entry(line);
        } else if !self.read_race(line) {
            self.note_words(line);
            self.read_trace(line);
        }
    }

    /// go-plugin tells why it can't serve in an error entry. SDKv2 turns all that Go's `log` prints
    /// without a level into an info entry of no module.
    fn read_log_entry(&mut self, line: &str) {
        if line.starts_with(r#"{"@level":"error""#) {
            self.note_words(&words_of_entry(line));
        } else if line.starts_with(r#"{"@level":"info""#) && !line.contains(r#""@module":"#) {
            self.last_entry = Some(line.to_owned());
        }
    }

    fn note_words(&mut self, line: &str) {
        if line.trim().is_empty() {
            return;
        }
        if self.last_words.len() == LAST_WORDS_LINES {
            self.last_words.remove(0);
        }
        self.last_words.push((self.lines_read, printable(line, LAST_WORDS_CHARS)));
    }

    /// Whether the line belongs to a report of Go's race detector.
    fn read_race(&mut self, line: &str) -> bool {
        if line == "WARNING: DATA RACE" {
            self.open_race = Some(String::new());
            return true;
        }
        let Some(mut report) = self.open_race.take() else { return false };
        let is_cut_short = Language::of_first_line(line).is_some();
        if !is_cut_short && !line.starts_with("=====") && append(&mut report, line) {
            self.open_race = Some(report);
        } else if let Some(race) = crash::parse_race(&report) {
            self.any_race = true;
            if self.races.len() < MAX_RACES {
                self.races.push(race);
            }
        }
        !is_cut_short
    }

    fn read_trace(&mut self, line: &str) {
        if let Some(language) = Language::of_first_line(line) {
            // Go may give several reasons before its first goroutine; the first is the real one.
            let continues = self.trace.as_ref().is_some_and(|trace| {
                (trace.language, language) == (Language::Go, Language::Go)
                    && !trace.has_goroutine
                    && self.lines_read - trace.first_line <= 2
            });
            if !continues {
                let (first_line, text) = (self.lines_read, String::new());
                self.trace = Some(Trace { language, first_line, text, has_goroutine: false });
            }
        }
        if let Some(trace) = &mut self.trace {
            trace.has_goroutine |= line.starts_with("goroutine ");
            append(&mut trace.text, line);
        }
    }
}

fn words_of_entry(line: &str) -> String {
    let entry: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
    let parts = ["@message", "error"].into_iter().filter_map(|key| entry.get(key)?.as_str());
    parts.collect::<Vec<_>>().join(": ")
}

/// Whether there was room.
fn append(text: &mut String, line: &str) -> bool {
    let fits = text.len() < MAX_TRACE_BYTES;
    if fits {
        text.push_str(line);
        text.push('\n');
    }
    fits
}

#[cfg(test)]
mod tests {
    use super::*;

    const PANIC: &str = "panic: real\n\ngoroutine 1 [running]:\nmain.f()\n\t/s/main.go:3 +0x1\n";

    fn read(text: &str) -> Output {
        let output = Output::default();
        output.drain_stderr(text.as_bytes());
        output
    }

    #[test]
    fn a_flood_before_and_after_a_trace_neither_hides_it_nor_fills_memory() {
        let flood = format!("{}\n", "x".repeat(MAX_LOG_BYTES));
        let output = read(&format!("{flood}{PANIC}\n{flood}"));
        assert!(output.trace().starts_with(PANIC));
        assert!(output.trace().len() <= MAX_TRACE_BYTES + MAX_LINE_BYTES as usize + 1);
        assert!(output.take_logs().len() <= MAX_LOG_BYTES);
        assert_eq!(output.take_logs(), "");
    }

    #[test]
    fn the_newest_trace_counts_and_a_survived_one_does_not() {
        let output = read(&format!("{}{PANIC}", PANIC.replace("real", "logged")));
        assert_eq!(output.trace(), PANIC);
        output.survived(output.mark());
        assert_eq!((output.trace(), output.last_words()), (String::new(), String::new()));
    }

    #[test]
    fn race_reports_are_set_apart() {
        let race = "==================\nWARNING: DATA RACE\nWrite at 0x00c0 by goroutine 7:\n  \
                    main.g()\n      /s/main.go:9 +0x4\n\n==================\n";
        let output = read(&format!("{race}{race}{PANIC}"));
        let races = output.take_races();
        assert_eq!(races.len(), 2);
        assert_eq!(races[0].location.as_deref(), Some("main.go:9"));
        assert_eq!(output.trace(), PANIC);
    }

    #[test]
    fn last_words_leave_out_routine_log_entries() {
        let output = read(concat!(
            "{\"@level\":\"error\",\"@message\":\"init\",\"error\":\"no room\"}\n",
            "{\"@level\":\"trace\",\"@message\":\"noise\"}\n",
        ));
        assert_eq!(output.last_words(), "init: no room");
    }
}
