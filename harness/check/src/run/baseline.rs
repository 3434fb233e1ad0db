//! Holds a report against the baseline.

use std::collections::BTreeSet;

use super::error::RunError;
use super::findings;
use super::options::BaselineFile;
use crate::contract::{Rule, Violation};
use crate::gate::{Baseline, Drop};
use crate::judge::rank_findings;
use crate::model::{Cases, Finding, Report, Standing};

const MOST_IDS_NAMED: usize = 10;

pub struct Gate {
    baseline: Baseline,
    file: BaselineFile,
}

impl Gate {
    pub fn open(file: &BaselineFile) -> Result<Self, RunError> {
        let baseline = Baseline::open(&file.path, file.update, builtin_scenarios::VERSION)?;
        Ok(Self { baseline, file: file.clone() })
    }

    /// An incomplete run is compared, but neither accepted nor blamed for what it did not reach.
    pub fn apply(mut self, report: &mut Report, cases: &Cases) -> Result<(), RunError> {
        report.findings.retain(|finding| finding.rule != Rule::CoverageDropped.id());
        report.fixed.clear();
        let is_complete = report.incomplete.is_none();
        if self.file.update && is_complete {
            self.baseline.update(report, cases)?;
            report.notes.push(format!("The baseline {} was written.", self.file.path.display()));
            report.notes.extend(note_on_unproven(self.baseline.unproven(report, cases)));
            report.notes.extend(note_on_former(self.baseline.former_ids(report)));
        }
        self.baseline.judge(report);
        if self.file.update || !is_complete {
            rank_findings(&mut report.findings);
            return Ok(());
        }
        // Another shard may show what this one no longer does.
        if report.shard.is_none() {
            self.list_fixed(report, cases);
        }
        let drops = self.baseline.drops(report);
        report.findings.extend(drops.into_iter().map(|it| finding_of(it, &self.file)));
        rank_findings(&mut report.findings);
        if self.baseline.is_of_older_suite() && report.failures().next().is_some() {
            report.notes.push(format!(
                "This provider-check is newer than the one that wrote {}, and may find what that \
                 one missed. Review what is new, and accept it with `--update-baseline`.",
                self.file.path.display()
            ));
        }
        Ok(())
    }

    fn list_fixed(&self, report: &mut Report, cases: &Cases) {
        let fixed = self.baseline.fixed(report, cases);
        if fixed.iter().any(|it| !it.is_presumed) {
            report.notes.push(
                "`--update-baseline` takes out the entries whose cases no longer show them."
                    .to_owned(),
            );
        }
        let presumed = fixed.iter().filter(|it| it.is_presumed).map(|it| it.entry.id.clone());
        report.notes.extend(note_on_presumed(presumed.collect()));
        report.fixed = fixed.into_iter().map(|it| it.entry).collect();
    }
}

fn note_on_presumed(ids: BTreeSet<String>) -> Option<String> {
    Some(format!(
        "These entries name no case, and may not have been played if a run with other flags found \
         them: {}. An update keeps them; delete those that you know to be fixed.",
        named(ids)?
    ))
}

fn note_on_unproven(ids: BTreeSet<String>) -> Option<String> {
    Some(format!(
        "It keeps the entries that did not show and are flaky or may not have been played: {}. \
         Delete those that you know to be fixed.",
        named(ids)?
    ))
}

fn note_on_former(ids: BTreeSet<String>) -> Option<String> {
    Some(format!(
        "It keeps the entries that accept every error in their place, since this run may not have \
         played all of those: {}. Delete them once you have updated with each set of flags that \
         you use.",
        named(ids)?
    ))
}

/// Gives nothing if there are none.
fn named(ids: BTreeSet<String>) -> Option<String> {
    let ids = Vec::from_iter(ids);
    let first = ids.chunks(MOST_IDS_NAMED).next()?.join(", ");
    Some(match ids.len().saturating_sub(MOST_IDS_NAMED) {
        0 => first,
        more => format!("{first} and {more} more"),
    })
}

fn finding_of(Drop { subject, was, now, handicap }: Drop, file: &BaselineFile) -> Finding {
    let fate = match &now {
        Some(now) => format!("now only `{}`", now.reached.name()),
        None if handicap.is_some() => "was not played in this run".to_owned(),
        None => "is now gone or can't be played".to_owned(),
    };
    let message = format!("reached `{}` in the baseline, and {fate}", was.name());
    let advice = handicap.map(|handicap| {
        format!("This run {handicap}, so an update keeps the type's row; edit it to accept less.")
    });
    let details = now.and_then(|now| now.blocked_by).into_iter().chain(advice).collect();
    let violation = Violation { details, ..Violation::new(Rule::CoverageDropped, message) };
    Finding {
        standing: Some(Standing::New),
        source: Some(format!("{}:1", file.path.display())),
        ..findings::without_scenario(&subject, violation, None)
    }
}
