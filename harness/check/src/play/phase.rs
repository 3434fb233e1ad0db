//! One walk over a configuration: core validates, plans and applies in separate ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use cty::{Text, Value};
use parking_lot::{Mutex, MutexGuard};

use super::error::{Flow, Halt};
use super::player::Player;
use super::pool::Process;
use super::state::State;
use super::terraform_data;
use crate::model::Subject;
use crate::model::schema::Block;
use crate::scenario::{Address, Config, Declaration, InstanceKey, ProviderName, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    Validate,
    Plan,
    /// The plan of a configuration that has been applied, whose unknowns are now known.
    Replan,
    Apply,
}

pub(super) struct OpenEphemeral {
    pub subject: Subject,
    pub span: Span,
    pub process: Arc<Process>,
    pub private: Option<Bytes>,
}

/// What a walk has worked out so far.
#[derive(Default)]
pub(super) struct Known {
    /// The value of each block that has been walked.
    pub objects: BTreeMap<Address, Value>,
    pub locals: BTreeMap<Text, Value>,
    pub provider_configs: BTreeMap<ProviderName, Value>,
    pub open_ephemerals: Vec<OpenEphemeral>,
    /// Why a provider function failed; evaluation itself can only pass on a message.
    pub function_halt: Option<Halt>,
}

pub(super) struct Phase<'a> {
    pub player: &'a Player<'a>,
    pub config: &'a Config,
    pub moment: Moment,
    known: Mutex<Known>,
}

impl<'a> Phase<'a> {
    pub fn new(player: &'a Player<'a>, config: &'a Config, moment: Moment) -> Self {
        Self { player, config, moment, known: Mutex::default() }
    }

    /// A phase in which references give what the state holds.
    pub fn over_state(player: &'a Player<'a>, config: &'a Config, state: &State) -> Self {
        let mut blocks: BTreeMap<Address, Vec<(InstanceKey, Value)>> = BTreeMap::new();
        for (instance, stored) in state {
            let untyped = || cty::json::decode_untyped(&stored.raw.json).ok();
            if let Some(value) = stored.value.clone().or_else(untyped) {
                let instances = blocks.entry(instance.address.clone()).or_default();
                instances.push((instance.key.clone(), value));
            }
        }
        let objects = blocks.into_iter().map(|(address, instances)| {
            let is_keyed = matches!(instances.first(), Some((InstanceKey::Key(_), _)));
            (address, gather(instances, is_keyed))
        });
        let phase = Self::new(player, config, Moment::Apply);
        phase.known().objects.extend(objects);
        phase
    }

    pub fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock()
    }

    pub fn into_objects(self) -> BTreeMap<Address, Value> {
        self.known.into_inner().objects
    }

    pub fn block_of(&self, declaration: &Declaration) -> Flow<&'a Block> {
        let subject = &declaration.address.subject;
        if terraform_data::is(subject) {
            return Ok(&terraform_data::BLOCK);
        }
        let named = declaration.meta.provider.as_ref();
        let (provider, _) = self.player.stage.resolve(subject, named, &declaration.span)?;
        Ok(&provider.schema.types[subject].block)
    }
}

/// The value that a reference to a whole block gives.
pub(super) fn gather(mut instances: Vec<(InstanceKey, Value)>, is_keyed: bool) -> Value {
    if let [(InstanceKey::None, _)] = instances.as_slice() {
        return instances.remove(0).1;
    }
    if !is_keyed {
        return Value::tuple(instances.into_iter().map(|(_, value)| value));
    }
    Value::object(instances.into_iter().filter_map(|(key, value)| match key {
        InstanceKey::Key(key) => Some((key, value)),
        _ => None,
    }))
}
