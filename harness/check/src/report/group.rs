//! One group: its lead finding as a compiler would put it, and the others in short.

use annotate_snippets::Message;

use super::finding::{self, LONGEST_COMMAND, first_address, note};
use super::{Palette, text};
use crate::judge::Group;
use crate::model::{Finding, Level};

/// How many further faults are listed where each has a line of source, and where none has.
const MOST_WITH_SOURCE: usize = 12;
const MOST_WITHOUT_SOURCE: usize = 4;

/// What has a reproducer of its own: a finding, or its panic at another line.
pub struct Fault<'a> {
    pub finding: &'a Finding,
    pub location: Option<&'a str>,
    pub reproducer: Option<&'a str>,
    pub replay: Option<&'a str>,
}

impl<'a> Fault<'a> {
    /// The finding's own comes first.
    pub fn all_of(finding: &'a Finding) -> impl Iterator<Item = Self> {
        let own = (finding.location.as_deref(), &finding.reproducer, &finding.replay);
        let others = finding.other_lines.iter();
        let others = others.map(|it| (Some(it.location.as_str()), &it.reproducer, &it.replay));
        [own].into_iter().chain(others).map(move |(location, reproducer, replay)| Self {
            finding,
            location,
            reproducer: reproducer.as_deref(),
            replay: replay.as_deref(),
        })
    }

    /// As in `3f9a1c0e example_bucket.size (bucket.go:136)`. It is not yet safe to show.
    pub fn heading(&self) -> String {
        let Self { finding, location, .. } = self;
        let known = if finding.is_known() { ", in the baseline" } else { "" };
        match location {
            // The address is that of the finding's own line.
            Some(line) if *location != finding.location.as_deref() => {
                format!("{} at {line}{known}", finding.id)
            }
            Some(line) => format!("{} {} at {line}{known}", finding.id, first_address(finding)),
            None => format!("{} {}{known}", finding.id, first_address(finding)),
        }
    }

    pub fn way_to_replay(&self) -> Option<String> {
        let command = self.replay.map(|command| format!("replay: {command}"));
        command.or(self.reproducer.map(|folder| format!("reproducer: {folder}")))
    }
}

/// For the terminal, where a warning gets less room.
pub fn by_level(group: &Group<'_>, palette: Palette) -> String {
    match group.lead.level {
        Level::Error => in_full(group, palette),
        Level::Warning => finding::in_brief(group.lead, first_others(group), palette),
    }
}

pub fn in_full(group: &Group<'_>, palette: Palette) -> String {
    finding::in_full(group.lead, first_others(group), palette)
}

/// Names every finding, also those in the baseline.
pub fn uncut(group: &Group<'_>) -> String {
    let faults = group.others.iter().flat_map(|it| Fault::all_of(it));
    let lines = faults.flat_map(|fault| describe(&fault, group.lead)).collect();
    finding::in_full(group.lead, notes(group, lines), Palette::Plain)
}

fn first_others(group: &Group<'_>) -> Vec<Message<'static>> {
    let (known, open): (Vec<&Finding>, Vec<_>) = group.others.iter().partition(|it| it.is_known());
    let most = if group.lead.location.is_some() { MOST_WITH_SOURCE } else { MOST_WITHOUT_SOURCE };
    let mut faults = open.into_iter().flat_map(Fault::all_of);
    let mut lines: Vec<_> =
        faults.by_ref().take(most).flat_map(|fault| describe(&fault, group.lead)).collect();
    match faults.count() {
        0 => {}
        rest => lines.push(format!(
            "... and {} more; --report html=FILE or json=FILE has each with its reproducer",
            text::number(rest)
        )),
    }
    if !known.is_empty() {
        lines.push(format!("{} in the baseline", text::count(known.len(), "finding")));
    }
    notes(group, lines)
}

fn notes(group: &Group<'_>, others: Vec<String>) -> Vec<Message<'static>> {
    if group.others.is_empty() {
        return Vec::new();
    }
    let findings = text::count(group.others.len() + 1, "finding");
    let cause = group.lead.cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
    vec![
        note("group", text::prose(&format!("{}, {findings} with one cause{cause}", group.id))),
        note("the others", others.join("\n")),
    ]
}

/// Leaves out what the lead has said already.
fn describe(fault: &Fault<'_>, lead: &Finding) -> Vec<String> {
    let it = fault.finding;
    let is_alike = (it.level, &it.rule, &it.message) == (lead.level, &lead.rule, &lead.message);
    let what =
        (!is_alike).then(|| text::line(&format!("  {}: {}", finding::label(it), it.message)));
    let replay = fault.way_to_replay();
    let replay = replay.map(|way| text::line_within(&format!("  {way}"), LONGEST_COMMAND));
    [Some(text::line(&fault.heading())), what, replay].into_iter().flatten().collect()
}
