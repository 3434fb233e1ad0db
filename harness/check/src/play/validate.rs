//! The validate phase.

use std::collections::BTreeMap;

use cty::Value;

use super::error::Flow;
use super::phase::{Moment, Phase};
use super::player::Player;
use super::{configure, other_kinds, processes, terraform_data, walk};
use crate::model::Kind;
use crate::scenario::{Address, Config};

pub(super) fn validate(player: &Player<'_>, config: &Config) -> Flow<BTreeMap<Address, Value>> {
    let phase = Phase::new(player, config, Moment::Validate);
    let walked = walk::walk(&phase, &|node, slot| {
        let declaration = node.declaration;
        let config = slot.config_of(declaration)?;
        if terraform_data::is(&declaration.address.subject) {
            return Ok(config);
        }
        if player.terms.validates_first {
            configure::validate_provider_of(&phase, declaration)?;
        }
        match declaration.address.subject.kind {
            Kind::List => _ = other_kinds::validate_list(&phase, declaration, slot, &config)?,
            _ => {
                _ = configure::caller_for(&phase, declaration)?
                    .validate(phase.block_of(declaration)?, &config)?
            }
        }
        Ok(config)
    });
    walked.and_then(|()| configure::validate_provider_blocks(&phase))?;
    processes::end_phase(player);
    Ok(phase.into_objects())
}
