//! Turns a run's sightings into its findings: each is replayed, and gets its reproducer.

use std::path::Path;

use super::work::Origin;
use super::{Inputs, Options, RunError, confirm, findings, reproducer, schedule};
use crate::explore::Sighted;
use crate::model::Report;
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
        let writer = reproducer::Writer { out: &options.out, command, stage, cli };
        let finished = schedule::map(stage, options.jobs, sightings, |pool, (_, sighted)| {
            let confirmed = confirm::replay(pool, stage, sighted, crowd)?;
            let mut finding = findings::describe(&confirmed, &inputs.settings);
            let written = writer.write(pool, &confirmed, &mut finding);
            Some((finding, written))
        })?;
        let (found, written): (Vec<_>, Vec<_>) = finished.into_iter().flatten().unzip();
        report.findings.extend(found);
        written.into_iter().collect()
    }
}
