//! Python's tracebacks.

use super::{Crash, Frame, MAX_FRAMES, file_name, within_repository, wrappers};

const SDK_PACKAGES: &[&str] = &["google", "grpc", "msgpack", "pyvider", "tf"];

pub fn starts_trace(line: &str) -> bool {
    line == "Traceback (most recent call last):"
}

pub fn parse(lines: &[&str]) -> Option<Crash> {
    let body = lines.get(1..)?;
    let end = body.iter().position(|line| !line.starts_with(' ')).unwrap_or(body.len());
    let message = body.get(end).copied().unwrap_or("an uncaught exception");
    let sites: Vec<_> =
        body.get(..end)?.iter().rev().filter_map(|line| site(line)).take(MAX_FRAMES).collect();
    // A provider that was installed with pip lies among its dependencies, and below them on the stack.
    let is_loose = |file: &str| installed(file).is_none() && !is_standard(file);
    let mut packages = sites.iter().filter_map(|(file, ..)| installed(file)?.split('/').next());
    let own_package = packages.rfind(|package| !SDK_PACKAGES.contains(package));
    let runs_loose =
        sites.iter().any(|(file, _, function)| is_loose(file) && *function != "<module>");
    let frames: Vec<Frame> = sites
        .iter()
        .map(|(file, line, function)| {
            let (relative, own) = match installed(file) {
                Some(relative) => {
                    (relative, !runs_loose && relative.split('/').next() == own_package)
                }
                None if is_standard(file) => (file_name(file), false),
                None if !file.starts_with('/') => (*file, true),
                None => (within_repository(file).unwrap_or_else(|| file_name(file)), true),
            };
            Frame::new(function, &format!("{relative}:{line}"), own)
        })
        .collect();
    let culprit = message
        .starts_with("RecursionError")
        .then(|| wrappers::recursion_culprit(&frames))
        .flatten()
        .or_else(|| wrappers::own_culprit(&frames, false));
    Some(Crash::new(message, frames, Some(culprit.unwrap_or(0))))
}

/// The file, line and function of `  File "x.py", line 3, in f`.
fn site(line: &str) -> Option<(&str, &str, &str)> {
    let (file, rest) = line.strip_prefix("  File \"")?.split_once("\", line ")?;
    let (number, function) = rest.split_once(", in ").unwrap_or((rest, "<module>"));
    Some((file, number, function))
}

fn installed(file: &str) -> Option<&str> {
    let parts = file.rsplit_once("/site-packages/").or_else(|| file.rsplit_once("/dist-packages/"));
    parts.map(|(_, relative)| relative)
}

fn is_standard(file: &str) -> bool {
    file.starts_with('<') || file.contains("/lib/python") || file.contains("/lib64/python")
}
