//! Holds a report against the baseline.

use std::path::PathBuf;

use super::{RunError, findings};
use crate::contract::{Rule, Violation};
use crate::gate::Baseline;
use crate::model::{Level, Report, Standing, Subject};

#[derive(Clone, Debug)]
pub struct BaselineFile {
    pub path: PathBuf,
    pub update: bool,
}

pub struct Gate {
    baseline: Baseline,
    file: BaselineFile,
}

impl BaselineFile {
    pub fn open(&self) -> Result<Gate, RunError> {
        let baseline = Baseline::open(&self.path, self.update, builtin_scenarios::VERSION)?;
        Ok(Gate { baseline, file: self.clone() })
    }
}

impl Gate {
    /// An incomplete run is compared, but neither accepted nor blamed for what it did not reach.
    pub fn apply(mut self, report: &mut Report) -> Result<(), RunError> {
        report.findings.retain(|finding| finding.rule != Rule::CoverageDropped.id());
        if self.file.update && report.incomplete.is_none() {
            self.baseline.update(report)?;
            report.notes.push(format!("The baseline {} was written.", self.file.path.display()));
        }
        let drops = self.baseline.judge(report);
        if report.incomplete.is_some() {
            report.fixed.clear();
            return Ok(());
        }
        for drop in drops {
            let (was, now) = (drop.was.name(), drop.now.reached.name());
            let message = format!("reached `{was}` in the baseline, and now only `{now}`");
            let details = drop.now.blocked_by.into_iter().collect();
            let violation = Violation { details, ..Violation::new(Rule::CoverageDropped, message) };
            let subject = Subject::new(drop.now.kind, drop.now.type_name.as_str());
            let mut finding = findings::without_scenario(&subject, violation, None);
            finding.level = drop.level;
            finding.standing =
                Some(if drop.level == Level::Error { Standing::New } else { Standing::Excused });
            report.findings.push(finding);
        }
        report.sort_findings();
        Ok(())
    }
}
