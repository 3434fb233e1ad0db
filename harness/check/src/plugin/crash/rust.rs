//! Rust's panics, stack overflows and failed allocations.

use super::{Crash, Frame, MAX_FRAMES, file_name, split_location, within_repository, wrappers};

/// For binaries without line tables, where only a name tells whose a frame is.
const FOREIGN_CRATES: &str = "alloc core futures_core futures_util h2 hyper hyper_util prost serde \
    serde_json std tf_provider tokio tonic tower";

pub fn starts_trace(line: &str) -> bool {
    // An abort while unwinding is announced as a second panic, which hides the first.
    let is_sequel = line.contains("library/core/src/panicking.rs");
    let is_panic = line.contains(" panicked at ") && !is_sequel;
    (line.starts_with("thread '") && (is_panic || line.ends_with("has overflowed its stack")))
        || (line.starts_with("memory allocation of ") && line.ends_with(" failed"))
}

pub fn parse(lines: &[&str]) -> Option<Crash> {
    let first = lines.first()?;
    let Some((_, rest)) = first.split_once(" panicked at ") else {
        let overflowed = first.starts_with("thread '");
        return Some(Crash::untraced(if overflowed {
            "fatal error: stack overflow"
        } else {
            first
        }));
    };
    // Before Rust 1.73 the message stood in quotes on the first line.
    let (message, place) = match rest.strip_prefix('\'').and_then(|rest| rest.rsplit_once("', ")) {
        Some(parts) => parts,
        None => (lines.get(1).copied().unwrap_or_default(), rest.trim_end_matches(':')),
    };
    let mut frames = backtrace(lines);
    let site = frame("", place);
    match frames.iter_mut().find(|frame| frame.own) {
        Some(top) if site.own && top.location.is_empty() => top.location = site.location,
        Some(_) => {}
        None => frames.insert(0, site),
    }
    let culprit = wrappers::own_culprit(&frames, false).unwrap_or(0);
    Some(Crash::new(&format!("panic: {message}"), frames, Some(culprit)))
}

fn backtrace(lines: &[&str]) -> Vec<Frame> {
    let mut rest = lines
        .iter()
        .skip_while(|line| **line != "stack backtrace:")
        .skip(1)
        .take_while(|line| line.starts_with(' '))
        .map(|line| line.trim())
        .peekable();
    let mut frames = Vec::new();
    while let Some(line) = rest.next().filter(|_| frames.len() < MAX_FRAMES) {
        let place = rest.next_if(|next| next.starts_with("at ")).and_then(|next| next.get(3..));
        if let Some((_, function)) = line.split_once(": ").filter(|(_, it)| *it != "<unknown>") {
            frames.push(frame(function, place.unwrap_or_default()));
        }
    }
    frames
}

/// `place` is `file:line:column`, or empty.
fn frame(function: &str, place: &str) -> Frame {
    let location = split_location(place).0;
    if location.is_empty() {
        let root = function.trim_start_matches(['<', '&']).split_once("::").map(|(root, _)| root);
        let is_own = |root: &str| {
            !root.starts_with('_')
                && !root.contains(' ')
                && !FOREIGN_CRATES.split(' ').any(|name| name == root)
        };
        return Frame::new(function, "", root.is_some_and(is_own));
    }
    let below = |marker: &str| Some(location.split_once(marker)?.1.split_once('/')?.1);
    let foreign = below("/registry/src/")
        .or_else(|| below("/git/checkouts/"))
        .or_else(|| below("/rustc/"))
        .or_else(|| below("/rustlib/src/"))
        .or_else(|| location.starts_with("library/").then_some(location));
    let relative = match foreign {
        Some(relative) => relative,
        None if location.starts_with('/') => within_repository(location)
            .or_else(|| location.get(location.rfind("/src/")? + 1..))
            .unwrap_or_else(|| file_name(location)),
        None => location.trim_start_matches("./"),
    };
    Frame::new(function, relative, foreign.is_none())
}
