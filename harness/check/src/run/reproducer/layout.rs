//! The names in a reproducer's folder.

pub(super) const SCENARIO_FILE: &str = "scenario.hcl";
pub(super) const STATE_FILE: &str = "terraform.tfstate";
pub(super) const STEPS_FOLDER: &str = "steps";
