//! Turns a run's sightings into its findings: each is replayed, and gets its reproducer.

use std::collections::BTreeSet;
use std::path::Path;

use super::work::Origin;
use super::{Inputs, Options, RunError, confirm, findings, reproducer, schedule, secrets};
use crate::explore::Sighted;
use crate::model::{Finding, Report};
use crate::play::Stage;

pub struct Replays<'a> {
    pub options: &'a Options,
    pub inputs: &'a Inputs,
    pub stage: &'a Stage,
    /// Replays a scenario, once that is added to it.
    pub command: &'a str,
    /// The real CLI that confirms findings.
    pub cli: Option<&'a Path>,
}

impl Replays<'_> {
    pub fn report(
        &self,
        sightings: Vec<(Origin, Sighted)>,
        report: &mut Report,
    ) -> Result<(), RunError> {
        let Self { options, inputs, stage, command, cli } = *self;
        let crowd = sightings.len();
        let writer =
            reproducer::Writer { out: &options.out, inputs: &inputs.folders, command, stage };
        let finished = schedule::map(stage, options.jobs, sightings, |pool, (_, sighted)| {
            let confirmed = confirm::replay(pool, stage, sighted, crowd)?;
            let mut finding = findings::describe(&confirmed, &inputs.settings);
            let written = writer.write(pool, &confirmed, &mut finding);
            let tried = cli.filter(|_| !confirmed.flaky).map_or(Ok(()), |cli| {
                reproducer::confirm(pool, stage, cli, &confirmed.sighted, &mut finding)
            });
            let redactor = &confirmed.sighted.redactor;
            secrets::texts_of(&mut finding).for_each(|text| *text = redactor.conceal(text));
            Some((finding, (written, tried)))
        })?;
        let (found, (written, tried)): (Vec<_>, (Vec<_>, Vec<_>)) =
            finished.into_iter().flatten().unzip();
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
}
