//! `--confirm-with`: plays a reproducer with the real CLI.

use std::path::Path;

use super::kit;
use super::luggage::Luggage;
use crate::explore::Witness;
use crate::model::Finding;
use crate::play::{Pool, Stage, starting_state};
use crate::run::error::RunError;
use crate::run::real_core::Trial;
use crate::run::steps;

/// Has the real CLI play the finding, with the user's own values. None of them leaves the sandbox.
pub fn confirm(
    pool: &Pool<'_>,
    stage: &Stage,
    cli: &Path,
    witness: &Witness,
    finding: &mut Finding,
) -> Result<(), RunError> {
    let (mut scenario, mut shared) = (witness.up_to_finding(), kit::shared_blocks(stage, witness));
    let state = starting_state(pool, &scenario, None);
    let Luggage { mut files, mut named, .. } =
        Luggage::pack(stage, &mut scenario, &mut shared, &witness.files);
    files.append(&mut named);
    let Some(steps) = steps::of(&scenario, finding.reach, stage, &shared) else { return Ok(()) };
    let logs_in = stage.api.logs_in(&scenario).unwrap_or(stage.api.made_up_block_logs_in);
    let trial = Trial {
        stage,
        cli,
        logs_in,
        api: scenario.api.as_ref(),
        steps: &steps,
        state: state.as_deref(),
        files: &files,
    };
    finding.confirmed =
        trial.confirms(finding).map_err(|error| RunError::io("run", cli, &error))?;
    Ok(())
}
