//! Go's panics, fatal errors, goroutine dumps and race reports.

use super::go_source::{self, Origin, Site};
use super::{Crash, EXCERPT_INNER_FRAMES, Frame, MAX_FRAMES, stuck, wrappers};

/// Where a call was when its process was told to dump its goroutines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stuck {
    pub at: Crash,
    /// The goroutine was at work, not waiting.
    pub running: bool,
}

pub fn starts_trace(line: &str) -> bool {
    let is_signal = |(name, _): (&str, &str)| {
        name.starts_with("SIG") && name.len() <= 9 && name.bytes().all(|b| b.is_ascii_uppercase())
    };
    line.starts_with("panic: ")
        || line.starts_with("fatal error: ")
        || line.starts_with("runtime/cgo: ")
        || line.split_once(": ").is_some_and(is_signal)
}

pub fn parse(lines: &[&str]) -> Option<Crash> {
    // After a re-panic the first message is the original one.
    let first = lines.first()?;
    let message = first.rsplit_once(" [recovered").map_or(*first, |(message, _)| message);
    let mut sites = goroutines(lines).next().map(|(_, sites)| sites).unwrap_or_default();
    // Whatever stands above the last `panic` is a deferred handler that panicked again.
    if let Some(last) = sites.iter().rposition(|site| site.function == "panic") {
        sites.drain(..=last);
    }
    Some(crash(message, &sites))
}

/// One report of the race detector.
pub fn parse_race(text: &str) -> Option<Crash> {
    let lines: Vec<&str> = text.lines().collect();
    let is_access = |line: &&str| line.contains(" at 0x") && line.contains(" by ");
    let accesses = lines
        .split(|line| line.trim().is_empty())
        .filter(|paragraph| paragraph.iter().any(is_access))
        .take(2)
        .map(|paragraph| crash("data race", &sites(paragraph)));
    // Which access comes first is chance, so the choice goes by name.
    let mut accesses: Vec<Crash> = accesses.collect();
    accesses.sort_by_key(|it| (it.location.is_none(), it.function.clone(), it.location.clone()));
    let mut accesses = accesses.into_iter();
    let mut race = accesses.next()?;
    if let Some(other) = accesses.next() {
        race.excerpt.push("races with:".to_owned());
        race.excerpt.extend(other.excerpt);
    }
    Some(race)
}

/// The goroutine that serves `method`, in the dump that Go prints on SIGQUIT.
pub fn parse_stuck(text: &str, method: &str) -> Option<Stuck> {
    let lines: Vec<&str> = text.lines().collect();
    let handler = format!("._Provider_{method}_Handler");
    let (state, sites) = goroutines(&lines)
        .find(|(_, sites)| sites.iter().any(|site| site.function.ends_with(&handler)))?;
    let running = matches!(state, "running" | "runnable");
    let at = if running { crash("still running", &sites) } else { waiting(state, &sites) };
    Some(Stuck { at, running })
}

fn waiting(state: &str, sites: &[Site]) -> Crash {
    let message = format!("waiting in {state}");
    let frames: Vec<Frame> = go_source::frames(sites).into_iter().map(|(_, frame)| frame).collect();
    let Some(blame) = stuck::blame(state, sites, &frames) else { return crash(&message, sites) };
    // The line that makes the request has to change too, however deep it lies.
    let is_cut_off = blame.requester + EXCERPT_INNER_FRAMES < blame.culprit;
    let request = frames.get(blame.requester).filter(|_| is_cut_off).map(Frame::line_of_excerpt);
    let at = Crash::new(&message, frames, Some(blame.culprit));
    Crash { habit: blame.habit, excerpt: request.into_iter().chain(at.excerpt).collect(), ..at }
}

fn crash(message: &str, sites: &[Site]) -> Crash {
    let (origins, frames): (Vec<_>, Vec<_>) = go_source::frames(sites).into_iter().unzip();
    let deliberate = message.starts_with("panic: ")
        && !["runtime error: ", "interface conversion: "].iter().any(|it| message.contains(it));
    let overflowed = message == "fatal error: stack overflow";
    let culprit = overflowed
        .then(|| wrappers::recursion_culprit(&frames))
        .flatten()
        .or_else(|| wrappers::own_culprit(&frames, deliberate))
        .or_else(|| origins.iter().position(|origin| *origin != Origin::Runtime));
    Crash::new(message, frames, culprit)
}

/// Each goroutine's state and frames. Number 0 is the scheduler's own stack.
fn goroutines<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = (&'a str, Vec<Site<'a>>)> {
    lines.iter().enumerate().filter_map(|(number, line)| {
        let header = line.strip_prefix("goroutine ").filter(|rest| !rest.starts_with("0 "))?;
        let state = header.split_once('[')?.1.split([',', ']']).next()?;
        let rest = lines.get(number + 1..)?;
        let end = rest.iter().position(|line| line.is_empty() || line.starts_with("goroutine "));
        Some((state, sites(rest.get(..end.unwrap_or(rest.len()))?)))
    })
}

/// A frame is a line with a call, and below it an indented one with `file:line`.
fn sites<'a>(lines: &[&'a str]) -> Vec<Site<'a>> {
    let pairs = lines.iter().zip(lines.iter().skip(1));
    pairs.filter_map(|(call, place)| site(call.trim(), place)).take(MAX_FRAMES).collect()
}

fn site<'a>(call: &'a str, place: &'a str) -> Option<Site<'a>> {
    let (function, arguments) = match call.strip_prefix("created by ") {
        Some(creator) => (creator.split(' ').next()?, ""),
        None => call.strip_suffix(')')?.rsplit_once('(')?,
    };
    let place = place.strip_prefix(['\t', ' '])?.trim();
    let place = place.split(" +0x").next()?.split(" fp=").next()?;
    // The compiler's wrappers around methods show only in race reports, and say nothing.
    let (file, line) = place.rsplit_once(':').filter(|(file, _)| *file != "<autogenerated>")?;
    Some(Site { function, arguments, file, line: line.parse().ok()? })
}
