//! Workflow commands that GitHub Actions shows beside the provider's source.

use super::finding::{place, source_line};
use super::group::Fault;
use super::{ranking, text};
use crate::judge::Group;
use crate::model::Report;

/// GitHub shows no more than this many of each level for a step.
const MOST: usize = 10;
const MOST_FURTHER_FAULTS: usize = 5;

pub fn render_annotations(report: &Report) -> String {
    let groups = ranking::to_fix(&report.findings);
    let of_level = |fails: bool| {
        let all = groups.iter().filter(move |group| report.fails(group.lead) == fails);
        all.take(MOST).map(move |group| command(group, fails))
    };
    let shown = Vec::from_iter(of_level(true).chain(of_level(false)));
    match groups.len() - shown.len() {
        0 => shown.concat(),
        more => {
            shown.concat()
                + &format!("::notice::The reports have {} more to fix.\n", text::number(more))
        }
    }
}

fn data(words: &str) -> String {
    text::line_within(words, 1000).replace('%', "%25")
}

fn property(words: &str) -> String {
    data(words).replace(':', "%3A").replace(',', "%2C")
}

/// What the group has beyond its lead.
fn spread(group: &Group<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    if group.places > 1 {
        lines.push(format!("It shows in {}.", ranking::whereabouts(group)));
    }
    let mut faults = group.findings().filter(|it| !it.is_known()).flat_map(Fault::all_of).skip(1);
    for fault in faults.by_ref().take(MOST_FURTHER_FAULTS) {
        lines.push(format!("Also {}", fault.heading()));
        lines.extend(fault.way_to_replay());
    }
    match faults.count() {
        0 => {}
        rest => lines.push(format!("The JSON and HTML reports have {} more.", text::number(rest))),
    }
    lines
}

fn command(group: &Group<'_>, fails: bool) -> String {
    let finding = group.lead;
    let at =
        source_line(finding).map(|(file, line)| format!("file={},line={line},", property(file)));
    let lines = [place(finding), finding.message.clone()].into_iter();
    let lines = lines.chain(finding.replay.clone()).chain(spread(group));
    format!(
        "::{} {}title={}::{}\n",
        if fails { "error" } else { "warning" },
        at.unwrap_or_default(),
        property(&finding.rule),
        lines.map(|line| data(&line)).collect::<Vec<_>>().join("%0A"),
    )
}
