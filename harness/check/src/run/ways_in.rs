//! Finds what each provider needs to get going, beyond what the user gave.

use super::error::RunError;
use super::inputs::Inputs;
use crate::explore::{Aim, find_way_in, provider_settings};
use crate::model::Report;
use crate::play::{Stage, Unconfigured};
use crate::scenario::{ProviderBlock, Scenario};

pub fn find(stage: &mut Stage, inputs: &Inputs, report: &mut Report) -> Result<(), RunError> {
    let generates = !inputs.templates.is_empty() || !inputs.examples.files.is_empty();
    let has_aids = !inputs.settings.env.is_empty() || inputs.settings.api.is_some();
    for index in 0..stage.providers.len() {
        let logs_in = |scenario: &Scenario| stage.api.logs_in(scenario) == Some(true);
        let (plain, others): (Vec<_>, Vec<_>) = (inputs.scenarios.iter())
            .filter(|scenario| logs_in(scenario) || lacks_block(stage, index, scenario))
            .partition(|scenario| stage.is_plain(scenario));
        let (mut goes_far, mut made_up) = (generates || !others.is_empty(), String::new());
        if !plain.is_empty() {
            let found = find_way_in(stage, index, Aim::Plain, &[])?;
            let is_enough = found.failure.is_none() && found.way_in.env.is_empty();
            made_up = found.way_in.to_settings();
            stage.plain_blocks.extend(found.way_in.block.filter(|_| is_enough));
            goes_far |= !is_enough;
        }
        if goes_far {
            let aim = if has_aids { Aim::FarFromSettings } else { Aim::Far };
            let examples = provider_settings(stage, index, &inputs.examples.providers);
            let found = find_way_in(stage, index, aim, &examples)?;
            made_up = found.way_in.to_settings();
            if let Some((reason, tries)) = found.failure {
                let why = Unconfigured { reason, tries, made_up };
                stage.unconfigured = stage.unconfigured.take().or((index == 0).then_some(why));
                continue;
            }
        }
        if !made_up.is_empty() {
            report.made_up_settings.get_or_insert_default().push_str(&made_up);
        }
    }
    Ok(())
}

fn lacks_block(stage: &Stage, provider: usize, scenario: &Scenario) -> bool {
    let provider = &stage.providers[provider];
    let is_written = |block: &ProviderBlock| {
        block.name.alias.is_none()
            && provider.answers_to(&block.name.name)
            && !block.body.is_empty()
    };
    stage.default_block(provider).is_none() && !scenario.providers.iter().any(is_written)
}
