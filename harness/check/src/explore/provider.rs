//! Finds a provider block that configures the provider, when the user gave none.

use super::played::play;
use crate::play::{PlayError, Pool, Provider, Timing};
use crate::scenario::{Action, ProviderBlock, ProviderName, Scenario, Step};
use crate::synth::{Synth, with_credentials};

const MAX_REPAIRS: usize = 12;

/// Tries what the schema requires, and then dummy credentials too. If neither works, gives the
/// first: its error is the one that tells the user what is missing.
pub fn find_provider_block(pool: &Pool<'_>, provider: &Provider, timing: Timing) -> ProviderBlock {
    let schema = &provider.schema.provider.block;
    let name = ProviderName { name: provider.name.clone(), alias: None };
    let mut synth = Synth::new(schema);
    let minimal = synth.minimal();
    let fallback = ProviderBlock { name: name.clone(), body: minimal.to_body(schema) };
    for mut draft in [minimal, with_credentials(&synth)] {
        for _ in 0..MAX_REPAIRS {
            let block = ProviderBlock { name: name.clone(), body: draft.to_body(schema) };
            let scenario = Scenario {
                generated: true,
                providers: vec![block.clone()],
                steps: vec![Step { action: Action::Plan, ..Step::default() }],
                ..Scenario::default()
            };
            match play(pool, &scenario, timing).trace.error {
                None => return block,
                Some(PlayError::Configure { diagnostics, .. })
                    if synth.repair(&mut draft, &diagnostics, &[]) => {}
                Some(_) => break,
            }
        }
    }
    fallback
}
