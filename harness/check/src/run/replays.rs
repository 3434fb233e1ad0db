//! Turns a run's candidates into its findings: each is replayed, and gets its reproducer.

use std::collections::BTreeSet;
use std::path::Path;

use super::batch::Batch;
use super::confirm::{self, Confirmed};
use super::error::RunError;
use super::inputs::Inputs;
use super::options::Options;
use super::{findings, reproducer, schedule, secrets};
use crate::explore::{Candidate, Witness};
use crate::judge::{Retrial, reported_level};
use crate::model::{Finding, OtherLine, Report};
use crate::play::{Pool, Stage};

pub struct Replays<'a> {
    pub options: &'a Options,
    pub inputs: &'a Inputs,
    pub stage: &'a Stage,
    /// Replays a scenario, once that is added to it.
    pub command: &'a str,
    /// The real CLI that confirms findings.
    pub cli: Option<&'a Path>,
}

struct Finished {
    finding: Finding,
    /// Whether its reproducer could be written.
    written: std::io::Result<()>,
    /// Whether the real CLI could be run.
    tried: Result<(), RunError>,
}

impl Replays<'_> {
    pub fn report(
        &self,
        candidates: Vec<(Batch, Candidate)>,
        report: &mut Report,
    ) -> Result<(), RunError> {
        let Self { options, stage, .. } = *self;
        let crowd = candidates.len();
        let finished = schedule::map(stage, options.jobs, candidates, |pool, (_, candidate)| {
            self.finish_with_reserves(pool, candidate, crowd)
        })?;
        let (found, (written, tried)): (Vec<_>, (Vec<_>, Vec<_>)) =
            finished.into_iter().flatten().map(|it| (it.finding, (it.written, it.tried))).unzip();
        // Errors whose words change turn out to have one id.
        let mut ids = BTreeSet::new();
        report.findings.extend(found.into_iter().filter(|it: &Finding| ids.insert(it.id.clone())));
        // The verdict doesn't depend on a reproducer, so a read-only folder is no error.
        if let Some(error) = written.into_iter().find_map(Result::err) {
            let out = options.out.display();
            let note = format!(
                "Reproducers could not be written to {out}: {error}. `--out` names another folder."
            );
            report.notes.push(note);
        }
        tried.into_iter().collect()
    }

    fn writer(&self) -> reproducer::Writer<'_> {
        let Self { options, inputs, stage, command, .. } = *self;
        reproducer::Writer { out: &options.out, inputs: &inputs.folders, command, stage }
    }

    /// What was seen only by chance must not hide what always shows.
    fn finish_with_reserves(
        &self,
        pool: &Pool<'_>,
        mut first: Candidate,
        crowd: usize,
    ) -> Vec<Finished> {
        let (reserves, mut all) = (std::mem::take(&mut first.reserves), Vec::<Finished>::new());
        for candidate in std::iter::once(first).chain(reserves.into_values()) {
            if all.iter().all(|it| it.finding.flaky) {
                let finished = self.finish(pool, candidate, crowd);
                all.extend(finished.filter(|it| all.is_empty() || !it.finding.flaky));
            }
        }
        all
    }

    fn finish(&self, pool: &Pool<'_>, candidate: Candidate, crowd: usize) -> Option<Finished> {
        let Candidate { witness, other_lines, mut occurrences, .. } = candidate;
        let mut witnesses = std::iter::once(witness).chain(other_lines);
        // A provider that was taken to sleep for ever may have woken in time.
        let confirmed = witnesses.find_map(|witness| {
            let location = witness.observation.location().cloned();
            let confirmed = confirm::replay(pool, self.stage, witness, crowd);
            occurrences.retain(|it| confirmed.is_some() || it.location != location);
            confirmed
        })?;
        let Confirmed { witness, flaky, doubts } = &confirmed;
        let mut finding = findings::describe(&confirmed, occurrences);
        finding.details.splice(..0, doubts.iter().map(ToString::to_string));
        let written = self.writer().write(pool, &confirmed, &finding.id.clone(), &mut finding);
        let others = witnesses.filter_map(|it| self.other_line(pool, it, crowd));
        finding.other_lines =
            others.filter(|it| Some(&it.location) != finding.location.as_ref()).collect();
        let tried = self.cli.filter(|_| !flaky).map_or(Ok(()), |cli| {
            reproducer::confirm(pool, self.stage, cli, witness, &mut finding)
        });
        let chosen =
            findings::configured_level(&self.inputs.settings, witness.observation.violation.rule);
        let retrial = Retrial {
            is_flaky: *flaky,
            is_refuted: finding.confirmed == Some(false),
            rests_on_our_doing: !doubts.is_empty(),
        };
        finding.level = reported_level(finding.level, chosen.flatten(), retrial);
        secrets::texts_of(&mut finding).for_each(|text| *text = witness.redactor.conceal(text));
        Some(Finished { finding, written, tried })
    }

    fn other_line(&self, pool: &Pool<'_>, witness: Witness, crowd: usize) -> Option<OtherLine> {
        let confirmed = confirm::replay(pool, self.stage, witness, crowd).filter(|it| !it.flaky)?;
        let mut finding = findings::describe(&confirmed, BTreeSet::new());
        let location = finding.location.clone()?;
        let folder = format!("{}-line{}", finding.id, location.rsplit(':').next()?);
        // If this fails, so has the finding's own, and that is reported.
        self.writer().write(pool, &confirmed, &folder, &mut finding).ok()?;
        Some(OtherLine { location, reproducer: finding.reproducer, replay: finding.replay })
    }
}
